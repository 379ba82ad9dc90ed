"""A small HTTP server over h11, for stand-ins that must also misbehave."""

import contextlib
import json
import re
from urllib.parse import parse_qsl

import h11
from wsproto.utilities import generate_accept_token

from support.websocket import WebSocket


def next_event(protocol, connection):
    while (event := protocol.next_event()) is h11.NEED_DATA:
        protocol.receive_data(connection.recv(1 << 16))
    return event


class Failure(Exception):
    """Becomes a JSON error reply, or a plain-text one if it has no code."""

    def __init__(self, status, text, code=None):
        self.status, self.text, self.code = status, text, code


class Exchange:
    """One request, and the ways to answer it. Left unanswered, its connection is closed."""

    def __init__(self, connection, protocol, request, body):
        self.socket, self.protocol, self.body = connection, protocol, body
        self.method, self.target = request.method.decode(), request.target.decode()
        self.path, _, query = self.target.partition("?")
        self.query = dict(parse_qsl(query, keep_blank_values=True))
        self.headers = {name.decode(): value.decode("latin-1") for name, value in request.headers}
        self.wants_upgrade = self.headers.get("upgrade", "").lower() == "websocket"

    def json(self):
        try:
            value = json.loads(self.body)
        except ValueError:
            raise Failure(400, "Invalid JSON body", "invalid_request") from None
        return value if isinstance(value, dict) else {}

    def send(self, event):
        self.socket.sendall(self.protocol.send(event))

    def reply(self, status, body=None, headers=None):
        """The body is text, bytes, or a value to send as JSON."""
        fields = {}
        if isinstance(body, str):
            fields["content-type"], body = "text/plain; charset=UTF-8", body.encode()
        elif isinstance(body, (dict, list)):
            fields["content-type"] = "application/json"
            body = json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode()
        if status != 204:
            fields["content-length"] = str(len(body or b""))
        self.stream([body], {**fields, **(headers or {})}, status)

    def stream(self, pieces, headers, status=200):
        self.send(h11.Response(status_code=status, headers=[*headers.items()]))
        for piece in pieces:
            if piece and self.method != "HEAD":
                self.send(h11.Data(data=piece))
        self.send(h11.EndOfMessage())

    def upgrade(self):
        accept = generate_accept_token(self.headers["sec-websocket-key"].encode())
        fields = [("connection", "Upgrade"), ("upgrade", "websocket")]
        self.send(
            h11.InformationalResponse(
                status_code=101,
                reason="Switching Protocols",
                headers=[*fields, ("sec-websocket-accept", accept)],
            )
        )
        return WebSocket(self.socket, client=False, early=self.protocol.trailing_data[0])


def dispatch(routes, exchange, path):
    """`routes` are (regex over "METHOD path", handler); the regex's groups become arguments."""
    for pattern, handler in routes:
        if match := re.fullmatch(pattern, f"{exchange.method} {path}"):
            return handler(exchange, *match.groups())
    raise Failure(404, "404 Not Found")


def serve_http(connection, handle):
    protocol = h11.Connection(h11.SERVER)
    with contextlib.suppress(h11.RemoteProtocolError):
        while isinstance(request := next_event(protocol, connection), h11.Request):
            if protocol.they_are_waiting_for_100_continue:
                go_on = h11.InformationalResponse(status_code=100, headers=[])
                connection.sendall(protocol.send(go_on))
            body = bytearray()
            while isinstance(event := next_event(protocol, connection), h11.Data):
                body += event.data
            exchange = Exchange(connection, protocol, request, bytes(body))
            try:
                handle(exchange)
            except Failure as failure:
                error = {"error": failure.text, "code": failure.code}
                exchange.reply(failure.status, error if failure.code else failure.text)
            if (protocol.our_state, protocol.their_state) != (h11.DONE, h11.DONE):
                return
            protocol.start_next_cycle()
