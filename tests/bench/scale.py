"""Typing beside work that grows with the scrollback, at two sizes, and a terminal that is slow."""

import functools
import resource
import subprocess
import tempfile
import time

from bench import local, workloads
from bench.terminal import DONE, Pane

FILE_LINES = 100_000
NEEDLE, FOUND = "αβγδεζηθικλμνξοπρστυ", "~^|~"


def filled(multiplexer, kind, lines):
    """A pane that prints that many lines when Enter is pressed, and then echoes keys."""
    whole, rest = divmod(lines, FILE_LINES)
    printing = f"for _ in $(seq {whole}); do cat data; done; head -n {rest} data"
    script = (f"{local.SHOW_PROMPT}; read _; echo '{NEEDLE} {FOUND}'; {printing}; "
              f"stty -icanon -echo; printf %s '{DONE}'; exec cat")
    return Pane(multiplexer, script, data=workloads.lines_file(kind, FILE_LINES),
                history=min(lines + 1000, 10_000_000))


def fill(pane):
    pane.settle()
    pane.send("\r")
    pane.wait_for(DONE)
    pane.settle(1)


def slowest_echo(pane, keys, pause):
    worst = 0
    for key in keys:
        pane.drain(pause)
        began = pane.send(key)
        worst = max(worst, pane.wait_for(key) - began)
    return worst * 1e3


@local.only_for("dunemux")
def search(multiplexer, lines, regex=False):
    """Each key starts the search again, and what it finds is on the oldest line."""
    with filled(multiplexer, workloads.scrollback, lines - 1000) as pane:
        fill(pane)
        pane.press("/")
        pane.send("\x12" if regex else "")
        pane.settle()
        worst = slowest_echo(pane, NEEDLE, pause=0.01)
        began = time.perf_counter()
        return {"slowest key ms": worst, "s": pane.wait_for(FOUND) - began}


@local.only_for("tmux", "dunemux")
def reflow(multiplexer, lines):
    """Wide characters, which reflow slowest, at widths that wrap most lines."""
    with filled(multiplexer, workloads.unicode, lines) as pane:
        fill(pane)
        keys, worst = map(chr, range(0x100, 0x250)), []
        for cols in (40, workloads.COLS, 50, workloads.COLS, 30):
            pane.resize(cols)
            worst.append(slowest_echo(pane, [next(keys) for _ in range(60)], pause=0.005))
        return {"slowest key ms": max(worst)}


@local.only_for("tmux", "dunemux")
def slow_terminal(multiplexer, rate=50_000, seconds=5):
    """A flood onto a terminal that takes 50 KB/s: how stale is the screen when it ends?"""
    data = workloads.workload_file(workloads.colour, local.FLOOD_BYTES)
    flood = f"timeout {seconds} sh -c 'while :; do cat data; done'"
    script = (f"{local.SHOW_PROMPT}; read _; {flood}; : > ended; "
              f"printf '\\033\\\\\\033[0m\\n%s' '{DONE}'; exec cat")
    with Pane(multiplexer, script, data=data) as pane:
        pane.settle()
        pane.rate = rate
        pane.send("\r")
        pane.wait_for(DONE)
        return {"s behind": time.time() - (pane.home / "work/ended").stat().st_mtime}


@local.only_for("dunemux")
def stop_many(multiplexer, count):
    """The client's CPU time for one `stop` of that many running sandboxes."""
    with tempfile.TemporaryDirectory(prefix="bench-") as home:

        def cpu_ms(*words):
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            subprocess.run([multiplexer.executable, *words], check=True, capture_output=True,
                           env={"HOME": home, "PATH": "/usr/bin:/bin"})
            return 1e3 * (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2]))

        try:
            for number in range(count):
                cpu_ms("new", f"s-{number}", "-d", "--", "cat")
            return {"CPU ms": cpu_ms("stop", "s-*")}
        finally:
            cpu_ms("rm", "--yes", "s-*")


MEASURES = {
    "search_1m": functools.partial(search, lines=1_000_000),
    "search_10m": functools.partial(search, lines=10_000_000),
    "regex_1m": functools.partial(search, lines=1_000_000, regex=True),
    "reflow_100k": functools.partial(reflow, lines=100_000),
    "reflow_1m": functools.partial(reflow, lines=1_000_000),
    "slow_terminal": slow_terminal,
    "stop_25": functools.partial(stop_many, count=25),
    "stop_100": functools.partial(stop_many, count=100),
}
