"""The one mechanism, through --command: putting the agent there, and being a good guest."""

import hashlib
import os
import shlex
import shutil
import stat
import subprocess
import time

import pytest

from support.background import end_processes, processes_naming
from support.installation import BWRAP
from support.static_agent import STATIC_AGENT
from support.waiting import wait_until


class Far:
    """A machine with a home and temporary folders of its own. Each call is a new login to it."""

    def __init__(self, dmx):
        self.dmx, self.home = dmx, dmx.root / "far"
        self.home.mkdir()
        self.agents = self.home / ".local/share/dunemux/agents"

    def add(self, script='exec "$@"', check=True):
        """`script` stands for the user's program, such as ssh."""
        program = self.dmx.root / "enter"
        program.write_text(
            f"#!/bin/sh\nunset XDG_DATA_HOME\nexport HOME={self.home}\ncd\n{script}\n")
        program.chmod(0o755)
        return self.dmx.run("endpoint", "add", "far", "--command", program, check=check)

    def add_confined(self, *mounts, check=True):
        """Everything is read-only there but `mounts`, which are bubblewrap's arguments."""
        words = [BWRAP, "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/dev/shm",
                 "--remount-ro", "/dev/shm", "--proc", "/proc", *map(str, mounts)]
        return self.add(f'exec {shlex.join(words)} "$@"', check)

    def sh(self, script):
        return self.dmx.run("exec", "default@far", "--", "sh", "-c", script).out

    def disconnect(self):
        end_processes(self.dmx.root, "--connector")


@pytest.fixture
def far(dmx):
    return Far(dmx)


def test_the_agent_goes_to_a_private_folder_under_its_checksum(dmx, far):
    far.add()
    assert far.sh("echo $HOME; pwd").split() == [str(far.home)] * 2
    checksum = hashlib.sha256(STATIC_AGENT.read_bytes()).hexdigest()
    assert (far.agents / f"dunemux-agent-{checksum}").read_bytes() == STATIC_AGENT.read_bytes()
    assert stat.S_IMODE(far.agents.stat().st_mode) == 0o700
    [socket] = far.agents.glob("machine-*")
    assert stat.S_IMODE(socket.stat().st_mode) == 0o600
    assert [(each["name"], each["state"]) for each in dmx.json("-e", "far", "ls")] == [
        ("default", "running")]


def test_a_session_outlives_the_connection_and_the_agent_is_sent_once(dmx, far):
    far.add()
    [copy] = far.agents.glob("dunemux-agent-*")
    inode = copy.stat().st_ino
    dmx.run("new", "@far/kept", "-d", "--", "sh", "-c", "echo before; read word; echo $word; cat")
    dmx.run("wait", "@far/kept", "--text", "before")
    far.disconnect()
    dmx.run("send", "default@far/kept", "after", "--enter")
    wait_until(lambda: dmx.run("capture", "@far/kept").out.split() == ["before", "after", "after"])
    assert copy.stat().st_ino == inode


def test_clients_that_start_at_once_share_one_command(dmx, far):
    far.add('echo >>runs; exec "$@"')
    far.disconnect()
    shutil.rmtree(far.agents)
    clients = [dmx.start("exec", "@far", "--", "echo", str(number)) for number in range(6)]
    assert [int(client.stdout.read()) for client in clients] == list(range(6))
    assert (far.home / "runs").read_text() == "\n" * 2


def test_a_stream_that_is_not_read_holds_up_no_other(dmx, far):
    far.add()
    flood = dmx.start("exec", "@far", "--", "head", "-c", "30000000", "/dev/zero")
    assert flood.stdout.read(1) == b"\0"
    assert far.sh("echo through") == "through\n"
    assert flood.stdout.readall() == bytes(30_000_000 - 1)


def test_the_agent_ends_with_its_last_job_and_client_and_leaves_daemons_alone(dmx, far):
    far.add()
    daemon = int(far.sh("setsid sleep 100 </dev/null >/dev/null 2>&1 & echo $!"))
    assert dmx.json("ls", "@far")
    far.disconnect()
    wait_until(lambda: not processes_naming(far.home))
    assert list(far.agents.glob("machine-*")) == []
    os.kill(daemon, 9)


