"""The stock process and file routes, which the agent and the stand-in bridge must both keep."""

import random

import pytest

from support.wire import Wire


@pytest.fixture
def wire(server):
    return Wire(server)


def test_logs_keep_the_streams_apart_and_byte_exact(wire):
    log = wire.run("sh", "-c", r"printf 'out\377\000'; printf err >&2; exit 3")
    assert (log.output(), log.output("stderr")) == (b"out\xff\x00", b"err")
    last = log.events()[-1]
    assert (last["type"], last["state"]) == ("terminal", "exited")
    assert last["exit"] == {"code": 3, "timedOut": False}
    assert log.headers["content-type"].startswith("text/event-stream")


def test_a_status_has_the_stock_fields_alone(wire):
    wire.run("true")
    (status,) = wire.request("GET", "processes").json()
    assert set(status) == {"id", "pid", "command", "cwd", "startedAt", "endedAt", "state", "exit"}
    assert wire.request("GET", f"processes/{status['id']}").json() == status
    assert wire.request("GET", "processes/nope").status == 404


def test_a_process_gets_its_folder_and_environment_and_no_input(wire):
    wire.run("mkdir", "sub")
    log = wire.run("sh", "-c", 'cat; pwd; echo "$A $SANDBOX_API_KEY"', cwd="sub", env={"A": "1"})
    assert log.output() == b"/workspace/sub\n1 \n"


def test_logs_resume_after_a_cursor(wire):
    first = wire.run("sh", "-c", "echo one; echo two >&2").events()
    (status,) = wire.request("GET", "processes").json()
    rest = wire.request("GET", f"processes/{status['id']}/logs?since={first[0]['cursor']}").events()
    assert [event["cursor"] for event in rest] == [event["cursor"] for event in first[1:]]


@pytest.mark.parametrize("body, number", [({"signal": 10}, 10), (None, 15)])
def test_kill_sends_the_signal(wire, body, number):
    process = wire.create("processes", argv=["sleep", "100"])["id"]
    for wrong in ("SIGINT", 0, 65):
        assert wire.request("POST", f"processes/{process}/kill", {"signal": wrong}).status == 400
    assert wire.request("POST", f"processes/{process}/kill", body).status == 204
    ending = wire.request("GET", f"processes/{process}/logs?follow=true").events()[-1]
    assert ending["exit"] == {"code": 128 + number, "signal": number, "timedOut": False}
    assert wire.request("POST", f"processes/{process}/kill", body).status == 204


def test_a_timeout_is_reported(wire):
    ending = wire.run("sleep", "100", timeout=50).events()[-1]
    assert ending["exit"] == {"code": 143, "signal": 15, "timedOut": True}


@pytest.mark.parametrize("size", [0, 1, 3_000_000])
def test_binary_files_round_trip(wire, server, size):
    data = b"\0" * min(size, 1) + random.Random(size).randbytes(size)
    assert wire.request("PUT", "file/workspace/a/b%20%C3%A9.gz", data).json() == {"ok": True}
    assert (server.workspace(wire.sandbox) / "a/b é.gz").read_bytes() == data
    assert wire.request("GET", "file/workspace/a/b%20%C3%A9.gz").body == data


def test_an_upload_keeps_the_mode_of_the_file_it_replaces(wire):
    wire.run("sh", "-c", "echo old contents >tool; chmod 751 tool")
    wire.request("PUT", "file/workspace/tool", b"new\n")
    assert wire.run("sh", "-c", "stat -c %a tool; cat tool").output() == b"751\nnew\n"


def test_file_routes_stay_inside_the_workspace(wire, server):
    for path in ("file/tmp/x", "file/workspace/../tmp/x", "file/workspacex/x"):
        assert wire.request("PUT", path, b"x").status in (403, 404), path
    assert wire.run("ls", "/tmp/x").output() == b""
