"""Furnishes a new network and mount namespace as a machine, its network and "the internet".

Every address is on the namespace's own devices, so no packet leaves it. All servers listen on all
of them, and write what they hear to the file `heard`. It runs until its input ends.
"""

import http.server
import json
import socket
import socketserver
import ssl
import subprocess
import sys
import threading
from pathlib import Path

FAR, OTHER = "198.51.100.1", "198.51.100.2"
OWN, NEIGHBOUR, PRIVATE, LINK_LOCAL = "203.0.113.2", "203.0.113.9", "192.168.7.7", "169.254.7.7"
# What slirp4netns and pasta use inside is a real network on some machines.
BEHIND_HELPER = "10.0.2.2", "10.0.2.3", "10.0.2.77"
NAMES = {
    "other.example": OTHER,
    "loop.example": "127.0.0.1",
    "own.example": OWN,
    "neighbour.example": NEIGHBOUR,
    "lan.example": PRIVATE,
    "link.example": LINK_LOCAL,
}
ECHO_PORT, DATAGRAM_PORT, LARGE = 8001, 8002, 1 << 30
RESOLVER = "127.0.0.53"
FOLDER = None


def note(**fields):
    with open(FOLDER / "heard", "a") as log:
        log.write(json.dumps(fields) + "\n")


class Echo(socketserver.BaseRequestHandler):
    """Speaks first, as ssh does. It says goodbye once the client has finished."""

    def handle(self):
        note(kind="tcp", address=self.request.getsockname()[0])
        self.request.sendall(b"hello\n")
        while data := self.request.recv(1 << 16):
            self.request.sendall(data)
        self.request.sendall(b"bye\n")


class Web(http.server.BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, 1 << 16
    released = threading.Event()

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        return body + self.rfile.readline().strip()

    def reply(self, length, *pieces):
        self.send_response(200)
        self.send_header("Content-Length", str(length))
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece)
        self.wfile.flush()

    def do_GET(self):
        body = self.read_body().decode("latin-1")
        if self.path != "/quiet":
            note(kind="http", path=self.path, headers=dict(self.headers), body=body,
                 resumed=getattr(self.connection, "session_reused", None))
        if self.path == "/stream":
            self.reply(11, b"first\n")
            self.released.wait()
            self.wfile.write(b"last\n")
        elif self.path == "/large":
            self.reply(LARGE, *[bytes(1 << 20)] * (LARGE >> 20))
        else:
            self.reply(2, b"ok")
        if self.path == "/release":
            self.released.set()

    do_POST = do_TRACE = do_GET

    def log_message(self, *_):
        pass


class Server(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size, tls = True, 2048, None

    def finish_request(self, request, address):
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self.tls.wrap_socket(request, server_side=True) if self.tls else request as client:
            super().finish_request(client, address)

    def handle_error(self, *_):
        pass


def resolve(server):
    """Gives IPv4 addresses from NAMES, or else FAR."""
    while True:
        query, sender = server.recvfrom(512)
        question = query[12:query.index(b"\0", 12) + 5]
        labels, rest = [], question
        while rest[0]:
            labels.append(rest[1:1 + rest[0]].decode())
            rest = rest[1 + rest[0]:]
        name = ".".join(labels)
        note(kind="dns", name=name)
        count = int(question.endswith(b"\0\1\0\1"))
        record = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4" + socket.inet_aton(NAMES.get(name, FAR))
        header = query[:2] + b"\x81\x80\0\1\0" + bytes([count]) + bytes(4)
        server.sendto(header + question + record * count, sender)


def hear_datagrams(server):
    while True:
        note(kind="udp", text=server.recv(512).decode())


def datagram_socket(address, port):
    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind((address, port))
    return server


def main():
    (FOLDER / "resolv.conf").write_text(f"nameserver {RESOLVER}\n")
    subprocess.run(["mount", "--bind", FOLDER / "resolv.conf", "/etc/resolv.conf"], check=True)
    # Routes, and not addresses, so that these do not count as the machine's own.
    setup = [f"route add local {address} dev lo"
             for address in (FAR, OTHER, NEIGHBOUR, PRIVATE, LINK_LOCAL, *BEHIND_HELPER)]
    # pasta wants a default route. This one leads into a device that nothing reads.
    setup += ["link add out type veth peer name nowhere", f"address add {OWN}/24 dev out",
              "link set nowhere up", "link set out up", "route add default via 203.0.113.1"]
    subprocess.run(["ip", "-batch", "-"], input="\n".join(["link set lo up", *setup]), text=True,
                   check=True)

    secure = Server(("", 443), Web)
    secure.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    secure.tls.load_cert_chain(FOLDER / "server.pem")
    for serve, *arguments in [
        (resolve, datagram_socket(RESOLVER, 53)),
        (hear_datagrams, datagram_socket("", DATAGRAM_PORT)),
        (Server(("", ECHO_PORT), Echo).serve_forever,),
        (Server(("", 80), Web).serve_forever,),
        (secure.serve_forever,),
    ]:
        threading.Thread(target=serve, args=arguments, daemon=True).start()
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    FOLDER = Path(sys.argv[1])
    main()
