"""A session that prints one known block for each key, and a client that checks every byte."""

import inspect
import random
import time

from support.sockets import in_background
from support.waiting import PATIENCE

RESEND_AFTER = 0.3


def key_for(number):
    return bytes([0x21 + number % 90])


def block(number):
    """Of varied length, with sequences and characters that a cut can split."""
    chance = random.Random(number)
    words = (f"\x1b[3{chance.randrange(8)}mé{chance.random()}" for _ in range(chance.randrange(60)))
    return f"<{number}>{''.join(words)}</{number}>\r\n".encode()


def perform(strict):
    """Runs in the sandbox. If `strict`, a key that comes twice or out of turn shows."""
    import sys
    import tty

    tty.setraw(0)
    number = 0
    print("ready", end="", flush=True)
    while key := sys.stdin.buffer.read(1):
        if key == key_for(number):
            sys.stdout.buffer.write(block(number))
            number += 1
        elif strict:
            sys.stdout.buffer.write(b"unexpected key " + key)
        sys.stdout.buffer.flush()


class Recital:
    def __init__(self, endpoint):
        # A bridge may lose a key, and says so. An agent never does.
        self._strict = endpoint.kind not in ("bridge", "bridge_0_12")
        # The 0.12 bridge cannot resume: it marks the break, and replays.
        self._replays = endpoint.kind == "bridge_0_12"
        source = "\n".join(map(inspect.getsource, (key_for, block, perform)))
        program = f"import random\n{source}\nperform({self._strict})"
        self._dmx = endpoint.dmx
        self._target = endpoint.new("recital", "/usr/bin/python3", "-c", program)
        self.client = endpoint.dmx.start("attach", "--raw", self._target)
        self._unchecked, self.messages = bytearray(), bytearray()
        self._number = 0
        self.replay_length = 0  # what a new connection must carry before anything new
        in_background(self._collect, self.client.stdout, self._unchecked)
        in_background(self._collect, self.client.stderr, self.messages)
        self._expect(b"ready", b"")

    @staticmethod
    def _collect(pipe, into):
        with pipe:
            while data := pipe.read(1 << 16):
                into += data

    def step(self):
        key = key_for(self._number)
        self.client.stdin.write(key)
        self._expect(block(self._number), b"" if self._strict else key)
        self.replay_length += len(block(self._number)) if self._replays else 0
        self._number += 1

    def end(self):
        self.client.terminate()
        self.client.stdin.close()
        self._dmx.run("kill", self._target)

    def _expect(self, wanted, again):
        started = typed = time.monotonic()
        while wanted not in self._unchecked:
            seen, now = bytes(self._unchecked), time.monotonic()
            assert self._replays or wanted.startswith(seen[:len(wanted)]), (seen, self.messages)
            assert self.client.poll() is None and now - started < PATIENCE, (seen, self.messages)
            if again and now - typed > RESEND_AFTER:
                self.client.stdin.write(again)
                typed = now
            time.sleep(0.001)
        start = self._unchecked.index(wanted)
        if start > 0:
            assert self._replays, bytes(self._unchecked)
            self._await_mark(started)
        del self._unchecked[:start + len(wanted)]

    def _await_mark(self, started):
        while b"reconnect" not in self.messages:
            assert time.monotonic() - started < PATIENCE, "output was repeated with no mark"
            time.sleep(0.001)
