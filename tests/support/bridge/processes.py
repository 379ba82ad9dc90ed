"""Processes and their logs, as the real container server has them."""

import base64
import json
import os
import signal
import subprocess
import uuid
from datetime import datetime, timezone

from support.bridge.bytelog import ByteLog, CursorError
from support.bridge.jobs import (
    Jobs, exit_status, family, find_program, invalid, read_launch, signal_all,
)
from support.serving import Failure
from support.sockets import in_background

BACKLOG = 1024 * 1024


def now():
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def failed(text):
    return Failure(502, f"process launch failed: {text}", "process_error")


class Process:
    def __init__(self, argv, cwd, env, timeout):
        self.id, self.log = str(uuid.uuid4()), ByteLog(BACKLOG)
        self.child = subprocess.Popen(
            argv, cwd=cwd, env=env, bufsize=0, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        )
        self._status = self.at_start = {
            "id": self.id, "pid": self.child.pid, "command": argv, "cwd": cwd,
            "startedAt": now(), "state": "running",
        }
        in_background(self._supervise, timeout and timeout / 1000)

    def _read(self, name):
        with getattr(self.child, name) as pipe:
            while data := pipe.read(1 << 16):
                self.log.append(name, data)

    def _supervise(self, timeout):
        readers = [in_background(self._read, name) for name in ("stdout", "stderr")]
        timed_out = False
        try:
            self.child.wait(timeout or None)
        except subprocess.TimeoutExpired:
            timed_out = True
            self.kill(signal.SIGTERM)
        for reader in readers:
            reader.join()
        code = self.child.wait()
        if -code >= signal.SIGRTMIN:
            error = {"code": "PROCESS_ERROR", "message": f"Unknown signal {-code}"}
            ending = {"state": "error", "error": error}
        else:
            ending = {"state": "exited", "exit": exit_status(code, timed_out)}
        self._status = {**self._status, **ending, "endedAt": now()}
        self.log.end(ending)

    def snapshot(self):
        return self._status

    def kill(self, number):
        if not self.log.ended:
            signal_all(family(self.child.pid), number)


def log_event(kind, value, cursor):
    if kind == "truncated":
        event = {"type": kind}
    elif kind == "exit":
        event = {"type": "terminal", "cursor": cursor, **value}
    else:
        event = {"type": kind, "cursor": cursor, "data": base64.b64encode(value).decode()}
    return f"data: {json.dumps({**event, 'timestamp': now()})}\n\n".encode()


class Processes(Jobs):
    def __init__(self):
        super().__init__("Process", kept=64)

    def routes(self):
        return [
            ("POST /processes", self._create),
            ("GET /processes", self.show_all),
            ("GET /processes/([^/]+)", self.show),
            ("GET /processes/([^/]+)/logs", self._logs),
            ("POST /processes/([^/]+)/kill", self._kill),
        ]

    def _create(self, exchange):
        request = exchange.json()
        argv, cwd, env = read_launch(request)
        if not f"{cwd}/".startswith("/workspace/"):
            raise invalid("cwd must resolve to a location within /workspace", 403)
        if not os.path.isdir(cwd):
            raise failed(
                f"InvalidProcessCwdError: ENOENT: no such file or directory, statx '{cwd}'"
            )
        if not find_program(argv[0], cwd, env):
            raise failed(f'ProcessSpawnFailedError: Executable not found in $PATH: "{argv[0]}"')
        try:
            process = Process(argv, cwd, env, request.get("timeout"))
        except (OSError, ValueError) as error:
            raise failed(f"ProcessSpawnFailedError: {error}") from None
        self.add(process)
        exchange.reply(200, process.at_start)

    def _logs(self, exchange, process_id):
        log = self.find(process_id).log
        try:
            start = log.number(exchange.query.get("since"))
        except CursorError:
            raise Failure(500, "Internal Server Error") from None
        if exchange.query.get("replay") == "false":
            start = log.count
        entries = log.read(start, follow=exchange.query.get("follow") == "true")
        headers = {"content-type": "text/event-stream", "cache-control": "no-cache"}
        exchange.stream((log_event(*entry) for entry in entries), headers)

    def _kill(self, exchange, process_id):
        readable = "content-type" in exchange.headers and exchange.body
        number = exchange.json().get("signal", 15) if readable else 15
        if type(number) is not int or not 1 <= number <= 64:
            raise invalid("signal must be an integer between 1 and 64")
        self.find(process_id).kill(number)
        exchange.reply(204)
