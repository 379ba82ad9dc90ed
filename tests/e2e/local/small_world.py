"""Furnishes a new network and mount namespace as a machine with one server "on the internet".

Every address is on the namespace's own loopback device, so no packet leaves it. It runs until its
input ends.
"""

import socket
import subprocess
import sys
import threading
from pathlib import Path

FAR_NAME, FAR_ADDRESS, FAR_PORT = "far.example", "198.51.100.1", 8001
LOOPBACK_PORT = 8002
RESOLVER = "127.0.0.53"


def greet(server, greeting):
    while True:
        with server.accept()[0] as connection:
            connection.sendall(greeting)


def resolve(server):
    """Answers every question for an IPv4 address with FAR_ADDRESS, and others with nothing."""
    record = b"\xc0\x0c\0\1\0\1\0\0\0\1\0\4" + socket.inet_aton(FAR_ADDRESS)
    while True:
        query, sender = server.recvfrom(512)
        question = query[12:query.index(b"\0", 12) + 5]
        count = int(question.endswith(b"\0\1\0\1"))
        header = query[:2] + b"\x81\x80\0\1\0" + bytes([count]) + bytes(4)
        server.sendto(header + question + record * count, sender)


def main(folder):
    resolv_conf = Path(folder, "resolv.conf")
    resolv_conf.write_text(f"nameserver {RESOLVER}\n")
    subprocess.run(["mount", "--bind", resolv_conf, "/etc/resolv.conf"], check=True)
    # pasta wants a default route. This one leads into a device that nothing reads.
    setup = f"""link set lo up
        address add {FAR_ADDRESS}/32 dev lo
        tuntap add out mode tap
        address add 203.0.113.2/24 dev out
        link set out up
        route add default via 203.0.113.1
    """
    subprocess.run(["ip", "-batch", "-"], input=setup.strip(), text=True, check=True)

    resolver = socket.socket(type=socket.SOCK_DGRAM)
    resolver.bind((RESOLVER, 53))
    for serve, *arguments in [
        (resolve, resolver),
        (greet, socket.create_server((FAR_ADDRESS, FAR_PORT)), b"far"),
        (greet, socket.create_server(("127.0.0.1", LOOPBACK_PORT)), b"private"),
    ]:
        threading.Thread(target=serve, args=arguments, daemon=True).start()
    print("ready", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main(sys.argv[1])
