"""On a bare PTY, where the test is the terminal and chooses when to answer."""

import contextlib
import os
import pty
import termios

import pytest

from support.bare_terminal import BareTerminal
from support.waiting import PATIENCE

FENCE = b"\x1b[c"
LEAVE = b"\x1b[?1049l"


@pytest.fixture
def start(dmx):
    with contextlib.ExitStack() as stack:
        yield lambda *words, **env: stack.enter_context(BareTerminal(dmx, *words, **env))


def test_a_late_reply_does_not_reach_the_shell_but_typing_does(dmx, start):
    dmx.run("new", "box", "-d", "--", "sh", "-c", "echo ready; exec cat")
    terminal = start("attach", "box", SSH_CONNECTION="far away")
    terminal.wait_for(FENCE)
    terminal.type(b"\x1b[?62c")
    terminal.wait_for(b"ready")
    terminal.type(b"\x1dd")
    terminal.wait_for(FENCE, after=LEAVE)
    fences = terminal.shown.count(FENCE) - 1
    terminal.type(b"\x1b[<35;1;1M" + b"\x1b[?62c" * fences + b"ls\n")
    assert terminal.process.wait(PATIENCE) == 0
    assert os.read(terminal.slave, 100) == b"ls\n"


def test_a_terminal_that_never_answers_is_drawn_on_and_restored(dmx, start):
    dmx.run("new", "box", "-d", "--", "sh", "-c", "echo ready; exec cat")
    terminal = start("attach", "box")
    terminal.wait_for(b"ready")
    terminal.type(b"\x1dd")
    terminal.wait_for(LEAVE)
    assert terminal.process.wait(PATIENCE) == 0
    assert termios.tcgetattr(terminal.slave) == terminal.found


def test_a_program_that_asks_at_once_learns_the_terminals_colours(start, monkeypatch):
    # The start waits only 200 ms for the answer, so it is there before the question.
    master, slave = pty.openpty()
    os.write(master, b"\x1b]11;rgb:ffff/ffff/ffff\a\x1b[?62c")
    monkeypatch.setattr(pty, "openpty", lambda: (master, slave))
    script = r"stty raw; printf '\033]11;?\a'; head -c 23 | tail -c 18; echo $COLORTERM; sleep 99"
    terminal = start("new", "box", "--", "sh", "-c", script)
    terminal.wait_for(b"\x1b]11;?")
    terminal.wait_for(b"truecolor")
    assert b"rgb:ffff/ffff/ffff" in terminal.shown.partition(FENCE)[2]


def test_an_error_is_printed_on_the_restored_screen(start):
    terminal = start("new", "box", "--cwd", "/no/such/folder")
    terminal.wait_for(b"dunemux: ")
    assert terminal.process.wait(PATIENCE) == 1
    assert terminal.shown.rindex(LEAVE) < terminal.shown.rindex(b"dunemux: ")
    assert termios.tcgetattr(terminal.slave) == terminal.found


def test_a_dumb_terminal_is_refused_untouched(start):
    terminal = start("new", "box", TERM="dumb")
    terminal.wait_for(b"attach --raw")
    assert terminal.process.wait(PATIENCE) == 1
    assert b"\x1b" not in terminal.shown
