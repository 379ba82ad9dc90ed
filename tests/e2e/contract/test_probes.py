"""Every server answers a probe itself, in order, and does nothing else about it."""

import pytest

from support.edge import Edge
from support.wire import TerminalSocket, Wire

PROBE = {"type": "resize", "cols": 0, "rows": 0}
SCRIPT = "trap 'echo resized' WINCH; stty -echo; echo old; read line; echo \"<$line>\"; sleep 1000"


def answers(socket):
    return socket.kinds().count("error")


def check_probes(socket):
    socket.until_frame("ready")
    socket.send(PROBE)
    socket.until(lambda: answers(socket) == 1)
    assert b"old" in socket.output, "the replay comes before the first answer"
    socket.send(PROBE)
    socket.send(b"typed\n")
    socket.send(PROBE)
    socket.until(lambda: answers(socket) == 3 and b">" in socket.output)
    assert b"<typed>" in socket.output and b"resized" not in socket.output
    assert not any("code" in frame for frame in socket.frames)


def through(edge, server):
    wire = Wire(server)
    wire.port = edge.port
    return wire


def test_a_terminal_answers_probes(server):
    terminal = Wire(server).terminal("sh", "-c", SCRIPT)
    Wire(server).connect(terminal).until_output(b"old")
    with Edge(server.port, round_trip=0.05) as edge:
        check_probes(through(edge, server).connect(terminal))


def test_a_pty_of_0_12_answers_probes(bridge_0_12):
    path = "pty?session=a&shell=sh"
    first = TerminalSocket(Wire(bridge_0_12).upgrade(path))
    first.until_frame("ready")
    first.send(b"stty -echo; echo do''ne\n")
    first.until_output(b"done")
    first.send(SCRIPT.encode() + b"\n")
    first.until_output(b"old")
    with Edge(bridge_0_12.port, round_trip=0.05) as edge:
        check_probes(TerminalSocket(through(edge, bridge_0_12).upgrade(path)))


@pytest.mark.parametrize("server", ["agent"], indirect=True)
def test_a_probe_is_no_activity(server):
    wire = Wire(server)
    socket = wire.connect(wire.terminal("cat"), stream=1)
    socket.until_frame("live")
    before = wire.request("GET", "/v1/activity").json()["bytes"]
    socket.send(PROBE)
    socket.until_frame("error")
    assert wire.request("GET", "/v1/activity").json()["bytes"] == before
