"""A TCP relay on loopback with a round-trip time and a rate, like a distant network."""

import contextlib
import queue
import socket
import time

from support.sockets import Proxy, hang_up, in_background

PIECE = 16 * 1024
QUEUE_SECONDS = 0.1  # how much the bottleneck buffers before it pushes back


class SlowLink(Proxy):
    def __init__(self, port, round_trip, bytes_per_second=float("inf")):
        self._delay, self._rate = round_trip / 2, bytes_per_second
        self._free_at = {"up": 0.0, "down": 0.0}
        self.passed = {"up": 0, "down": 0}
        super().__init__(port)

    def _carry(self, client):
        time.sleep(2 * self._delay)  # TCP's handshake
        with self._connect() as server:
            upward = in_background(self._pump, client, server, "up")
            self._pump(server, client, "down")
            upward.join()

    def _pump(self, source, sink, direction):
        in_flight = queue.Queue(maxsize=4096)
        delivery = in_background(self._deliver, in_flight, source, sink, direction)
        with contextlib.suppress(OSError):
            while data := source.recv(PIECE):
                now = time.monotonic()
                sent = max(now, self._free_at[direction]) + len(data) / self._rate
                self._free_at[direction] = sent
                in_flight.put((sent + self._delay, data))
                if sent - now > QUEUE_SECONDS:
                    time.sleep(sent - now - QUEUE_SECONDS)
        in_flight.put(None)
        delivery.join()

    def _deliver(self, in_flight, source, sink, direction):
        for due, data in iter(in_flight.get, None):
            if (early := due - time.monotonic()) > 0:
                time.sleep(early)
            try:
                sink.sendall(data)
                self.passed[direction] += len(data)
            except OSError:
                hang_up(source)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
