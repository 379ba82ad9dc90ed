"""A small TCP service to run inside a sandbox."""

import socket

from support.waiting import PATIENCE, wait_until

# The first byte of a connection picks what happens on it.
SERVICE = """
import hashlib, socket, struct, sys, threading

def serve(peer):
    with peer:
        mode = peer.recv(1)
        pieces = iter(lambda: peer.recv(65536), b"")
        if mode == b"e":
            for piece in pieces:
                peer.sendall(piece)
        elif mode == b"s":
            peer.sendall(hashlib.sha256(b"".join(pieces)).digest())
        elif mode == b"h":
            peer.sendall(b"bye")
            peer.shutdown(socket.SHUT_WR)
            try:
                outcome = str(sum(map(len, pieces)))
            except ConnectionResetError:
                outcome = "reset"
            print("heard", outcome, flush=True)
        elif mode == b"r":
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

family = socket.AF_INET6 if ":" in sys.argv[1] else socket.AF_INET
listener = socket.create_server((sys.argv[1], 0), family=family, backlog=200)
print(listener.getsockname()[1], flush=True)
while True:
    threading.Thread(target=serve, args=[listener.accept()[0]], daemon=True).start()
"""


class Service:
    def __init__(self, endpoint, address="127.0.0.1"):
        self._dmx = endpoint.dmx
        endpoint.new("idle", "sleep", "1000")
        command = ("/usr/bin/python3", "-c", SERVICE, address)
        self.target = self._dmx.run("exec", endpoint.sandbox, "-d", "--", *command).out.strip()
        self.port = int(wait_until(self.log))

    def log(self):
        return self._dmx.run("logs", self.target).out


def connect(port, mode=b""):
    connection = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
    connection.sendall(mode)
    return connection


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(65536), b""))
