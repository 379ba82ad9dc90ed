"""The stock terminal protocol, which the agent and the stand-in bridge must both keep."""

import hashlib
import random
import re

import pytest

from support.waiting import wait_until
from support.wire import Refused, Wire

NUMBERS = "read _; seq 1 20000"


@pytest.fixture
def wire(server):
    return Wire(server)


def shell(wire, **query):
    socket = wire.connect(wire.terminal(), **query)
    socket.until_output(b"$ ")
    return socket


def exited(wire, terminal):
    def snapshot():
        found = wire.request("GET", f"terminals/{terminal}").json()
        return found if found["status"] == "exited" else None

    return wait_until(snapshot, "the terminal to exit")


def test_health_needs_no_key(wire):
    reply = wire.request("GET", "/health", headers={"Authorization": None})
    assert (reply.status, reply.json()) == (200, {"ok": True})


@pytest.mark.parametrize("key", [None, "Bearer wrong", "Bearer test-ke", "test-key"])
def test_requests_and_upgrades_need_the_key(wire, key):
    terminal = wire.terminal()
    reply = wire.request("GET", "terminals", headers={"Authorization": key})
    assert (reply.status, reply.json()["code"]) == (401, "unauthorized")
    with pytest.raises(Refused) as refusal:
        wire.connect(terminal, headers={"Authorization": key}, token=wire.key)
    assert refusal.value.reply.status == 401


def test_the_description_names_the_dialect(wire):
    assert "/v1/sandbox/{id}/terminals" in wire.request("GET", "/v1/openapi.json").json()["paths"]


def test_a_made_id_is_usable(wire):
    wire.sandbox = wire.request("POST", "/v1/sandbox").json()["id"]
    assert re.fullmatch("[a-z2-7]{1,128}", wire.sandbox)
    wire.terminal()
    assert wire.request("GET", "running").json() == {"running": True}


def test_a_snapshot_has_the_stock_fields_alone(wire):
    created = wire.create("terminals", argv=["sleep", "100"], unknown="ignored")
    assert created == {
        "id": created["id"], "pid": created["pid"], "command": ["sleep", "100"],
        "cwd": "/workspace", "status": "running",
    }
    assert wire.request("GET", "terminals").json() == [created]
    assert wire.request("GET", f"terminals/{created['id']}").json() == created


def test_size_folder_and_environment_reach_the_program(wire):
    script = 'stty size; pwd; echo "$TERM $GREETING"'
    terminal = wire.terminal(
        "sh", "-c", script, cols=100, rows=30, cwd="/tmp", env={"GREETING": "a b"}
    )
    socket = wire.connect(terminal)
    socket.until_closed()
    assert socket.output == b"30 100\r\n/tmp\r\nxterm-256color a b\r\n"


def test_bad_requests_are_refused_with_a_cause(wire):
    for body in ({}, {"argv": []}, {"argv": [1]}, {"argv": ["sh"], "cols": 0}, b"{"):
        reply = wire.request("POST", "terminals", body)
        assert (reply.status, reply.json()["code"]) == (400, "invalid_request"), body
    for body, cause in (({"argv": ["nosuch"]}, "nosuch"), ({"argv": ["sh"], "cwd": "/no"}, "/no")):
        reply = wire.request("POST", "terminals", body)
        assert reply.status >= 400 and cause in reply.json()["error"]
    assert wire.request("GET", "terminals").json() == []


def test_upgrades_are_refused_with_a_status(wire):
    terminal = wire.terminal()
    for target, query, status in (("nope", {}, 404), (terminal, {"cols": 0, "rows": 5}, 400)):
        with pytest.raises(Refused) as refusal:
            wire.connect(target, **query)
        assert refusal.value.reply.status == status
    assert wire.request("GET", f"terminals/{terminal}/connect").status == 400


def test_exit_follows_all_output_and_then_the_socket_closes(wire):
    socket = shell(wire)
    socket.send(b"printf 'la''st'; exit 7\r")
    assert socket.until_closed() == (1000, "Terminal exited")
    assert b"last" in socket.output
    assert socket.kinds() == ["ready", "exit"]
    assert socket.frames[-1]["exit"] == {"code": 7, "timedOut": False}


def test_an_exited_terminal_replays_and_exits_again(wire):
    terminal = wire.terminal("sh", "-c", "echo gone; exit 3")
    assert exited(wire, terminal)["exit"] == {"code": 3, "timedOut": False}
    first = wire.connect(terminal)
    first.until_closed()
    assert (first.output, first.kinds()) == (b"gone\r\n", ["ready", "exit"])
    second = wire.connect(terminal, cursor=first.cursor)
    second.until_closed()
    assert (second.output, second.kinds()) == (b"", ["ready", "exit"])
    for action in ("interrupt", "terminate"):
        assert wire.request("POST", f"terminals/{terminal}/{action}").status == 204


