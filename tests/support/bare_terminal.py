"""dunemux on a bare PTY: the test sees every byte, and answers only what it chooses to."""

import os
import pty
import select
import subprocess
import termios

from support.installation import DUNEMUX
from support.waiting import wait_until


class BareTerminal:
    def __init__(self, dmx, *arguments, **variables):
        self.master, self.slave = pty.openpty()
        self.found = termios.tcgetattr(self.slave)
        self.shown = b""
        self.process = subprocess.Popen(
            [DUNEMUX, *arguments],
            stdin=self.slave, stdout=self.slave, stderr=self.slave,
            env={**dmx.env, **variables}, start_new_session=True,
        )

    def read(self):
        """All that it has shown so far."""
        while select.select([self.master], [], [], 0)[0]:
            self.shown += os.read(self.master, 65536)
        return self.shown

    def wait_for(self, text, after=b""):
        def seen():
            start = self.read().find(after)
            return start >= 0 and text in self.shown[start:]

        wait_until(seen, lambda: f"{text} in {self.shown}")

    def type(self, data):
        os.write(self.master, data)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self.slave)
