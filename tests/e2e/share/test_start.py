"""A link starts from the screen at that moment, whatever a viewer asks for."""

import base64

import pytest

from e2e.share.links import RelayedLink, through_both

BEFORE = "echo secret; seq 50; echo shown"


def say(dmx, command, awaited):
    dmx.run("send", "demo/1", command, "--enter")
    dmx.run("wait", "demo/1", "--text", awaited)


def seen(link, query, last):
    viewer = link.open(f"stream=1&{query}")
    viewer.until_output(last)
    return viewer.output


@through_both
def test_only_a_link_with_history_shows_what_came_before(dmx, share):
    everything = share(BEFORE, "--history")
    assert b"secret" in seen(everything, "", b"shown")
    link = share.again()
    seen(link, "", b"shown")
    say(dmx, "echo lesson$((1+1)); seq 60; echo end$((1+1))", "end2")
    for query in ("", "position=0", "history=9999&view=raw&start=0&position=1"):
        output = seen(link, query, b"end2")
        assert b"secret" not in output and b"shown" in output and b"lesson2" in output, query


def store_picture(number, pixel):
    return rf"\033_Ga=T,q=2,f=24,s=1,v=1,i={number};{base64.b64encode(pixel).decode()}\033\134"


@through_both
def test_a_link_gets_nothing_that_the_screen_holds_and_does_not_show(dmx, share):
    hidden = (r"\033]2;secret\a\033[22;2t\033]2;secret\a\033]7;file:///secret\a"
              + store_picture(1, b"old") + r"secret\n\033[?1049h")
    shown = store_picture(2, b"new") + "shown"
    everything = share(f"printf '{hidden}{shown}'; read; printf '\\033[?1049lleft'", "--history")
    assert base64.b64encode(b"old") in seen(everything, "", b"shown")
    link = share.again()
    viewer = link.watch()
    viewer.until_output(base64.b64encode(b"new"))
    say(dmx, "", "left")
    viewer.until_output(b"left")
    for output in (viewer.output, seen(link, "", b"left")):
        assert b"secret" not in output and base64.b64encode(b"old") not in output


@pytest.mark.parametrize("version", ["bridge", "bridge_0_12"])
def test_the_relay_keeps_a_bridges_replay_to_itself(request, dmx, version):
    bridge = request.getfixturevalue(version)
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "demo/1", "-d", "--", "sh", "-c", f"{BEFORE}; exec cat")
    dmx.run("wait", "demo/1", "--text", "shown")
    assert b"secret" not in seen(RelayedLink(dmx, "demo/1"), "position=0", b"shown")
