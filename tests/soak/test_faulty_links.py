"""Cuts, stalls and refusals at random bytes lose and repeat nothing, on each kind of endpoint."""

import contextlib
import hashlib
import json
import random
import re
import socket
import time
from pathlib import Path

import pytest

from ports.helpers import Service, connect
from soak.plan import FAULTS_EACH, MINUTES, SEED
from soak.recital import Recital
from support.installation import sanitizer_environment
from support.sockets import in_background
from support.waiting import wait_until

ATTEMPTS = 30
with_agents = pytest.mark.parametrize("endpoint", ["local", "agent", "worker"], indirect=True)


def test_a_terminal_shows_every_byte_once(endpoint, link):
    recital = Recital(endpoint)
    with link.faulty(span=20_000):
        while link.count < FAULTS_EACH:
            link.span = 20_000 + 4 * min(recital.replay_length, 256 << 10)
            recital.step()
    recital.step()


def test_a_copy_is_whole_or_leaves_the_old_file(dmx, endpoint, link):
    chance = random.Random(SEED)
    source, back, remote = dmx.home / "source", dmx.home / "back", f"{endpoint.sandbox}:file"

    def remote_checksum():
        return endpoint.sh("sha256sum < file").out.split()[0]

    def copy(origin, destination, checksum, old, new):
        """A copy may give up, above all before it has begun. Then it is run again."""
        for _ in range(ATTEMPTS):
            with link.faulty(span=600_000):
                result = dmx.run("cp", origin, destination, check=False)
            if result.returncode == 0:
                assert checksum() == new
                return
            assert result.returncode == 1 and checksum() in (old, new), result.err
        pytest.fail(f"{ATTEMPTS} attempts failed, the last with: {result.err}")

    def checksum_of(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()

    back.touch()
    endpoint.sh(": > file")
    while link.count < FAULTS_EACH:
        source.write_bytes(chance.randbytes(chance.randrange(100_000, 300_000)))
        old, new = checksum_of(back), checksum_of(source)
        copy(source, remote, remote_checksum, old, new)
        copy(remote, back, lambda: checksum_of(back), old, new)


def echo_through(port, data):
    """Returns what came back, and whether the connection ended as if that were all."""
    received, sent = bytearray(), []

    def send():
        """A reset is reported once, and it may be here."""
        with contextlib.suppress(OSError):
            connection.sendall(b"e" + data)
            connection.shutdown(socket.SHUT_WR)
            sent.append(data)

    try:
        with connect(port) as connection:
            sender = in_background(send)
            while piece := connection.recv(1 << 16):
                received += piece
            sender.join()
    except ConnectionError:
        return received, False
    return received, bool(sent)


@with_agents
def test_a_forwarded_connection_is_whole_or_is_reset(dmx, endpoint, link):
    chance, service = random.Random(SEED), Service(endpoint)
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        port = placeholder.getsockname()[1]
    forward = dmx.start("forward", endpoint.sandbox, f"{port}:{service.port}")
    in_background(forward.stderr.read)
    wait_until(lambda: echo_through(port, b"up") == (b"up", True))
    with link.faulty(span=400_000):
        while link.count < FAULTS_EACH:
            data = chance.randbytes(chance.randrange(1, 200_000))
            received, whole = echo_through(port, data)
            assert received == data if whole else data.startswith(received)
    assert echo_through(port, data) == (data, True)


def footprint(pid):
    """Resident MiB, and open descriptors."""
    resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return int(resident) >> 10, len(list(Path(f"/proc/{pid}/fd").iterdir()))


@pytest.mark.parametrize("endpoint", ["local"], indirect=True)
def test_memory_and_descriptors_stay_flat(dmx, endpoint, link):
    """The first half of the time fills the backlog and the history, which are bounded."""
    options = sanitizer_environment(dmx.root / "sanitizer")["ASAN_OPTIONS"]
    recital = Recital(endpoint, {"ASAN_OPTIONS": f"{options}:quarantine_size_mb=0"})
    run = dmx.root / f"data/dunemux/sandboxes/{endpoint.sandbox}/run.json"
    pids = {"client": recital.client.pid, "agent": json.loads(run.read_text())["agent"]["pid"]}

    def half():
        faults, deadline = link.count + 2 * FAULTS_EACH, time.monotonic() + MINUTES * 30
        with link.faulty(span=20_000):
            while link.count < faults or time.monotonic() < deadline:
                recital.step()
        recital.step()
        return {name: footprint(pid) for name, pid in pids.items()}

    before, after = half(), half()
    print(f"MiB and descriptors: {before}, then {after}")
    for name, pid in pids.items():
        assert after[name][0] <= before[name][0] + 8, name
        wait_until(lambda: footprint(pid)[1] <= before[name][1], f"the {name}'s descriptors")
