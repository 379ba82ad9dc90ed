"""Steps that the end-to-end tests share."""

import re

from support.tmux import PROMPT

LIVE = re.compile(r"● (live|<?\d+ ms)")


def await_shell(window, word="ready"):
    """Waits until the focused pane's shell has run a command."""
    window.wait_for(LIVE)
    window.enter(f"PS1='$ '; clear; echo {word}-$((6 * 7))")
    window.wait_for(f"{word}-42")


def open_shell(tmux, command="dunemux", **options):
    window = tmux.open(command, **options)
    await_shell(window)
    return window


def await_outer_shell(window):
    """Waits until dunemux has gone, and has left the terminal as a shell expects it."""
    window.wait_for(lambda screen: screen.rstrip().endswith(PROMPT))
    modes = "#{alternate_on}#{mouse_any_flag}#{keypad_cursor_flag}#{cursor_flag}"
    assert window.state(modes) == "0001"


def detach(window):
    """Leaves everything running, whether or not there is a question about it."""
    window.prefix("d")
    if "Before you go" in window.wait_for(re.compile("Before you go|Still running|outer")):
        window.keys("d")
    await_outer_shell(window)


def child_of(pid):
    with open(f"/proc/{pid}/task/{pid}/children") as children:
        return int(children.read())


def client_pid(window):
    """The program that the window's shell is running."""
    return child_of(window.state("#{pane_pid}"))


def panes_of(screen):
    """What lies above the status line."""
    return screen.splitlines()[:-1]
