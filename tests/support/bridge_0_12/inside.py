"""The server inside a stand-in 0.12 container, with the faults of the real one."""

import base64
import contextlib
import fcntl
import json
import os
import queue
import shutil
import struct
import subprocess
import termios
import threading

from support.bridge import files
from support.bridge.inside import serve
from support.bridge.jobs import invalid
from support.serving import Failure
from support.sockets import hang_up, in_background
from support.websocket import Closed

BACKLOG = 256 * 1024
ENVIRONMENT = {"PATH": os.environ.get("SANDBOX_PATH", os.environ["PATH"]), "HOME": "/root"}


class Pty:
    """It is nobody's controlling terminal, and its program's exit is never reported."""

    def __init__(self, shell, cols, rows):
        self._master, slave = os.openpty()
        self._backlog, self._outboxes, self._lock = b"", [], threading.Lock()
        self._input = queue.SimpleQueue()
        self._resize(cols, rows)
        self.child = subprocess.Popen(
            [shell], cwd="/workspace", env={**ENVIRONMENT, "TERM": "xterm-256color"},
            stdin=slave, stdout=slave, stderr=slave,
        )
        os.close(slave)
        for task in (self._read, self._write, self.child.wait):
            in_background(task)

    def _read(self):
        with contextlib.suppress(OSError):
            while data := os.read(self._master, 1 << 16):
                with self._lock:
                    self._backlog = (self._backlog + data)[-BACKLOG:]
                    for outbox in self._outboxes:
                        outbox.put(data)

    def _write(self):
        with contextlib.suppress(OSError):
            while data := memoryview(self._input.get()):
                while data:
                    data = data[os.write(self._master, data):]

    def _resize(self, cols, rows):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))

    def attach(self, websocket):
        outbox = queue.SimpleQueue()
        with self._lock:
            for message in filter(None, (self._backlog, {"type": "ready"})):
                outbox.put(message)
            self._outboxes.append(outbox)
        sender = in_background(self._send, outbox, websocket)
        while not isinstance(message := websocket.receive(), Closed):
            if message and (answer := self._take(message)):
                outbox.put(answer)
        with self._lock:
            self._outboxes.remove(outbox)
        outbox.put(Closed(1000, ""))
        hang_up(websocket.socket)
        sender.join()  # once the socket is closed, the next connection gets its number

    @staticmethod
    def _send(outbox, websocket):
        with contextlib.suppress(OSError):
            while not isinstance(message := outbox.get(), Closed):
                websocket.send(message)
            websocket.close(*message)

    def _take(self, message):
        # The code is set only a moment after the shell has been reaped.
        dead = self.child.returncode is not None or not os.path.exists(f"/proc/{self.child.pid}")
        if isinstance(message, bytes):
            return Closed(1011, "Internal error") if dead else self._input.put(message)
        try:
            control = json.loads(message)
        except ValueError:
            control = None
        if control is None or dead:
            return {"type": "error", "message": "Invalid control message"}
        if control.get("type") != "resize":
            return None
        if min(control["cols"], control["rows"]) < 1:
            text = "Invalid dimensions: cols and rows must be positive"
            return {"type": "error", "message": text}
        self._resize(control["cols"], control["rows"])


class Sessions:
    def __init__(self):
        self._ptys = {}

    def connect(self, exchange):
        if not exchange.wants_upgrade:
            raise invalid("WebSocket upgrade required")
        query = {"session": "default", "shell": "bash", "cols": 80, "rows": 24, **exchange.query}
        name, shell, websocket = query["session"], query["shell"], exchange.upgrade()
        if name not in self._ptys and not shutil.which(shell):
            message = f'Failed to create PTY: Executable not found in $PATH: "{shell}"'
            websocket.send({"type": "error", "message": message})
            websocket.close(1011, message[:120])
            return websocket.receive()
        if name not in self._ptys:
            self._ptys[name] = Pty(shell, int(query["cols"]), int(query["rows"]))
        self._ptys[name].attach(websocket)

    def delete(self, exchange, name):
        if name not in self._ptys:
            text = f"session delete failed: SandboxError: Session '{name}' not found"
            raise Failure(502, text, "session_error")
        self._ptys.pop(name).child.kill()
        exchange.reply(200, {"success": True, "sessionId": name, "timestamp": "0"})


def run_events(argv):
    """Output passes through text, so bytes that are not UTF-8 are replaced."""
    child = subprocess.Popen(
        ["/bin/bash", "-c", '"$@"', "/bin/bash", *argv], cwd="/workspace", env=ENVIRONMENT,
        bufsize=0, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
    )
    events = queue.SimpleQueue()

    def read(name):
        with getattr(child, name) as pipe:
            while data := pipe.read(1 << 16):
                text = data.decode(errors="replace").encode()
                events.put(b"event: %s\ndata: %s\n\n" % (name.encode(), base64.b64encode(text)))
        events.put(None)

    for name in ("stdout", "stderr"):
        in_background(read, name)
    for _ in range(2):
        yield from iter(events.get, None)
    code = child.wait()
    yield b'event: exit\ndata: {"exit_code":%d}\n\n' % (code if code >= 0 else 128 - code)


def execute(exchange):
    argv = exchange.json().get("argv")
    if not isinstance(argv, list) or not argv:
        raise invalid("argv must be a non-empty array")
    exchange.stream(run_events(argv), {"content-type": "text/event-stream"})


if __name__ == "__main__":
    sessions = Sessions()
    serve(
        [
            ("GET /running", lambda exchange: exchange.reply(200, {"running": True})),
            ("GET /pty", sessions.connect),
            ("DELETE /session/([^/]+)", sessions.delete),
            ("POST /exec", execute),
            *files.ROUTES,
        ]
    )
