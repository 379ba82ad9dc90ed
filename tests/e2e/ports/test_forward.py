"""`dunemux forward`."""

import contextlib
import hashlib
import os
import random
import re
import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from e2e.ports.helpers import Service, connect, read_all
from support.endpoint import Endpoint, not_on
from support.waiting import PATIENCE, wait_until

local = pytest.mark.parametrize("endpoint", ["local"], indirect=True)


def forward(endpoint, port, *flags, **options):
    """Returns the command, and the port that it has on this machine."""
    command = endpoint.dmx.start("forward", endpoint.sandbox, f"0:{port}", *flags, **options)
    host, local_port = command.stdout.readline().decode().split(":")
    assert host == "127.0.0.1"
    return command, int(local_port)


@pytest.fixture
def service(endpoint):
    return Service(endpoint)


@pytest.fixture
def port(endpoint, service):
    return forward(endpoint, service.port)[1]


@not_on("bridge", "bridge_0_12", "worker")
def test_many_connections_carry_their_own_bytes_both_ways(port):
    connections = [connect(port, b"e") for _ in range(40)]
    payloads = [random.Random(n).randbytes(6_000_000 if n == 0 else 50_000) for n in range(40)]

    def send(connection, payload):
        connection.sendall(payload)
        connection.shutdown(socket.SHUT_WR)

    with ThreadPoolExecutor(len(connections)) as pool:
        pool.map(send, connections, payloads)
        assert [read_all(connection) for connection in connections] == payloads
    for connection in connections:
        connection.close()


@local
def test_either_direction_can_end_while_the_other_goes_on(service, port):
    data = random.Random(1).randbytes(3_000_000)
    with connect(port, b"s") as connection:
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)
        assert read_all(connection) == hashlib.sha256(data).digest()
    with connect(port, b"h") as connection:
        assert read_all(connection) == b"bye"
        connection.sendall(data)
    wait_until(lambda: f"heard {len(data)}" in service.log(), service.log)


@local
def test_a_stalled_connection_is_held_back_and_delays_no_other(port):
    with connect(port, b"e") as stalled, connect(port, b"e") as lively:
        stalled.settimeout(0.5)
        sent = 0
        with contextlib.suppress(TimeoutError):
            while sent < 200_000_000:
                sent += stalled.send(bytes(1 << 20))
        assert sent < 200_000_000
        lively.sendall(b"ping")
        assert lively.recv(4) == b"ping"


@local
def test_a_cut_is_a_reset_and_never_a_clean_end(endpoint, service):
    command, port = forward(endpoint, service.port)
    with connect(port, b"r") as connection, pytest.raises(ConnectionResetError):
        connection.recv(1)
    with connect(port, b"h") as connection:
        assert read_all(connection) == b"bye"
        command.kill()
        wait_until(lambda: "heard reset" in service.log(), service.log)


@local
def test_a_closed_port_is_reported_and_forwarding_goes_on(endpoint):
    endpoint.new("idle", "sleep", "1000")
    command, port = forward(endpoint, 9)
    for _ in range(2):
        with pytest.raises(ConnectionResetError), connect(port) as connection:
            connection.recv(1)
    assert b"nothing listens on port 9" in command.stderr.readline()


@local
def test_a_service_on_the_ipv6_loopback_is_found(endpoint):
    if not Path("/proc/net/if_inet6").exists():
        pytest.skip("this kernel has no IPv6")
    _, port = forward(endpoint, Service(endpoint, "::1").port)
    with connect(port, b"ehi") as connection:
        assert connection.recv(2) == b"hi"


@local
def test_it_listens_on_loopback_alone_and_names_a_port_that_is_taken(endpoint, port):
    assert re.findall(rf": (\w+):{port:04X} \w+:0000 0A", Path("/proc/net/tcp").read_text()) == [
        "0100007F"
    ]
    result = endpoint.dmx.run("forward", endpoint.sandbox, str(port), check=False)
    assert result.returncode == 1 and "in use" in result.err and f"0:{port}" in result.err


@pytest.mark.parametrize("ports", ["http", "0", "70000", "80:", ":80", "1:2:3"])
def test_a_bad_port_is_wrong_usage(dmx, ports):
    result = dmx.run("forward", "web", ports, check=False)
    assert result.returncode == 2 and "is not a port" in result.err


@pytest.mark.parametrize("endpoint", ["bridge"], indirect=True)
def test_a_bridge_points_to_expose(endpoint):
    endpoint.new("idle", "sleep", "1000")
    result = endpoint.dmx.run("forward", endpoint.sandbox, "8080", check=False)
    assert result.returncode == 1 and "dunemux expose web-1 8080 --public" in result.err


@local
def test_a_stopped_sandbox_is_refused_before_anything_listens(endpoint):
    endpoint.new("idle", "sleep", "1000")
    endpoint.dmx.run("stop", endpoint.sandbox, "--yes")
    result = endpoint.dmx.run("forward", endpoint.sandbox, "0:80", check=False)
    assert (result.returncode, result.out) == (1, "") and "is stopped" in result.err


def test_a_low_limit_on_descriptors_is_raised_by_client_and_agent(request, dmx):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, limits[1]))
    try:
        endpoint = Endpoint("agent", dmx, request.getfixturevalue("agent"))
        _, port = forward(endpoint, Service(endpoint).port)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    with contextlib.ExitStack() as connections:
        for _ in range(50):
            assert connections.enter_context(connect(port, b"ex")).recv(1) == b"x"


def echoes_for(user, port, family=socket.AF_INET, device=b""):
    with socket.socket(family) as connection:
        os.fchown(connection.fileno(), user, -1)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, device)
        connection.settimeout(PATIENCE)
        connection.connect(("127.0.0.1" if family == socket.AF_INET else "::ffff:127.0.0.1", port))
        with contextlib.suppress(ConnectionError):
            connection.sendall(b"e!")
            return connection.recv(1) == b"!"
    return False


@local
@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a socket to another user")
def test_other_users_connect_only_if_asked_for(endpoint, service):
    command, port = forward(endpoint, service.port, env={"SUDO_UID": "4001"})
    assert echoes_for(0, port) and echoes_for(33, port) and echoes_for(4001, port)
    assert not echoes_for(4002, port) and not echoes_for(4002, port, device=b"lo")
    assert not echoes_for(4002, port, socket.AF_INET6)
    assert any(b"another user (uid 4002)" in line for line in command.stderr)
    assert echoes_for(4002, forward(endpoint, service.port, "--all-users")[1])


@local
def test_a_client_that_has_closed_before_it_is_accepted_is_heard(endpoint, service):
    command, port = forward(endpoint, service.port)
    command.send_signal(signal.SIGSTOP)
    connect(port, b"hello").close()
    command.send_signal(signal.SIGCONT)
    wait_until(lambda: "heard" in service.log())
