"""Three terminals behind one call: `run(steps)` gives the state after each (cols, rows, text)."""

import base64
import json
import os
import re
import subprocess
import unicodedata
from collections import namedtuple

from support.waiting import wait_until

# The numbers are those of src/term/model/style.h.
Cell = namedtuple("Cell", "text foreground background attributes underline", defaults=[0] * 4)
State = namedtuple("State", "history screen cursor snapshot", defaults=[None])
INDEXED, RGB = 1 << 24, 2 << 24
ATTRIBUTE_CODES = [1, 2, 3, 5, 7, 8, 9, 53]
REVERSE = 1 << ATTRIBUTE_CODES.index(7)


def visible_row(cells):
    """Leaves out what cannot be seen: most of the style of a blank, and blanks at the end."""
    row = []
    for cell in cells:
        if cell.text == " " and not cell.underline and not cell.attributes & REVERSE:
            cell = Cell(" ", background=cell.background)
        row.append(cell if cell.text else Cell(""))
    while row and row[-1] == Cell(" "):
        row.pop()
    return row


class Renderer:
    """A program that takes a case as a line of JSON, and answers with another."""

    def __init__(self, *argv):
        self._process = subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()
        assert self._process.returncode == 0

    def run(self, steps):
        case = [(*size, base64.b64encode(text.encode()).decode()) for *size, text in steps]
        print(json.dumps(case), file=self._process.stdin, flush=True)
        return [
            State(
                self._rows(state["history"]),
                self._rows(state["screen"]),
                tuple(state["cursor"]),
                state.get("snapshot"),
            )
            for state in json.loads(self._process.stdout.readline())
        ]

    @staticmethod
    def _rows(rows):
        return [visible_row(Cell(*cell) for cell in row) for row in rows]


def _read_color(codes):
    if codes.pop(0) == 5:
        return INDEXED | codes.pop(0)
    return RGB | codes.pop(0) << 16 | codes.pop(0) << 8 | codes.pop(0)


def _apply_sgr(pen, parameters):
    # tmux spells overline "5:3".
    codes = [int(code.split(":")[0] or 0) for code in parameters.replace("5:3", "53").split(";")]
    while codes:
        code = codes.pop(0)
        ground = "foreground" if code // 10 in (3, 9) else "background"
        if code == 0:
            pen = Cell("")
        elif code == 4:
            pen = pen._replace(underline=1)
        elif code == 58:
            _read_color(codes)
        elif code in ATTRIBUTE_CODES:
            pen = pen._replace(attributes=pen.attributes | 1 << ATTRIBUTE_CODES.index(code))
        elif code in (38, 48):
            pen = pen._replace(**{ground: _read_color(codes)})
        elif code in (39, 49):
            pen = pen._replace(**{ground: 0})
        elif code // 10 in (3, 4, 9, 10):
            pen = pen._replace(**{ground: INDEXED | code % 10 + (8 if code >= 90 else 0)})
    return pen


_LINE_DRAWING = dict(zip("`abcdefghijklmnopqrstuvwxyz{|}~", "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·"))


def _parse_capture(capture):
    rows, row, pen, drawing = [], [], Cell(""), False
    for parameters, character in re.findall(r"\x1b\[([\d;:]*)m|(.)", capture, re.S):
        if not character:
            pen = _apply_sgr(pen, parameters)
        elif character in "\x0e\x0f":
            drawing = character == "\x0e"
        elif character == "\n":
            rows.append(visible_row(row))
            row = []
        elif unicodedata.combining(character) and row:
            base = -1 if row[-1].text else -2
            row[base] = row[base]._replace(text=row[base].text + character)
        else:
            text = _LINE_DRAWING.get(character, character) if drawing else character
            row.append(pen._replace(text=text))
            row += [Cell("")] * (unicodedata.east_asian_width(character) in "WF")
    return rows


class TmuxPane:
    """Each case goes through a named pipe to `cat`, in a new session."""

    def __init__(self, tmux, folder):
        self._tmux = tmux
        self._pipe = folder / "output"
        self._steps = 0
        tmux.command("new-session", "-d", "-s", "keeps-the-server", "cat")

    def run(self, steps):
        cols, rows, _ = steps[0]
        # A new one, since the last case's `cat` may still have the old one open.
        self._pipe.unlink(missing_ok=True)
        os.mkfifo(self._pipe)
        self._tmux.command(
            "new-session", "-d", "-s", "case", "-x", str(cols), "-y", str(rows),
            "sh", "-c", 'stty raw -echo; exec cat "$0"', self._pipe,
        )
        with open(self._pipe, "wb") as pipe:
            states = [self._step(pipe, *step) for step in steps]
            self._tmux.command("kill-session", "-t", "case")
        return states

    def _step(self, pipe, cols, rows, text):
        self._steps += 1
        title = f"step{self._steps}"
        self._tmux.command("resize-window", "-t", "case", "-x", str(cols), "-y", str(rows))
        pipe.write(f"{text}\x1b]2;{title}\a".encode())
        pipe.flush()
        return wait_until(lambda: self._state(title, cols, rows), f"tmux to read {title}")

    def _state(self, title, cols, rows):
        status, capture = self._tmux.command(
            "display-message", "-p", "-t", "case", "#{cursor_y} #{cursor_x} #{pane_title}", ";",
            "capture-pane", "-p", "-e", "-N", "-S", "-", "-t", "case",
        ).split("\n", 1)
        row, col, shown = status.split(" ", 2)
        if shown != title:
            return None
        lines = _parse_capture(capture)
        return State(lines[:-rows], lines[-rows:], (int(row), min(int(col), cols - 1)))
