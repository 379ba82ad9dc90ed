"""Local echo, over a link that is stalled so that only a prediction can show a key."""

import re

import pytest

from e2e.tui.helpers import open_shell
from support.relay import DOWN
from support.slow_link import SlowLink

UNDERLINED = r"\x1b\[4m(?:\x1b\[[0-9;]*m)*"


def open_distant_shell(dmx, tmux, server, link):
    dmx.use(link.url, server.key)
    window = open_shell(tmux, "dunemux new default")
    window.wait_for(re.compile(r"● \d{3,} ms"))
    return window


@pytest.mark.parametrize("server", ["bridge"], indirect=True)
def test_keys_show_before_their_echo_and_a_password_never(dmx, tmux, server, relay):
    with SlowLink(relay.port, round_trip=0.3) as link:
        window = open_distant_shell(dmx, tmux, server, link)

        def predicts(_):
            window.keys("C-u")
            window.type("e")
            window.wait_for(re.compile(r"\$ e *$", re.MULTILINE))
            relay.stall(DOWN)
            window.type("cho")
            coloured = "".join(window.screen(colours=True) for _ in range(10))
            relay.resume()
            window.wait_for("$ echo")
            return re.search(UNDERLINED + "c", coloured)

        # A prediction lapses after two round trips, which a busy machine may take to look.
        window.wait_for(predicts)
        window.enter('; read -s -p "Code? " code; echo "got ${#code}"')
        window.wait_for(re.compile(r"^ ?Code\? *$", re.MULTILINE))
        window.type("QQQ")
        seen = [window.screen() for _ in range(10)]
        window.enter("Q")
        seen.append(window.wait_for("got 4"))
        assert "Q" not in "".join(seen)
