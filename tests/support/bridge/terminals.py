"""Terminals on real PTYs, and their socket, as the real container server has them."""

import contextlib
import fcntl
import json
import os
import queue
import signal
import struct
import subprocess
import termios
import threading
import uuid

from support.bridge.bytelog import ByteLog, CursorError
from support.bridge.jobs import (
    Jobs, exit_status, family, find_program, invalid, read_launch, signal_all,
)
from support.serving import Failure
from support.sockets import hang_up, in_background
from support.websocket import Closed

BACKLOG = 256 * 1024
SOCKET_BUFFER = int(os.environ.get("SOCKET_BUFFER", 6_000_000))
MAX_MESSAGE = 16 * 1024 * 1024
END_OF_REPLAY = object()


def failed(text):
    return Failure(502, f"terminal failed: {text}", "exec_transport_error")


def is_size(value):
    return type(value) is int and 0 < value < 65536


def read_size(fields, parse=lambda value: value):
    size = {name: parse(fields[name]) for name in ("cols", "rows") if name in fields}
    for name, value in size.items():
        if not is_size(value):
            raise invalid(f"{name} must be a positive integer")
    return size


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Terminal:
    def __init__(self, argv, cwd, env, cols=80, rows=24):
        self.id, self.argv, self.cwd = str(uuid.uuid4()), argv, cwd
        self.log, self.exit = ByteLog(BACKLOG), None
        self.input = queue.SimpleQueue()
        self._master, slave = os.openpty()
        self.resize(cols, rows)
        self.child = subprocess.Popen(
            argv, cwd=cwd, env={**env, "TERM": "xterm-256color"},
            stdin=slave, stdout=slave, stderr=slave,
            start_new_session=True, preexec_fn=take_terminal,
        )
        os.close(slave)
        self.finished = in_background(self._read)
        in_background(self.child.wait)
        in_background(self._write)

    def _read(self):
        # Like the real one, it ends only when every holder of the PTY has closed it.
        with contextlib.suppress(OSError):
            while data := os.read(self._master, 1 << 16):
                self.log.append("output", data)
        self.exit = exit_status(self.child.wait())
        self.log.end(self.exit)

    def _write(self):
        with contextlib.suppress(OSError):
            while True:
                data = memoryview(self.input.get())
                while data:
                    data = data[os.write(self._master, data):]

    def snapshot(self):
        end = {"status": "exited", "exit": self.exit} if self.exit else {"status": "running"}
        return {"id": self.id, "pid": self.child.pid, "command": self.argv, "cwd": self.cwd, **end}

    def resize(self, cols, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))

    def interrupt(self):
        if not self.exit:
            signal_all([-self.child.pid], signal.SIGINT)

    def terminate(self):
        if self.exit:
            return
        signal_all(family(self.child.pid))
        self.finished.join(0.5)
        signal_all(family(self.child.pid), signal.SIGKILL)
        self.finished.join()


