"""A plain client of the createTerminal protocol, which shares no code with the product."""

import base64
import http.client
import json
import socket
from dataclasses import dataclass
from urllib.parse import urlencode

import h11

from support.serving import next_event
from support.waiting import PATIENCE
from support.websocket import Closed, WebSocket

SHELL = {"argv": ["bash", "--norc", "--noprofile"], "env": {"PS1": "$ "}}


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes

    def json(self):
        return json.loads(self.body)

    def events(self):
        lines = self.body.decode().splitlines()
        return [json.loads(line[5:]) for line in lines if line.startswith("data:")]

    def output(self, stream="stdout"):
        pieces = (event["data"] for event in self.events() if event["type"] == stream)
        return b"".join(map(base64.b64decode, pieces))


class Refused(Exception):
    def __init__(self, reply):
        super().__init__(reply)
        self.reply = reply


class Wire:
    """Paths that start with a slash are whole; others are below the sandbox's route."""

    def __init__(self, server, sandbox="box"):
        self.port, self.key, self.sandbox = server.port, server.key, sandbox

    def _path(self, path):
        return path if path.startswith("/") else f"/v1/sandbox/{self.sandbox}/{path}"

    def _headers(self, headers):
        merged = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return {name: value for name, value in merged.items() if value is not None}

    def request(self, method, path, body=None, headers=None):
        """A dict is sent as JSON. A header set to None is left out."""
        if isinstance(body, dict):
            body = json.dumps(body).encode()
            headers = {"Content-Type": "application/json", **(headers or {})}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, self._path(path), body, self._headers(headers))
            response = connection.getresponse()
            names = {name.lower(): value for name, value in response.getheaders()}
            return Reply(response.status, names, response.read())
        finally:
            connection.close()

    def create(self, collection, **fields):
        reply = self.request("POST", collection, fields)
        assert reply.status == 200, reply
        return reply.json()

    def terminal(self, *argv, **fields):
        """Starts a terminal, by default a plain shell, and returns its id."""
        return self.create("terminals", **{**({"argv": argv} if argv else SHELL), **fields})["id"]

    def run(self, *argv, **fields):
        """Runs a process to its end, and returns the reply with its log."""
        process = self.create("processes", argv=argv, **fields)
        return self.request("GET", f"processes/{process['id']}/logs?follow=true")

    def upgrade(self, path, headers=None):
        """Opens a WebSocket, or raises Refused."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)
        handshake = {
            "Host": f"127.0.0.1:{self.port}",
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(b"sixteen byte key").decode(),
            **self._headers(headers),
        }
        protocol = h11.Connection(h11.CLIENT)
        request = h11.Request(method="GET", target=self._path(path), headers=[*handshake.items()])
        connection.sendall(protocol.send(request) + protocol.send(h11.EndOfMessage()))
        response = next_event(protocol, connection)
        if response.status_code == 101:
            return WebSocket(connection, client=True, early=protocol.trailing_data[0])
        body = b""
        with connection:
            while isinstance(event := next_event(protocol, connection), h11.Data):
                body += event.data
        names = {name.decode(): value.decode() for name, value in response.headers}
        raise Refused(Reply(response.status_code, names, body))

    def connect(self, terminal, headers=None, **query):
        path = f"terminals/{terminal}/connect" + (f"?{urlencode(query)}" if query else "")
        return TerminalSocket(self.upgrade(path, headers))


class TerminalSocket:
    """Keeps all that has arrived: `output`, the text `frames`, the last whole `cursor`."""

    def __init__(self, websocket):
        self.websocket = websocket
        self.send = websocket.send
        self.output = bytearray()
        self.frames = []
        self.cursor = None
        self.closed = None
        self._header = None

    def __del__(self):
        self.drop()

    def drop(self):
        """Ends the connection with no close frame."""
        self.websocket.socket.close()

    def receive(self):
        """The next message: bytes, a frame as a dict, or Closed."""
        message = self.websocket.receive()
        if isinstance(message, Closed):
            self.closed = self.closed or message
        elif isinstance(message, bytes):
            if self._header:
                assert len(message) == self._header["byteLength"]
                self.cursor, self._header = self._header["cursor"], None
            self.output += message
        else:
            message = json.loads(message)
            self.frames.append(message)
            self._header = message if message["type"] == "chunk" else None
        return message

    def until(self, condition):
        while not (value := condition()):
            assert not self.closed, (self.closed, self.frames[-3:], bytes(self.output[-500:]))
            self.receive()
        return value

    def until_output(self, wanted):
        self.until(lambda: wanted in self.output)

    def until_frame(self, kind):
        return self.until(lambda: next((f for f in self.frames if f["type"] == kind), None))

    def until_closed(self):
        return self.until(lambda: self.closed)

    def kinds(self):
        """The types of the frames so far, without the chunk headers."""
        return [frame["type"] for frame in self.frames if frame["type"] != "chunk"]
