"""A copy of a large project: making it, looking at it and keeping it in sync, beside cp and git."""

import os
import random
import statistics
import subprocess
import time

from bench.files import ROUND_TRIP, delaying, timed
from support.installation import AGENT, DUNEMUX, Installation
from support.project import Project

RUNS = 7
EDITED = "0/0/0.c"
STAMPS_SETTLE_SECONDS = 3.1  # a file that is newer than this is read at every look


def make_project(dmx, count):
    chance = random.Random(0)
    words = [chance.randbytes(4).hex() for _ in range(4000)]
    files = {
        f"{n // 1000}/{n // 20 % 50}/{n % 20}.c": "\n".join(chance.choices(words, k=220))
        for n in range(count)
    }
    project = Project(dmx, {".gitignore": "*.o\nbuild/\n", **files})
    project.git("gc", "-q")
    time.sleep(STAMPS_SETTLE_SECONDS)
    return project


def quiet(*argv):
    return ["sh", "-c", 'exec "$@" >/dev/null', "sh", *map(str, argv)]


def after_an_edit(path, argv, env):
    samples = []
    for number in range(RUNS):
        with path.open("a") as file:
            file.write(f"{number}\n")
        samples.append(timed(quiet(*argv), env))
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
        time.sleep(1)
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
    dmx, far = project.dmx, project.dmx.home / "far"
    far.mkdir()
    key = os.urandom(16).hex()
    argv = [AGENT, "--listen", "127.0.0.1:0", "--workspace", far]
    env = {**dmx.env, "SANDBOX_API_KEY": key}
    with subprocess.Popen(argv, env=env, stdout=subprocess.PIPE, text=True) as agent:
        try:
            with delaying(int(agent.stdout.readline().rsplit(":", 1)[1])) as link:
                dmx.use(f"http://127.0.0.1:{link.port}", key)
                project.sandbox = "default"
                project.copy(timeout=600)
                return measure(project, far, f"{label} at {ROUND_TRIP * 1000:g} ms")
        finally:
            agent.terminate()


def changes(counts=(5_000, 50_000)):
    table = {}
    for count in counts:
        with Installation() as dmx:
            project, label = make_project(dmx, count), f"{count:,} files"
            plain = timed(["sh", "-c", 'cp -a "$0" "$0-2" && sync', project.top])[0]
            new = quiet(DUNEMUX, "new", "try", "-d", "--copy", project.top, "--", "true")
            seconds, memory = timed(new, dmx.env)
            table[f"{label}, new --copy"] = {"dunemux, s": seconds, "MiB": memory, "peer, s": plain}
            table |= measure(project, project.workspace, label)
            if count == counts[-1]:
                table |= over_a_slow_link(project, label)
    return table
