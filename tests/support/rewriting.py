"""A server that stands before a real one, and changes what it says."""

import contextlib
import json
import re

from support.serving import serve_http
from support.sockets import Listener
from support.wire import Wire


def rewriting(server, change):
    """Passes requests on, and each JSON reply through `change`, but for those that identify it."""

    def handle(exchange):
        names = ("dunemux-client", "dunemux-path", "content-type")
        headers = {name: exchange.headers.get(name) for name in names}
        reply = Wire(server).request(exchange.method, exchange.target, exchange.body, headers)
        body = reply.body
        if re.search("/(capabilities|openapi.json|running)$", exchange.path) is None:
            with contextlib.suppress(ValueError):
                body = json.dumps(change(json.loads(body))).encode()
        exchange.reply(reply.status, body, {"content-type": "application/json"} if body else None)

    return contextlib.closing(Listener(lambda connection: serve_http(connection, handle)))
