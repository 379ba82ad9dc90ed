"""--internet, inside a network namespace that stands for the machine and leads nowhere."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from e2e.local.helpers import path_of_only
from e2e.local.small_world import FAR_ADDRESS, FAR_NAME, LOOPBACK_PORT, FAR_PORT
from support.installation import DUNEMUX
from support.waiting import PATIENCE


@pytest.fixture
def world(dmx):
    """Gives a function that runs a command in the namespace."""
    if not os.access("/dev/net/tun", os.R_OK | os.W_OK):
        pytest.skip("this user may not open /dev/net/tun")
    script = Path(__file__).with_name("small_world.py")
    command = ["unshare", "--map-root-user", "--net", "--mount", sys.executable, script, dmx.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"ready\n"
        enter = [shutil.which("nsenter"), f"--target={holder.pid}", "--preserve-credentials"]
        enter += ["--user", "--net", "--mount"]

        def run(*argv, env=None):
            options = {"capture_output": True, "text": True, "timeout": PATIENCE}
            return subprocess.run([*enter, *argv], env={**dmx.env, **(env or {})}, **options)

        yield run


@pytest.mark.parametrize("helper", ["slirp4netns", "pasta"])
def test_it_reaches_out_by_name_and_never_this_machines_loopback(dmx, boxes, world, helper):
    def read_from(host, port):
        return ["bash", "-c", f"cat < /dev/tcp/{host}/{port}"]

    path = path_of_only(dmx.root / "bin", "bwrap", helper)
    started = world(DUNEMUX, "new", "box", "-d", "--internet", env=path)
    assert started.returncode == 0, started.stderr
    assert world(*read_from("127.0.0.1", LOOPBACK_PORT)).stdout == "private"

    for host in (FAR_ADDRESS, FAR_NAME):
        assert dmx.run("exec", "box", "--", *read_from(host, FAR_PORT)).out == "far"
    for host in ("127.0.0.1", "0.0.0.0", "10.0.2.2", "10.0.2.3"):
        dial = ["timeout", "1", *read_from(host, LOOPBACK_PORT)]
        assert dmx.run("exec", "box", "--", *dial, check=False).out == "", host

    pid = json.loads((boxes.folder("box") / "run.json").read_text())["network"]["pid"]
    command_line = Path(f"/proc/{pid}/cmdline")
    assert helper in command_line.read_text()
    dmx.run("stop", "box", "--yes")
    assert not command_line.exists() or command_line.read_text() == ""


@pytest.mark.parametrize(
    "scripts, cause",
    [({}, "needs slirp4netns or pasta"), ({"slirp4netns": "echo no tap >&2"}, "network: no tap")],
)
def test_a_missing_or_failing_helper_is_named_and_nothing_starts(dmx, boxes, scripts, cause):
    path = path_of_only(dmx.root / "bin", "bwrap", **scripts)
    result = boxes.new("box", "--internet", env=path, check=False)
    assert cause in result.err and "--host-network" in result.err
    assert boxes.states() == {}
