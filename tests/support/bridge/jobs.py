"""What the stand-in's terminals and processes share."""

import contextlib
import os
import shutil
import signal
from pathlib import Path

from support.serving import Failure

PATH = os.environ.get("SANDBOX_PATH", os.environ["PATH"])


def invalid(text, status=400):
    return Failure(status, text, "invalid_request")


def read_launch(request):
    """The argv, folder and environment that a request asks for."""
    argv = request.get("argv")
    if not isinstance(argv, list) or not argv or not all(isinstance(word, str) for word in argv):
        raise invalid("argv must be a non-empty string array")
    cwd = os.path.normpath(os.path.join("/workspace", request.get("cwd") or ""))
    return argv, cwd, {"PATH": PATH, "HOME": "/root", **(request.get("env") or {})}


def find_program(name, cwd, env):
    return shutil.which(os.path.join(cwd, name) if "/" in name else name, path=env["PATH"])


def exit_status(returncode, timed_out=False):
    if returncode < 0:
        return {"code": 128 - returncode, "signal": -returncode, "timedOut": timed_out}
    return {"code": returncode, "timedOut": timed_out}


def family(pid):
    """A process and its descendants."""
    found = [pid]
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                found += family(int(child))
    return found


def signal_all(pids, number=signal.SIGTERM):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


class Jobs:
    """Jobs by id, of which only the newest finished ones are kept."""

    def __init__(self, noun, kept):
        self._noun, self._kept = noun, kept
        self._jobs = {}

    def add(self, job):
        finished = [old for old in list(self._jobs.values()) if old.log.ended]
        for old in finished[:-self._kept]:
            self._jobs.pop(old.id, None)
        self._jobs[job.id] = job

    def find(self, job_id):
        if job_id not in self._jobs:
            raise Failure(404, f"{self._noun} not found", "not_found")
        return self._jobs[job_id]

    def show_all(self, exchange):
        exchange.reply(200, [job.snapshot() for job in list(self._jobs.values())])

    def show(self, exchange, job_id):
        exchange.reply(200, self.find(job_id).snapshot())
