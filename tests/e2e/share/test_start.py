"""A link starts from the screen at that moment, whatever a viewer asks for."""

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
    for query in ("", "position=0", "history=9999&view=raw&startText=0&startPosition=0&position=1"):
        output = seen(link, query, b"end2")
        assert b"secret" not in output and b"shown" in output and b"lesson2" in output, query


@pytest.mark.parametrize("version", ["bridge", "bridge_0_12"])
def test_the_relay_keeps_a_bridges_replay_to_itself(request, dmx, version):
    bridge = request.getfixturevalue(version)
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "demo/1", "-d", "--", "sh", "-c", f"{BEFORE}; exec cat")
    dmx.run("wait", "demo/1", "--text", "shown")
    assert b"secret" not in seen(RelayedLink(dmx, "demo/1"), "position=0", b"shown")
