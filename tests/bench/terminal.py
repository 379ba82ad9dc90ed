"""A PTY that plays the user's terminal, and drains whatever is drawn on it."""

import fcntl
import os
import select
import shutil
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

from bench import processes
from bench.workloads import COLS, ROWS

HISTORY = 10_000
TIMEOUT = 120.0
IDLE_CPU_SECONDS = 0.02

# No workload has these characters, so a painter that sends only changed cells sends each whole.
# The prompt may be drawn over the echo of Ctrl-C, so it has no caret.
PROMPT, DONE = "|~|~", "|~|^"

# What an xterm answers, so that no multiplexer waits out a query when it starts.
REPLIES = {
    b"\x1b[c": b"\x1b[?62;22c",
    b"\x1b[0c": b"\x1b[?62;22c",
    b"\x1b[>c": b"\x1b[>41;379;0c",
    b"\x1b[>q": b"\x1bP>|XTerm(379)\x1b\\",
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b[14t": b"\x1b[4;%d;%dt" % (ROWS * 16, COLS * 8),
    b"\x1b[16t": b"\x1b[6;16;8t",
    b"\x1b[18t": b"\x1b[8;%d;%dt" % (ROWS, COLS),
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
}


class Terminal:
    """Runs one program, which its owner ends."""

    def __init__(self, argv, env, cwd):
        self.fd, slave = os.openpty()
        self.rate = None  # bytes a second, for a terminal that is slow
        self.resize(COLS)
        standard = {"LANG": "C.UTF-8", "TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.env = {"PATH": os.environ["PATH"], "SHELL": "/bin/sh", **standard, **env}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *argv],
            env=self.env, cwd=cwd, stdin=slave, stdout=slave, stderr=slave,
        )
        os.close(slave)

    def close(self):
        os.close(self.fd)

    def resize(self, cols, rows=ROWS):
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))

    def send(self, text):
        """Types, and returns the time just before."""
        now = time.perf_counter()
        os.write(self.fd, text.encode())
        return now

    def _read(self, deadline, answer):
        if not select.select([self.fd], [], [], max(0, deadline - time.perf_counter()))[0]:
            return b""
        data = os.read(self.fd, 1 << 16)
        if self.rate:
            time.sleep(len(data) / self.rate)
        if answer:
            asked = sorted((data.find(query), reply) for query, reply in REPLIES.items())
            os.write(self.fd, b"".join(reply for place, reply in asked if place >= 0))
        return data

    def wait_for(self, marker, answer=False):
        """Drains until `marker` is drawn, and returns that time."""
        marker, window = marker.encode(), b""
        deadline = time.perf_counter() + TIMEOUT
        while marker not in window:
            if time.perf_counter() > deadline:
                raise TimeoutError(f"never saw {marker!r}")
            window = window[-len(marker):] + self._read(deadline, answer)
        return time.perf_counter()

    def drain(self, seconds, answer=False):
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            self._read(deadline, answer)

    def settle(self, seconds=0.4):
        self.drain(seconds, answer=True)


class Pane(Terminal):
    """A multiplexer whose first pane runs `script`, and any later one `further`.

    `data` appears in their folder under that name. Use one at a time.
    """

    def __init__(self, multiplexer, script, further=None, data=None, history=HISTORY):
        self.home = Path(tempfile.mkdtemp(prefix="bench-"))
        work = self.home / "work"
        work.mkdir()
        for name, text in (("pane", script), ("further", further or "")):
            (work / name).write_text(f"#!/bin/sh\nexport PS1='{PROMPT}'\n{text}\n")
            (work / name).chmod(0o700)
        if data:
            os.link(data, work / "data")
        self.launch = multiplexer.launch(self.home, history)
        env = {"HOME": str(self.home), "TMPDIR": str(self.home), **self.launch.env}
        self._has_sidebar = further and self.launch.one_pane_flag
        argv = [word for word in self.launch.argv if word != self._has_sidebar]
        super().__init__(argv, env, work)

    def __enter__(self):
        try:
            self.start_seconds = self.wait_for(PROMPT, answer=True) - self.started
            if self._has_sidebar:
                self.press("b")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        processes.end_descendants()
        self.close()
        shutil.rmtree(self.home, ignore_errors=True)

    def press(self, key):
        """The multiplexer's prefix, then a key."""
        self.send(self.launch.prefix + key)

    def wait_until_idle(self):
        """dunemux begins by taking a checkpoint of the folder, and `data` is large."""
        spent, before = processes.cpu_seconds_of_all(), None
        while before is None or abs(spent - before) > IDLE_CPU_SECONDS:
            self.settle()
            spent, before = processes.cpu_seconds_of_all(), spent

    def total(self, measure):
        return sum(measure(pid) for pid in processes.running(self.launch.measured))
