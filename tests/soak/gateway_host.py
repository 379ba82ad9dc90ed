"""Runs in tests/e2e/gateway's small world: two hosts that echo, each behind a faulty link."""

import socket
import ssl
import sys
from pathlib import Path

from e2e.gateway.small_world import ECHO_PORT, Server, Web
from soak.faults import FaultyLink
from support.sockets import in_background

PLAIN_PORT, SECURE_PORT = 9001, 9443
SECRET = "sk-real-0123456789"
SPAN = 300_000


class SecureEcho(Web):
    """Sends the body back, if the request had the secret."""

    def do_POST(self):
        body = self.read_body() if self.headers["Authorization"] == f"Bearer {SECRET}" else b"no"
        self.reply(len(body), body)


def main(folder):
    secure = Server(("127.0.0.1", 0), SecureEcho)
    secure.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    secure.tls.load_cert_chain(folder / "server.pem")
    in_background(secure.serve_forever)
    for port, target in ((PLAIN_PORT, ECHO_PORT), (SECURE_PORT, secure.server_address[1])):
        FaultyLink(target, socket.create_server(("", port))).span = SPAN
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
