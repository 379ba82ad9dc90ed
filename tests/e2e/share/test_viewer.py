"""The viewer page in Chromium."""

import os

import pytest

from e2e.share.links import HostedLink, RelayedLink
from support.relay import Relay
from support.waiting import wait_until

through_both = pytest.mark.parametrize("share", ["relay", "worker"], indirect=True)


@pytest.fixture
def share(request, dmx):
    """Starts a session that runs a script and then a shell, and gives a link to it."""
    link = RelayedLink
    if getattr(request, "param", None) == "worker":
        worker = request.getfixturevalue("worker")
        dmx.use(worker.url, worker.key)
        link = HostedLink

    def start(script="", *flags, size="80x24", name="demo/1"):
        shell = f"{script}\nPS1='$ ' exec bash --norc"
        dmx.run("new", name, "-d", "--size", size, "--", "bash", "-c", shell)
        return link(dmx, name, *flags)

    return start


@through_both
def test_it_shows_the_present_screen_in_colour_within_its_policy(share, page):
    page.open(share(r"printf 'gone\e[2J\e[H\e[38;2;1;200;3mgreen\e[m 日本語\n'").url)
    page.wait_for("green 日本語")
    page.wait_for("Live", "#state")
    assert "gone" not in page.text()
    first = "getComputedStyle(document.querySelector(\".xterm-rows span\"))"
    assert page.evaluate(f"{first}.color") == "rgb(1, 200, 3)"
    assert "monospace" in page.evaluate(f"{first}.fontFamily")
    assert page.complaints() == []


@pytest.mark.parametrize("width, height, phone", [(1400, 800, False), (390, 800, True)])
def test_it_scales_the_presenters_size_to_fit(share, page, width, height, phone):
    page.resize(width, height, phone)
    page.open(share("stty size; ls --color -l /", size="120x30").url)
    page.wait_for("$ ")
    assert page.evaluate("document.querySelector('.xterm-rows').children.length") == 30

    def fits():
        box = page.box()
        within = 0 <= box["left"] and box["right"] <= width and box["bottom"] <= height
        return within and (box["width"] > 0.85 * width or box["height"] > 0.8 * height)

    wait_until(fits, lambda: f"the screen to fit: {page.box()}")
    assert page.box("#copy")["right"] <= width
    if folder := os.environ.get("SCREENSHOTS"):
        page.driver.save_screenshot(f"{folder}/viewer-{width}.png")


def test_it_scrolls_back_and_copies_on_its_own(share, page):
    page.open(share(r"seq -f 'line %g.' 100; printf '\e[?1000;1006h'").url)
    page.wait_for("line 100.")

    def scrolls_to_the_top():
        """The viewport gets its height a frame after the text, and cannot scroll before."""
        page.evaluate("document.querySelector('.xterm-viewport').scrollTop = 0")
        return "line 1." in page.text()

    wait_until(scrolls_to_the_top, page.text)
    page.evaluate(
        "DataTransfer.prototype.setData = (type, text) => { window.copied = text }"
    )
    page.click("copy")
    assert page.evaluate("window.copied").splitlines()[:2] == ["line 1.", "line 2."]
    page.click("latest")
    page.wait_for("line 100.")


def test_titles_and_names_stay_text(share, page):
    markup = "<img src=x onerror=alert(1)>"
    page.open(share(rf"printf '\e]2;{markup}\a'", name=f"demo/{markup}").url)
    page.wait_for(markup, "#title")
    page.wait_for(markup, "#name")
    assert page.evaluate("document.images.length") == 0


@through_both
def test_a_writable_page_types_and_never_answers_a_query(share, page):
    page.open(share("", "--write").url)
    page.wait_for("You can type", "#access")
    page.wait_for("Live", "#state")
    page.type("printf '\\e[6n'; read -sd R; echo asked $((6*7))\n")
    page.wait_for("asked 42")
    page.type("echo next $((7*7))\n")
    page.wait_for("next 49")
    assert "not found" not in page.text() and ";1R" not in page.text()


@through_both
def test_it_reconnects_and_repeats_nothing(dmx, share, page):
    link = share("mkfifo gate; echo one; cat gate")
    with Relay(link.port) as network:
        page.open(f"{network.url}/share/#{link.key}")
        page.wait_for("one")
        network.refuse()
        network.cut()
        page.wait_for("Reconnecting", "#state")
        dmx.run("exec", "demo", "--", "sh", "-c", "echo two >gate")
        network.resume()
        page.wait_for("two")
        assert page.text().split()[:2] == ["one", "two"]


@through_both
def test_it_says_when_the_session_has_ended(dmx, share, page):
    page.open(share("echo shown").url)
    page.wait_for("shown")
    dmx.run("attach", "--raw", "demo/1", input=b"exit 3\r", check=False)
    page.wait_for("ended with status 3", "#notice")
    assert "shown" in page.text()


@through_both
def test_it_says_when_the_link_is_no_good(share, page):
    link = share()
    page.open(link.url.partition("#")[0])
    page.wait_for("not whole", "#notice")
    page.open(link.url + "0")
    page.wait_for("Ask for a new one", "#notice")
    page.open(link.url)
    page.wait_for("Live", "#state")
    link.revoke()
    page.wait_for("revoked", "#notice")


def test_it_shows_pictures_from_before_and_after_it_opened(share, page):
    """Each is two cells by one. The page gets the first row from a snapshot."""
    pictures = (
        r"\ePq#1;2;100;0;0!16~-!16~-!16N\e\\\e[A\e[2C"
        r"\e_Ga=T,f=24,s=1,v=1,c=2,r=1;AP8A\e\\"
        r"\e_Ga=T,f=24,o=z,s=1,v=1,c=2,r=1;eJxjYPgPAAECAQA=\e\\"
        r"\e]1337;File=inline=1;width=2;height=1;preserveAspectRatio=0:"
        r"R0lGODlhAQABAIAAAP//AAAAACwAAAAAAQABAAACAkQBADs=\a\n"
    )
    page.open(share(f"printf '{pictures}'; read; printf '\\e[A{pictures}'", "--write").url)
    page.wait_for("Live", "#state")

    def colors(row):
        return page.evaluate(f"""[1, 3, 5, 7, 9].map((col) => {{
            const canvas = document.querySelector('#pictures');
            const [x, y] = [col * canvas.width / 80, {row + 0.5} * canvas.height / 24];
            return canvas.getContext('2d').getImageData(x, y, 1, 1).data.join();
        }})""")

    shown = ["255,0,0,255", "0,255,0,255", "0,0,255,255", "255,255,0,255", "0,0,0,0"]
    wait_until(lambda: colors(0) == shown, lambda: colors(0))
    page.type("\n")
    wait_until(lambda: colors(1) == shown, lambda: colors(1))
    assert [text for text in page.complaints() if "getImageData" not in text] == []
