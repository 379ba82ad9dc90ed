"""An application's own sandboxes, through each of the two handlers and the real command line."""

import random

import pytest

from support.endpoint import sandbox_id
from support.waiting import PATIENCE, wait_until
from support.wire import TerminalSocket
from e2e.worker.runtime import Worker

PREFIXES = {"SDK 1.0": "/dunemux", "0.13-next": "/next"}


class Application(Worker):
    entry, classes = "application.ts", ["Workspace", "NextSandbox"]


@pytest.fixture
def application(tmp_path, agent):
    """Its sandbox "run-1" is running, in both generations, and "run-2" is not."""
    with Application(tmp_path / "app", AGENT_URL=agent.url, AGENT_KEY=agent.key) as running:
        assert running.client().request("GET", "/").body == b"the application's own"
        wait_until(lambda: running.platform.instances)
        yield running


@pytest.fixture(params=PREFIXES)
def prefix(request, dmx, application):
    dmx.use(application.url + PREFIXES[request.param], application.key)
    return PREFIXES[request.param]


def test_listing_starts_nothing_and_needs_the_key(dmx, application, prefix):
    states = {entry["name"]: entry["state"] for entry in dmx.json("ls")}
    assert states == {"run-1": "running", "run-2": "stopped"}
    assert [instance.commands for instance in application.platform.instances] == [[]]
    assert "401" in dmx.run("ls", env={"SANDBOX_API_KEY": "wrong"}, check=False).err
    assert dmx.run("rm", "run-1", "--yes", check=False).returncode == 1
    assert "cannot stop" in dmx.run("stop", "run-1", check=False).err
    application.deploy(SANDBOX_API_KEY=None)
    application.client().call("GET", f"{prefix}/v1/sandboxes", expect=501)


def test_terminals_and_signals_work(dmx, prefix):
    script = "trap 'echo caught; exit 3' USR1; echo ready; while sleep 0.1; do :; done"
    dmx.run("new", "run-1/debug", "-d", "--", "sh", "-c", script)
    attached = dmx.start("attach", "--raw", "run-1/debug")
    assert b"ready" in attached.stdout.readline()
    dmx.run("signal", "run-1/debug", "USR1")
    assert attached.wait(PATIENCE) == 3 and b"caught" in attached.stdout.read()


def test_files_and_processes_are_byte_exact(dmx, prefix):
    data = random.Random(1).randbytes(300_000)
    (dmx.home / "there").write_bytes(data)
    dmx.run("cp", "there", "run-1:odd #name.txt")
    dmx.run("cp", "run-1:odd #name.txt", "back")
    assert (dmx.home / "back").read_bytes() == data
    assert dmx.run("exec", "run-1", "--", "cat", "odd #name.txt").stdout == data


def test_a_durable_object_checks_the_key_itself_and_keeps_its_agent_over_a_deploy(dmx, application):
    posing = {"Dunemux-Sandbox": "run-1", "Authorization": None}
    application.client().call("GET", "terminals", expect=401, headers=posing)
    dmx.use(application.url + "/dunemux", application.key)
    dmx.run("new", "run-1/kept", "-d")
    application.deploy()
    assert [job["name"] for job in dmx.json("ls", "run-1")] == ["kept"]
    assert dmx.run("new", "run-2", "-d", check=False).returncode == 1
    assert len(application.platform.instances) == 1


def test_a_shell_has_a_home_and_the_applications_variables_but_no_key(dmx, application):
    dmx.use(application.url + "/dunemux", application.key)
    variables = dmx.run("exec", "run-1", "--", "env").out.splitlines()
    assert {"HOME=/root", "STARTED_WITH=a=b c", "GIVEN=to dunemux"} <= set(variables)
    assert not any(each.startswith("SANDBOX_API_KEY") for each in variables)


def test_a_session_is_resized_and_floods_through_the_object_that_holds_it(dmx, application, tmux):
    dmx.use(application.url + "/dunemux", application.key)
    script = "read _; yes | head -c 5000000; stty size; cat"
    dmx.run("new", "run-1/job", "-d", "--", "sh", "-c", script)
    window = tmux.open("dunemux attach --raw run-1/job", cols=99, rows=33)
    window.type("\r")
    window.wait_for("33 99")


def test_the_object_holds_a_socket_that_can_type_and_not_one_that_watches(application):
    client, route = application.client(), f"/dunemux/v1/sandbox/{sandbox_id('run-1')}/terminals"
    terminal = client.call("POST", route, {"argv": ["sh"]})["id"]
    for query, accepted in [("readonly=1", 0), ("client=me", 2)]:
        socket = TerminalSocket(client.upgrade(f"{route}/{terminal}/connect?stream=1&{query}"))
        socket.until_frame("live")
        assert len(application.calls("accept")) == accepted
