"""Over a delaying, rate-limiting relay on loopback: dunemux, ssh with tmux, and mosh."""

import base64
import contextlib
import functools
import getpass
import os
import re
import shutil
import socket
import statistics
import subprocess
import threading

from bench import processes
from bench.files import Sshd
from bench.terminal import DONE, PROMPT, Terminal
from support.edge import Edge
from support.installation import AGENT, DUNEMUX, Installation
from support.slow_link import SlowLink
from support.sockets import in_background

SHELL = ["env", f"PS1={PROMPT}", "bash", "--norc", "--noprofile"]
MB = 1_000_000


class SlowDatagrams(contextlib.AbstractContextManager):
    """For mosh. It only delays, since mosh sends far less than any rate here."""

    def __init__(self, port, round_trip):
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.port = self._socket.getsockname()[1]
        in_background(self._carry, ("127.0.0.1", port), round_trip / 2)

    def __exit__(self, *_):
        self._socket.close()

    def _carry(self, server, delay):
        client = None
        with contextlib.suppress(OSError):
            while True:
                data, sender = self._socket.recvfrom(1 << 16)
                client = client if sender == server else sender
                receiver = client if sender == server else server
                threading.Timer(delay, self._send, (data, receiver)).start()

    def _send(self, data, address):
        with contextlib.suppress(OSError):
            self._socket.sendto(data, address)


# Each starts a shell far away, and gives the command and environment that attach to it.


def with_dunemux(stack, dmx, round_trip, rate, hop=SlowLink):
    dmx.env["SANDBOX_API_KEY"] = os.urandom(16).hex()
    argv = [AGENT, "--listen", "127.0.0.1:0", "--workspace", dmx.home]
    agent = subprocess.Popen(argv, env=dmx.env, stdout=subprocess.PIPE, text=True)
    port = int(agent.stdout.readline().rsplit(":", 1)[1])
    dmx.env["DUNEMUX_ENDPOINT"] = stack.enter_context(hop(port, round_trip, rate)).url
    dmx.run("new", "default/shell", "-d", "--", *SHELL)
    return [DUNEMUX, "attach", "default/shell", "--no-sidebar"], dmx.env


def with_ssh_and_tmux(stack, dmx, round_trip, rate):
    sshd = stack.enter_context(Sshd(dmx.root))
    link = stack.enter_context(SlowLink(sshd.port, round_trip, rate))
    tmux = ["tmux", "-u", "-S", str(dmx.root / "tmux"), "-f", os.devnull]
    subprocess.run([*tmux, "new", "-d", "-c", dmx.home, *SHELL], env=dmx.env, check=True)
    options = ["-o", "StrictHostKeyChecking=no", "-o", f"UserKnownHostsFile={os.devnull}"]
    key = ["-F", os.devnull, "-i", dmx.root / "key", "-p", str(link.port)]
    return ["ssh", "-qt", *key, *options, f"{getpass.getuser()}@127.0.0.1", *tmux, "attach"], {}


def with_mosh(stack, dmx, round_trip, rate):
    argv = ["mosh-server", "new", "-i", "127.0.0.1", "--", *SHELL]
    greeting = subprocess.run(argv, env=dmx.env, cwd=dmx.home, capture_output=True, text=True)
    port, key = re.search(r"MOSH CONNECT (\d+) (\S+)", greeting.stdout).groups()
    link = stack.enter_context(SlowDatagrams(int(port), round_trip))
    return ["mosh-client", "127.0.0.1", str(link.port)], {"MOSH_KEY": key}


PEERS = {
    "dunemux": (with_dunemux, AGENT),
    "ssh + tmux": (with_ssh_and_tmux, "sshd"),
    "mosh": (with_mosh, "mosh-server"),
}


@contextlib.contextmanager
def attached(start, round_trip, rate=float("inf")):
    with Installation() as dmx, contextlib.ExitStack() as stack:
        stack.callback(processes.end_descendants)
        terminal = Terminal(*start(stack, dmx, round_trip, rate), dmx.home)
        stack.callback(terminal.close)
        terminal.attach_seconds = terminal.wait_for(PROMPT, answer=True) - terminal.started
        terminal.home = dmx.home
        terminal.settle(2)
        yield terminal


def typing(start):
    with attached(start, round_trip=0.2) as terminal:
        # Letters that no escape sequence or status line has.
        delays = []
        for letter in "αβγδεζηθικλμνξοπρστυ":
            began = terminal.send(letter)
            delays.append(terminal.wait_for(letter) - began)
            terminal.drain(0.12)
        return {
            "200 ms: attaching, round trips": terminal.attach_seconds / 0.2,
            "200 ms: a line's first key to screen, ms": delays[0] * 1000,
            "200 ms: later keys to screen, median ms": statistics.median(delays[1:]) * 1000,
        }


def random_text(home, lines=500_000):
    """No compression shrinks it much, so it fills a link."""
    pieces = (base64.b64encode(os.urandom(75))[:99] + b"\n" for _ in range(lines))
    (home / "data").write_bytes(b"".join(pieces))


def interrupting(start):
    with attached(start, round_trip=0.1, rate=MB) as terminal:
        random_text(terminal.home)

        def interrupt(command):
            terminal.send(f"{command}\r")
            terminal.drain(3)
            began = terminal.send("\x03")
            wait = terminal.wait_for(PROMPT) - began
            terminal.drain(0.5)
            return wait

        floods = {"yes": "yes", "random text": "sh -c 'while :; do cat data; done'"}
        return {
            f"1 MB/s, 100 ms: Ctrl-C during {name} to prompt, s":
                statistics.median(interrupt(command) for _ in range(3))
            for name, command in floods.items()
        }


def flooding(start):
    """The link alone needs 5 s."""
    with attached(start, round_trip=0.1, rate=10 * MB) as terminal:
        random_text(terminal.home)
        (terminal.home / "done").write_text(DONE)
        began = terminal.send("cat data done\r")
        return {"10 MB/s, 100 ms: 50 MB of output, s": terminal.wait_for(DONE) - began}


def slow():
    table = {}
    for peer, (start, needed) in PEERS.items():
        if not shutil.which(needed, path=f"{os.environ['PATH']}:/usr/sbin"):
            continue
        for measure in (typing, interrupting, flooding):
            for row, figure in measure(start).items():
                table.setdefault(row, {})[peer] = figure
    return table


def edge():
    """The same flood with and without a hop that answers pings, as Cloudflare's edge does."""
    table = {}
    for column, hop in {"direct": SlowLink, "through the hop": Edge}.items():
        for row, figure in flooding(functools.partial(with_dunemux, hop=hop)).items():
            table.setdefault(row, {})[column] = figure
    return table
