"""Threads and blocking sockets, for the test servers."""

import contextlib
import socket
import threading


def in_background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def free_port():
    """Left in TIME_WAIT, so that for a minute only a server that asks for it by number gets it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return probe.getsockname()[1]


def hang_up(connection):
    """Unlike close, this wakes a thread that is blocked on the socket."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def splice(left, right):
    """Passes bytes both ways until either side ends."""

    def pump(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        hang_up(source)
        hang_up(sink)

    backward = in_background(pump, right, left)
    pump(left, right)
    backward.join()


class Listener:
    """Calls `handle(socket)` in a thread for each connection, by default on a loopback port."""

    def __init__(self, handle, listening=None):
        self._handle = handle
        self._socket = listening or socket.create_server(("127.0.0.1", 0), backlog=128)
        self._open = set()
        self.hangs_up = False  # on each new connection, at once
        self.port = None if listening else self._socket.getsockname()[1]
        self.thread = in_background(self._accept)

    def _accept(self):
        with self._socket, contextlib.suppress(OSError):
            while True:
                connection, _ = self._socket.accept()
                if self.hangs_up:
                    connection.close()
                    continue
                self._open.add(connection)
                in_background(self._serve, connection)

    def _serve(self, connection):
        with connection, contextlib.suppress(OSError):
            if self.port:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._handle(connection)
        self._open.discard(connection)

    def cut(self):
        for connection in list(self._open):
            hang_up(connection)

    def close(self):
        hang_up(self._socket)
        self.thread.join()
        self.cut()


class Proxy:
    """Takes connections for the loopback port `target`. A subclass passes each on, in `_carry`."""

    def __init__(self, target):
        self.target = target
        self._listener = Listener(self._carry)
        self.port = self._listener.port
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.close()

    def _connect(self):
        server = socket.create_connection(("127.0.0.1", self.target))
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return server


def asks_for_websocket(client):
    """Waits for the first bytes of a request, and leaves them unread."""
    return b"upgrade: websocket" in client.recv(8192, socket.MSG_PEEK).lower()
