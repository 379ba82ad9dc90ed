"""The page's emulator keeps the same cells and history as our own terminal."""

import itertools
import json
import random
from pathlib import Path

import pytest

from e2e.differential import streams
from e2e.differential.emulators import Renderer
from support.installation import BUILD

GRAPHEMES = [
    "ab", " ", "❤️", "❤", "👍🏽", "👩‍👩‍👧", "🇩🇪", "🇩", "1️⃣", "🫠", "日本", "e\u0301", "हिन्दी",
    "ก็", "한",
]
CLEARS = ["\x1b[H\x1b[2J", "\x1b[2J", "\x1b[2S", "\x1bc", "\x1b[3J", "\x1b[?1049hvim\x1b[?1049l"]
RECORDINGS = Path(streams.__file__).parent / "recordings"

RUN = """
const [steps, done] = arguments;
const { createEmulator } = await import("./emulator.js");
const terminal = createEmulator();
const states = [];
for (const [cols, rows, text] of steps) {
    terminal.resize(cols, rows);
    await new Promise((written) => terminal.write(text, written));
    const { normal, active } = terminal.buffer;
    const lines = (buffer, first, length) => Array.from({ length }, (_, row) =>
        Array.from({ length: cols }, (_, col) => buffer.getLine(first + row).getCell(col))
            .map((cell) => cell.getWidth() ? cell.getChars() || " " : "").join("|"));
    states.push([
        [...lines(normal, 0, normal.baseY), ...lines(active, active.baseY, rows)],
        [active.cursorY, Math.min(active.cursorX, cols - 1)],
    ]);
}
done(states);
"""


def mixed(seed):
    rng = random.Random(seed)
    kinds = [GRAPHEMES, GRAPHEMES, GRAPHEMES, ["\r\n"], ["\r\n"], CLEARS]
    return [(16, 6, "".join(rng.choice(rng.choice(kinds)) for _ in range(12))) for _ in range(4)]


def recorded(name):
    return [json.loads(line) for line in (RECORDINGS / f"{name}.jsonl").read_text().splitlines()]


@pytest.fixture
def compare(share, page):
    page.open(share().url)

    def run(steps):
        shown = page.driver.execute_async_script(RUN, steps)
        for number, (state, (lines, cursor)) in enumerate(zip(ours.run(steps), shown)):
            wanted = ["|".join(cell.text for cell in row) for row in state.history + state.screen]
            assert ([line.rstrip("| ") for line in lines], tuple(cursor)) == (
                [line.rstrip("| ") for line in wanted], state.cursor,
            ), f"{steps[: number + 1]!r:.2000}"

    with Renderer(BUILD / "tests/unit/term/render") as ours:
        yield run


def test_graphemes_and_clears(compare):
    compare([(20, 4, "ab❤️cd A👍🏽B\x1b[12GZ\r\n")])
    for seed in range(40):
        compare(mixed(seed))


def test_real_programs_at_their_first_size(compare):
    for name in ("vim", "neovim", "htop", "less", "fzf", "fish"):
        steps = recorded(name)
        compare(list(itertools.takewhile(lambda step: step[:2] == steps[0][:2], steps)))
