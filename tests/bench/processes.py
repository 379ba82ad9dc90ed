"""Finding and measuring the processes that a benchmark started. No others are ever touched."""

import contextlib
import ctypes
import os
import re
import signal
import time
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    """Keeps servers that detach themselves in our process tree."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "prctl")


def descendants(pid="self"):
    found = []
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                found += [int(child), *descendants(child)]
    return found


def running(executables):
    """Our descendants that run one of these files, under whatever name it is mounted."""

    def runs_one(pid):
        with contextlib.suppress(OSError):
            return any(os.path.samefile(f"/proc/{pid}/exe", path) for path in executables)

    return [pid for pid in descendants() if runs_one(pid)]


def end_descendants(spared=()):
    while pids := [pid for pid in descendants() if pid not in spared]:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for pid in pids:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)


def cpu_seconds(pid):
    """User and system time of all threads. The clock is clock_getcpuclockid(pid)."""
    return time.clock_gettime((~pid << 3) | 2)


def cpu_seconds_of_all():
    total = 0
    for pid in descendants():
        with contextlib.suppress(OSError):
            total += cpu_seconds(pid)
    return total


def _status_field(folder, key):
    return int(re.search(rf"^{key}:\s+(\d+)", (folder / "status").read_text(), re.MULTILINE)[1])


def memory_mib(pid, key="VmRSS"):
    return _status_field(Path(f"/proc/{pid}"), key) / 1024


def wake_ups(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(_status_field(task, "voluntary_ctxt_switches") for task in tasks)
