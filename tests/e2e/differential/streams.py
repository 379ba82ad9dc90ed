"""Seeded random output, short enough that the two references mostly agree on all of it."""

import random

# In these, each "%" stands for a small number.
TEXT = [
    "word ", "a longer run of text", "x", "\r\n", "\r\n", "日本語", "e\u0301", "ñ",
    "\x1b[3%m", "\x1b[m", "\x1b[%m", "\x1b[2%m",
]
STYLES = [
    "\x1b[4%m", "\x1b[9%m", "\x1b[10%m", "\x1b[38;5;1%%m", "\x1b[48;2;%;%;%m", "\x1b[38:2::1:%:3m",
    "\x1b[4:3m", "\x1b[53m", "\x1b[58;5;%m", "\x1b(0lqk\x1b(B",
]
MOVES = [
    "\r", "\n", "\b", "\t", "\x1b[%A", "\x1b[%B", "\x1b[%C", "\x1b[%D", "\x1b[%E", "\x1b[%F",
    "\x1b[%G", "\x1b[%;%H", "\x1b[%;1%H", "\x1b[%d", "\x1b[%Z", "\x1bD", "\x1bE", "\x1bM",
    "\x1b7", "\x1b8", "\x1b[s", "\x1b[u", "\x1bH", "\x1b[g", "\x1b[3g",
]
EDITS = [
    "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[J", "\x1b[1J", "\x1b[2J", "\x1b[%@", "\x1b[%P", "\x1b[%X",
    "\x1b[%L", "\x1b[%M", "\x1b[%S", "\x1b[%T", "=\x1b[%b",
]
MODES = [
    "\x1b[%;5r", "\x1b[2;1%r", "\x1b[r", "\x1b[?6h", "\x1b[?6l", "\x1b[?7l", "\x1b[?7h",
    "\x1b[4h", "\x1b[4l", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?1049l\x1bc",
]


def _output(rng, fragments, count):
    text = "".join(rng.choice(rng.choice([TEXT, fragments])) for _ in range(count))
    return "".join(str(rng.randrange(8)) if letter == "%" else letter for letter in text)


def editing(seed):
    """Every kind of sequence, at one size."""
    rng = random.Random(seed)
    return [(16, 6, _output(rng, STYLES + MOVES + EDITS + MODES, 6)) for _ in range(5)]


def resizing(seed):
    """Lines of text, as a shell prints them, between resizes."""
    rng = random.Random(seed)
    return [
        (rng.randint(6, 30), rng.randint(2, 8), _output(rng, TEXT, 12) + "\r\n$ ") for _ in range(4)
    ]
