"""Wherever the link is cut, the output is the same."""

import random

import pytest

from e2e.reconnect.attached import SANDBOX, until_exists
from support.waiting import wait_until

only_bridge = pytest.mark.parametrize("server", ["bridge"], indirect=True)

# Many small writes, in which a cut can split a character or a sequence.
COUNTING = (
    "read -n1; for i in $(seq 3000); do printf '\\033[1mé%d\\033[m\\n' $i;"
    " ((i % 50)) || sleep 0.02; done; "
)
COUNTED = "".join(f"\033[1mé{i}\033[m\n" for i in range(1, 3001)).encode()


def test_cuts_at_random_bytes_lose_and_repeat_nothing(attach, relay):
    session = attach(COUNTING + "exit 3")
    lengths = random.Random(1)
    for _ in range(20):
        relay.cut_after(lengths.randrange(700, 3000))
    session.type(b"g")
    wait_until(lambda: relay.cuts >= 8, session.describe)
    relay.resume()
    assert session.status() == 3
    assert session.output == COUNTED


def test_a_cut_at_every_byte_of_a_message_loses_and_repeats_nothing(attach, relay, server):
    """The words are not typed: a pong may set off the cut first, and a bridge then loses keys."""
    session = attach("mkfifo words; exec 3<>words; printf open; cat <&3")
    session.wait_for(b"open")
    say = (server.workspace(SANDBOX) / "words").write_bytes
    before = relay.passed["down"]
    expected = b"openfirst"
    say(b"first")
    session.wait_for(expected)
    wait_until(lambda: relay.passed["down"] > before + len(b"first"), "the relay to count it")
    wire_length = min(relay.passed["down"] - before, 150)

    for length in range(1, wire_length):
        word = b"<%03d>" % length
        expected += word
        relay.cut_after(length)
        say(word)
        session.wait_for(word)
        relay.resume()
    assert session.output == expected
    assert relay.cuts >= 5


@only_bridge
def test_a_cut_between_a_header_and_its_payload_loses_nothing(attach, relay):
    session = attach("read -n1; printf payload; read -n1")
    relay.cut_at(rb'"type": ?"chunk"[^}]*\}')
    session.type(b"g")
    session.wait_for(b"payload")
    session.type(b"q")
    assert (session.status(), session.output, relay.cuts) == (0, b"payload", 1)


def test_what_happened_during_an_outage_arrives_with_the_exit_status(attach, relay):
    session = attach(until_exists("go") + "printf meanwhile; touch done; exit 9")
    session.go_offline()
    session.sh("touch go; " + until_exists("done"))
    relay.resume()
    assert (session.status(), session.output) == (9, b"meanwhile")


@only_bridge
def test_output_that_the_server_dropped_is_reported(attach, relay):
    session = attach(until_exists("go") + "seq 100000; touch done; read -n1")
    session.go_offline()
    session.sh("touch go; " + until_exists("done"))
    relay.resume()
    session.wait_for(b"\n100000\n")
    session.wait_for_message("output is missing")
    assert b"\n2\n" not in session.output


@pytest.mark.parametrize("server", ["agent"], indirect=True)
def test_the_agent_holds_a_flood_back_through_cuts(attach, relay):
    session = attach("read -n1; seq -f %099g 60000")
    for _ in range(5):
        relay.cut_after(30_011)
    session.type(b"g")
    assert session.status() == 0
    assert relay.cuts == 5
    assert session.output == b"".join(b"%099d\n" % i for i in range(1, 60001))


def test_output_that_a_stalled_link_swallowed_comes_again(attach, relay):
    session = attach(until_exists("go") + "printf stalled; touch done; cat")
    relay.stall()
    session.sh("touch go; " + until_exists("done"))
    relay.cut()
    relay.resume()
    session.wait_for(b"stalled")
    assert session.output == b"stalled"
