"""dunemux's own views, each with as much as a user is likely to give it."""

import json
import random
import tempfile
from pathlib import Path

from bench import local, processes, workloads
from bench.processes import cpu_seconds
from bench.terminal import DONE, PROMPT, Pane, Terminal

PAGE_UP, END = "\x1b[5~", "\x1b[F"


@local.only_for("dunemux")
def wall(multiplexer, count=100, seconds=10):
    """On a screen large enough to show every tile."""
    with Pane(multiplexer, local.TICKING, local.TICKING) as pane:
        local.open_tabs(pane, count - 1)
        pane.resize(420, 130)
        pane.press("w")
        pane.settle(3)
        before = pane.total(cpu_seconds)
        pane.drain(seconds)
        return {"CPU %": (pane.total(cpu_seconds) - before) / seconds * 100}


@local.only_for("dunemux")
def browser(multiplexer, entries=100_000):
    """Until the name that sorts first shows."""
    filling = f"mkdir many; cd many; seq -f 'z%g' {entries - 1} | xargs touch; : > 'a{DONE}'"
    with Pane(multiplexer, f"{filling}; exec sh -i", "exec sh -i") as pane:
        pane.settle(3)
        began = pane.send(f"{pane.launch.prefix}f")
        return {"s": pane.wait_for(DONE) - began}


def write_an_hour(path):
    """A coding agent that repaints ten times a second. Each minute has a character of its own."""
    rng = random.Random("seek")
    events = [{"version": 2, "width": workloads.COLS, "height": workloads.ROWS - 5}]
    for number in range(36_000):
        label = f"\x1b7\x1b[H{chr(0x4e00 + number // 600)}{PROMPT}\x1b8"
        events.append([number / 10, "o", workloads.repaint(rng, number) + label])
    path.write_text("".join(json.dumps(event) + "\n" for event in events))


@local.only_for("dunemux")
def seek(multiplexer):
    """Back through the hour, a minute at a time."""
    with tempfile.TemporaryDirectory(prefix="bench-") as home:
        write_an_hour(Path(home, "hour.cast"))
        terminal = Terminal([multiplexer.executable, "play", "hour.cast"], {"HOME": home}, home)
        try:
            terminal.wait_for(PROMPT, answer=True)
            terminal.send(f" {END}")
            terminal.settle(2)
            waits = []
            for minute in range(58, -1, -1):
                began = terminal.send(PAGE_UP)
                waits.append(terminal.wait_for(chr(0x4e00 + minute)) - began)
                terminal.drain(0.03)
            return {"slowest ms": max(waits) * 1e3}
        finally:
            processes.end_descendants()
            terminal.close()


MEASURES = {measure.__name__: measure for measure in (wall, browser, seek)}
