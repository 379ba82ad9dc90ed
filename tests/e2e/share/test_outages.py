"""Typing through a relay whose own link to the session is slow or down."""

import re
import signal

import pytest

from e2e.share.links import RelayedLink
from support.relay import UP
from support.slow_link import SlowLink
from support.waiting import wait_until
from support.wire import Refused

TARGET = "default/1"
PROBE = {"type": "resize", "cols": 0, "rows": 0}


def share_cat(dmx, server, network):
    dmx.use(network.url, server.key)
    dmx.run("new", TARGET, "-d", "--", "sh", "-c", "stty raw -echo; printf ready; exec cat")
    return RelayedLink(dmx, TARGET, "--write")


def typist(link):
    viewer = link.open("stream=1&client=typist")
    viewer.until_output(b"ready")
    return viewer


def test_a_key_is_acknowledged_only_once_the_session_has_it(dmx, server, relay):
    viewer = typist(share_cat(dmx, server, relay))
    relay.stall()
    viewer.send(b"key")
    viewer.send(PROBE)
    viewer.until_frame("error")
    assert "ack" not in viewer.kinds()
    relay.resume()
    assert viewer.until_frame("ack")["input"] == 3
    viewer.until_output(b"key")


@pytest.mark.parametrize("server", ["agent"], indirect=True)
def test_an_outage_sends_viewers_away_and_loses_no_key(dmx, server, relay):
    link = share_cat(dmx, server, relay)
    viewer = typist(link)
    # The relay sends viewers away half a second after it notices, and the key must come first.
    link.process.send_signal(signal.SIGSTOP)
    relay.refuse()
    relay.cut()
    viewer.send(b"held")
    link.process.send_signal(signal.SIGCONT)
    viewer.until_closed()
    with pytest.raises(Refused) as refusal:
        link.open()
    assert refusal.value.reply.status == 503

    relay.resume()
    wait_until(lambda: link.wire.request("GET", "/share/session").status == 200)
    viewer = typist(link)
    assert viewer.until_frame("ready")["input"] == 4
    viewer.send(b".")
    viewer.until_output(b".")
    assert dmx.run("capture", TARGET).out == "readyheld.\n"


@pytest.mark.parametrize("server", ["bridge"], indirect=True)
def test_viewers_are_told_of_keys_that_a_bridge_may_have_lost(dmx, server, relay):
    viewer = typist(share_cat(dmx, server, relay))
    # The header of a binary frame of three bytes.
    relay.cut_at(b"\x82\x83", UP)
    before = relay.websockets
    viewer.send(b"key")
    wait_until(lambda: relay.websockets > before)
    viewer.until_output(b"may have been lost")


@pytest.mark.parametrize("server", ["agent"], indirect=True)
def test_the_page_refuses_keys_during_an_outage(dmx, server, relay, page):
    page.open(share_cat(dmx, server, relay).url)
    page.wait_for("ready")
    relay.refuse()
    relay.cut()
    page.wait_for("Reconnecting", "#state")
    page.type("refused")
    page.wait_for("was not sent", "#notice")
    relay.resume()
    page.wait_for("Live", "#state")
    page.type("typed")
    page.wait_for("readytyped")


@pytest.mark.parametrize("server", ["agent"], indirect=True)
def test_a_viewer_s_round_trip_includes_the_relay_s_own(dmx, server, tmux):
    with SlowLink(server.port, round_trip=0.1) as network:
        link = share_cat(dmx, server, network)
        link.watch().until_output(b"ready")
        tmux.open(f"dunemux attach '{link.url}'").wait_for(re.compile(r"● \d{3,} ms"))


@pytest.mark.parametrize("server", ["agent"], indirect=True)
def test_a_gap_uncovers_nothing_from_before_the_link(dmx, server, relay):
    script = (r"printf '\033]2;secret\asecret\033[?1049hready'; read line;"
              r"head -c 4300000 /dev/zero; printf '\033[?1049lfinished'; exec cat")
    dmx.use(relay.url, server.key)
    dmx.run("new", TARGET, "-d", "--", "sh", "-c", script)
    dmx.run("wait", TARGET, "--text", "ready")
    link = RelayedLink(dmx, TARGET)
    link.open().until_output(b"ready")
    relay.refuse()
    relay.cut()
    dmx.use(server.url, server.key)
    dmx.run("send", TARGET, "", "--enter")
    dmx.run("wait", TARGET, "--text", "finished")
    wait_until(lambda: link.wire.request("GET", "/share/session").status == 503)
    relay.resume()
    wait_until(lambda: link.wire.request("GET", "/share/session").status == 200)

    viewer = link.open()
    viewer.until_output(b"starts blank")
    dmx.run("send", TARGET, "onward")
    viewer.until_output(b"onward")
    assert b"secret" not in viewer.output
