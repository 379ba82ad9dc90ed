"""A session, and `dunemux attach --raw` on it through the relay."""

from support.sockets import in_background
from support.waiting import PATIENCE, wait_until

SANDBOX = "default"
TARGET = f"{SANDBOX}/test"


class Attached:
    """Runs `script` on a raw terminal, so that bytes pass it unchanged both ways."""

    def __init__(self, dmx, server, relay, script, *options):
        self.dmx, self.server, self.relay = dmx, server, relay
        dmx.use(relay.url, server.key)
        prologue = "stty raw -echo; printf ready; "
        dmx.run("new", TARGET, "-d", "--", "bash", "-c", prologue + script)
        self.child = dmx.start("attach", TARGET, "--raw", *options)
        self._out, self._err = bytearray(), bytearray()
        self._readers = [
            in_background(self._collect, self.child.stdout, self._out),
            in_background(self._collect, self.child.stderr, self._err),
        ]
        wait_until(lambda: self._out.startswith(b"ready"), self.describe)

    @staticmethod
    def _collect(pipe, into):
        while data := pipe.read(1 << 16):
            into += data

    @property
    def output(self):
        return bytes(self._out[len(b"ready"):])

    @property
    def messages(self):
        return self._err.decode()

    def describe(self):
        return f"{len(self._out)} bytes ending {bytes(self._out[-200:])}; stderr: {self.messages}"

    def type(self, data):
        view = memoryview(data)
        while view:
            view = view[self.child.stdin.write(view):]

    def wait_for(self, data):
        wait_until(lambda: data in self.output, self.describe)

    def wait_for_message(self, text):
        wait_until(lambda: text in self.messages, self.describe)

    def sh(self, script):
        """Runs a script in the sandbox, past the relay."""
        direct = {"DUNEMUX_ENDPOINT": self.server.url}
        return self.dmx.run("exec", SANDBOX, "--", "sh", "-c", script, env=direct)

    def go_offline(self):
        """Returns once the client has found out."""
        refused = self.relay.refused
        self.relay.refuse()
        self.relay.cut()
        wait_until(lambda: self.relay.refused > refused, self.describe)

    def status(self):
        """Waits for the end."""
        code = self.child.wait(PATIENCE)
        for reader in self._readers:
            reader.join()
        return code


def until_exists(name):
    """Shell that waits for a file, which the test makes with `sh`."""
    return f"until [ -e {name} ]; do sleep 0.02; done; "
