"""The server inside a stand-in container. Its argument is a listening descriptor."""

import socket
import sys

from support.bridge import files
from support.bridge.processes import Processes
from support.bridge.terminals import Terminals
from support.serving import dispatch, serve_http
from support.sockets import Listener


def serve(routes):
    def handle(exchange):
        dispatch(routes, exchange, exchange.path)

    listening = socket.socket(fileno=int(sys.argv[1]))
    listening.set_inheritable(False)
    Listener(lambda connection: serve_http(connection, handle), listening).thread.join()


if __name__ == "__main__":
    serve(Terminals().routes() + Processes().routes() + files.ROUTES)
