"""Connections that say nothing are let go. That takes minutes, so only the long form runs this."""

import contextlib
import socket

from support.wire import Wire

STALLS = {
    "before a request": b"",
    "in the headers": b"GET /health HTTP/1.1\r\nHost: ",
    "in a body": b"PUT /v1/sandbox/x/file/workspace/f HTTP/1.1\r\nAuthorization: Bearer test-key"
    b"\r\nContent-Length: 2\r\n\r\nx",
    "after a reply": b"GET /health HTTP/1.1\r\nContent-Length: 0\r\n\r\n",
}


def is_let_go(connection):
    try:
        while connection.recv(4096):
            pass
    except OSError as error:
        return isinstance(error, ConnectionError)
    return True


def test_the_agent_lets_go_of_a_connection_that_stalls(agent):
    with contextlib.ExitStack() as stack:
        connections = {}
        for place, request in STALLS.items():
            connection = socket.create_connection(("127.0.0.1", agent.port), timeout=90)
            connections[place] = stack.enter_context(connection)
            connection.sendall(request)
        assert Wire(agent).request("GET", "/health").status == 200
        assert [place for place in STALLS if not is_let_go(connections[place])] == []
