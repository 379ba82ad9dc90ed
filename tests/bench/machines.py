"""An ssh host: dunemux beside ssh with tmux, on one sshd and one delaying, rate-limiting relay."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys

from bench import processes
from bench.slow import MB, SHELL
from bench.terminal import PROMPT, Terminal
from support.installation import DUNEMUX, Installation
from support.slow_link import SlowLink
from support.sshd import Sshd

OURS, PEER = "dunemux", "ssh + tmux"
LETTERS = "αβγδεζηθικλμνξοπρστυφχψω"  # which no escape sequence or status line has


class Host:
    """Has a shell under each of the two."""

    def __init__(self, dmx, sshd):
        self.dmx, self.sshd = dmx, sshd
        dmx.run("endpoint", "add", "box", sshd.url)
        dmx.run("new", "@box/shell", "-d", "--", *SHELL)
        # By its full path: sshd has a PATH of its own.
        tmux = [shutil.which("tmux"), "-u", "-S", str(dmx.root / "tmux"), "-f", os.devnull]
        subprocess.run([*tmux, "new", "-d", *SHELL], env=dmx.env, check=True)
        self.commands = {OURS: [DUNEMUX, "attach", "@box/shell", "--no-sidebar"],
                         PEER: [sshd.ssh, "-qt", "box", *tmux, "attach"]}

    @contextlib.contextmanager
    def behind(self, round_trip, rate=float("inf")):
        with SlowLink(self.sshd.port, round_trip, rate) as link:
            self.sshd.route_through(link.port)
            self.sshd.disconnect()
            yield
            self.sshd.disconnect()
        self.sshd.route_through(self.sshd.port)

    @contextlib.contextmanager
    def attached(self, peer):
        terminal = Terminal(self.commands[peer], self.dmx.env, self.dmx.home)
        with contextlib.closing(terminal):
            terminal.attach_seconds = terminal.wait_for(PROMPT, answer=True) - terminal.started
            yield terminal

    def attach_ms(self, peer):
        with self.attached(peer) as terminal:
            return terminal.attach_seconds * 1000


def echo_ms(terminal):
    terminal.settle(1)
    delays = []
    for letter in LETTERS:
        began = terminal.send(letter)
        delays.append(terminal.wait_for(letter) - began)
        terminal.drain(0.05)
    terminal.send("\x15\x0c")
    terminal.settle()
    return statistics.median(delays) * 1000


def attaching(host):
    with host.behind(0.1):
        first, peer = host.attach_ms(OURS), host.attach_ms(PEER)
        logins = host.sshd.logins()
        yield "100 ms: attaching with no connection open, ms", {OURS: first, PEER: peer}
        yield "100 ms: attaching again within 30 s, ms", {OURS: host.attach_ms(OURS), PEER: peer}
        host.dmx.run("exec", "@box", "--", "true")
        yield "A further command: new ssh logins", {OURS: host.sshd.logins() - logins}


def installing(host):
    for copy in host.sshd.agents.glob("dunemux-agent-*"):
        copy.unlink()
    with host.behind(0, 10 * MB):
        yield "10 MB/s: the first connection, agent included, ms", {
            peer: host.attach_ms(peer) for peer in (OURS, PEER)}


def typing(host):
    figures = {}
    for peer in (OURS, PEER):
        with host.attached(peer) as terminal:
            figures[peer] = echo_ms(terminal)
    yield "Loopback: a key's echo, median ms", figures


def copying(host):
    """With no round trip, so that the echo is the far shell's and not a prediction."""
    large = host.dmx.home / "large"
    large.write_bytes(os.urandom(60 * MB))
    shutil.copy(large, host.sshd.home / "far")
    with host.behind(0, 10 * MB), host.attached(OURS) as terminal:
        yield "10 MB/s: a key's echo when idle, median ms", {OURS: echo_ms(terminal)}
        for way, operands in {"up": ["large", "@box:up"], "down": ["@box:far", "down"]}.items():
            copy = host.dmx.start("cp", *operands)
            yield f"10 MB/s: a key's echo during cp {way}, median ms", {OURS: echo_ms(terminal)}
            assert copy.poll() is None and copy.wait() == 0


def machines():
    with Installation() as dmx, Sshd(dmx) as sshd:
        if subprocess.run([sshd.ssh, "-qtt", "box", "true"], stdin=subprocess.DEVNULL).returncode:
            print("\nmachines: left out, since sshd gives tmux no terminal. That takes root, or a "
                  "/dev/pts that is mounted with the group tty.", file=sys.stderr)
            return {}
        host = Host(dmx, sshd)
        table = {row: figures for measure in (attaching, installing, typing, copying)
                 for row, figures in measure(host)}
    processes.end_descendants()
    return table
