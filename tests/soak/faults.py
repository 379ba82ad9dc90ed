"""A link that cuts, stalls and refuses at bytes that a seed picks."""

import collections
import contextlib
import itertools
import random
import socket
import threading
import time

from soak.plan import SEED
from support.sockets import Listener, hang_up, in_background

KINDS = ["cut", "cut", "stall", "refusal"]
LONGEST_STALL = 0.3


class FaultyLink:
    """Carries connections to `target`, a loopback port or a unix socket's path.

    While `span` is set, each direction of each connection meets a fault within that many bytes.
    """

    def __init__(self, target, listening=None):
        self.span = None
        self.faults = collections.Counter()
        self._target = target
        self._numbers = itertools.count()
        self._refusing = threading.Semaphore(0)
        self._listener = Listener(self._carry, listening)
        self.port = self._listener.port

    @classmethod
    def in_place_of(cls, path):
        """Takes over a unix socket's name."""
        real = path.rename(path.with_name("real.sock"))
        return cls(str(real), socket.create_server(str(path), family=socket.AF_UNIX))

    def close(self):
        self._listener.close()

    def cut(self):
        self._listener.cut()

    @property
    def count(self):
        return sum(self.faults.values())

    @contextlib.contextmanager
    def faulty(self, span):
        self.span = span
        try:
            yield
        finally:
            self.span = None

    @contextlib.contextmanager
    def hanging_up(self):
        self._listener.hangs_up = True
        try:
            yield
        finally:
            self._listener.hangs_up = False

    def _connect(self):
        if isinstance(self._target, int):
            return socket.create_connection(("127.0.0.1", self._target))
        server = socket.socket(socket.AF_UNIX)
        server.connect(self._target)
        return server

    def _carry(self, client):
        if self._refusing.acquire(blocking=False) and self.span:
            return
        name = f"{SEED} {next(self._numbers)}"
        with self._connect() as server:
            upward = in_background(self._pump, client, server, random.Random(f"{name} up"))
            self._pump(server, client, random.Random(f"{name} down"))
            upward.join()

    def _pump(self, source, sink, chance):
        share = chance.random()  # of the span, that is left before the next fault
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                span = self.span
                if not span or len(data) < share * span:
                    share -= len(data) / span if span else 0
                    sink.sendall(data)
                    continue
                at, share = int(share * span), chance.random()
                sink.sendall(data[:at])
                if not self._strike(chance):
                    break
                sink.sendall(data[at:])
        hang_up(source)
        hang_up(sink)

    def _strike(self, chance):
        """Whether the connection lives on."""
        kind = chance.choice(KINDS)
        self.faults[kind] += 1
        if kind == "stall":
            time.sleep(chance.uniform(0, LONGEST_STALL))
        elif kind == "refusal":
            self._refusing.release()
        return kind == "stall"
