"""What keeping a record adds to a flood in a session that nobody watches."""

import json
import statistics
import time

from bench import processes, workloads
from support.installation import Installation

MIB = 1 << 20
RUNS = 5


def flood(source, budget):
    """Seconds until it has all been written, and the agent's CPU seconds."""
    with Installation() as dmx:
        dmx.run("new", "box", "-d", "--record", budget, "--with", source, "--", "cat")
        run = json.loads((dmx.root / "data/dunemux/sandboxes/box/run.json").read_text())
        before, started = processes.cpu_seconds(run["agent"]["pid"]), time.monotonic()
        dmx.run("new", "box/flood", "-d", "--", "cat", source)
        while any(job["name"] == "flood" and job["state"] == "running"
                  for job in dmx.json("ls", "box")):
            time.sleep(0.05)
        return time.monotonic() - started, processes.cpu_seconds(run["agent"]["pid"]) - before


def records():
    table = {}
    for kind in (workloads.plain, workloads.colour, workloads.seq):
        for size in (32, 200):
            source = workloads.workload_file(kind, size * MIB)
            rounds = [[flood(source, budget) for budget in ("off", "256M")] for _ in range(RUNS)]
            for index, unit in enumerate(("s", "agent's CPU s")):
                off, kept = (statistics.median(pair[side][index] for pair in rounds)
                             for side in (0, 1))
                table[f"{size} MiB of {kind.__name__}, {unit}"] = {
                    "no record": off, "record": kept, "% more": 100 * (kept / off - 1),
                }
    return table
