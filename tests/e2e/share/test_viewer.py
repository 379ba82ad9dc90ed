"""The viewer page in Chromium."""

import pytest

from e2e.share.links import HostedLink, through_both
from support.relay import Relay
from support.waiting import wait_until


@through_both
def test_it_shows_the_present_screen_in_colour_within_its_policy(share, page):
    page.open(share(r"printf 'gone\e[2J\e[3J\e[H\e[38;2;1;200;3mgreen\e[m 日本語\n'").url)
    page.wait_for("green 日本語")
    page.wait_for("Live", "#state")
    assert "gone" not in page.text()
    first = "getComputedStyle(document.querySelector(\".xterm-rows span\"))"
    assert page.evaluate(f"{first}.color") == "rgb(1, 200, 3)"
    assert "monospace" in page.evaluate(f"{first}.fontFamily")
    assert page.complaints() == []


def test_it_scales_the_presenters_size_to_fit(share, page):
    page.resize(1400, 800)
    page.open(share("stty size; ls --color -l /", size="120x30").url)
    page.wait_for("$ ")
    box = page.box()
    assert 0 <= box["left"] and box["right"] <= 1400 and box["bottom"] <= 800
    assert box["width"] > 0.85 * 1400 or box["height"] > 0.8 * 800
    page.screenshot("desktop")


def test_titles_and_names_stay_text(share, page):
    markup = "<img src=x onerror=alert(1)>"
    page.open(share(rf"printf '\e]2;{markup}\a'", "--history", name=f"demo/{markup}").url)
    page.wait_for(markup, "#title")
    page.wait_for(markup, "#name")
    assert page.evaluate("document.images.length") == 0


@through_both
def test_a_writable_page_types_and_never_answers_a_query(share, page):
    page.open(share("", "--write").url)
    page.wait_for("You can type", "#access")
    page.wait_for("Live", "#state")
    # The session's own answer is read unseen, however soon it comes. A second would be typed.
    page.type("stty -echo; printf '\\e[6n'; read -d R; stty echo; echo asked $((6*7))\n")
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
def test_it_says_what_is_wrong_with_a_link(share, page):
    link = share()
    page.open(link.url.partition("/share/")[0])
    page.wait_for("not whole", "#notice")
    page.open(link.url + "0")
    page.wait_for("mistyped", "#notice")
    page.open(link.url + "%20).")
    page.wait_for("Live", "#state")
    link.revoke()
    page.wait_for("revoked", "#notice")


@pytest.mark.parametrize("share", ["worker"], indirect=True)
def test_it_says_that_a_link_has_expired(share, page):
    page.open(share("", "--expires", "1s").url)
    page.wait_for("expired", "#notice")


def test_a_relay_that_stops_when_its_time_is_up_has_expired(share, page):
    link = share("", "--expires", "1h")
    page.open(link.url)
    page.wait_for("Live", "#state")
    page.evaluate("Date.now = ((now) => () => now + 3600e3)(Date.now())")
    link.revoke()
    page.wait_for("expired", "#notice")


@through_both
def test_it_says_that_the_lesson_ended_while_it_was_offline(dmx, share, page):
    link = share()
    with Relay(link.port) as network:
        page.open(f"{network.url}/share/#{link.key}")
        page.wait_for("Live", "#state")
        page.evaluate("Math.random = () => -0.9")  # so that it retries twenty times as fast
        network.refuse()
        network.cut()
        page.wait_for("Disconnected", "#state")
        page.wait_for("the lesson has ended, or the network is down", "#notice")
        if isinstance(link, HostedLink):
            dmx.run("attach", "--raw", "demo/1", input=b"exit\r", check=False)
            network.resume()
            page.wait_for("The session has ended", "#notice")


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


@through_both
def test_a_cleared_screen_stays_in_history_and_emoji_cover_nothing(dmx, share, page):
    page.open(share(r"printf 'ab❤️cd A👍🏽B\e[12GZ\n12345678901Z\n'").url)
    page.wait_for("901Z")
    page.screenshot("emoji")
    right_edges = page.evaluate("""[...document.querySelector('.xterm-rows').children].slice(0, 2)
        .map((row) => row.lastChild.getBoundingClientRect().right)""")
    assert abs(right_edges[0] - right_edges[1]) < 2
    dmx.run("send", "demo/1", "\x0cecho after$((1+1))", "--enter")
    page.wait_for("after2")
    assert "901Z" in page.text()
