"""Clients that leave, and clients that are too many."""

import contextlib
import resource
import socket
import ssl
import subprocess
from types import SimpleNamespace

import pytest

from e2e.agent.helpers import Client
from e2e.share.links import Link
from support.installation import AGENT
from support.waiting import PATIENCE, wait_until

CONNECTIONS = 64


def limit_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (2 * CONNECTIONS, 2 * CONNECTIONS))


@pytest.fixture
def tls_flags(request, tmp_path, monkeypatch):
    """With the parameter "tls", every connection of the test speaks it."""
    if getattr(request, "param", "plain") == "plain":
        return []
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1".split() + ["-out", certificate, "-keyout", key],
        check=True, capture_output=True,
    )
    context, dial = ssl.create_default_context(cafile=certificate), socket.create_connection
    monkeypatch.setattr(socket, "create_connection", lambda *where, **how: context.wrap_socket(
        dial(*where, **how), server_hostname="127.0.0.1"))
    return ["--cert", certificate, "--cert-key", key]


@pytest.fixture
def server(tmp_path, tls_flags):
    """An agent with few descriptors, and sockets that hold little."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        command = [AGENT, "--listen", f"fd:{listener.fileno()}", "--workspace", tmp_path]
        environment = {"SANDBOX_API_KEY": "key", "PATH": "/usr/bin:/bin"}
        with subprocess.Popen(
            command + tls_flags, env=environment, pass_fds=[listener.fileno()],
            preexec_fn=limit_descriptors,
        ) as agent:
            try:
                yield SimpleNamespace(port=listener.getsockname()[1], key="key")
                agent.terminate()
                assert agent.wait(PATIENCE) == 0
            finally:
                agent.kill()


@pytest.mark.parametrize("tls_flags", ["plain", "tls"], indirect=True)
def test_a_client_that_leaves_in_a_flood_holds_nothing_back(server):
    """A process would wait for it for 60 s, which is longer than the test does."""
    client = Client(server)
    for number in range(50):
        job = client.create("processes", argv=["head", "-c", "6M", "/dev/zero"], client="me")["id"]
        stream = client.stream(job, "processes", client="me")
        stream.websocket.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        stream.until(lambda: len(stream.output) > 6000 * number)
        stream.acknowledge()
        stream.send({"type": "leave"})
        stream.drop()
        wait_until(lambda: "exit" in client.job(job, "processes"), timeout=50)


def test_watchers_leave_room_for_commands_and_a_refusal_names_the_limit(server):
    client = Client(server)
    job = client.terminal("cat")
    wall = [client.stream(job, readonly=1, watcher=1) for _ in range(48)]
    assert all(tile.ready["type"] == "ready" for tile in wall)
    assert "limit of 48 WebSockets" in client.stream(job, readonly=1, watcher=1).closed.reason

    commands = [client.stream(job) for _ in range(7)]
    commands[-1].send(b"still served\r")
    wall[0].until_output(b"still served")
    commands.append(client.stream(job))
    assert "limit of 56 WebSockets" in client.stream(job).closed.reason
    assert client.run("echo", "room").output() == b"room\n"

    with contextlib.ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        refusal = client.request("GET", "terminals")
        assert refusal.status == 503 and "limit of 64 connections" in refusal.json()["error"]
    wait_until(lambda: client.request("GET", "terminals").status == 200)


def test_a_full_relay_names_its_limit_and_still_serves_its_page(dmx):
    dmx.run("new", "demo/1", "-d", "--", "cat")
    relay = dmx.start("share", "demo/1", preexec_fn=limit_descriptors)
    link = Link(relay.stdout.readline().decode().strip())
    viewers = [link.watch() for _ in range(56)]
    assert "limit of 56 WebSockets" in link.open().until_closed().reason
    assert link.wire.request("GET", "/share/session").status == 200
    viewers.pop().drop()
    wait_until(lambda: isinstance(link.open().receive(), dict))