def test_copies_that_nobody_has_used_for_a_day_are_cleared_away(far):
    far.agents.mkdir(parents=True)
    names = ["dunemux-agent-old", "part-old", "dunemux-agent-running", "notes", "dunemux-agent-new"]
    for name in names:
        shutil.copy("/bin/sleep", far.agents / name)
        if name != "dunemux-agent-new":
            os.utime(far.agents / name, (time.time() - 2 * 86400,) * 2)
    with subprocess.Popen([far.agents / "dunemux-agent-running", "100"]) as running:
        far.add()
        far.sh("true")
        running.kill()
    assert [name for name in names if (far.agents / name).exists()] == names[2:]


def test_an_upload_that_is_cut_short_leaves_nothing(dmx, far):
    failed = far.add('dd bs=4096 count=100 2>/dev/null | "$@"', check=False)
    assert failed.returncode == 1
    assert list(far.agents.iterdir()) == []
    assert [each["name"] for each in dmx.json("endpoint", "ls")] == ["local"]


@pytest.mark.parametrize("home", ["read-only", "full"])
def test_a_home_that_cannot_take_the_agent_is_passed_over(dmx, far, home):
    spare = dmx.root / "spare"
    spare.mkdir()
    small = ["--size", "65536", "--tmpfs", far.home] if home == "full" else []
    far.add_confined("--bind", spare, "/var/tmp", *small)
    assert len(list(spare.glob(f"dunemux-{os.getuid()}/dunemux-agent-*"))) == 1


def test_with_no_folder_left_each_reason_is_given(far):
    said = far.add_confined("--size", "65536", "--tmpfs", "/var/tmp", check=False).err
    assert "agents: Read-only file system" in said
    assert f"/var/tmp/dunemux-{os.getuid()}: No space left on device" in said


def test_another_system_is_named(far):
    (far.home / "uname").write_text("#!/bin/sh\necho Linux riscv64\n")
    (far.home / "uname").chmod(0o755)
    assert "it runs Linux riscv64" in far.add('PATH=$HOME:$PATH exec "$@"', check=False).err


@pytest.mark.parametrize("script, cause", [
    ('exec "$@" </dev/null', "must pass its input on"),
    ("echo 'no such box' >&2; exit 1", "no such box"),
    ("printf '\\033]0;title\\a' >&2; exit 1", "\\x1b]0;title"),
    ('PATH=/nowhere exec /bin/sh', "it has no uname"),
])
def test_a_command_that_fails_is_explained(far, script, cause):
    failed = far.add(script, check=False)
    assert failed.returncode == 1 and cause in failed.err


def test_a_missing_program_is_named(dmx):
    failed = dmx.run("endpoint", "add", "far", "--command", "no-such-program x", check=False)
    assert "cannot run no-such-program" in failed.err


@pytest.mark.parametrize("arguments", [
    ["ssh://-oProxyCommand=x"], ["ssh://a;b"], ["ssh://$(x)@box"], ["ssh://me:secret@box"],
    ["ssh://box:0"], ["ssh://box/path"], ["docker://web"], ["k8s://prod"], ["k8s://prod/--all"],
    ["--command", ""], ["--command", "ssh 'box"], ["ssh://box", "--command", "true"], [],
    ["ssh://box", "--key-command", "true"],
])
def test_a_bad_address_is_refused_before_anything_runs(dmx, arguments):
    failed = dmx.run("endpoint", "add", "far", *arguments, check=False, env={"PATH": "/nowhere"})
    assert failed.returncode == 2 and "secret" not in failed.err


def test_this_machine_is_a_plain_shell_and_no_sandbox(dmx):
    (dmx.home / "note").write_text("mine")
    dmx.run("new", "@local/plain", "-d", "--", "sh", "-c", "cat note; cat")
    wait_until(lambda: "mine" in dmx.run("capture", "@local/plain").out)
    dmx.run("cp", "note", "@local:copied")
    assert (dmx.home / "copied").read_text() == "mine"
    assert [job["name"] for job in dmx.json("ls", "@local")] == ["plain"]
    assert dmx.json("ls") == []
    for line in ("stop * --yes", "rm @local --yes", "new @local -d --internet"):
        assert dmx.run(*line.split(), check=False).returncode != 0
    assert dmx.json("ls", "@local")[0]["name"] == "plain"


def test_a_server_has_no_machine(dmx, agent):
    dmx.use(agent.url, agent.key)
    assert "is not one machine" in dmx.run("new", "@", "-d", check=False).err
