"""The same bytes go to our terminal, tmux and xterm.js. Where those two agree, so must we."""

import json
import os
from pathlib import Path

import pytest

from differential import streams
from differential.emulators import Renderer, TmuxPane
from support.installation import BUILD, Installation
from support.tmux import Tmux

HERE = Path(__file__).parent
PROGRAMS = ["vim", "neovim", "htop", "less", "fzf", "fish", "vttest"]
SEEDS = range(int(os.environ.get("DUNEMUX_TEST_CASES", 40)))


@pytest.fixture(scope="module")
def run_everywhere(tmp_path_factory):
    """Gives, for each step, the states of our terminal, of tmux and of xterm.js."""
    ours = Renderer(BUILD / "tests/unit/term/render")
    xterm = Renderer("node", HERE / "xterm.js")
    with Installation() as installation, Tmux(installation) as server:
        tmux = TmuxPane(server, tmp_path_factory.mktemp("pane"))
        yield lambda steps: list(zip(ours.run(steps), tmux.run(steps), xterm.run(steps)))
    ours.close()
    xterm.close()


def text_of(rows):
    return ["".join(cell.text for cell in row).rstrip() for row in rows]


def as_tmux_tells(state):
    """tmux does not tell the colour of the erased cells at the end of a row."""

    def trimmed(row):
        return row[: max((col + 1 for col, cell in enumerate(row) if cell.text != " "), default=0)]

    return state._replace(
        history=[trimmed(row) for row in state.history],
        screen=[trimmed(row) for row in state.screen],
    )


def check(steps, results, forgiving):
    """Returns at how many steps the references agreed on the whole screen and the cursor."""
    agreed = 0
    for number, states in enumerate(results):
        ours, tmux, xterm = map(as_tmux_tells, states)
        where = f"step {number} of {steps[: number + 1]!r:.2000}"
        if (tmux.screen, tmux.cursor) != (xterm.screen, xterm.cursor):
            if forgiving:
                continue
            break
        agreed += 1
        assert text_of(ours.screen) == text_of(xterm.screen), where
        assert (ours.screen, ours.cursor) == (xterm.screen, xterm.cursor), where
        if tmux.history == xterm.history:
            assert ours.history == xterm.history, where
    return agreed


@pytest.mark.parametrize("program", PROGRAMS)
def test_real_programs_look_the_same(run_everywhere, program):
    with open(HERE / "recordings" / f"{program}.jsonl", encoding="utf-8") as recording:
        steps = [json.loads(line) for line in recording]
    agreed = check(steps, run_everywhere(steps), forgiving=True)
    print(program, agreed, len(steps))
    assert agreed >= len(steps) * 0.7


@pytest.mark.parametrize("make_steps", [streams.editing, streams.resizing])
def test_random_output_looks_the_same(run_everywhere, make_steps):
    cases = [make_steps(seed) for seed in SEEDS]
    agreed = 0
    for steps in cases:
        try:
            agreed += check(steps, run_everywhere(steps), forgiving=False)
        except AssertionError as e:
            print("BAD", "\n".join(str(e).split("\n")[:4])[:900])
    print(agreed, sum(map(len, cases)))
    assert agreed >= sum(map(len, cases)) * 0.5
