"""The same bytes go to our terminal, tmux and xterm.js. Where those two agree, so must we."""

import json
import os
from pathlib import Path

import pytest

from e2e.differential import streams
from e2e.differential.emulators import Renderer, TmuxPane
from support.installation import BUILD, Installation
from support.tmux import Tmux

HERE = Path(__file__).parent
PROGRAMS = ["vim", "neovim", "htop", "less", "fzf", "fish", "vttest"]
SEEDS = range(int(os.environ.get("DUNEMUX_TEST_CASES", 30)))


@pytest.fixture(scope="module")
def our_terminal():
    with Renderer(BUILD / "tests/unit/term/render") as renderer:
        yield renderer


@pytest.fixture(scope="module")
def run_everywhere(our_terminal, tmp_path_factory):
    """Gives, for each step, the states of our terminal, of tmux and of xterm.js."""
    with Installation() as installation, Tmux(installation) as server:
        tmux = TmuxPane(server, tmp_path_factory.mktemp("pane"))
        with Renderer("node", HERE / "xterm.js") as xterm:
            terminals = (our_terminal, tmux, xterm)
            yield lambda steps: list(zip(*(terminal.run(steps) for terminal in terminals)))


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


def check(steps, results, repaints):
    """Returns at how many steps the references agreed on the whole screen and the cursor.

    A program repaints, so it may go on after they have disagreed. Random output may not: there we
    might rightly follow one reference in one thing and the other in the next.
    """
    agreed = 0
    for number, states in enumerate(results):
        ours, tmux, xterm = map(as_tmux_tells, states)
        where = f"step {number} of {steps[: number + 1]!r:.2000}"
        if (tmux.screen, tmux.cursor) != (xterm.screen, xterm.cursor):
            if repaints:
                continue
            break
        agreed += 1
        assert text_of(ours.screen) == text_of(xterm.screen), where
        assert (ours.screen, ours.cursor) == (xterm.screen, xterm.cursor), where
        if tmux.history == xterm.history:
            assert ours.history == xterm.history, where
    return agreed


def recording(program):
    with open(HERE / "recordings" / f"{program}.jsonl", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@pytest.mark.parametrize("program", PROGRAMS)
def test_real_programs_look_the_same(run_everywhere, program):
    steps = recording(program)
    assert check(steps, run_everywhere(steps), repaints=True) >= len(steps) * 0.7


@pytest.mark.parametrize("make_steps", [streams.editing, streams.resizing])
def test_random_output_looks_the_same(run_everywhere, make_steps):
    cases = [make_steps(seed) for seed in SEEDS]
    agreed = sum(check(steps, run_everywhere(steps), repaints=False) for steps in cases)
    assert agreed >= sum(map(len, cases)) * 0.5


@pytest.mark.parametrize("program", PROGRAMS)
def test_other_emulators_can_read_a_snapshot(run_everywhere, our_terminal, program):
    steps = recording(program)[:5]
    original = our_terminal.run(steps)[-1]
    cols, rows, _ = steps[-1]
    [(_, tmux, xterm)] = run_everywhere([(cols, rows, original.snapshot)])
    assert (xterm.screen, xterm.cursor) == (original.screen, original.cursor)
    assert (text_of(tmux.screen), tmux.cursor) == (text_of(original.screen), original.cursor)


# Where we differ on purpose: the reason, the steps, and our history and screen after them.
EXCEPTIONS = {
    "a resize loses nothing, not even the text below the cursor": (
        [(8, 3, "a\r\nb\r\nc\x1b[H"), (8, 2, "")],
        ["a", "b", "c"],
    ),
    "a reset after a full-screen program has crashed keeps the shell's screen in history": (
        [(8, 2, "shell\x1b[?1049h\x1bc")],
        ["shell", "", ""],
    ),
    "an emoji selector makes its character wide, as in terminals that work by grapheme": (
        [(2, 2, "\u2764\ufe0fx")],
        ["\u2764\ufe0f", "x"],
    ),
    "left and right margins work, since the xterm-256color entry promises them": (
        [(8, 2, "\x1b[?69h\x1b[1;3sabcde")],
        ["abc", "de"],
    ),
}


@pytest.mark.parametrize("reason", EXCEPTIONS)
def test_deliberate_exception(run_everywhere, reason):
    steps, expected = EXCEPTIONS[reason]
    ours, _, xterm = run_everywhere(steps)[-1]
    assert text_of(ours.history + ours.screen) == expected
    assert text_of(xterm.history + xterm.screen) != expected
