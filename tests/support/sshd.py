"""OpenSSH's own server on loopback, run as the user of the tests, with a home of its own."""

import getpass
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.background import end_processes
from support.installation import AGENT, DUNEMUX, assert_no_sanitizer_report, sanitizer_environment
from support.sockets import free_port
from support.waiting import wait_until

SSH = "/usr/bin/ssh"
SSHD = "/usr/sbin/sshd"


def make_key(path, passphrase=""):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


class Sshd:
    """`dmx` reaches it as the host "box". The `ssh` in its PATH is the real one, with -F."""

    url, key = "ssh://box", ""

    def __init__(self, dmx, login="", passphrase=""):
        """`login` is shell text that runs at each login, before the command."""
        self.dmx = dmx
        self.root = Path(tempfile.mkdtemp(prefix="dmx-box-"))
        self.home = self.root / "home"
        self.home.mkdir()
        self.agents = self.home / ".local/share/dunemux/agents"
        self.port = free_port()
        self.host_key = make_key(self.root / "host_key")
        (self.root / "authorized").write_text(make_key(self.root / "key", passphrase))
        self.known_hosts = self.root / "known_hosts"
        self.known_hosts.write_text(f"box {self.host_key}")
        self.env = {"HOME": str(self.home), **sanitizer_environment(self.root / "sanitizer")}
        (self.root / "login").write_text(f'cd\n{login}\neval "$SSH_ORIGINAL_COMMAND"\n')
        (self.root / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{self.port}
            HostKey {self.root}/host_key
            AuthorizedKeysFile {self.root}/authorized
            PidFile none
            UsePAM no
            StrictModes no
            PasswordAuthentication no
            KbdInteractiveAuthentication no
            SetEnv {" ".join(f"{name}={value}" for name, value in self.env.items())}
            ForceCommand . {self.root}/login
        """)
        self.route_through(self.port)
        (self.root / "bin").mkdir()
        self.ssh = self.root / "bin/ssh"
        self.ssh.write_text(f'#!/bin/sh\nexec {SSH} -F {self.root}/ssh_config "$@"\n')
        self.ssh.chmod(0o755)
        dmx.env["PATH"] = f"{self.ssh.parent}:{dmx.env['PATH']}"

    def route_through(self, port):
        (self.root / "ssh_config").write_text(f"""
            Host box
            HostName 127.0.0.1
            Port {port}
            User {getpass.getuser()}
            HostKeyAlias box
            IdentityFile {self.root}/key
            IdentitiesOnly yes
            UserKnownHostsFile {self.known_hosts}
            GlobalKnownHostsFile /dev/null
            KexAlgorithms curve25519-sha256
        """)

    def __enter__(self):
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
        self._log = self.root / "log"
        self._server = subprocess.Popen(
            [SSHD, "-D", "-f", self.root / "sshd_config", "-E", self._log], env={})
        wait_until(lambda: self._log.exists() and "listening" in self._log.read_text())
        return self

    def logins(self):
        return self._log.read_text().count("Accepted publickey")

    def disconnect(self):
        end_processes(self.dmx.root, "--connector")

    def __exit__(self, *_):
        try:
            self.disconnect()
            self._server.terminate()
            self._server.wait()
            end_processes(self.root, "--machine")
            if (self.home / ".local/share/dunemux/sandboxes").exists():
                subprocess.run([DUNEMUX, "stop", "*", "--yes"], capture_output=True,
                               env={**self.env, "DUNEMUX_AGENT": AGENT})
            assert_no_sanitizer_report(self.root)
        finally:
            shutil.rmtree(self.root, ignore_errors=True)