class Attachment:
    """One socket. The program never waits for it: one that falls too far behind is closed."""

    def __init__(self, terminal, websocket):
        self._terminal, self._websocket = terminal, websocket
        self._outbox = queue.SimpleQueue()
        self._queued = self._sent = 0
        self._closing = threading.Event()
        self._replayed = threading.Event()

    def run(self, cursor, size):
        try:
            start = self._terminal.log.number(cursor)
        except CursorError as error:
            self._fail(str(error))
        else:
            self._begin(cursor, start, size)
        sender = in_background(self._send)
        # The replay goes out before anything is read, so that no pong overtakes it.
        self._replayed.wait()
        while not isinstance(message := self._websocket.receive(), Closed):
            if len(message) > MAX_MESSAGE:
                break
            if not self._closing.is_set():
                self._take(message)
        self._close(1000, "")
        hang_up(self._websocket.socket)
        sender.join()  # once the socket is closed, the next connection gets its number

    def _begin(self, cursor, start, size):
        if len(size) == 2 and self._terminal.exit:
            return self._fail("PTY is closed")
        if len(size) == 2:
            self._terminal.resize(**size)
        self._outbox.put({"type": "ready", **({"cursor": cursor} if cursor else {})})
        position = self._pass_on(start, follow=False)
        self._outbox.put(END_OF_REPLAY)
        in_background(self._follow, position)

    def _fail(self, message):
        self._outbox.put({"type": "error", "message": message})
        self._close(1011, message)

    def _close(self, code, reason):
        self._closing.set()
        self._outbox.put(Closed(code, reason))

    def _follow(self, position):
        self._pass_on(position, follow=True)
        self._close(1000, "Terminal output complete")

    def _pass_on(self, position, follow):
        """Returns the position that it reached."""
        for kind, value, cursor in self._terminal.log.read(position, follow):
            if self._closing.is_set():
                break
            position = self._terminal.log.number(cursor) or position
            if kind == "truncated":
                self._outbox.put({"type": "truncated"})
            elif kind == "exit":
                self._outbox.put({"type": "exit", "cursor": cursor, "exit": value})
                self._close(1000, "Terminal exited")
            else:
                self._queue_chunk(value, cursor)
        return position

    def _queue_chunk(self, data, cursor):
        full = self._queued - self._sent > SOCKET_BUFFER
        self._outbox.put({"type": "chunk", "cursor": cursor, "byteLength": len(data)})
        # Which message meets the full socket is chance on the real server.
        if full and self._terminal.log.count % 2:
            return self._close(1011, "Terminal send failed")
        self._queued += len(data)
        self._outbox.put(data)
        if full:
            self._close(1013, "Terminal client backpressure")

    def _send(self):
        with contextlib.suppress(OSError):
            while not isinstance(message := self._outbox.get(), Closed):
                if message is END_OF_REPLAY:
                    self._replayed.set()
                    continue
                self._websocket.send(message)
                self._sent += len(message) if isinstance(message, bytes) else 0
            self._websocket.close(*message)
        self._replayed.set()

    def _take(self, message):
        if isinstance(message, bytes):
            return self._terminal.input.put(message)
        try:
            control = json.loads(message)
            kind = control["type"]
        except (ValueError, TypeError, KeyError):
            kind = None
        if kind == "interrupt":
            self._terminal.interrupt()
        elif kind == "terminate":
            in_background(self._terminal.terminate)
        elif kind == "resize" and is_size(control.get("cols")) and is_size(control.get("rows")):
            if self._terminal.exit:
                self._outbox.put({"type": "error", "message": "Invalid control message"})
            else:
                self._terminal.resize(control["cols"], control["rows"])
        else:
            self._outbox.put({"type": "error", "message": "Invalid control message"})


class Terminals(Jobs):
    def __init__(self):
        super().__init__("Terminal", kept=25)

    def routes(self):
        return [
            ("POST /terminals", self._create),
            ("GET /terminals", self.show_all),
            ("GET /terminals/([^/]+)", self.show),
            ("POST /terminals/([^/]+)/(interrupt|terminate)", self._control),
            ("GET /terminals/([^/]+)/connect", self._connect),
        ]

    def _create(self, exchange):
        request = exchange.json()
        argv, cwd, env = read_launch(request)
        size = read_size(request)
        if not argv[0]:
            raise failed("CommandError: Terminal command must include an executable")
        if not os.path.isdir(cwd):
            raise failed(
                f"InvalidTerminalCwdError: ENOENT: no such file or directory, statx '{cwd}'"
            )
        if not find_program(argv[0], cwd, env):
            raise failed(f'RPCTransportError: Executable not found in $PATH: "{argv[0]}"')
        terminal = Terminal(argv, cwd, env, **size)
        self.add(terminal)
        exchange.reply(200, terminal.snapshot())

    def _control(self, exchange, terminal_id, action):
        getattr(self.find(terminal_id), action)()
        exchange.reply(204)

    def _connect(self, exchange, terminal_id):
        if not exchange.wants_upgrade:
            raise invalid("WebSocket upgrade required")
        size = read_size(exchange.query, lambda text: int(text) if text.isdigit() else None)
        terminal = self.find(terminal_id)
        Attachment(terminal, exchange.upgrade()).run(exchange.query.get("cursor"), size)
