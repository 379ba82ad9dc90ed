"""What is particular to the 0.12 bridge. tests/e2e/cli and tests/e2e/files run against it too."""

import base64

import pytest

from e2e.cli.helpers import read_until
from support.relay import Relay
from support.waiting import PATIENCE

SHELL = ("env", "PS1=$ ", "bash", "--norc", "--noprofile")


@pytest.fixture
def link(dmx, bridge_0_12):
    with Relay(bridge_0_12.port) as relay:
        dmx.use(relay.url, bridge_0_12.key)
        yield relay


def attach(dmx, *argv):
    dmx.run("new", "web/a", "-d", "--", *argv)
    return dmx.start("attach", "web/a", "--raw")


def test_listing_sends_nothing_to_a_sandbox(dmx, bridge_0_12, link):
    dmx.run("new", "web/a", "-d")
    bridge_0_12.requests.clear()
    assert dmx.json("ls")[0]["state"] == "unknown"
    assert dmx.json("ls", "web")[0]["name"] == "a"
    dmx.run("rename", "web/a", "b")
    assert "dunemux new other" in dmx.run("exec", "other", "--", "true", check=False).err
    assert [target for _, target, _ in bridge_0_12.requests if "/sandbox/" in target] == []


def test_ctrl_c_and_the_exit_status_work(dmx, link):
    child = attach(dmx, *SHELL)
    child.stdin.write(b"sh -c 'echo sleep$((1+1)); exec sleep 1000'\r")
    read_until(child.stdout, b"sleep2")
    child.stdin.write(b"\x03")
    read_until(child.stdout, b"$ ")
    child.stdin.write(b"exit $(($? - 100))\r")
    assert child.wait(PATIENCE) == 30
    assert b"dunemux-exit" not in child.stdout.read()
    assert dmx.json("ls", "web")[0]["exit_code"] == 30


def test_a_session_that_has_ended_is_replayed_and_not_run_again(dmx, bridge_0_12, link):
    script = "echo ran >> log; printf out; exit 4"
    dmx.run("new", "web/a", "-d", "--", "sh", "-c", script)
    for _ in range(2):
        result = dmx.run("attach", "web/a", "--raw", check=False)
        assert (result.returncode, result.out) == (4, "out")
    assert (bridge_0_12.workspace("web") / "log").read_text() == "ran\n"


def test_a_reconnect_marks_the_break_and_replays(dmx, link):
    child = attach(dmx, "sh", "-c", "echo before; read a")
    read_until(child.stdout, b"before")
    link.cut()
    read_until(child.stderr, b"missing or repeated")
    read_until(child.stdout, b"before")


def test_a_backlog_that_was_cut_is_reported(dmx, link):
    dmx.run("new", "web/a", "-d", "--", "sh", "-c", "seq 60000; touch done")
    dmx.run("exec", "web", "--", "sh", "-c", "until [ -e done ]; do sleep 0.05; done")
    assert "output is missing" in dmx.run("attach", "web/a", "--raw", check=False).err


def test_a_sandbox_that_came_back_empty_is_reported_and_gets_no_shell(dmx, bridge_0_12, link):
    child = attach(dmx, *SHELL)
    read_until(child.stdout, b"$ ")
    bridge_0_12.lose("web")
    assert child.wait(PATIENCE) == 125
    assert b"was restarted" in child.stderr.read()
    assert dmx.json("ls", "web") == []


def test_a_start_says_once_that_the_sandbox_came_back_empty(dmx, bridge_0_12, link):
    assert dmx.run("new", "web/a", "-d").err == ""
    bridge_0_12.lose("web")
    assert "came back empty" in dmx.run("new", "web/a", "-d").err
    assert dmx.run("exec", "web", "--", "true").err == ""


def test_exec_is_byte_exact_through_cuts(dmx, link):
    dmx.run("new", "web", "-d")
    script = r"seq -f %099g 50000 | tr 0 '\377'; echo e >&2"
    child = dmx.start("exec", "web", "--", "sh", "-c", script)
    start = child.stdout.read(1)
    link.cut_after(1_000_000, websocket=False)
    expected = b"".join(b"%099d\n" % i for i in range(1, 50001)).replace(b"0", b"\xff")
    assert start + child.stdout.read() == expected
    assert (child.wait(PATIENCE), link.cuts) == (0, 1)
    assert b"e\n" in child.stderr.read()


def test_kill_ends_what_ignores_a_hang_up(dmx, link):
    child = attach(dmx, "sh", "-c", "trap '' HUP; echo ready; sleep 1000")
    read_until(child.stdout, b"ready")
    dmx.run("kill", "web/a")
    assert child.wait(PATIENCE) == 137
    assert dmx.json("ls", "web") == []


def test_a_damaged_record_is_reported_and_kept(dmx, link):
    dmx.run("new", "web", "-d")
    records = dmx.root / "state/dunemux/jobs-0.12.json"
    damaged = records.read_text().replace('"id"', '"di"')
    records.write_text(damaged)
    assert str(records) in dmx.run("new", "web", "-d", check=False).err
    assert records.read_text() == damaged


def test_a_helper_that_stops_short_of_its_status_is_a_failure(dmx, bridge_0_12, link):
    def stop_short(exchange):
        if b"echo r; cd" not in exchange.body:
            return bridge_0_12.route(exchange)
        event = b"event: stdout\ndata: %s\n\n" % base64.b64encode(b"r\nn\n")
        exchange.reply(200, event, {"content-type": "text/event-stream"})

    dmx.run("new", "web", "-d")
    bridge_0_12.intercept("POST .*/exec", stop_short, times=100)
    result = dmx.run("cp", "web:file", ".", check=False)
    assert result.returncode == 1 and "a process's output" in result.err


def test_a_watcher_that_leaves_sends_nothing_that_could_start_a_container(dmx, bridge_0_12, link):
    dmx.run("new", "web/a", "-d", "--", "sh", "-c", "echo ready; sleep 1000")
    watcher = dmx.start("record", "web/a", "-")
    read_until(watcher.stdout, b"ready")
    bridge_0_12.requests.clear()
    watcher.terminate()
    watcher.wait(PATIENCE)
    assert not bridge_0_12.requests


def test_copying_leaves_no_zombies(dmx, bridge_0_12, link):
    dmx.run("new", "web", "-d")
    (dmx.home / "large").write_bytes(bytes(600_000))
    dmx.run("cp", "large", "web:")
    dmx.run("cp", "web:large", "back")
    dmx.run("ps", "web")
    # The server's own children are zombies for a moment. An orphan stays one, and this times out.
    until_none = "while cat /proc/[0-9]*/stat | grep ') Z 1 '; do sleep 0.05; done"
    dmx.run("exec", "web", "--", "sh", "-c", until_none)


@pytest.mark.slow
def test_a_job_that_ends_last_is_forgotten_last(dmx, link):
    dmx.run("new", "web/a", "-d")
    script = "until [ -e go ]; do sleep 0.1; done; echo result"
    job = dmx.run("exec", "web", "-d", "--", "sh", "-c", script).out.strip()
    for _ in range(65):
        dmx.run("exec", "web", "--", "true")
    dmx.run("exec", "web", "--", "touch", "go")
    dmx.run("wait", job, "--exit")
    dmx.run("exec", "web", "--", "true")
    assert dmx.run("logs", job).out == "result\n"
