"""The built dunemux-agent on a loopback port, in a container of its own."""

import os
import signal
import subprocess

from support.container import Container
from support.installation import AGENT, assert_no_sanitizer_report, sanitizer_environment
from support.waiting import PATIENCE


class Agent:
    kind = "agent"
    key = "test-key"
    program = AGENT
    emulator = []

    def __init__(self, folder):
        self.folder = folder
        self.port = 0
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            if self.container.process.poll() is None:
                os.kill(self.container.pid, signal.SIGTERM)
                self.container.process.wait(PATIENCE)
        finally:
            self.container.kill()
        assert_no_sanitizer_report(self.folder / "tmp")

    def start(self):
        """After `lose`, it comes back on the same port."""
        self.container = Container(
            self.folder,
            [*self.emulator, "/run/agent", "--listen", f"127.0.0.1:{self.port}"],
            ["--share-net", "--as-pid-1", "--ro-bind", self.program, "/run/agent"],
            {"SANDBOX_API_KEY": self.key, **sanitizer_environment("/tmp/sanitizer")},
            stdout=subprocess.PIPE,
        )
        with self.container.process.stdout as output:
            announcement = output.readline().decode()
        assert announcement.startswith("listening on "), announcement
        self.port = int(announcement.rsplit(":", 1)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def lose(self, sandbox=None):
        """Kills the agent and all of its sessions."""
        self.container.kill()

    def workspace(self, sandbox=None):
        return self.folder / "workspace"
