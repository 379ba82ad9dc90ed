"""Typing on the page of a --write link."""

from selenium.webdriver import ActionChains, Keys

from e2e.share.links import through_both
from support.waiting import wait_until

SHOW_KEYS = "stty raw -echo; echo ready; exec cat -vT"


def open_writable(page, link, text):
    page.open(link.url)
    page.wait_for(text)
    page.wait_for("Live", "#state")


def compose(page, text):
    composition = {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
    page.driver.execute_cdp_cmd("Input.imeSetComposition", composition)


def commit(page, text):
    page.driver.execute_cdp_cmd("Input.insertText", {"text": text})


@through_both
def test_a_phone_has_the_missing_keys_and_sends_letters_as_they_are_composed(share, phone):
    open_writable(phone, share(f"seq 40; {SHOW_KEYS}", "--write"), "ready")
    phone.resize(390, 380, phone=True)  # the keyboard is up
    sent = ""

    def expect(more):
        nonlocal sent
        sent += more
        phone.wait_for(sent)

    compose(phone, "t")
    expect("t")
    compose(phone, "teh")
    expect("eh")
    commit(phone, "the ")
    expect("^?^?he ")
    compose(phone, "i")
    expect("i")
    for key, text in (("escape", "^["), ("tab", "^I"), ("up", "^[[A"), ("left", "^[[D")):
        phone.tap(key)
        expect(text)
    phone.tap("control")
    wait_until(lambda: phone.evaluate("document.querySelector('[aria-pressed=true]')"))
    compose(phone, "c")
    expect("^C")
    phone.type("A b\n")
    expect("A b^M")
    phone.evaluate("navigator.clipboard.readText = async () => 'pasted'")
    phone.tap("paste")
    expect("pasted")
    assert phone.wait_to_see("pasted")["y"] < phone.box("#keys")["top"] < 380
    phone.screenshot("phone-keyboard")


@through_both
def test_a_desktop_copies_pastes_and_types_on_after_any_click(share, page):
    open_writable(page, share(SHOW_KEYS, "--write"), "ready")
    page.double_click(page.wait_to_see("eady"))
    page.press(Keys.CONTROL, "c")
    page.press(Keys.CONTROL, "c")
    page.press(Keys.CONTROL, "v")
    page.wait_for("^Cready")
    for button in ("larger", "copy", "name", "stage"):
        page.click(button)
        page.type("a B")
    page.wait_for("a B" * 4)
    compose(page, "nihon")
    commit(page, "ok")
    page.wait_for("a Bok")
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_a_program_that_asks_for_the_mouse_gets_it(share, page):
    script = rf"seq 50; printf '\e[?1049h\e[H\e[?1000;1006h'; {SHOW_KEYS}"
    open_writable(page, share(script, "--write", "--history"), "ready")
    actions = ActionChains(page.driver)
    actions.w3c_actions.pointer_action.move_to_location(**page.wait_to_see("ady")).click()
    actions.perform()
    page.wait_for("^[[<0;3;1M^[[<0;3;1m")
