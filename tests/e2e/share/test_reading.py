"""Reading a lesson on the page: following, scrolling, zooming, selecting and links."""

from selenium.webdriver import ActionChains, Keys

from e2e.share.links import through_both
from support.waiting import wait_until

LINES = "seq -f 'line %g.' 300"


def scroll_top(page):
    return page.evaluate("document.querySelector('#stage').scrollTop")


def font_size(page):
    return page.evaluate(
        "parseFloat(getComputedStyle(document.querySelector('.xterm-rows')).fontSize)"
    )


def note_copies(page):
    page.evaluate("DataTransfer.prototype.setData = (type, text) => { window.copied = text }")


@through_both
def test_a_phone_is_readable_and_follows_through_zooms_and_turns(dmx, share, phone):
    phone.open(share(LINES, "--history", size="200x50").url)
    phone.wait_to_see("line 300.")
    assert font_size(phone) >= 12 and phone.box("#copy")["right"] <= 390
    phone.screenshot("phone")
    changes = [
        lambda: phone.tap("larger"),
        lambda: phone.resize(800, 390, phone=True),
        lambda: phone.tap("copy"),
        lambda: phone.resize(390, 800, phone=True),
    ]
    for number, change in enumerate(changes):
        change()
        phone.settle()
        dmx.run("send", "demo/1", f"echo step$((0+{number}))", "--enter")
        phone.wait_to_see(f"step{number}")
        assert phone.text("#state") == "Live"
    dmx.run("send", "demo/1", "x" * 150 + "TYPED")
    phone.wait_to_see("TYPED")
    phone.screenshot("phone-typing")
    zoomed = font_size(phone)
    phone.driver.refresh()
    phone.wait_to_see("TYPED")
    assert font_size(phone) == zoomed > 12


@through_both
def test_the_text_follows_a_finger_and_then_holds_still(dmx, share, phone):
    phone.open(share(LINES, "--history").url)
    phone.wait_to_see("line 300.")
    for x in (30, 300):
        before = scroll_top(phone)
        phone.touch("Start", {"x": x, "y": 200})
        for y in range(250, 650, 50):
            phone.touch("Move", {"x": x, "y": y})
        phone.touch("Move", {"x": x, "y": 601})
        # Chromium ignores the first few pixels, and guesses a few ahead.
        wait_until(lambda: 350 < before - scroll_top(phone) < 450, lambda: scroll_top(phone))
        phone.touch("Cancel")
    phone.wait_for("Scrolled back", "#state")
    phone.evaluate("document.querySelector('#stage').scrollTop = 2800")
    place, height = phone.wait_to_see("line 220."), phone.box("#terminal")["height"]
    dmx.run("send", "demo/1", "echo new$((1+1))", "--enter")
    wait_until(lambda: phone.box("#terminal")["height"] > height)
    assert phone.locate("line 220.") == place
    phone.screenshot("phone-scrolled")
    phone.tap("latest")
    phone.wait_to_see("new2")
    phone.wait_for("Live", "#state")


@through_both
def test_a_long_press_selects_and_the_selection_outlasts_output(dmx, share, phone):
    phone.open(share("echo run makeinstall now").url)
    place = phone.wait_to_see("install")
    note_copies(phone)
    with phone.finger_resting(place):
        wait_until(lambda: phone.evaluate("getSelection().toString()"))
    dmx.run("send", "demo/1", "seq -f 'line %g.' 30", "--enter")
    phone.wait_to_see("line 30.")
    phone.screenshot("phone-selected")
    phone.tap("copy")
    assert wait_until(lambda: phone.evaluate("window.copied")) == "makeinstall"


def test_a_wrapped_command_is_copied_as_one_line(share, page):
    command = "make " + "target " * 15 + "last"
    page.open(share(f"echo '{command}'; echo after").url)
    page.wait_for("after")
    note_copies(page)
    page.evaluate("getSelection().selectAllChildren(document.querySelector('.xterm-rows'))")
    page.press(Keys.CONTROL, "c")
    assert page.evaluate("window.copied").splitlines()[:2] == [command, "after"]


@through_both
def test_keys_reach_history_under_a_full_screen_program_and_typing_is_explained(share, page):
    page.open(share(rf"{LINES}; printf '\e[?1049h\e[?1000;1006h\e[Heditor\n'", "--history").url)
    page.wait_to_see("editor")
    page.type(Keys.HOME)
    page.wait_to_see("line 1.")
    page.screenshot("desktop-history")
    page.type(Keys.PAGE_DOWN)
    page.wait_to_see("line 30.")
    page.type(Keys.END)
    page.wait_for("Live", "#state")
    page.type("x")
    page.wait_for("read-only", "#notice")


def test_plain_and_marked_links_open_after_asking(share, page):
    long = "https://example.test/" + "a" * 80 + "TAIL"
    page.open(share(rf"printf '(see {long}).\n\e]8;;https://b.test/\aLABEL\e]8;;\a\n'").url)
    page.wait_for("LABEL")
    page.evaluate("window.confirm = (text) => { window.asked = text }")
    for text, address in (("TAIL", long), ("LABEL", "https://b.test/")):
        actions = ActionChains(page.driver)
        actions.w3c_actions.pointer_action.move_to_location(**page.wait_to_see(text)).click()
        actions.perform()
        assert page.evaluate("window.asked").endswith(f"\n{address}")
    assert len(page.driver.window_handles) == 1


@through_both
def test_a_device_that_falls_behind_skips_to_the_present(dmx, share, page):
    page.open(share().url)
    page.wait_for("Live", "#state")
    # Its terminal is slow to start on output, and its clock runs fast: any wait is too long.
    page.evaluate("setTimeout = ((set) => (run, ms) => set(run, ms || 200))(setTimeout)")
    page.evaluate("performance.now = ((now) => () => now() * 1000)(() => Date.now())")
    dmx.run("send", "demo/1", "yes | head -n 200000; echo end$((1+1))", "--enter")
    page.wait_for("skipped", "#notice")
    page.wait_to_see("end2")
    page.wait_for("Live", "#state")
