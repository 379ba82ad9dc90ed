"""Runs in a sandbox: HOST PLAIN_PORT SECURE_PORT SEED CUTS.

Sends seeded bytes through the gateway on several connections at once, until so many were cut. What
comes back must be those bytes or, after a cut, a start of them. Prints how often it was whole.
"""

import concurrent.futures
import contextlib
import http.client
import os
import random
import socket
import ssl
import sys

HOST, PLAIN_PORT, SECURE_PORT, SEED, CUTS = sys.argv[1:]
PATIENCE = 60
TRUST = ssl.create_default_context()


def plain_exchanges(payloads):
    """Yields what was due, and what came."""
    with socket.create_connection((HOST, int(PLAIN_PORT)), PATIENCE) as connection:
        reader = connection.makefile("rb")
        yield b"hello\n", reader.read(6)
        for payload in payloads:
            connection.sendall(payload)
            yield payload, reader.read(len(payload))


def secure_exchanges(payloads):
    client = http.client.HTTPSConnection(HOST, int(SECURE_PORT), timeout=PATIENCE, context=TRUST)
    with contextlib.closing(client):
        for payload in payloads:
            chunks = iter([payload[:99], payload[99:]])
            client.request("POST", "/", chunks if len(payload) % 2 else payload,
                           {"Authorization": f"Bearer {os.environ['KEY']}"})
            reply = client.getresponse()
            # The gateway answers for a host that it could not reach.
            yield payload, reply.read(len(payload)) if reply.status != 502 else b""


def use_until_cut(number):
    chance, whole = random.Random(f"{SEED} {number}"), 0
    payloads = iter(lambda: chance.randbytes(chance.randrange(100, 50_000)), None)
    exchanges = secure_exchanges if number % 2 else plain_exchanges
    with contextlib.suppress(ConnectionError, ssl.SSLError, http.client.HTTPException):
        for due, came in exchanges(payloads):
            assert due.startswith(came), (number, came[:200])
            if came != due:
                break
            whole += 1
    return whole


with concurrent.futures.ThreadPoolExecutor(8) as pool:
    counts = list(pool.map(use_until_cut, range(int(CUTS))))
print(sum(counts[0::2]), sum(counts[1::2]))
