"""Whatever view shows what a sandbox said, the outer terminal gets only our own sequences."""

import pytest

from e2e.hostile.poison import PIECES, assert_only_our_sequences
from e2e.hostile.sandbox import furnish
from support.bare_terminal import BareTerminal
from support.endpoint import not_on
from support.waiting import PATIENCE, wait_until

PREFIX, CANCEL, REDRAW = b"\x1d", b"\x03", b"\x1d\x0c"
# The keys that open each view, what it shows of the poison, and the keys that close it.
VIEWS = [
    (b"", b"bad output", b""),
    (PREFIX + b"P", b"./bad\\", b"q"),
    (PREFIX + b"U", b"https://example.com/bad", CANCEL),
    (PREFIX + b":host", b"Commands", CANCEL),
    (PREFIX + b"r", b"rewind", b"q"),
    (PREFIX + b"w", b"bad output", b"q"),
    (PREFIX + b"1" + PREFIX + b"c" + PREFIX + b"f", b"link", b"p"),
    (b"G", b"bad\\", b"q"),
]


def wait_shown(terminal, text):
    """Frames hold only what changed, so it looks for the text in whole ones."""
    start = len(terminal.shown)
    wait_until(
        lambda: terminal.type(REDRAW) or text in terminal.read()[start:],
        lambda: f"{text} in {terminal.shown[-6000:]}",
    )


@not_on("agent", "bridge_0_12")
def test_every_view(endpoint, dmx):
    dmx.write_config("[ui]\nask-on-detach = off\n")
    with BareTerminal(dmx, "attach", furnish(endpoint)) as terminal:
        for opening, text, closing in VIEWS:
            terminal.type(opening)
            wait_shown(terminal, text)
            terminal.type(closing)
        terminal.type(PREFIX + b"d")
        terminal.wait_for(b"Detached")
        assert terminal.process.wait(PATIENCE) == 0
        assert_only_our_sequences(terminal.read())


@pytest.mark.parametrize("piece", [piece for piece in PIECES if "7777" in piece])
def test_the_check_knows_a_sequence_that_is_not_ours(piece):
    with pytest.raises(AssertionError):
        assert_only_our_sequences(piece.encode())
