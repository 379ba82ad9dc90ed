"""Clients that leave, and clients that are too many."""

import contextlib
import resource
import socket
import subprocess
from types import SimpleNamespace

import pytest

from e2e.agent.helpers import Client
from support.installation import AGENT
from support.waiting import PATIENCE, wait_until

CONNECTIONS = 64


@pytest.fixture
def server(tmp_path):
    """An agent with few descriptors, and sockets that hold little."""
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (2 * CONNECTIONS, 2 * CONNECTIONS))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        command = [AGENT, "--listen", f"fd:{listener.fileno()}", "--workspace", tmp_path]
        environment = {"SANDBOX_API_KEY": "key", "PATH": "/usr/bin:/bin"}
        with subprocess.Popen(
            command, env=environment, pass_fds=[listener.fileno()], preexec_fn=limit
        ) as agent:
            try:
                yield SimpleNamespace(port=listener.getsockname()[1], key="key")
                agent.terminate()
                assert agent.wait(PATIENCE) == 0
            finally:
                agent.kill()


def test_a_client_that_leaves_in_a_flood_holds_nothing_back(server):
    """A process would wait for it for 60 s, which is longer than the test does."""
    client = Client(server)
    for number in range(100):
        job = client.create("processes", argv=["head", "-c", "6M", "/dev/zero"], client="me")["id"]
        stream = client.stream(job, "processes", client="me")
        stream.websocket.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        stream.until(lambda: len(stream.output) > 3000 * number)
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
