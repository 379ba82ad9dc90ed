"""Whole WebSocket messages over a blocking socket, for either end."""

import contextlib
import json
import threading
from collections import namedtuple

from wsproto import ConnectionType, events
from wsproto.connection import Connection, ConnectionState

Closed = namedtuple("Closed", "code reason")


class WebSocket:
    """Starts after the handshake. `early` is what was read along with it."""

    def __init__(self, connection, client, early=b""):
        self.socket = connection
        self._lock = threading.Lock()
        self._protocol = Connection(ConnectionType.CLIENT if client else ConnectionType.SERVER)
        self._protocol.receive_data(bytes(early))
        self._messages = self._read()

    def _send_event(self, event):
        with self._lock:
            if self._protocol.state in (ConnectionState.CLOSED, ConnectionState.LOCAL_CLOSING):
                raise BrokenPipeError("the WebSocket is closed")
            if self._protocol.state is ConnectionState.REMOTE_CLOSING:
                if not isinstance(event, events.CloseConnection):
                    raise BrokenPipeError("the WebSocket is closing")
            self.socket.sendall(self._protocol.send(event))

    def send(self, message):
        """Bytes go as binary, a string as text, and a dict as JSON text."""
        if isinstance(message, dict):
            message = json.dumps(message, separators=(",", ":"))
        self._send_event(events.Message(message))

    def ping(self):
        self._send_event(events.Ping())

    def close(self, code=1000, reason=""):
        with contextlib.suppress(OSError):
            self._send_event(events.CloseConnection(code, reason))

    def receive(self):
        """The next bytes, string or Closed. A connection that just ends is Closed(1006)."""
        return next(self._messages, Closed(1006, ""))

    def _read(self):
        pieces = []
        while True:
            for event in self._protocol.events():
                if isinstance(event, events.Ping):
                    with contextlib.suppress(OSError):
                        self._send_event(event.response())
                elif isinstance(event, events.CloseConnection):
                    self.close(event.code, event.reason)
                    yield Closed(int(event.code), event.reason or "")
                    return
                elif isinstance(event, events.Message):
                    pieces.append(event.data)
                    if event.message_finished:
                        yield ("" if isinstance(event, events.TextMessage) else b"").join(pieces)
                        pieces = []
            try:
                data = self.socket.recv(1 << 16)
            except ConnectionError:
                return
            if not data:
                return
            self._protocol.receive_data(data)
