"""Through cuts, stalls and kills, a gateway changes no byte, keeps nothing, and lets nothing by."""

import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from e2e.gateway.small_world import ECHO_PORT
from e2e.gateway.world import ANSWERED, API, World
from soak.gateway_host import PLAIN_PORT, SECRET, SECURE_PORT
from soak.plan import FAULTS, IS_LONG, KILLS, SEED
from support.waiting import PATIENCE, wait_until

HERE = Path(__file__).parent
GROWTH_ALLOWED_KIB = 2048
CUTS = max(16, FAULTS)


@pytest.fixture
def world(dmx):
    with World(dmx) as small:
        host = [*small.enter, sys.executable, "-B", "-m", "soak.gateway_host", small.folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(host, env={"PYTHONPATH": str(HERE.parent)}, **pipes) as hosts:
            assert hosts.stdout.readline() == b"ready\n"
            small.env["KEY"] = SECRET
            small.new("--allow-host", f"{API}:{PLAIN_PORT},{API}:{ECHO_PORT}",
                      "--secret", f"KEY@{API}:{SECURE_PORT}")
            yield small


def start_traffic(world, seed, cuts):
    arguments = map(str, (API, PLAIN_PORT, SECURE_PORT, seed, cuts))
    source = (HERE / "gateway_guest.py").read_text()
    return world.dmx.start("exec", "box", "--", "python3", "-c", source, *arguments)


def status_of(process, field):
    return int(re.search(rf"{field}:\s*(\d+)", (process / "status").read_text())[1])


def test_traffic_is_whole_or_cut_and_the_gateway_stays_flat(world):
    gateway, chance, sizes = world.process("gateway"), random.Random(SEED), []
    assert world.dial(API, ECHO_PORT) == ANSWERED
    threads = status_of(gateway, "Threads")
    for part in range(2):
        traffic = start_traffic(world, f"{SEED}-{part}", CUTS)
        # A change of other rules, and a stall, cut nothing.
        world.dunemux("set", "box", "--allow-host", f"other{part}.example")
        os.kill(int(gateway.name), signal.SIGSTOP)
        time.sleep(chance.uniform(0, 0.2))
        os.kill(int(gateway.name), signal.SIGCONT)
        whole, errors = traffic.communicate(timeout=PATIENCE + CUTS)
        assert traffic.returncode == 0, errors.decode()
        assert all(int(count) > 0 for count in whole.split()), whole
        wait_until(lambda: status_of(gateway, "Threads") <= threads, "its connections to end")
        sizes.append(status_of(gateway, "RssAnon"))
        print(f"seed {SEED}: {CUTS} cuts, whole exchanges {whole.split()}, {sizes[-1]} KiB")
    assert CUTS < 200 or sizes[1] <= sizes[0] + GROWTH_ALLOWED_KIB
    traffic = world.traffic()
    assert sum(traffic[API, port, True]["count"] for port in (PLAIN_PORT, SECURE_PORT)) == 2 * CUTS


@pytest.mark.skipif(not IS_LONG, reason="tests/e2e/gateway kills one at rest")
def test_a_killed_gateway_leaves_no_way_out_until_the_next_start(world):
    chance = random.Random(SEED)
    for number in range(max(1, KILLS // 20)):
        gateway = world.process("gateway")
        traffic = start_traffic(world, f"{SEED}-{number}", 40)
        wait_until(lambda: any(port == SECURE_PORT for _, port, _ in world.traffic()))
        time.sleep(chance.uniform(0, 0.3))
        os.kill(int(gateway.name), signal.SIGKILL)
        assert b"AssertionError" not in traffic.communicate(timeout=PATIENCE)[1]
        wait_until(lambda: not (gateway / "ns/net").exists())
        assert world.dial(API, ECHO_PORT) != ANSWERED
        world.dmx.run("stop", "box", "--yes")
        world.new()
        assert world.dial(API, ECHO_PORT) == ANSWERED
