"""Runs the built dunemux with private config, state, data and socket folders."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from support.background import end_processes
from support.waiting import PATIENCE, wait_until

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DUNEMUX_BUILD", SOURCE / "build")).resolve()
DUNEMUX = BUILD / "ui/cli/dunemux"
AGENT = BUILD / "src/agent/dunemux-agent"
PATH = f"{DUNEMUX.parent}:/usr/local/bin:/usr/bin:/bin"
BWRAP = shutil.which("bwrap", path=PATH)


def sanitizer_environment(log_prefix):
    return {
        "ASAN_OPTIONS": f"log_path={log_prefix}",
        "UBSAN_OPTIONS": f"log_path={log_prefix}:halt_on_error=1:print_stacktrace=1",
    }


def assert_no_sanitizer_report(folder, pattern="sanitizer.*"):
    reports = "".join(log.read_text(errors="replace") for log in folder.glob(pattern))
    assert "ERROR:" not in reports and "runtime error" not in reports, reports


class Installation:
    def __init__(self):
        # Not pytest's folder: its long names do not fit in a socket's address.
        self.root = Path(tempfile.mkdtemp(prefix="dmx-"))
        self.home = self.root / "home"
        self.env = {
            "PATH": PATH,
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
            **sanitizer_environment(self.root / "sanitizer"),
        }
        self.home.mkdir()
        for name in ("CONFIG_HOME", "STATE_HOME", "DATA_HOME", "RUNTIME_DIR"):
            folder = self.root / name.split("_")[0].lower()
            folder.mkdir(mode=0o700)
            self.env[f"XDG_{name}"] = str(folder)
        self._local_env = dict(self.env)
        self._children = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for child in self._children:
            child.kill()
            child.wait()
            for pipe in filter(None, (child.stdout, child.stderr)):
                pipe.close()
        try:
            self.end_monitor()
            for flag in ("--connector", "--machine"):
                end_processes(self.root, flag)
            if (self.root / "data/dunemux").exists():
                self.env = self._local_env
                self.run("--config", os.devnull, "stop", "*@local", "--yes", check=False)
            assert_no_sanitizer_report(self.root, "data/dunemux/sandboxes/*/log")
            assert_no_sanitizer_report(self.root)
        finally:
            shutil.rmtree(self.root, ignore_errors=True)

    def monitor_pid(self):
        """Of this installation's monitor, which holds a lock on the file; or None."""
        try:
            with open(self.root / "runtime/dunemux/monitor.pid") as file:
                pid = int(file.read() or 0)
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return pid
        except FileNotFoundError:
            pass
        return None

    def end_monitor(self):
        if pid := self.monitor_pid():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
            wait_until(lambda: self.monitor_pid() != pid, "the monitor to end")

    def use(self, url, key):
        """Makes `url` the endpoint of later commands."""
        self.env.update(DUNEMUX_ENDPOINT=url, SANDBOX_API_KEY=key)

    def write_config(self, text):
        path = self.root / "config/dunemux/config"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def run(self, *arguments, input=b"", check=True, env=None, cwd=None, timeout=PATIENCE):
        """Runs to the end, with no terminal. `out` and `err` have the output as text."""
        result = subprocess.run(
            [DUNEMUX, *arguments],
            input=input,
            capture_output=True,
            env={**self.env, **(env or {})},
            cwd=cwd or self.home,
            timeout=timeout,
            start_new_session=True,
        )
        result.out = result.stdout.decode(errors="replace")
        result.err = result.stderr.decode(errors="replace")
        assert not check or result.returncode == 0, (arguments, result.returncode, result.err)
        return result

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def start(self, *arguments, env=None, **options):
        """Runs in the background, on unbuffered pipes unless told otherwise."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        child = subprocess.Popen(
            [DUNEMUX, *arguments],
            env={**self.env, **(env or {})},
            **{"cwd": self.home, "bufsize": 0, "start_new_session": True, **pipes, **options},
        )
        self._children.append(child)
        return child
