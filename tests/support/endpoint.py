"""One kind of endpoint, as a user of the command line meets it."""

import base64
import re

import pytest

KINDS = ["local", "agent", "bridge", "bridge_0_12", "worker", "ssh"]


def not_on(*skipped):
    """Runs a test on every other kind of endpoint, and so on a new kind too."""
    assert set(skipped) <= set(KINDS)
    kinds = [kind for kind in KINDS if kind not in skipped]
    return pytest.mark.parametrize("endpoint", kinds, indirect=True)


def sandbox_id(name):
    """What a sandbox is called on a bridge."""
    if re.fullmatch("[a-z2-7]{1,128}", name):
        return name
    return "dmx2" + base64.b32encode(name.encode()).decode().lower().rstrip("=")


class Endpoint:
    def __init__(self, kind, dmx, server):
        self.kind, self.dmx, self.server = kind, dmx, server
        # An agent is one sandbox. Elsewhere the name is one that bridges need encoded.
        self.sandbox = "default" if kind == "agent" else "web-1"
        if server:
            dmx.use(server.url, server.key)

    def new(self, name, *argv):
        """Starts a session, by default a plain shell, and returns its target."""
        target = f"{self.sandbox}/{name}"
        shell = ("env", "PS1=$ ", "bash", "--norc", "--noprofile")
        self.dmx.run("new", target, "-d", "--", *(argv or shell))
        return target

    def sh(self, script, *arguments, **options):
        """Runs a script in the sandbox."""
        return self.dmx.run(
            "exec", self.sandbox, "--", "sh", "-c", script, "sh", *arguments, **options
        )

    def listing(self):
        if self.kind == "bridge_0_12":
            # There, `ls` shows what the last attempt to start something saw.
            self.dmx.run("exec", self.sandbox, "--", "/no-such-program", check=False)
        return self.dmx.json("ls", self.sandbox)

    def jobs(self):
        return {job["name"]: job for job in self.listing()}
