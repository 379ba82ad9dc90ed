"""A peer that stops reading and then ends its own direction costs only its connection."""

import fcntl
import random
import socket
import subprocess
import termios
from types import SimpleNamespace

import pytest

from e2e.agent.helpers import Client
from support.installation import AGENT
from support.waiting import PATIENCE, wait_until

FLOOD = "seq 200000; touch flooded; read -r name; touch $name; sleep 1000"
LAST_WORDS = pytest.mark.parametrize("last_words", [b"", b"\xff" * 100], ids=["none", "nonsense"])


@pytest.fixture
def client(tmp_path):
    """Of an agent whose sockets hold little, so that they are soon full."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        server = SimpleNamespace(port=listener.getsockname()[1], key="key")
        command = [AGENT, "--listen", f"fd:{listener.fileno()}", "--workspace", tmp_path]
        environment = {"SANDBOX_API_KEY": server.key, "PATH": "/usr/bin:/bin"}
        with subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()]) as agent:
            try:
                yield Client(server)
                agent.terminate()
                assert agent.wait(PATIENCE) == 0
            finally:
                agent.kill()


def wait_until_full(client, peer):
    sizes = []

    def has_stopped():
        client.request("GET", "/health")  # a turn of the loop, in which it would send more
        sizes.append(fcntl.ioctl(peer, termios.FIONREAD, bytes(4)))
        return any(sizes[-1]) and sizes[-10:] == sizes[-1:] * 10

    wait_until(has_stopped)


@pytest.fixture
def terminal(client, tmp_path):
    """A socket that the agent has filled, and for which it holds more."""
    job = client.script(FLOOD)
    wait_until((tmp_path / "flooded").exists)
    terminal = client.connect(job)
    wait_until_full(client, terminal.websocket.socket)
    return terminal


def check_goes_on_serving(client, peer, last_words):
    peer.sendall(last_words)
    peer.shutdown(socket.SHUT_WR)
    for _ in range(3):
        assert client.request("GET", "/health").status == 200


@LAST_WORDS
def test_the_agent_outlives_such_a_terminal(client, terminal, last_words):
    check_goes_on_serving(client, terminal.websocket.socket, last_words)


@LAST_WORDS
def test_the_agent_outlives_such_a_download(client, tmp_path, last_words):
    (tmp_path / "large").write_bytes(bytes(8 << 20))
    with socket.create_connection(("127.0.0.1", client.port)) as peer:
        peer.sendall(b"GET /v1/sandbox/box/file/workspace/large HTTP/1.1\r\n"
                     b"Host: agent\r\nAuthorization: Bearer key\r\n\r\n")
        assert peer.recv(12) == b"HTTP/1.1 200"
        wait_until_full(client, peer)
        check_goes_on_serving(client, peer, last_words)


def test_a_peer_that_does_not_read_can_still_type(terminal, tmp_path):
    for key in b"typed\r":
        terminal.send(bytes([key]))
    wait_until((tmp_path / "typed").exists)


def test_no_input_is_lost_while_the_socket_fills_and_empties(client):
    data = b"".join(b"%d," % number for number in range(400_000))
    stream = client.stream(client.create("processes", argv=["cat"], stdin=True)["id"], "processes")
    chance, sent = random.Random(1), 0
    while sent < len(data):
        sizes = [chance.choice([1, 50, 9000]) for _ in range(20)]
        for size in sizes:
            stream.send(data[sent:sent + size])
            sent += size
        stream.until(lambda: len(stream.output) + 100_000 >= sent)
    stream.until(lambda: len(stream.output) == len(data))
    assert stream.output == data
