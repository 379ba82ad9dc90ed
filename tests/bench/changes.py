"""A copy of a large project: making it, looking at it and keeping it in sync, beside cp and git."""

import random
import statistics
import time

from bench.files import ROUND_TRIP, far_agent, installation, timed
from support.installation import DUNEMUX
from support.project import Project

RUNS = 7
FILE_SIZE = 2000
EDITED = "0/0/0.c"
STAMPS_SETTLE_SECONDS = 3.1  # a file that is newer than this is read at every look


def make_project(dmx, count):
    """Its history goes straight into a pack, since making and pruning loose objects is slow."""
    chance = random.Random(0)
    words = [chance.randbytes(4).hex() for _ in range(4000)]
    text = "\n".join(chance.choices(words, k=200_000))
    commit = ["commit refs/heads/main\ncommitter Tester <tester@example.com> 0 +0000\n"
              "data 5\nfiles\nfrom refs/heads/main^0\n"]
    for n in range(count):
        start = chance.randrange(len(text) - FILE_SIZE)
        contents = f"{n}\n{text[start:start + FILE_SIZE]}"
        name = f"{n // 1000}/{n // 20 % 50}/{n % 20}.c"
        commit.append(f"M 644 inline {name}\ndata {len(contents)}\n{contents}\n")
    project = Project(dmx, {".gitignore": "*.o\nbuild/\n"})
    project.git("-c", "core.compression=1", "fast-import", "--quiet", "--depth=0",
                input="".join(commit).encode())
    project.git("reset", "-q", "--hard")
    time.sleep(STAMPS_SETTLE_SECONDS)
    return project


def after_an_edit(path, argv, env):
    samples = []
    for number in range(RUNS):
        with path.open("a") as file:
            file.write(f"{number}\n")
        samples.append(timed(argv, env))
    return [statistics.median(column) for column in zip(*samples)]


def save_delay(project, workspace):
    watcher = project.dmx.start("sync", project.sandbox, "--watch")
    samples = []
    for number in range(RUNS + 1):
        text = f"save {number} for {project.sandbox}\n"
        began = time.perf_counter()
        project.write({"1/1/1.c": text})
        while (workspace / "1/1/1.c").read_text() != text:
            assert watcher.poll() is None
            time.sleep(0.002)
        samples.append(time.perf_counter() - began)
        time.sleep(0.3)
    watcher.terminate()
    return statistics.median(samples[1:])


def measure(project, workspace, label):
    time.sleep(STAMPS_SETTLE_SECONDS)
    env = project.dmx.env
    status = after_an_edit(project.top / "0/0/1.c", ["git", "-C", project.top, "status"], env)
    rows = {}
    for command in ("diff --stat", "checkpoint save"):
        argv = [DUNEMUX, *command.split(), project.sandbox]
        seconds, memory = after_an_edit(workspace / EDITED, argv, env)
        rows[f"{label}, {command}"] = {"dunemux, s": seconds, "MiB": memory, "peer, s": status[0]}
    return rows | {f"{label}, a save": {"dunemux, s": save_delay(project, workspace)}}


def over_a_slow_link(project, label):
    with far_agent(project.dmx, is_slow=True) as far:
        project.sandbox = "default"
        project.copy(timeout=600)
        return measure(project, far, f"{label} at {ROUND_TRIP * 1000:g} ms")


def changes(counts=(5_000, 50_000)):
    table = {}
    for count in counts:
        with installation() as dmx:
            project, label = make_project(dmx, count), f"{count:,} files"
            plain = timed(["sh", "-c", 'cp -a "$0" "$0-2" && sync', project.top])[0]
            new = [DUNEMUX, "new", "try", "-d", "--copy", project.top, "--", "true"]
            seconds, memory = timed(new, dmx.env)
            table[f"{label}, new --copy"] = {"dunemux, s": seconds, "MiB": memory, "peer, s": plain}
            table |= measure(project, project.workspace, label)
            if count == counts[-1]:
                table |= over_a_slow_link(project, label)
    return table
