"""The client without Linux's own calls, against the usual agent."""

import os
import random
from pathlib import Path

import pytest

from e2e.files.helpers import PIECE, Box, describe, make_tree, noise, put
from e2e.share.links import RelayedLink
from support import installation
from support.waiting import PATIENCE

# Set it to try a whole -Dlocal=false build instead.
CLIENT = os.environ.get("DUNEMUX_PORTABLE", installation.BUILD / "tests/e2e/portable/dunemux")


@pytest.fixture
def box(monkeypatch, dmx, agent):
    monkeypatch.setattr(installation, "DUNEMUX", CLIENT)
    dmx.env["PATH"] = f"{Path(CLIENT).parent}:/usr/bin:/bin"
    return Box(dmx, agent, "default")


def test_it_attaches_and_draws(box, tmux):
    box.dmx.run("new", "default/shell", "-d", "--", "env", "PS1=ready$ ", "bash", "--norc")
    window = tmux.open("dunemux attach default/shell")
    window.wait_for("ready$")
    window.enter("echo $((6 * 7))nd")
    window.wait_for("42nd")


def test_it_passes_pipes_through(box):
    data = random.Random(1).randbytes(1 << 20)
    assert box.dmx.run("exec", "default", "-i", "--", "cat", input=data).stdout == data


def test_it_copies_a_tree_both_ways(box):
    tree = make_tree(box.here / "tree")
    put(tree / "large", noise(PIECE + 1))
    box.cp("-r", "tree", box())
    box.cp("-r", box("tree"), "back")
    assert describe(box.here / "back") == describe(tree)


def test_it_shares_a_session(box):
    box.dmx.run("new", "default/demo", "-d", "--", "sh", "-c", "read line; seq 20000; exit $line")
    link = RelayedLink(box.dmx, "default/demo", "--write")
    assert link.wire.request("GET", "/share/session").json()["name"] == "default/demo"
    typist, viewer = link.watch(), link.watch()
    typist.send(b"4\r")
    for socket in (typist, viewer):
        assert socket.until_frame("exit")["exit"]["code"] == 4
        assert b"20000" in socket.output
    assert link.process.wait(PATIENCE) == 0
