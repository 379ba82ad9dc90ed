"""No event loop waits for a disk or a lock: tests/support/slow_disk.c sees every file call."""

import contextlib
import fcntl
import os
import subprocess

import pytest

from e2e.tui.helpers import await_shell, detach, open_shell
from e2e.tui.test_endpoints import add_endpoint
from support.installation import AGENT, SOURCE
from support.waiting import PATIENCE, wait_until

PASSPHRASE = {"DUNEMUX_PASSPHRASE": "open sesame"}


class SlowDisk:
    def __init__(self, library, root, control):
        self._watch, self._hang = control / "watch", control / "hang"
        self.env = {
            "LD_PRELOAD": str(library),
            "SLOW_DISK_ROOT": str(root),
            "SLOW_DISK_CONTROL": str(control),
            "ASAN_OPTIONS": f"verify_asan_link_order=0:log_path={root}/sanitizer",
        }

    @contextlib.contextmanager
    def watching(self):
        """Fails if the loop makes any file call meanwhile."""
        self._watch.touch()
        yield
        calls = set(self._watch.read_text().splitlines())
        self._watch.unlink()
        assert not calls, "\n".join(sorted(calls))

    @contextlib.contextmanager
    def hung(self):
        self._hang.touch()
        try:
            yield
        finally:
            self._hang.unlink()

    def await_stuck(self, name):
        wait_until(lambda: name in self._hang.read_text(), f"a file call on {name}")


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    built = tmp_path_factory.mktemp("preload") / "slow_disk.so"
    source = SOURCE / "tests/support/slow_disk.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", source, "-o", built, "-ldl"],
                   check=True)
    return built


@pytest.fixture
def disk(library, dmx, tmp_path):
    return SlowDisk(library, dmx.root, tmp_path)


def open_client(tmux, disk):
    return open_shell(tmux, "dunemux --debug log", env={**disk.env, **PASSPHRASE})


def test_the_library_sees_a_file_call_on_a_main_thread(dmx, disk):
    with pytest.raises(AssertionError, match="config"), disk.watching():
        dmx.run("ls", env=disk.env)


@pytest.mark.parametrize("kind", ["bridge", "bridge_0_12"])
def test_the_client_makes_no_file_call_on_its_loop(dmx, tmux, disk, request, kind):
    server = request.getfixturevalue(kind)
    dmx.run("endpoint", "add", "prod", server.url, "--key-stdin", input=server.key.encode(),
            env=PASSPHRASE)
    window = open_client(tmux, disk)
    with disk.watching():
        window.prefix("N")
        window.enter("web@prod")
        window.wait_for("web@prod/")
        await_shell(window, "remote")
        window.prefix("%")
        window.wait_for(lambda screen: screen.count("web@prod/") > 1 or "web@prod/2" in screen)
        await_shell(window, "second")
        window.enter("exit")
        window.wait_gone("second-42")
        window.prefix("N")
        window.enter("other@local")
        window.wait_for("Its network")
        window.keys("n")
        window.wait_for("other/")
        await_shell(window, "local")


def test_nor_does_it_to_change_endpoints_reload_the_config_or_list_files(dmx, tmux, disk, bridge):
    (dmx.home / "notes.txt").touch()
    window = open_client(tmux, disk)
    with disk.watching():
        add_endpoint(window, bridge.url, bridge.key)
        window.wait_for("Saved prod")
        for key, notice in (("d", "now the default"), ("x", "Forget this endpoint?")):
            window.prefix("e")
            window.wait_for("Add an endpoint")
            window.keys("Down", "Down", "Enter")
            window.wait_for("Make it the default")
            window.keys(key)
            window.wait_for(notice)
        window.keys("y")
        window.wait_for("Forgot prod")
        window.prefix("R")
        window.wait_for("Reloaded")
        window.prefix("f")
        window.wait_for("notes.txt")


def test_panes_go_on_while_the_disk_hangs_under_a_recording_and_the_log(dmx, tmux, disk):
    window = open_client(tmux, disk)
    with disk.watching():
        window.prefix("C-r")
        window.wait_for(".cast")
        window.keys("C-u")
        window.enter("run.cast")
        window.wait_for("Recording")
        with disk.hung():
            await_shell(window, "first")
            disk.await_stuck("run.cast")
            disk.await_stuck("home/log")
            await_shell(window, "second")
    detach(window)
    assert "second-42" in (dmx.home / "run.cast").read_text()


def test_held_state_locks_stop_neither_panes_nor_leaving(dmx, tmux, bridge):
    dmx.run("endpoint", "add", "prod", bridge.url, "--key-command", f"echo {bridge.key}")
    with contextlib.ExitStack() as locks:
        for name in ("layout", "endpoint-kinds", "remembered"):
            lock = locks.enter_context(open(dmx.root / f"state/dunemux/{name}.json.lock", "w"))
            fcntl.flock(lock, fcntl.LOCK_EX)
        window = open_shell(tmux)
        window.prefix("N")
        window.enter("web@prod")
        wait_until(lambda: any("/web/" in target for _, target, _ in bridge.requests), "a request")
        window.prefix("1")
        await_shell(window, "meanwhile")
        assert "locked" not in window.screen()
        detach(window)
    assert "default" in (dmx.root / "state/dunemux/layout.json").read_text()


def test_the_agent_serves_on_while_its_disk_hangs(dmx, disk):
    workspace = dmx.root / "workspace"
    workspace.mkdir()
    (dmx.home / "tree/inner").mkdir(parents=True)
    (dmx.home / "tree/inner/file").write_bytes(os.urandom(300_000))
    key = "0123456789abcdef0123456789abcdef"
    with subprocess.Popen([AGENT, "--workspace", workspace, "--listen", "127.0.0.1:0"],
                          env={**dmx.env, **disk.env, "SANDBOX_API_KEY": key},
                          stdout=subprocess.PIPE, text=True) as agent:
        try:
            dmx.use(agent.stdout.readline().split()[-1], key)
            name = dmx.json("ls")[0]["name"]
            dmx.run("new", f"{name}/shell", "-d", "--", "env", "-u", "LD_PRELOAD", "cat")
            with disk.watching():
                dmx.run("cp", "-r", "tree", f"{name}:tree")
                dmx.run("cp", "-r", f"{name}:tree", "back")
                dmx.run("backup", name, "all.tar")
                with disk.hung():
                    copy = dmx.start("cp", f"{name}:tree/inner/file", "copy")
                    disk.await_stuck("workspace")
                    dmx.run("send", f"{name}/shell", "still here")
                    dmx.run("wait", f"{name}/shell", "--text", "still here")
                    assert copy.poll() is None
                assert copy.wait(PATIENCE) == 0
        finally:
            agent.terminate()
    assert (dmx.home / "copy").read_bytes() == (dmx.home / "tree/inner/file").read_bytes()
