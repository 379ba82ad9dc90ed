"""A TCP relay on loopback that cuts, stalls and refuses, at any byte."""

import contextlib
import re
import threading
from dataclasses import dataclass

from support.sockets import Proxy, asks_for_websocket, hang_up, in_background

DOWN, UP = "down", "up"  # to the client, and to the server


@dataclass
class _Cut:
    direction: str
    websocket: bool
    remaining: int = 0
    pattern: re.Pattern = None


class Relay(Proxy):
    def __init__(self, port):
        self.cuts = 0  # planned cuts that have happened
        self.refused = 0
        self.stalled = b""  # all that has met a stall
        self.silent = set()  # connections that have sent nothing yet
        self.websockets = 0  # upgrades asked for
        self.passed = {DOWN: 0, UP: 0}
        self._refusing = False
        self._planned = []
        self._lock = threading.Lock()
        self._flowing = {DOWN: threading.Event(), UP: threading.Event()}
        self.resume()
        super().__init__(port)

    def __exit__(self, *_):
        super().__exit__()
        self.resume()

    def cut(self):
        """Ends every open connection now. Bytes that were stalled are lost."""
        self._listener.cut()

    def cut_after(self, count, direction=DOWN, websocket=True):
        """Plans a cut after `count` more bytes. Plans take effect one after another.

        Only WebSocket connections count, their handshake included, or only the others.
        """
        self._planned.append(_Cut(direction, websocket, remaining=count))

    def cut_at(self, pattern, direction=DOWN, websocket=True):
        """Plans a cut right behind the next match of a bytes regex within one read."""
        self._planned.append(_Cut(direction, websocket, pattern=re.compile(pattern)))

    def stall(self, *directions):
        """Holds all bytes, with the connections left open."""
        for direction in directions or (DOWN, UP):
            self._flowing[direction].clear()

    def refuse(self):
        """Closes new connections at once."""
        self._refusing = True

    def resume(self):
        """Ends stalling and refusing, and drops the cuts still planned."""
        with self._lock:
            self._planned.clear()
        self._refusing = False
        for flowing in self._flowing.values():
            flowing.set()

    def _carry(self, client):
        if self._refusing:
            self.refused += 1
            return
        self.silent.add(client)
        websocket = asks_for_websocket(client)
        self.silent.remove(client)
        self.websockets += websocket
        with self._connect() as server:
            upward = in_background(self._pump, client, server, UP, websocket)
            self._pump(server, client, DOWN, websocket)
            upward.join()

    def _pump(self, source, sink, direction, websocket):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if not self._flowing[direction].is_set():
                    self.stalled += data
                self._flowing[direction].wait()
                # Fails if the connection was cut during a stall.
                source.send(b"")
                end = self._find_cut(data, direction, websocket)
                sink.sendall(data[:end])
                self.passed[direction] += len(data[:end])
                if end is not None:
                    break
        hang_up(source)
        hang_up(sink)

    def _find_cut(self, data, direction, websocket):
        with self._lock:
            plan = self._planned[0] if self._planned else None
            if not plan or (plan.direction, plan.websocket) != (direction, websocket):
                return None
            if plan.pattern:
                match = plan.pattern.search(data)
                end = match.end() if match else None
            else:
                end = plan.remaining if plan.remaining <= len(data) else None
                plan.remaining -= len(data)
            if end is not None:
                self._planned.pop(0)
                self.cuts += 1
            return end
