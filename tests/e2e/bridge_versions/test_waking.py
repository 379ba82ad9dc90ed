"""A bridge starts a container for each request that finds none, so only one request may."""

import signal

import pytest

from e2e.cli.helpers import read_until
from support.waiting import PATIENCE, wait_until


@pytest.fixture(params=["bridge", "bridge_0_12"])
def cold(request, dmx):
    """A bridge whose sandbox "web" has had a session, and has stopped since."""
    server = request.getfixturevalue(request.param)
    dmx.use(server.url, server.key)
    dmx.run("new", "web/old", "-d")
    server.lose("web")
    server.starts.clear()
    return server


def hold_the_start(dmx, server, *command):
    """Returns the command once its request is starting a container."""
    server.may_start.clear()
    child = dmx.start(*command)
    wait_until(lambda: server.starting)
    return child


def start_and_identify(dmx, server, *commands):
    """Returns the commands once each has been in touch with the bridge."""
    server.requests.clear()
    children = [dmx.start(*command) for command in commands]
    wait_until(lambda: sum("openapi" in sent[1] for sent in server.requests) == len(commands))
    return children


def test_a_copy_of_several_files_starts_one_container_and_warns_once(dmx, cold):
    for name in "abcd":
        (dmx.home / name).write_text(name)
    warning = dmx.run("cp", *"abcd", "web:").err
    assert warning.count("sandbox web") == 1 and "empty" in warning
    assert cold.starts == ["web"]
    assert dmx.run("exec", "web", "--", "cat", *"abcd").out == "abcd"
    assert dmx.run("cp", "a", "web:").err == ""


def test_commands_of_all_kinds_wait_for_the_one_that_wakes(dmx, cold):
    (dmx.home / "file").write_text("copied")
    first = hold_the_start(dmx, cold, "new", "web/a", "-d")
    others = start_and_identify(
        dmx, cold, ("new", "web/b", "-d"), ("cp", "file", "web:"), ("exec", "web", "--", "true")
    )
    cold.may_start.set()
    assert [child.wait(PATIENCE) for child in (first, *others)] == [0] * 4
    assert cold.starts == ["web"]
    assert {"a", "b"} <= {job["name"] for job in dmx.json("ls", "web")}
    assert dmx.run("exec", "web", "--", "cat", "file").out == "copied"


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "suspended"])
def test_a_waker_that_is_killed_or_suspended_strands_nobody(dmx, cold, number):
    waker = hold_the_start(dmx, cold, "new", "web/a", "-d")
    [waiter] = start_and_identify(dmx, cold, ("exec", "web", "--", "echo", "here"))
    waker.send_signal(number)
    cold.may_start.set()
    read_until(waiter.stdout, b"here")
    waker.kill()
    assert cold.starts == ["web"]


def test_a_failed_start_is_reported_and_the_next_command_tries_again(dmx, cold):
    failure = {"error": "pool error: no room", "code": "pool_error"}
    cold.refuse("POST .*/processes" if cold.kind == "bridge" else "/running", 502, failure)
    assert "no room" in dmx.run("new", "web/a", "-d", check=False).err
    dmx.run("new", "web/a", "-d")
    assert cold.starts == ["web"]


def test_sockets_that_reconnect_together_start_one_container_on_0_12(dmx, bridge_0_12):
    dmx.use(bridge_0_12.url, bridge_0_12.key)
    children = []
    for name in "abc":
        dmx.run("new", f"web/{name}", "-d", "--", "sh", "-c", "echo here; cat")
    bridge_0_12.lose("web")
    children.append(hold_the_start(dmx, bridge_0_12, "attach", "web/a", "--raw"))
    children += start_and_identify(
        dmx, bridge_0_12, *[("attach", f"web/{name}", "--raw") for name in "bc"]
    )
    bridge_0_12.may_start.set()
    assert all(child.wait(PATIENCE) != 0 for child in children)
    assert bridge_0_12.starts == ["web", "web"]
