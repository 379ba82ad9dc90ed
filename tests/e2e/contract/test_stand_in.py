"""The stand-in bridge against recordings of the real one, and the faults that it must have."""

import base64

import pytest

from e2e.contract.replay import Replay, load
from support.bridge.front import Bridge
from support.waiting import wait_until
from support.wire import Wire


@pytest.fixture
def replay(bridge):
    return Replay(bridge)


@pytest.mark.parametrize(
    "name, skip",
    [
        ("auth-and-errors", ()),
        ("control-errors", ()),
        ("sandbox-deleted", ()),
        ("two-clients", ()),
        ("files", ()),
        ("file-names", ()),
        # The ones left out ask about the recording's machine.
        ("file-corruption", (17, 18)),
        ("archive-and-limits", (1, 4, 5)),
    ],
)
def test_it_answers_as_recorded(replay, name, skip):
    replay.play(name, skip)


def test_processes_answer_as_recorded(replay, bridge):
    """Where the recording sleeps to keep its first line apart, this waits until it is logged."""

    def release(_):
        wire = Wire(bridge, bridge.starts[0])
        (process,) = wire.request("GET", "processes").json()
        wait_until(lambda: wire.request("GET", f"processes/{process['id']}/logs").output())
        (bridge.workspace(wire.sandbox) / "go").touch()

    gated = "echo out; until [ -e go ]; do sleep 0.02; done"
    replay.play("processes", after={1: release}, edit=("echo out; sleep 0.1", gated))


def test_a_terminal_ends_as_recorded(replay):
    replay.play("terminal-basic")
    replay.play("exited-terminal")


def test_bad_cursors_are_refused_as_recorded(replay):
    wire = replay.wire
    own, other = wire.terminal("echo", "one"), wire.terminal("echo", "two")
    sockets = [wire.connect(terminal) for terminal in (own, other)]
    for socket in sockets:
        socket.until_closed()
    store = base64.urlsafe_b64decode(sockets[0].cursor + "==").rsplit(b".", 1)[0]
    future = base64.urlsafe_b64encode(store + b".99999").decode().rstrip("=")

    closes = [entry for entry in load("bad-cursor") if entry["kind"] == "close"]
    for cursor, recorded in zip(("garbage", sockets[1].cursor, future), closes):
        socket = wire.connect(own, cursor=cursor)
        assert socket.until_closed() == (recorded["code"], recorded["reason"])
        assert socket.frames == [{"type": "error", "message": recorded["reason"]}]


def test_a_lost_container_comes_back_empty_as_recorded(replay, bridge):
    def lose(socket):
        socket.until_output(b"$ ")
        bridge.lose(bridge.starts[0])

    replay.play("container-lost", skip=(8, 9), after={4: lose})
    assert Wire(bridge, bridge.starts[0]).run("ls", "-A").output() == b""


def test_interrupt_misses_the_foreground_job_of_a_shell(bridge):
    wire = Wire(bridge)
    terminal = wire.terminal()
    socket = wire.connect(terminal)
    socket.send(b"sh -c 'echo re''ady; read _; echo sur''vived'\r")
    socket.until_output(b"ready")
    wire.request("POST", f"terminals/{terminal}/interrupt")
    socket.send(b"\r")
    socket.until_output(b"survived")


def test_exit_waits_for_every_holder_of_the_terminal(bridge):
    wire = Wire(bridge)
    holder = "trap '' HUP; mkfifo gate; (cat gate; echo late) & echo started"
    terminal = wire.terminal("sh", "-c", holder)
    socket = wire.connect(terminal)
    socket.until_output(b"started")
    pid = wire.request("GET", f"terminals/{terminal}").json()["pid"]
    wait_until(lambda: wire.run("ls", f"/proc/{pid}").output() == b"")
    assert wire.request("GET", f"terminals/{terminal}").json()["status"] == "running"
    wire.run("sh", "-c", ": >gate")
    assert socket.until_frame("exit")["exit"]["code"] == 0


def test_a_slow_reader_is_closed_and_resumes_with_a_gap(tmp_path):
    with Bridge(tmp_path, settings={"SOCKET_BUFFER": "1000000"}) as bridge:
        wire = Wire(bridge)
        terminal = wire.terminal("sh", "-c", "read _; head -c 30000000 /dev/zero")
        socket = wire.connect(terminal)
        socket.send(b"\r")
        wait_until(lambda: b"exited" in wire.request("GET", f"terminals/{terminal}").body)
        assert socket.until_closed() in (
            (1013, "Terminal client backpressure"),
            (1011, "Terminal send failed"),
        )
        resumed = wire.connect(terminal, cursor=socket.cursor)
        resumed.until_closed()
        assert resumed.kinds() == ["ready", "truncated", "exit"]
        assert len(resumed.output) <= 256 * 1024
