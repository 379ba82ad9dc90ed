"""Copying files to and from a local sandbox, beside scp to an sshd on loopback."""

import contextlib
import getpass
import os
import queue
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from bench import processes
from support.installation import AGENT, DUNEMUX, Installation
from support.sockets import Listener, hang_up, in_background
from support.waiting import wait_until

MIB = 1 << 20
ROUND_TRIP = 0.05
# A program's peak memory starts at that of its parent, so a small process starts and times it.
LAUNCHER = """
import os, sys, time
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
began = time.perf_counter()
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence)
_, status, usage = os.wait4(pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss)
sys.exit(status != 0)
"""


class Sshd:
    """Lets in one key, which it makes. As root it needs the folder /run/sshd."""

    def __init__(self, folder):
        self.folder = folder
        self.executable = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
        self.process = None

    def __enter__(self):
        if not self.executable:
            return None
        key = self.folder / "key"
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        settings = [
            f"ListenAddress 127.0.0.1:{self.port}", f"HostKey {key}", "PidFile none",
            f"AuthorizedKeysFile {key}.pub", "AuthenticationMethods publickey", "StrictModes no",
            "UsePAM yes", "Subsystem sftp internal-sftp",
        ]
        (self.folder / "sshd_config").write_text("\n".join(settings) + "\n")
        self.process = subprocess.Popen([self.executable, "-D", "-f", self.folder / "sshd_config"])
        wait_until(self._listens, "sshd did not start")
        return self

    def __exit__(self, *_):
        if self.process:
            self.process.terminate()
            self.process.wait()

    def _listens(self):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def copy(self, source, target, upward):
        far = f"{getpass.getuser()}@127.0.0.1:"
        options = ["-o", "StrictHostKeyChecking=no", "-o", f"UserKnownHostsFile={os.devnull}"]
        operands = [source, f"{far}{target}"] if upward else [f"{far}{source}", target]
        key = ["-F", os.devnull, "-i", self.folder / "key", "-P", str(self.port)]
        return timed(["scp", "-qrp", *key, *options, *operands])[0]


def timed(argv, env=None):
    """Seconds, and the most memory in MiB that it or one of its children took."""
    os.sync()
    launcher = [sys.executable, "-I", "-S", "-c", LAUNCHER, shutil.which(argv[0]), *argv[1:]]
    result = subprocess.run(launcher, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            check=True)
    seconds, kib = map(float, result.stdout.split())
    return seconds, kib / 1024


def unlink_all(folder, names):
    for name in names:
        os.unlink(os.path.join(folder, name))


