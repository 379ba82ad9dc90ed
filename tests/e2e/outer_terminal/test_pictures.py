"""Pictures from a real session to a bare PTY, which answers as one kind of terminal or another."""

import contextlib
import fcntl
import signal
import struct
import termios

import pytest

from support.bare_terminal import BareTerminal
from support.waiting import PATIENCE

FENCE = b"\x1b[c"
KITTY = b"\x1b_Gi=1;OK\x1b\\\x1b[?62c"
# A red bar of 40 by 36 pixels.
BAR = r"printf '\033Pq#1;2;100;0;0!40~-!40~-!40~-!40~-!40~-!40~\033\\'"
PIXELS = ("import fcntl, struct, termios;"
          "r, c, w, h = struct.unpack('4H', fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8)));"
          "print(f'cell:{w // c}x{h // r}.')")


@pytest.fixture
def start(dmx):
    def start_with(replies, *words):
        terminal = stack.enter_context(BareTerminal(dmx, *words))
        terminal.wait_for(FENCE)
        terminal.type(replies)
        return terminal

    with contextlib.ExitStack() as stack:
        yield start_with


@pytest.mark.parametrize("replies, drawn", [
    (KITTY, b"\x1b_Gq=2,a=p,"),
    (b"\x1b[6;16;8t\x1b[?62;4c", b'\x1bP0;1q"1;1;40;48#'),
    (b"\x1bP>|iTerm2 3.5.0\x1b\\\x1b[?62c", b";width=5;height=3;"),
    (b"\x1bP1$r0;38:2::1:2:3m\x1b\\\x1b[?62c", b"48;2;255;0;0"),
], ids=["kitty", "sixel", "iterm2", "blocks"])
def test_a_picture_from_before_attaching_is_drawn_in_the_terminals_way(dmx, start, replies, drawn):
    dmx.run("new", "box/1", "-d", "--", "sh", "-c", f"{BAR}; echo shown; exec cat")
    dmx.run("wait", "box/1", "--text", "shown")
    start(replies, "attach", "box").wait_for(drawn)


def test_the_terminals_cell_size_reaches_the_program_and_stays_with_the_picture(dmx, start):
    script = f'while read -r _; do python3 -c "$0"; {BAR}; done'
    terminal = start(b"\x1b[6;20;10t" + KITTY, "new", "box", "--", "sh", "-c",
                     f"echo ready; {script}", PIXELS)
    terminal.wait_for(b"ready")
    terminal.type(b"\r")
    terminal.wait_for(b"cell:10x20.")
    terminal.wait_for(b"w=40,h=40,c=4,r=2")
    terminal.type(b"\x1dd")
    terminal.wait_for(b"a=d,d=A")
    assert terminal.process.wait(PATIENCE) == 0
    assert terminal.shown.count(b"f=100") == 1

    terminal = start(KITTY, "attach", "box")
    fcntl.ioctl(terminal.master, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 80 * 5, 24 * 9))
    terminal.process.send_signal(signal.SIGWINCH)
    terminal.wait_for(b"w=20,h=18,c=4,r=2")
