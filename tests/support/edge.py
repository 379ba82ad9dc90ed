"""Cloudflare's edge, as far as WebSockets go: it answers pings itself, with the delay behind it."""

import contextlib
import threading
import time

from support.slow_link import SlowLink
from support.sockets import Proxy, asks_for_websocket, hang_up, in_background, splice

BINARY, PING, PONG = 0x82, 0x89, 0x8A


def _read_frames(source):
    """Yields each whole frame, in two parts: its header, and its mask and payload."""
    while len(header := source.read(2)) == 2:
        length = header[1] & 0x7F
        if length >= 126:
            header += source.read(2 if length == 126 else 8)
            length = int.from_bytes(header[2:], "big")
        length += 4 if header[1] & 0x80 else 0
        if len(rest := source.read(length)) < length:
            return
        yield header, rest


def _pong_for(masked):
    payload = bytes(byte ^ masked[at % 4] for at, byte in enumerate(masked[4:]))
    return bytes([PONG, len(payload)]) + payload


class Edge(Proxy):
    def __init__(self, port, round_trip, bytes_per_second=float("inf")):
        self.loses_input = False  # the next input is lost, and its connection soon breaks
        self.delays_replay = 0  # seconds between `ready` and what follows it
        self.clients = set()  # whose WebSockets are open
        self._round_trip = round_trip
        self._behind = SlowLink(port, round_trip, bytes_per_second)
        super().__init__(self._behind.port)

    def __exit__(self, *_):
        super().__exit__()
        self._behind.__exit__()

    def _carry(self, client):
        with self._connect() as server:
            if not asks_for_websocket(client):
                return splice(client, server)
            lock = threading.Lock()

            def to_client(data):
                with lock:
                    client.sendall(data)

            self.clients.add(client)
            upward = in_background(self._pass_on, client, server, server.sendall, to_client)
            self._pass_on(server, client, to_client, None)
            upward.join()

    def _pass_on(self, source, sink, send, answer):
        with contextlib.suppress(OSError), source.makefile("rb") as reader:
            head = b""
            while not head.endswith(b"\r\n\r\n") and (line := reader.readline()):
                head += line
            send(head)
            if not answer and not head.startswith(b"HTTP/1.1 101"):
                while data := reader.read1():
                    send(data)
            for header, rest in _read_frames(reader):
                if answer and header[0] == PING:
                    answer(_pong_for(rest))
                elif answer and header[0] == BINARY and self.loses_input:
                    self.loses_input = False
                    in_background(self._break_soon, source)
                    send = len
                else:
                    send(header + rest)
                    if rest.startswith(b'{"type":"ready"'):
                        time.sleep(self.delays_replay)
        self.clients.discard(source)
        hang_up(source)
        hang_up(sink)

    def _break_soon(self, client):
        time.sleep(2 * self._round_trip)
        hang_up(client)
