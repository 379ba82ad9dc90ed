"""However dunemux ends or pauses, the user's shell gets its terminal back as it was."""

import os
import re
import signal
import termios

import pytest

from support.tmux import PROMPT
from support.waiting import wait_until

MODES = " ".join(
    f"{name}=#{{{name}}}"
    for name in (
        "alternate_on", "cursor_flag", "wrap_flag", "insert_flag", "keypad_cursor_flag",
        "keypad_flag", "mouse_any_flag", "mouse_sgr_flag", "scroll_region_upper",
        "scroll_region_lower",
    )
)
# What a full-screen program in the session leaves set when the link to it goes.
UNTIDY_PROGRAM = (
    r"printf '\033[?1049h\033[?25l\033[?1h\033=\033[?1002;1006h\033[3;9r\033[4hsettled';"
    " exec cat"
)
FRONTS = {"tui": "attach box", "raw": "attach --raw box"}


class Terminal:
    """dunemux, attached to the untidy program, under a shell that leaves the modes alone."""

    def __init__(self, dmx, tmux, front):
        self._home = dmx.home
        dmx.run("new", "box", "-d", "--", "sh", "-c", UNTIDY_PROGRAM)
        # Unlike bash, dash does not mend the terminal after a job that died.
        self.window = tmux.open("ulimit -c 0; exec dash -i")
        # A line that arrives while bash still has the terminal raw would never end for dash.
        self.window.wait_for(lambda screen: screen.count(PROMPT) == 2)
        self.found = self.modes("before")
        # A crash is to be the kernel's, with no sanitizer to report it.
        options = "ASAN_OPTIONS=$ASAN_OPTIONS:handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
        self.window.enter(f"{options} sh -c 'echo $$ >pid; exec dunemux {FRONTS[front]}'")
        self.wait_attached()
        self.pid = int((dmx.home / "pid").read_text())

    def modes(self, label):
        self.window.enter(f"stty -g >{label}; echo {label}-$((6 * 7))")
        self.window.wait_for(re.compile(rf"(?s){label}-42.*{re.escape(PROMPT)}\s*\Z"))
        return (self._home / label).read_text(), self.window.state(MODES)

    def wait_attached(self):
        self.window.wait_for("settled")

    def expect_restored(self):
        self.window.wait_for(re.compile(rf"(?s)before-42.*\n{re.escape(PROMPT)}\s*\Z"))
        assert self.modes("after") == self.found


@pytest.fixture(params=FRONTS)
def terminal(request, dmx, tmux):
    return Terminal(dmx, tmux, request.param)


def test_after_detaching(terminal):
    terminal.window.prefix("d")
    terminal.expect_restored()


@pytest.mark.parametrize("name", ["TERM", "HUP", "SEGV", "ABRT", "USR1"])
def test_after_a_fatal_signal(terminal, name):
    os.kill(terminal.pid, signal.Signals["SIG" + name])
    terminal.expect_restored()


def test_while_suspended_and_after_resuming(terminal):
    os.kill(terminal.pid, signal.SIGTSTP)
    terminal.expect_restored()
    terminal.window.enter("fg")
    pane = terminal.window.state("#{pane_tty}")
    wait_until(lambda: is_raw(pane), "raw mode")
    terminal.window.type("typed-after")
    terminal.window.wait_for("typed-after")
    terminal.window.prefix("d")
    wait_until(lambda: not is_raw(pane), "cooked mode")
    assert terminal.modes("finally") == terminal.found


def test_a_suspended_client_can_be_killed(terminal):
    os.kill(terminal.pid, signal.SIGTSTP)
    terminal.expect_restored()
    os.kill(terminal.pid, signal.SIGTERM)
    os.kill(terminal.pid, signal.SIGCONT)
    wait_until(lambda: has_ended(terminal.pid), "dunemux to end")
    assert terminal.modes("finally") == terminal.found


def test_the_client_ends_with_its_terminal(terminal):
    terminal.window.tmux.command("kill-session", "-t", terminal.window.name)
    wait_until(lambda: has_ended(terminal.pid), "dunemux to end")


def is_raw(device):
    fd = os.open(device, os.O_RDONLY | os.O_NOCTTY)
    try:
        return not termios.tcgetattr(fd)[3] & termios.ICANON
    finally:
        os.close(fd)


def has_ended(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True
