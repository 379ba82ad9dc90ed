"""What is particular to the createTerminal bridge: its faults, and what we do about each."""

import gzip
import random
import shutil
import subprocess

import pytest

from e2e.cli.helpers import fails, read_until
from e2e.files.helpers import Box, describe, put
from support.bridge.front import Bridge
from support.relay import Relay
from support.waiting import PATIENCE, wait_until

EVENTS = {"content-type": "text/event-stream"}


@pytest.fixture
def web(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web/idle", "-d", "--", "sleep", "1000")
    bridge.requests.clear()
    return bridge.workspace("web")


def count_requests(bridge, method, ending):
    return sum(verb == method and target.endswith(ending) for verb, target, _ in bridge.requests)


def commands(dmx):
    return [process["command"].strip() for process in dmx.json("ps", "web")]


@pytest.mark.parametrize("status, headers", [(429, {}), (503, {"retry-after": "0"})])
def test_a_busy_bridge_is_asked_again(dmx, bridge, web, status, headers):
    bridge.refuse("POST .*/processes$", status, headers=headers)
    assert dmx.run("exec", "web", "--", "echo", "ran").out == "ran\n"
    assert count_requests(bridge, "POST", "/processes") == 2


@pytest.mark.parametrize("status, body, headers", [
    (503, "a gateway's page", {}),
    (502, {"error": "it may have started"}, {}),
    (429, {"error": "come back in an hour"}, {"retry-after": "3600"}),
])
def test_a_start_is_not_repeated_blindly(dmx, bridge, web, status, body, headers):
    bridge.refuse("POST .*/processes$", status, body, headers)
    fails(dmx, "exec", "web", "--", "true", status=125)
    assert count_requests(bridge, "POST", "/processes") == 1


def test_one_that_does_not_describe_itself_is_known_by_its_health(dmx, bridge):
    bridge.refuse("/openapi", 404, "404 Not Found")
    result = dmx.run("endpoint", "add", "b", bridge.url, "--key-command", f"echo {bridge.key}")
    assert "createTerminal" in result.err


def test_an_image_without_bash_gets_sh(dmx, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    (tools / "sh").symlink_to(shutil.which("sh"))
    with Bridge(tmp_path / "bridge", tools=tools) as bridge:
        dmx.use(bridge.url, bridge.key)
        dmx.run("new", "web", "-d")
        assert dmx.json("ls", "web")[0]["command"] == ["sh"]


def test_kill_ends_a_process_that_ignores_sigterm(dmx, web):
    script = "trap '' TERM; touch up; sleep 2000"
    target = dmx.run("exec", "web", "-d", "--", "sh", "-c", script).out.strip()
    wait_until((web / "up").exists)
    dmx.run("kill", target)
    assert [job["name"] for job in dmx.json("ls", "web")] == ["idle"]
    assert "sleep 2000" not in commands(dmx)


def test_kill_ends_a_background_job_that_holds_the_terminal(dmx, web):
    dmx.run("new", "web/held", "-d", "--", "sh", "-c", "trap '' HUP; sleep 2000 & exit")
    wait_until(lambda: "sleep 2000" in (found := commands(dmx)) and "trap" not in "".join(found))
    dmx.run("kill", "web/held")
    wait_until(lambda: "sleep 2000" not in commands(dmx))


def test_exec_resumes_a_log_that_is_cut(dmx, bridge, web):
    with Relay(bridge.port) as relay:
        dmx.use(relay.url, bridge.key)
        script = "echo one; until [ -e go ]; do sleep 0.02; done; echo two"
        child = dmx.start("exec", "web", "--", "sh", "-c", script)
        output = read_until(child.stdout, b"one\n")
        relay.cut()
        (web / "go").touch()
        assert (output + child.stdout.read(), child.wait(PATIENCE)) == (b"one\ntwo\n", 0)


@pytest.mark.parametrize("events, message", [
    (b'data: {"type":"truncated"}\n\ndata: {"type":"terminal","exit":{"code":0}}\n\n', "dropped"),
    (b"data: [\n\n", "makes no sense"),
])
def test_a_log_with_a_hole_fails_exec_and_helpers(dmx, bridge, web, events, message):
    bridge.refuse("/logs", 200, events, EVENTS, times=100)
    assert message in fails(dmx, "exec", "web", "--", "true", status=125)
    assert message in fails(dmx, "ps", "web")


@pytest.mark.parametrize("body", [gzip.compress(b"other bytes"), b"no gzip at all"], ids=len)
def test_a_damaged_download_gets_no_name_and_leaves_no_file(dmx, bridge, web, body):
    (web / "large").write_bytes(random.Random(1).randbytes(600_000))
    bridge.refuse(r"GET .*/file/.*\.gz", 200, body, times=100)
    assert "damaged" in fails(dmx, "cp", "web:large", ".")
    assert [path.name for path in [*dmx.home.iterdir(), *web.iterdir()]] == ["large"]


def test_a_normal_close_is_an_exit_only_if_the_session_has_ended(dmx, bridge, web):
    def close_at_once(exchange):
        socket = exchange.upgrade()
        socket.send('{"type":"ready"}')
        socket.close(1000, "Terminal output complete")

    dmx.run("new", "web/job", "-d", "--", "sh", "-c", "echo ready; read line; exit 5")
    bridge.intercept("/connect", close_at_once)
    child = dmx.start("attach", "web/job", "--raw")
    read_until(child.stdout, b"ready")
    child.stdin.write(b"\n")
    assert child.wait(PATIENCE) == 5
    bridge.intercept("/connect", close_at_once, times=100)
    assert dmx.run("attach", "web/job", "--raw", check=False).returncode == 5


def test_ls_says_what_keeps_a_sandbox_awake(dmx, web):
    assert "kept awake by idle" in dmx.run("ls").out


def test_busybox_keeps_modes_for_a_user_who_is_not_root(dmx, tmp_path):
    (tmp_path / "tools").mkdir()
    for tool in subprocess.check_output(["busybox", "--list"], text=True).split():
        (tmp_path / "tools" / tool).symlink_to(shutil.which("busybox"))
    tree = dmx.home / "tree"
    with Bridge(tmp_path / "bridge", tools=tmp_path / "tools") as bridge:
        box = Box(dmx, bridge)
        for mode, addition in [(0o555, "first"), (0o500, "second"), (0o777, "third")]:
            put(tree / "locked" / addition / "shared", mode=0o666)
            (tree / "locked").chmod(mode)
            box.cp("-r", "tree", box())
            assert describe(box.files / "tree") == describe(tree)
            (tree / "locked").chmod(0o700)
