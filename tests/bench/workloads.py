"""Seeded output of the kinds that terminals get."""

import functools
import itertools
import json
import random
import re
import tempfile
from pathlib import Path

COLS, ROWS = 200, 50
CACHE = Path(tempfile.gettempdir(), "dunemux-bench-data")
RECORDINGS = Path(__file__).parents[1] / "e2e/attention/recordings"

WORDS = (
    "request handler worker cache miss hit compile link object module session "
    "timeout retry socket buffer flush commit index build test passed failed "
    "src/main.c /api/v1/items 200 404 0x7ffe12 id=8841 elapsed=12ms the a of"
).split()
UNICODE_WORDS = (
    "日本語 端末 多重化 你好世界 编译完成 한국어 テスト 🚀 🎉 ✅ 😀 📦 "
    "e\u0301te\u0301 n\u0303andu\u0301 a\u0308\u0323 привет λόγος ─── build ok"
).split()


def words(rng, fewest, most):
    return " ".join(rng.choices(WORDS, k=rng.randint(fewest, most)))


def plain(rng, _):
    stamp = f"2026-01-01T12:{rng.randrange(60):02}:{rng.random() * 60:06.3f}Z"
    return f"{stamp} {rng.choice(('INFO', 'WARN', 'DEBUG'))} {words(rng, 3, 16)}\n"


def colour(rng, _):
    def painted(word):
        indexed = rng.random() < 0.5
        shade = f"5;{rng.randrange(256)}" if indexed else "2;{};{};{}".format(*rng.randbytes(3))
        return f"\x1b[{rng.choice(('', '', '1;', '4;'))}38;{shade}m{word}\x1b[0m"

    return " ".join(map(painted, words(rng, 3, 16).split())) + "\n"


def unicode(rng, _):
    return " ".join(rng.choices(UNICODE_WORDS, k=rng.randint(5, 22))) + "\n"


def redraw(rng, _):
    def field():
        return f"\x1b[38;5;{rng.randrange(256)}m{words(rng, 8, 8)[:39]:39}"

    rows = (
        f"\x1b[{row};1H{''.join(field() for _ in range(5))}\x1b[0m\x1b[K"
        for row in range(1, ROWS + 1)
    )
    return "".join(rows)


def seq(_, number):
    return f"{number}\n"


def compiler(rng, number):
    column = rng.randint(2, 40)
    return (
        f"\x1b[01m\x1b[Ksrc/main.c:{number}:{column}:\x1b[m\x1b[K "
        f"\x1b[01;35m\x1b[Kwarning: \x1b[m\x1b[Kunused ‘{words(rng, 1, 1)}’ {words(rng, 2, 6)}\n"
        f"{number:5} : \t{words(rng, 3, 9)};\n"
        f"      : {' ' * column}\x1b[01;35m\x1b[K-----\x1b[m\x1b[K\n"
    )


def long_lines(rng, _):
    return words(rng, 500, 3000) + "\n"


def repaint(rng, number):
    """A coding agent: it erases its input box, prints a line, and draws the box again."""
    box = [
        f"\x1b[38;2;215;119;87m{'⠋⠙⠹⠸⠼⠴'[number % 6]} Working…\x1b[39m \x1b[2m({number}s)\x1b[22m",
        f"\x1b[2m╭{'─' * 118}╮\x1b[22m",
        f"\x1b[2m│\x1b[22m > {words(rng, 1, 8):115}\x1b[2m│\x1b[22m",
        f"\x1b[2m╰{'─' * 118}╯\x1b[22m",
    ]
    erase = "\x1b[2K\x1b[1A" * len(box) + "\x1b[2K\x1b[G"
    said = f"● {words(rng, 3, 14)}\n" if number % 4 == 0 else ""
    return f"\x1b[?2026h{erase}{said}" + "\n".join(box) + "\n\x1b[?2026l"


# What asks the terminal for an answer, or alerts the user.
QUERY_OR_ALERT = re.compile(
    r"\x1b\[[^@-~]*[cnptu]|\x1b\[>0?q|\x1b(?:\](?![08];)|[P_])[^\a\x1b]*(?:\a|\x1b\\)"
)
TEXT_AFTER_JUMP = re.compile(r"(\x1b\[[\d;]*[BH])([^\x00-\x1f]+)")


@functools.cache
def recorded_frames():
    frames = []
    for path in sorted(RECORDINGS.glob("*.cast")):
        events = map(json.loads, path.read_text(encoding="utf-8").splitlines()[1:])
        frames += [QUERY_OR_ALERT.sub("", text) for _, code, text in events if code == "o"]
    return list(filter(None, frames))


def agents(rng, number):
    """Claude Code, Codex and opencode at work: the recordings of the attention tests, in a loop.

    Those are kept without colours and without synchronized output, so both are put back: each
    write is one frame, and text that follows a jump of the cursor gets a true colour.
    """

    def painted(match):
        shade = rng.choice(("215;119;87", "153;153;153", "238;238;238", "92;156;245"))
        return f"{match[1]}\x1b[38;2;{shade}m{match[2]}\x1b[39m"

    frames = recorded_frames()
    frame = TEXT_AFTER_JUMP.sub(painted, frames[(number - 1) % len(frames)])
    return f"\x1b[?2026h{frame}\x1b[?2026l"


def scrollback(rng, _):
    return words(rng, 40, 40)[:79] + ".\n"


FLOODS = {
    kind.__name__: kind
    for kind in (plain, colour, unicode, redraw, seq, compiler, long_lines, repaint, agents)
}


def _cached(name, pieces):
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        path.write_bytes(b"".join(pieces))
    return path


def _pieces(kind):
    rng = random.Random(kind.__name__)
    return (kind(rng, number).encode() for number in itertools.count(1))


def workload_file(kind, size):
    """At least `size` bytes, generated on first use."""

    def enough(left=size):
        for piece in _pieces(kind):
            yield piece
            if (left := left - len(piece)) <= 0:
                return

    return _cached(f"{kind.__name__}-{size}", enough())


def lines_file(kind, lines):
    return _cached(f"{kind.__name__}-{lines}-lines", itertools.islice(_pieces(kind), lines))
