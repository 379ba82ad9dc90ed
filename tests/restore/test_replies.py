"""On a bare PTY, where the test is the terminal and chooses when to answer."""

import os
import pty
import select
import subprocess
import termios

import pytest

from support.installation import DUNEMUX
from support.waiting import PATIENCE, wait_until

FENCE = b"\x1b[c"
LEAVE = b"\x1b[?1049l"


class BareTerminal:
    def __init__(self, dmx, *arguments, **variables):
        self.master, self.slave = pty.openpty()
        self.found = termios.tcgetattr(self.slave)
        self.shown = b""
        self.process = subprocess.Popen(
            [DUNEMUX, *arguments],
            stdin=self.slave, stdout=self.slave, stderr=self.slave,
            env={**dmx.env, **variables}, start_new_session=True,
        )

    def wait_for(self, text, after=b""):
        def seen():
            while select.select([self.master], [], [], 0)[0]:
                self.shown += os.read(self.master, 65536)
            return after in self.shown and text in self.shown[self.shown.index(after):]

        wait_until(seen, lambda: f"{text} in {self.shown}")

    def type(self, data):
        os.write(self.master, data)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)


@pytest.fixture
def start(dmx):
    terminals = []

    def opened(*arguments, **variables):
        terminals.append(BareTerminal(dmx, *arguments, **variables))
        return terminals[-1]

    yield opened
    for terminal in terminals:
        terminal.close()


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
