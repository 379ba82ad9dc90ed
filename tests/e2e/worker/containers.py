"""The containers behind stand_in/container.ts: real agents, each under bubblewrap.

They share this machine's loopback, so an agent is told to pick a free port there, and any other
port of a container is simply that port of 127.0.0.1.
"""

import shutil
import subprocess
import threading
import uuid

from support.container import Container
from support.endpoint import sandbox_id
from support.installation import AGENT, assert_no_sanitizer_report, sanitizer_environment
from support.serving import Failure, serve_http
from support.sockets import Listener

AGENT_IN_IMAGE = "/usr/local/bin/dunemux-agent"


class Instance:
    """One life of a container."""

    def __init__(self, folder, options):
        self.folder, self.options = folder, options
        self.name = options.get("labels", {}).get("sandbox")
        self.ports, self.timeouts, self.agent = {}, [], None
        self.ended, self._ending = threading.Event(), threading.Lock()

    def names(self):
        """Its sandbox's name, and its id on the wire."""
        return (self.name, sandbox_id(self.name))

    def run_agent(self, command, env):
        assert command[:2] == [AGENT_IN_IMAGE, "--listen"], command
        self.agent = Container(
            self.folder,
            ["/run/dunemux-agent", "--listen", "127.0.0.1:0", *command[3:]],
            ["--share-net", "--as-pid-1", "--ro-bind", AGENT, "/run/dunemux-agent"],
            {**env, **sanitizer_environment("/tmp/sanitizer")},
            stdout=subprocess.PIPE,
        )
        with self.agent.process.stdout as output:
            real_port = int(output.readline().rsplit(b":", 1)[1])
        self.ports[int(command[2].rsplit(":", 1)[1])] = real_port

    def end(self):
        with self._ending:
            if self.agent:
                self.agent.kill()
            self.ended.set()


class Platform:
    def __init__(self, folder):
        self.instances = []  # every one that was ever started
        self.objects = []  # the id of each Durable Object that was constructed
        self.snapshots = {}
        self.snapshot_attempts = 0
        self.failing = {}  # action: the message that it fails with
        self.may = {"start": threading.Event(), "snapshot": threading.Event()}
        for event in self.may.values():
            event.set()  # clear one for an action that lasts
        self._folder, self._current = folder, {}
        self._listener = Listener(lambda connection: serve_http(connection, self._handle))
        self.url = f"http://127.0.0.1:{self._listener.port}"

    def close(self):
        self._listener.close()
        for instance in self.instances:
            instance.end()
            assert_no_sanitizer_report(instance.folder / "tmp")

    def latest(self, name):
        return [instance for instance in self.instances if name in instance.names()][-1]

    def running(self):
        return sorted(each.name for each in self.instances if not each.ended.is_set())

    def _handle(self, exchange):
        _, owner, action = exchange.path.split("/")
        self.snapshot_attempts += action == "snapshot"
        if action in self.failing:
            raise Failure(500, self.failing[action])
        exchange.reply(200, {"result": getattr(self, f"_{action}")(owner, exchange.json())})

    def _live(self, owner):
        instance = self._current.get(owner)
        if not instance or instance.ended.is_set():
            raise Failure(500, "the container is not running")
        return instance

    def _wake(self, owner, _):
        self.objects.append(owner)
        return owner in self._current and not self._current[owner].ended.is_set()

    def _start(self, owner, options):
        instance = Instance(self._folder / uuid.uuid4().hex, options)
        if snapshot := options.get("containerSnapshot"):
            if snapshot["id"] not in self.snapshots:
                raise Failure(500, "container snapshot not found")
            shutil.copytree(self.snapshots[snapshot["id"]], instance.folder, symlinks=True)
        self._current[owner] = instance
        self.instances.append(instance)
        if options["entrypoint"][0] == AGENT_IN_IMAGE:
            self.may["start"].wait()
            if not instance.ended.is_set():
                instance.run_agent(options["entrypoint"], options["env"])

    def _exec(self, owner, request):
        instance = self._live(owner)
        assert not instance.agent, "a second agent was started"
        instance.run_agent(request["command"], request["env"])
        return instance.agent.pid

    def _monitor(self, owner, _):
        self._current[owner].ended.wait()

    def _destroy(self, owner, _):
        if owner in self._current:
            self._current[owner].end()

    def _port(self, owner, request):
        instance, port = self._live(owner), request["port"]
        if not instance.ports:
            raise Failure(500, "the container is not listening")
        return instance.ports.get(port, port)

    def _timeout(self, owner, request):
        if owner in self._current:
            self._current[owner].timeouts.append(request["milliseconds"])

    def _snapshot(self, owner, _):
        name = uuid.uuid4().hex
        copy = self._folder / f"snapshot-{name}"
        shutil.copytree(self._live(owner).folder / "workspace", copy / "workspace", symlinks=True)
        self.may["snapshot"].wait()
        self.snapshots[name] = copy
        return {"id": name, "size": sum(path.lstat().st_size for path in copy.rglob("*"))}