def test_resuming_from_each_cursor_loses_and_repeats_nothing(wire):
    terminal = wire.terminal("sh", "-c", f"stty -echo; echo go; {NUMBERS}")
    socket, output, rng = wire.connect(terminal), b"", random.Random(1)
    socket.until_output(b"go\r\n")
    socket.send(b"\r")
    while not socket.closed:
        output, cursor = output + socket.output, socket.cursor
        socket.drop()
        socket = wire.connect(terminal, cursor=cursor)
        assert socket.receive() == {"type": "ready", "cursor": cursor}
        wanted = rng.randint(1, 9000)
        socket.until(lambda: len(socket.output) >= wanted or socket.closed)
    expected = b"go\r\n" + b"".join(b"%d\r\n" % n for n in range(1, 20001))
    assert output + socket.output == expected


def test_a_bad_cursor_gets_an_error_that_says_so(wire):
    foreign = shell(wire).cursor
    terminal = wire.terminal()
    for cursor in ("garbage", foreign):
        socket = wire.connect(terminal, cursor=cursor)
        assert socket.until_closed().code == 1011
        assert socket.kinds() == ["error"] and "cursor" in socket.frames[0]["message"]


def test_output_that_is_gone_is_marked(wire):
    terminal = wire.terminal("sh", "-c", "head -c 40000000 /dev/zero | tr '\\0' '\\r'; echo end")
    exited(wire, terminal)
    socket = wire.connect(terminal)
    socket.until_closed()
    assert socket.kinds() == ["ready", "truncated", "exit"]
    assert b"end" in socket.output


def test_all_clients_get_output_and_the_latest_size_wins(wire):
    terminal = wire.terminal()
    first = wire.connect(terminal, cols=100, rows=30)
    first.until_output(b"$ ")
    second = wire.connect(terminal)
    second.send({"type": "resize", "cols": 60, "rows": 20})
    second.send(b"stty size\r")
    first.until_output(b"20 60")
    second.until_output(b"20 60")
    first.send(b"echo fir''st\r")
    second.until_output(b"first")


def test_a_bad_control_frame_is_not_fatal(wire):
    socket = shell(wire)
    bad = ["keys", {"type": "resize", "cols": 0, "rows": 5}, {"type": "resize", "cols": "8"}]
    for message in bad:
        socket.send(message)
    socket.send(b"stty size\r")
    socket.until_output(b"24 80")
    assert socket.kinds() == ["ready"] + ["error"] * len(bad)


def test_control_bytes_interrupt_and_stop_the_foreground_job(wire):
    socket = shell(wire)
    socket.send(b"sh -c 'echo o''ne; exec sleep 100'\r")
    socket.until_output(b"one")
    socket.send(b"\x1a")
    socket.until_output(b"Stopped")
    socket.send(b"sh -c 'echo t''wo; exec sleep 100' ; echo never\r")
    socket.until_output(b"two")
    socket.output.clear()
    socket.send(b"\x03")
    socket.until_output(b"$ ")
    socket.send(b"echo status=$?\r")
    socket.until_output(b"status=130")


@pytest.mark.parametrize("by_frame", [False, True])
@pytest.mark.parametrize("action, number", [("interrupt", 2), ("terminate", 15)])
def test_a_program_dies_of_interrupt_and_terminate(wire, action, number, by_frame):
    terminal = wire.terminal("sleep", "100")
    socket = wire.connect(terminal)
    if by_frame:
        socket.send({"type": action})
    else:
        assert wire.request("POST", f"terminals/{terminal}/{action}").status == 204
    status = socket.until_frame("exit")["exit"]
    assert status == {"code": 128 + number, "signal": number, "timedOut": False}


def test_terminate_ends_a_program_that_ignores_it(wire):
    terminal = wire.terminal("sh", "-c", "trap '' TERM HUP; echo deaf; sleep 100")
    wire.connect(terminal).until_output(b"deaf")
    assert wire.request("POST", f"terminals/{terminal}/terminate").status == 204
    assert wire.request("GET", f"terminals/{terminal}").json()["exit"]["signal"] == 9


def test_a_large_paste_arrives_whole(wire):
    paste = random.Random(2).randbytes(1 << 20)
    script = f"stty raw -echo -iexten; echo go; head -c {len(paste)} | sha256sum"
    socket = wire.connect(wire.terminal("sh", "-c", script))
    socket.until_output(b"go")
    socket.send(paste)
    socket.until_output(hashlib.sha256(paste).hexdigest().encode())
