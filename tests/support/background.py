"""Finding the connectors and agents that a test has left running in its private folder."""

import contextlib
import os
import signal
from pathlib import Path

from support.waiting import wait_until


def processes_naming(folder):
    """The command lines that hold a test's private folder, by process id."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (entry / "cmdline").read_bytes().decode(errors="replace").split("\0")
            if any(word.startswith(f"{folder}/") for word in words):
                found[int(entry.name)] = words
    return found


def end_processes(folder, flag, number=signal.SIGTERM):
    """Ends those that were started with `flag`."""
    def running():
        return {pid for pid, words in processes_naming(folder).items() if flag in words}

    ended = running()
    for pid in ended:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
    wait_until(lambda: not ended & running())
