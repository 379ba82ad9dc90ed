"""What keeping a record adds to a flood in a session that nobody watches."""

import json
import statistics

from bench import processes, workloads
from support.installation import Installation

MIB = 1 << 20
RUNS = 5
TIMED_CAT = 'TIMEFORMAT="%R %U %S"; { time cat "$0"; } 2>times'
AWAIT_TIMES = "until [ -s times ]; do sleep 0.2; done; cat times"


def flood(source, budget):
    """Seconds until it has all been written, and the CPU seconds of the agent and the writer."""
    with Installation() as dmx:
        dmx.run("new", "box", "-d", "--record", budget, "--with", source, "--", "cat")
        run = json.loads((dmx.root / "data/dunemux/sandboxes/box/run.json").read_text())
        before = processes.cpu_seconds(run["agent"]["pid"])
        dmx.run("new", "box/flood", "-d", "--", "bash", "-c", TIMED_CAT, source)
        times = dmx.run("exec", "box", "--", "sh", "-c", AWAIT_TIMES).out
        elapsed, user, system = map(float, times.split())
        return elapsed, user + system + processes.cpu_seconds(run["agent"]["pid"]) - before


def records():
    table = {}
    for kind in (workloads.plain, workloads.colour, workloads.seq):
        for size in (32, 200):
            source = workloads.workload_file(kind, size * MIB)
            rounds = [[flood(source, budget) for budget in ("off", "256M")] for _ in range(RUNS)]
            for index, unit in enumerate(("s", "CPU s")):
                off, kept = (statistics.median(pair[side][index] for pair in rounds)
                             for side in (0, 1))
                table[f"{size} MiB of {kind.__name__}, {unit}"] = {
                    "no record": off, "record": kept, "% more": 100 * (kept / off - 1),
                }
    return table
