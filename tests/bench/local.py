"""Measures on this machine. Each takes a multiplexer, and returns named figures."""

import functools
import random
import statistics
import subprocess
import time

from bench import workloads
from bench.processes import cpu_seconds, memory_mib, wake_ups
from bench.terminal import DONE, PROMPT, Pane

FLOOD_BYTES = 32_000_000
SHOW_PROMPT = 'printf %s "$PS1"'
CAT_ON_ENTER = f"{SHOW_PROMPT}; read _; cat data; printf '\\033[0m\\n%s' '{DONE}'; exec cat"
ECHO_KEYS = f"stty -icanon -echo; {SHOW_PROMPT}; exec cat"
TICKING = (
    f"{SHOW_PROMPT}; exec bash -c "
    "'while :; do echo \"$EPOCHREALTIME worker finished a request\"; read -t 0.1; done'"
)


def only_for(*kinds):
    def guard(measure):
        @functools.wraps(measure)
        def guarded(multiplexer, *arguments, **options):
            if multiplexer.kind in kinds:
                return measure(multiplexer, *arguments, **options)

        return guarded

    return guard


with_tmux_keys = only_for("tmux", "dunemux")


def flood(kind, multiplexer, size=FLOOD_BYTES):
    with Pane(multiplexer, CAT_ON_ENTER, data=workloads.workload_file(kind, size)) as pane:
        pane.wait_until_idle()
        cpu = pane.total(cpu_seconds)
        began = pane.send("\r")
        wall = pane.wait_for(DONE) - began
        return {"wall s": wall, "CPU s": pane.total(cpu_seconds) - cpu}


def time_echoes(terminal, keys=300):
    """Each key is another letter, so that a repaint cannot pass for its echo."""
    rng, samples = random.Random("echo"), []
    for key in map(chr, range(0x100, 0x100 + keys)):
        began = terminal.send(key)
        samples.append((terminal.wait_for(key) - began) * 1e3)
        terminal.drain(rng.uniform(0.01, 0.03))
    percentiles = statistics.quantiles(samples, n=100, method="inclusive")
    return {"median ms": percentiles[49], "99th ms": percentiles[98]}


def echo(multiplexer):
    with Pane(multiplexer, ECHO_KEYS) as pane:
        pane.settle()
        return time_echoes(pane)


@with_tmux_keys
def echo_beside_flood(multiplexer):
    data = workloads.workload_file(workloads.plain, FLOOD_BYTES)
    with Pane(multiplexer, ECHO_KEYS, "while :; do cat data; done", data) as pane:
        pane.settle()
        pane.press("%")
        pane.wait_for("2026-01-01")
        pane.press("o")
        pane.settle()
        return time_echoes(pane)


def interrupt(multiplexer):
    with Pane(multiplexer, "exec sh -i") as pane:
        pane.settle()
        rng, samples = random.Random("interrupt"), []
        for _ in range(7):
            pane.send("yes\r")
            pane.drain(rng.uniform(0.2, 0.3))
            began = pane.send("\x03")
            samples.append((pane.wait_for(PROMPT) - began) * 1e3)
            pane.drain(0.05)
        return {"ms": statistics.median(samples)}


def start(multiplexer):
    samples = []
    for _ in range(7):
        with Pane(multiplexer, "exec sh -i") as pane:
            samples.append(pane.start_seconds * 1e3)
    return {"ms": statistics.median(samples)}


def time_call(pane, argv):
    began = time.perf_counter()
    subprocess.run(argv, env=pane.env, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - began) * 1e3


@with_tmux_keys
def calls(multiplexer, count=30):
    with Pane(multiplexer, ECHO_KEYS) as pane:
        pane.settle()
        figures = {}
        for name, argv in pane.launch.calls.items():
            figures[f"{name} ms"] = statistics.median(time_call(pane, argv) for _ in range(count))
            pane.drain(0.05)
        return figures


def memory(multiplexer, lines=100_000):
    data = workloads.workload_file(workloads.scrollback, lines * 81)
    with Pane(multiplexer, CAT_ON_ENTER, data=data, history=lines + 1000) as pane:
        pane.settle()
        pane.send("\r")
        pane.wait_for(DONE)
        pane.drain(0.3)
        return {"MiB": pane.total(memory_mib)}


def open_tabs(pane, count):
    for _ in range(count):
        pane.press("c")
        pane.settle(0.12)
    pane.settle(5)


@with_tmux_keys
def idle(multiplexer, seconds=20):
    with Pane(multiplexer, "exec sh -i", "exec sh -i") as pane:
        open_tabs(pane, 19)
        before = pane.total(wake_ups)
        pane.drain(seconds)
        return {"wake-ups a second": (pane.total(wake_ups) - before) / seconds}


@with_tmux_keys
def sessions(multiplexer, count, seconds=10):
    with Pane(multiplexer, TICKING, TICKING) as pane:
        open_tabs(pane, count - 1)
        before = pane.total(cpu_seconds)
        pane.drain(seconds)
        cpu = (pane.total(cpu_seconds) - before) / seconds
        return {"CPU %": cpu * 100, "MiB": pane.total(memory_mib)}


MEASURES = {
    **{name: functools.partial(flood, kind) for name, kind in workloads.FLOODS.items()},
    **{m.__name__: m for m in (echo, echo_beside_flood, interrupt, start, calls, memory, idle)},
    **{f"sessions_{n}": lambda mux, n=n: sessions(mux, n) for n in (50, 100)},
}
