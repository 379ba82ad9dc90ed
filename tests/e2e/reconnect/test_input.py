"""No key runs twice, and on the agent none is lost."""

import hashlib
import random

import pytest

from support.relay import DOWN, UP
from support.sockets import in_background
from support.waiting import wait_until

only_agent = pytest.mark.parametrize("server", ["agent"], indirect=True)


def paste_of(size):
    return random.Random(size).randbytes(size)


def checksum(data):
    return hashlib.sha256(data).hexdigest().encode()


def test_a_10_mib_paste_arrives_whole(attach):
    paste = paste_of(10 << 20)
    session = attach(f"head -c {len(paste)} | sha256sum")
    session.type(paste)
    assert session.status() == 0
    assert session.output.startswith(checksum(paste))


@only_agent
def test_a_paste_survives_cuts_at_any_byte(attach, relay):
    paste = paste_of(2 << 20)
    session = attach(f"head -c {len(paste)} | sha256sum")
    lengths = random.Random(2)
    for _ in range(8):
        relay.cut_after(lengths.randrange(100_000, 200_000), UP)
    in_background(session.type, paste)
    session.wait_for(checksum(paste))
    assert relay.cuts == 8


@only_agent
@pytest.mark.parametrize("lost", [UP, DOWN], ids=["key", "acknowledgement"])
def test_a_key_arrives_once_when_the_link_dies_under_it(attach, relay, lost):
    session = attach("cat")
    relay.cut_after(1, lost)
    session.type(b"x")
    session.wait_for(b"x")
    session.type(b".")
    session.wait_for(b".")
    assert (session.output, relay.cuts) == (b"x.", 1)
    assert "lost" not in session.messages


@pytest.mark.parametrize("server", ["bridge"], indirect=True)
def test_a_bridge_is_never_sent_a_key_twice_and_the_user_is_told(attach, relay):
    session = attach("cat")
    relay.cut_at(rb"\x82\x81", UP)  # the header of one key: a probe may still be on its way
    session.type(b"x")
    session.wait_for_message("may have been lost")
    session.type(b".")
    session.wait_for(b".")
    assert session.output == b"."


def test_piped_input_waits_out_an_outage(attach, relay):
    session = attach("cat")
    session.go_offline()
    session.type(b"patient")
    attempts = relay.refused
    wait_until(lambda: relay.refused >= attempts + 2, session.describe)
    relay.resume()
    session.wait_for(b"patient")
    assert session.output == b"patient"


def test_read_only_types_nothing(attach, dmx, relay):
    session = attach("head -c1", "--read-only")
    session.type(b"x")
    relay.cut()
    dmx.run("attach", "default/test", "--raw", input=b"y")
    assert (session.status(), session.output) == (0, b"y")
