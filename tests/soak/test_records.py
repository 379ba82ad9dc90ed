"""After a crash a record is a true start of its job's output, and after a stop it is all of it."""

import inspect
import json
import os
import random
import signal
import time

from soak.plan import KILLS, SEED, on_kinds
from support.waiting import wait_until

LINE_COUNT = 4000
ATTEMPTS = 30


def line(name, number):
    return f"{name} {number} é {random.Random(f'{name} {number}').getrandbits(150):x}"


def perform(name, count):
    """Runs in the sandbox, for a few seconds. Then it waits to be ended."""
    for number in range(count):
        print(line(name, number), flush=True)
        time.sleep(0.001)
    time.sleep(9999)


def folder_of(endpoint):
    data = endpoint.server.home / ".local/share" if endpoint.server else endpoint.dmx.root / "data"
    return data / "dunemux/sandboxes" / endpoint.sandbox


def recorded_ids(endpoint):
    return {path.name.split(".")[0] for path in folder_of(endpoint).glob("records/*.lz4")}


def start_jobs(endpoint, number):
    """A session and a process. Returns, for each, its name and the command that reads it."""
    source = "import random, time\n" + "".join(map(inspect.getsource, (line, perform)))

    def program(name):
        return "/usr/bin/python3", "-c", f"{source}perform({name!r}, {LINE_COUNT})"

    session, process = f"session{number}", f"process{number}"
    target = endpoint.new(session, *program(session))
    started = endpoint.dmx.run("exec", endpoint.sandbox, "-d", "--", *program(process))
    return {session: ("capture", target, "--history"), process: ("logs", started.out.strip())}


@on_kinds(short=["local"], long=["local", "ssh"])
def test_records_outlive_stalls_kills_and_stops(dmx, endpoint, request):
    chance, kept = random.Random(SEED), {}
    # A local sandbox gets a new socket at each start, and its records are read from its folder.
    link = request.getfixturevalue("link") if endpoint.server else None

    def read(name, command):
        """How much of the output it has. Over a faulty link it may fail, but never misleads."""
        whole = "\n".join(line(name, number) for number in range(LINE_COUNT))
        for _ in range(ATTEMPTS):
            result = dmx.run(*command, check=False)
            text = result.out.rstrip("\n")
            assert whole.startswith(text), (name, text[-200:])
            # `logs` ends as its process did, or says that nobody knows how that was.
            if result.returncode not in (1, 125) or "does not say how" in result.err:
                return len(text)
            assert link and link.span, result.err
        raise AssertionError(f"{ATTEMPTS} attempts failed, the last with: {result.err}")

    for number in range(max(2, KILLS // 6)):
        jobs = start_jobs(endpoint, number)
        agent = json.loads((folder_of(endpoint) / "run.json").read_text())["agent"]["pid"]
        running = {job["id"] for job in endpoint.listing()
                   if job["state"] == "running" and job["name"] != "keeper"}
        wait_until(lambda: running <= recorded_ids(endpoint), "their records to begin")
        os.kill(agent, signal.SIGSTOP)
        time.sleep(chance.uniform(0, 0.2))
        os.kill(agent, signal.SIGCONT)
        time.sleep(chance.uniform(0, 3 if number > 1 else 0.3))
        least = dict.fromkeys(jobs, 0)
        if number % 3 == 1:
            least = {name: read(name, command) for name, command in jobs.items()}
            dmx.run("stop", endpoint.sandbox, "--yes")
        else:
            os.kill(agent, signal.SIGKILL)
        wait_until(lambda: not os.path.exists(f"/proc/{agent}/fd/0"))

        earlier = chance.sample(sorted(kept), min(2, len(kept)))
        if link:
            link.span = 300_000
        for name in earlier:
            assert read(name, kept[name][0]) == kept[name][1], name
        for name, command in jobs.items():
            kept[name] = command, read(name, command)
            assert kept[name][1] >= least[name], name
        if link:
            link.span = None
    print(f"seed {SEED}, {endpoint.kind}: {[length for _, length in kept.values()]} bytes kept")
