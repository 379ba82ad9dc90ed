"""One life of a container: a bubblewrap sandbox with a network of its own.

It follows Cloudflare's documented rules where Docker's differ: a host name of 64 characters, an
`exec` that inherits PATH alone, and SIGTERM to the main process before the host restarts.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import threading

from support.container import Container
from support.installation import sanitizer_environment
from support.sockets import in_background

HOST_NAME = "a1" * 32
NAME_SERVER = "127.0.0.53"
PATH = "/usr/local/bin:/usr/bin:/bin"
OWN_FOLDERS = {"etc": "/etc", "bin": "/usr/local/bin", "home": "/root", "var": "/var/lib"}

# A process with threads cannot enter a user namespace, so this one makes the sockets in there.
SOCKET_MAKER = """
import _socket as s
channel = s.socket(fileno=0)
while kind := channel.recv(1):
    made = s.socket(s.AF_INET, kind[0])
    fd = made.fileno().to_bytes(4, __import__("sys").byteorder)
    channel.sendmsg([b"s"], [(s.SOL_SOCKET, s.SCM_RIGHTS, fd)])
    made.close()
"""


def make_image(folder, agent):
    """The rest is this machine's /usr and /etc, read-only."""
    for name in [*OWN_FOLDERS, "workspace"]:
        (folder / name).mkdir(parents=True)
    shutil.copy(agent, folder / "bin/dunemux-agent")
    (folder / "etc/hosts").write_text("127.0.0.1 localhost\n")
    (folder / "etc/resolv.conf").write_text(f"nameserver {NAME_SERVER}\n")
    for name in set(os.listdir("/etc")) - {"hosts", "resolv.conf", "cloudflare"}:
        (folder / "etc" / name).symlink_to(f"/host-etc/{name}")


class Instance:
    def __init__(self, folder, config, egress, ports):
        self.folder, self.config, self.egress, self.ports = folder, config, egress, ports
        self.env = dict(each.split("=", 1) for each in config["Env"])
        self.name = self.env.get("DUNEMUX_SANDBOX", "")
        self.commands = []  # of each exec
        self.certificate = f"the certificate of {folder.name}"
        self.failure = None  # why it is not to start
        self.ended, self.status = threading.Event(), 137
        self._sandbox, self._maker, self._lock = None, None, threading.Lock()

    def start(self):
        options = ["--as-pid-1", "--uid", "0", "--gid", "0", "--hostname", HOST_NAME]
        options += ["--dir", "/run", "--ro-bind", "/etc", "/host-etc"]
        for name, place in OWN_FOLDERS.items():
            options += ["--bind", self.folder / name, place]
        # Until that line is printed its root is still this machine's, and nothing may enter it.
        command = ["sh", "-c", 'echo; unset HOME; exec "$@" >/dev/null', "sh", *self.config["Cmd"]]
        env = {**self.env, **sanitizer_environment("/tmp/sanitizer")}
        with self._lock:
            if self.ended.is_set() or self.failure:
                self.ended.set()
                return
            sandbox = Container(self.folder, command, options, env, stdout=subprocess.PIPE)
            with sandbox.process.stdout as output:
                assert output.readline()
            self._sandbox = sandbox
        in_background(self._watch)

    def _watch(self):
        self.status = self._sandbox.process.wait()
        self.end()

    def end(self):
        with self._lock:
            if self._sandbox:
                self._sandbox.kill()
            if self._maker:
                self._channel.close()
                self._maker.wait()
            self.ended.set()

    def announce_host_restart(self):
        os.kill(self._sandbox.pid, signal.SIGTERM)

    def _enter(self, *namespaces):
        if not self._sandbox or self.ended.is_set():
            raise ConnectionError("the container is not running")
        target = f"--target={self._sandbox.pid}"
        return ["nsenter", target, "--preserve-credentials", "--user", "--net", *namespaces, "--"]

    def exec(self, request):
        self.commands.append(request["Cmd"])
        env = {"PATH": PATH, **sanitizer_environment("/tmp/sanitizer")}
        env.update(each.split("=", 1) for each in request.get("Env", []))
        enter = self._enter("--mount", "--uts", "--ipc", "--pid", "--root", "--wd")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([*enter, *request["Cmd"]], env=env, **pipes)

    def socket(self, kind=socket.SOCK_STREAM):
        """A socket in the container's network."""
        with self._lock:
            command = [*self._enter(), sys.executable, "-I", "-S", "-c", SOCKET_MAKER]
            if not self._maker:
                self._channel, theirs = socket.socketpair()
                with theirs:
                    self._maker = subprocess.Popen(command, stdin=theirs)
            self._channel.send(bytes([kind]))
            _, fds, _, _ = socket.recv_fds(self._channel, 1, 1)
        if not fds:
            raise ConnectionError("the container has ended")
        return socket.socket(fileno=fds[0])

    def connect(self, port):
        connection = socket.socket() if port in self.ports else self.socket()
        try:
            connection.connect(("127.0.0.1", self.ports.get(port, port)))
        except OSError:
            connection.close()
            raise
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection
