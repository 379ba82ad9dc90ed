"""A server that stands before a real one, and changes what it says."""

import contextlib
import json
import re

from support.serving import serve_http
from support.sockets import Listener
from support.wire import Wire


def passing(server, before=lambda exchange: None, change=lambda exchange, body: body):
    """Passes each request on once `before` has seen it, and its reply's body through `change`."""

    def handle(exchange):
        before(exchange)
        names = ("dunemux-client", "dunemux-path", "content-type")
        headers = {name: exchange.headers.get(name) for name in names}
        reply = Wire(server).request(exchange.method, exchange.target, exchange.body, headers)
        body = change(exchange, reply.body)
        exchange.reply(reply.status, body, {"content-type": "application/json"} if body else None)

    return contextlib.closing(Listener(lambda connection: serve_http(connection, handle)))


def rewriting(server, change):
    """Passes requests on, and each JSON reply through `change`, but for those that identify it."""

    def change_json(exchange, body):
        if re.search("/(capabilities|openapi.json|running)$", exchange.path) is None:
            with contextlib.suppress(ValueError):
                return json.dumps(change(json.loads(body))).encode()
        return body

    return passing(server, change=change_json)
