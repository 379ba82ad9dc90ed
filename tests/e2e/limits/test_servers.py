"""Past a limit the agent, the relay and `forward` refuse at once, and go on serving."""

import contextlib
import socket

import pytest

from e2e.agent.helpers import Client
from e2e.ports.helpers import Service, connect
from e2e.share.links import RelayedLink
from support.waiting import PATIENCE, wait_until


def answers(connection, request, start=b""):
    with contextlib.suppress(ConnectionError):
        connection.sendall(request)
        reply = connection.recv(4096)
        return reply != b"" and reply.startswith(start)
    return False


def health(padding=0):
    return b"GET /health HTTP/1.1\r\nContent-Length: 0\r\nCookie: x%s\r\n\r\n" % (b"x" * padding)


def dial(agent):
    return socket.create_connection(("127.0.0.1", agent.port), timeout=PATIENCE)


def test_the_agent_runs_512_jobs(agent):
    client = Client(agent)
    first, *_ = (client.create("processes", argv=["sleep", "1000"]) for _ in range(512))
    refusal = client.request("POST", "terminals", {"argv": ["cat"]})
    assert refusal.status >= 400 and b"512 sessions and processes" in refusal.body
    client.request("POST", f"processes/{first['id']}/kill", {"signal": 9})
    client.wait_for_exit(first["id"], "processes")
    client.terminal("cat")


def test_the_agent_lists_the_last_64_processes_that_ended(agent):
    client = Client(agent)
    for number in range(66):
        client.run("true", name=f"n{number}")

    def names():
        return {job["name"] for job in client.request("GET", "processes").json()}

    wait_until(lambda: names() == {f"n{number}" for number in range(2, 66)}, names)


def test_a_request_has_32_kib_of_headers(agent):
    for kib, served in ((31, True), (33, False)):
        with dial(agent) as connection:
            assert answers(connection, health(kib << 10), b"HTTP/1.1 200") == served


def test_a_json_body_has_4_mib(agent):
    body = b'{"argv": ["true"]}'.ljust(4 << 20)
    assert Client(agent).request("POST", "processes", body).status == 200
    assert Client(agent).request("POST", "processes", body + b" ").status == 413


def test_a_viewers_message_has_512_kib(dmx):
    dmx.run("new", "demo/1", "-d", "--", "cat")
    link = RelayedLink(dmx, "demo/1")
    viewer = link.watch()
    viewer.send("x" * (512 << 10))
    viewer.until_frame("error")
    with contextlib.suppress(OSError):
        viewer.send("x" * ((512 << 10) + 1))
    assert viewer.until_closed().code in (1009, 1006)
    link.watch()


@pytest.mark.parametrize("endpoint", ["local"], indirect=True)
def test_a_forward_carries_256_connections(dmx, endpoint):
    forward = dmx.start("forward", endpoint.sandbox, f"0:{Service(endpoint).port}")
    port = int(forward.stdout.readline().split(b":")[1])
    with contextlib.ExitStack() as stack:
        carried = [answers(stack.enter_context(connect(port)), b"echo") for _ in range(257)]
    assert carried == [True] * 256 + [False]
    assert any(b"256 are open" in line for line in forward.stderr)