@contextlib.contextmanager
def installation():
    """Deletes its files side by side: on a disk that discards freed blocks, each takes 2 ms."""
    with Installation() as dmx:
        try:
            yield dmx
        finally:
            dmx.end_monitor()
            trees = [dmx.home, *dmx.root.glob("data/dunemux/sandboxes/*/workspace")]
            with ThreadPoolExecutor(64) as pool:
                for tree in trees:
                    for folder, _, names in os.walk(tree):
                        pool.submit(unlink_all, folder, names)


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def delaying(port):
    """A listener that passes bytes to `port` and back, each half a round trip late."""

    def deliver(held, sink):
        with contextlib.suppress(OSError):
            for due, data in iter(held.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
        hang_up(sink)

    def pump(source, sink):
        held = queue.SimpleQueue()
        delivery = in_background(deliver, held, sink)
        with contextlib.suppress(OSError):
            while data := source.recv(MIB):
                held.put((time.monotonic() + ROUND_TRIP / 2, data))
        held.put(None)
        delivery.join()

    def carry(client):
        with socket.create_connection(("127.0.0.1", port)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            upward = in_background(pump, client, server)
            pump(server, client)
            upward.join()

    return contextlib.closing(Listener(carry))


def make_large(path):
    block = os.urandom(MIB)
    with path.open("wb") as file:
        for _ in range(1024):
            file.write(block)
    return path


def make_many(top):
    for number in range(10_000):
        path = top / str(number // 100) / str(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.urandom(1024))
    return top


def both_ways(dmx, sshd, source, label):
    there, back = dmx.home / "workspace" / source.name, dmx.home / "back"
    far = f"bench:{source.name}"
    rows = {f"{label}, up": {}, f"{label}, down": {}}
    up, down = rows.values()
    for row, operands in ((up, [source, far]), (down, [far, back])):
        row["dunemux, s"], row["client, MiB"] = timed([DUNEMUX, "cp", "-r", *operands], dmx.env)
        agents = processes.running([AGENT])
        row["agent, MiB"] = max(processes.memory_mib(pid, "VmHWM") for pid in agents)
    remove(there)
    remove(back)
    if sshd:
        up["scp, s"] = sshd.copy(source, there, upward=True)
        down["scp, s"] = sshd.copy(there, back, upward=False)
        remove(there)
        remove(back)
    return rows


@contextlib.contextmanager
def far_agent(dmx, is_slow):
    """Makes an agent on loopback the endpoint, and gives its workspace."""
    far, key = dmx.home / "far", os.urandom(16).hex()
    far.mkdir()
    argv = [AGENT, "--listen", "127.0.0.1:0", "--workspace", far]
    env = {**dmx.env, "SANDBOX_API_KEY": key}
    with contextlib.ExitStack() as stack:
        agent = stack.enter_context(subprocess.Popen(argv, env=env, stdout=subprocess.PIPE))
        stack.callback(agent.terminate)
        port = int(agent.stdout.readline().rsplit(b":", 1)[1])
        if is_slow:
            port = stack.enter_context(delaying(port)).port
        dmx.use(f"http://127.0.0.1:{port}", key)
        yield far


def over_a_slow_link(dmx, source):
    copies = {
        "up": [source, "default:"],
        "up again, unchanged": [source, "default:"],
        "down": [f"default:{source.name}", dmx.home / "back"],
    }
    with far_agent(dmx, is_slow=True):
        return {
            f"10,000 files at 50 ms, {name}":
                {"dunemux, s": timed([DUNEMUX, "cp", "-r", *operands], dmx.env)[0]}
            for name, operands in copies.items()
        }


def files():
    with installation() as dmx, Sshd(dmx.root) as sshd:
        (dmx.home / "workspace").mkdir()
        dmx.run("new", "bench", "-d", "--dir", dmx.home / "workspace", "--", "true")
        table = both_ways(dmx, sshd, make_large(dmx.home / "large"), "1 GiB")
        many = make_many(dmx.home / "many")
        table |= both_ways(dmx, sshd, many, "10,000 files of 1 KiB")
        return table | over_a_slow_link(dmx, many)


def many_files(count=200_000):
    """The most memory that the client takes, with paths as long as a real project's."""
    with installation() as dmx:
        source, back = dmx.home / "many", dmx.home / "back"
        for number in range(count):
            folder = source / f"packages/component-{number // 1000}/src/module-{number // 20 % 50}"
            if number % 20 == 0:
                folder.mkdir(parents=True)
            (folder / f"request-handler-{number % 20}.ts").write_text(f"{number:1023}\n")
        table = {}

        def measure(name, *words):
            seconds, memory = timed([DUNEMUX, *words], dmx.env)
            table[f"{count:,} files, {name}"] = {"dunemux, s": seconds, "client, MiB": memory}

        measure("new --copy", "new", "try", "-d", "--copy", source, "--", "true")
        dmx.end_monitor()
        # Over HTTP the client takes the most, since it loads libcurl.
        with far_agent(dmx, is_slow=False):
            measure("new --copy by HTTP", "new", "default", "-d", "--copy", source, "--", "true")
            dmx.end_monitor()
            back.mkdir()
            for again in ("", " again, unchanged"):
                measure(f"up{again}", "cp", "-r", source, "default:")
                measure(f"down{again}", "cp", "-r", "default:many", back)
        return table
