"""A service in the sandbox that sends back what it gets, reached through `dunemux forward`."""

import collections
import contextlib
import socket

from e2e.ports.helpers import Service, connect
from support.sockets import in_background


class ForwardedEcho:
    def __init__(self, endpoint):
        self.client = endpoint.dmx.start("forward", endpoint.sandbox, f"0:{Service(endpoint).port}")
        self.port = int(self.client.stdout.readline().split(b":")[1])
        self._complaints = collections.deque(maxlen=60)
        in_background(lambda: self._complaints.extend(self.client.stderr))

    def check(self, data):
        """Whether it came back whole. The only other outcome is a start of it, and a reset."""
        received, whole = self._send(data)
        assert self.client.poll() is None, b"".join(self._complaints).decode()
        assert received == data if whole else data.startswith(received)
        return whole

    def _send(self, data):
        received, sent = bytearray(), []

        def send():
            """A reset is reported once, and it may be here."""
            with contextlib.suppress(OSError):
                connection.sendall(b"e" + data)
                connection.shutdown(socket.SHUT_WR)
                sent.append(data)

        try:
            with connect(self.port) as connection:
                sender = in_background(send)
                while piece := connection.recv(1 << 16):
                    received += piece
                sender.join()
        except ConnectionError:
            return received, False
        return received, bool(sent)
