"""Starts small_world.py, and runs programs and sandboxes in it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from e2e.net.tls import Identity
from support.installation import DUNEMUX
from support.waiting import PATIENCE

API = "api.example"
# Prints what comes back from HOST PORT, or the name of the error.
DIAL = """
import socket, sys
try:
    with socket.create_connection((sys.argv[1], int(sys.argv[2])), timeout=30) as connection:
        print(connection.recv(5).decode())
except OSError as error:
    print(type(error).__name__)
"""
ANSWERED, REFUSED = "hello", "ConnectionRefusedError"


class World:
    """The sandbox is called "box". The world's https server has a certificate for API alone."""

    def __init__(self, dmx):
        self.dmx, self.folder = dmx, dmx.root
        self.authority = Identity(self.folder / "authority.pem", "authority")
        Identity(self.folder / "server.pem", API, self.authority)
        self.env = {"SSL_CERT_FILE": str(self.authority.path)}
        (self.folder / "heard").touch()
        script = Path(__file__).with_name("small_world.py")
        self._children = [subprocess.Popen(
            ["unshare", "--map-root-user", "--net", "--mount", sys.executable, script, self.folder],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        )]
        self.enter = [shutil.which("nsenter"), f"--target={self._children[0].pid}"]
        self.enter += ["--preserve-credentials", "--user", "--net", "--mount"]

    def __enter__(self):
        assert self._children[0].stdout.readline() == b"ready\n"
        return self

    def __exit__(self, *_):
        for child in self._children:
            child.kill()
            child.communicate()

    def start(self, *argv):
        self._children.append(subprocess.Popen([*self.enter, *argv], stdout=subprocess.DEVNULL))

    def run(self, *argv, env=None, check=True):
        result = subprocess.run(
            [*self.enter, *argv], env={**self.dmx.env, **self.env, **(env or {})}, text=True,
            stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, start_new_session=True,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def dunemux(self, *arguments, **options):
        """Whatever may start a gateway has to run in here."""
        return self.run(DUNEMUX, *arguments, **options)

    def new(self, *flags, **options):
        return self.dunemux("new", "box", "-d", *flags, "--", "cat", **options)

    def inside(self, *argv, **options):
        return self.dmx.run("exec", "box", "--", *map(str, argv), **options).out.strip()

    def python(self, script, *arguments):
        return self.inside("python3", "-c", script, *arguments)

    def dial(self, host, port):
        return self.python(DIAL, host, port)

    def heard(self, kind):
        lines = (self.folder / "heard").read_text().splitlines()
        return [entry for entry in map(json.loads, lines) if entry["kind"] == kind]

    def traffic(self):
        return {(item["host"], item["port"], item["allowed"]): item
                for item in self.dmx.json("net", "box")}

    def process(self, role):
        """The folder in /proc of the sandbox's "gateway" or "network"."""
        run = json.loads((self.folder / "data/dunemux/sandboxes/box/run.json").read_text())
        return Path(f"/proc/{run[role]['pid']}")
