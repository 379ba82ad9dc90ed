"""A container engine for workerd's real `ctx.container`: the part of Docker's API that it calls.

workerd gives each Durable Object two containers: the Worker's own, and a proxy in front of it for
traffic in and out. Here the first is a bubblewrap sandbox (instance.py), and the proxy a thread.
"""

import contextlib
import re
import shutil
import socket
import struct
import tarfile
import tempfile
import threading
import uuid
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import h11

from support.endpoint import sandbox_id
from support.installation import AGENT, assert_no_sanitizer_report
from support.serving import Failure, dispatch, serve_http
from support.sockets import Listener, in_background
from e2e.worker.instance import Instance, make_image

PROXY_IMAGE = "proxy"
SNAPSHOT_IMAGE = re.compile(r".*?-(\w{8}(?:-\w{4}){3}-\w{12})")


def pump(source, sink):
    """Passes on the end of one direction alone, as a TCP proxy does."""
    ending = socket.SHUT_WR
    try:
        while data := source.recv(1 << 16):
            sink.sendall(data)
    except OSError:
        ending = socket.SHUT_RDWR
    with contextlib.suppress(OSError):
        sink.shutdown(ending)


class Proxy:
    """workerd reaches a container's ports through it, and tells it where traffic goes out."""

    def __init__(self, config):
        self.config, self.instance, self.egress = config, None, {}
        self.listener = Listener(lambda connection: serve_http(connection, self._handle))

    def _handle(self, exchange):
        if exchange.method == "CONNECT":
            self._connect(exchange)
        elif exchange.path == "/ca":
            exchange.reply(200, "unused: see _add_certificate")
        else:
            self.egress.update(exchange.json())
            exchange.reply(204)

    def _connect(self, exchange):
        try:
            inner = self.instance.connect(int(exchange.target.rsplit(":", 1)[1]))
        except OSError:
            raise Failure(400, "not listening") from None
        with inner:
            exchange.send(h11.Response(status_code=200, headers=[]))
            inward = in_background(pump, exchange.socket, inner)
            pump(inner, exchange.socket)
            inward.join()


class Engine:
    def __init__(self, folder):
        self.images = {"default@1": AGENT, "python@1": AGENT}  # reference: the agent in it
        self.instances = []  # every one that was ever started
        self.objects = set()  # the Durable Objects that have asked after their container
        self.snapshots = {}  # id: folder
        self.snapshot_attempts = 0
        self.ports = {}  # a container's port: the test's own loopback port that stands for it
        self.failing = {}  # "start" or "snapshot": the message that it fails with
        self.may = {action: threading.Event() for action in ("start", "snapshot", "certificate")}
        for event in self.may.values():
            event.set()  # clear one for an action that lasts
        self._folder, self._containers, self._proxies, self._execs = folder, {}, {}, {}
        # Not in pytest's folder: its long names do not fit in a socket's address.
        self.socket_path = Path(tempfile.mkdtemp(prefix="dmx-")) / "engine"
        self._listener = Listener(
            lambda connection: serve_http(connection, self._handle),
            socket.create_server(str(self.socket_path), family=socket.AF_UNIX, backlog=256),
        )

    def close(self):
        self._listener.close()
        shutil.rmtree(self.socket_path.parent)
        for proxy in self._proxies.values():
            proxy.listener.close()
        for instance in self.instances:
            instance.end()
        for instance in self.instances:
            assert_no_sanitizer_report(instance.folder / "tmp")

    def latest(self, name):
        """`name` is a sandbox's name, or its id on the wire."""
        named = [each for each in self.instances if each.name]
        return [each for each in named if name in (each.name, sandbox_id(each.name))][-1]

    def running(self):
        return sorted(each.name for each in self.instances if not each.ended.is_set())

    def _handle(self, exchange):
        routes = [
            ("GET /networks/bridge", self._describe_network),
            ("GET /volumes", lambda exchange: exchange.reply(200, {"Volumes": []})),
            ("GET /images/(.+)/json", self._describe_image),
            ("POST /commit", self._snapshot),
            ("POST /containers/create", self._create),
            ("POST /containers/([^/]+)/start", self._start),
            ("GET /containers/([^/]+)/json", self._describe),
            ("POST /containers/([^/]+)/wait", self._wait),
            ("DELETE /containers/([^/]+)", self._remove),
            ("PUT /containers/([^/]+)/archive", self._add_certificate),
            ("POST /containers/([^/]+)/exec", self._create_exec),
            ("POST /exec/([^/]+)/start", self._start_exec),
            ("GET /exec/([^/]+)/json", self._describe_exec),
        ]
        dispatch(routes, exchange, unquote(exchange.path))

    def _find(self, name):
        if name not in self._containers:
            raise Failure(404, "no such container")
        return self._containers[name]

    def _describe_network(self, exchange):
        loopback = {"Subnet": "127.0.0.0/8", "Gateway": "127.0.0.1"}
        exchange.reply(200, {"IPAM": {"Config": [loopback]}})

    def _describe_image(self, exchange, image):
        exchange.reply(200, {"Id": image, "Size": 1 << 20, "Parent": ""})

    def _snapshot(self, exchange):
        self.snapshot_attempts += 1
        if "snapshot" in self.failing:
            raise Failure(500, self.failing["snapshot"])
        copy = self._folder / f"snapshot-{uuid.uuid4().hex}"
        shutil.copytree(self._find(exchange.query["container"]).folder, copy, symlinks=True)
        self.may["snapshot"].wait()
        self.snapshots[SNAPSHOT_IMAGE.fullmatch(exchange.query["repo"])[1]] = copy
        exchange.reply(201, {"Id": exchange.query["repo"]})

    def _create(self, exchange):
        name, config = exchange.query["name"], exchange.json()
        if name in self._containers or name in self._proxies:
            raise Failure(409, "that name is in use")
        if config["Image"] == PROXY_IMAGE:
            self._proxies[name] = Proxy(config)
        else:
            proxy = self._proxies[config["HostConfig"]["NetworkMode"].removeprefix("container:")]
            instance = Instance(self._folder / uuid.uuid4().hex, config, proxy.egress, self.ports)
            self._fill(instance, config["Image"])
            self._containers[name] = proxy.instance = instance
        exchange.reply(201, {"Id": name})

    def _fill(self, instance, image):
        """As on Cloudflare, a start that fails is accepted, and later calls give the cause."""
        instance.failure = self.failing.get("start")
        if image in self.images:
            make_image(instance.folder, self.images[image])
        elif (snapshot := SNAPSHOT_IMAGE.fullmatch(image)[1]) in self.snapshots:
            shutil.copytree(self.snapshots[snapshot], instance.folder, symlinks=True)
        else:
            instance.failure = f'Snapshot "{snapshot}" was not found.'

    def _start(self, exchange, name):
        if name not in self._proxies:
            instance = self._find(name)
            self.instances.append(instance)
            self.may["start"].wait()
            instance.start()
        exchange.reply(204)

    def _describe(self, exchange, name):
        if proxy := self._proxies.get(name):
            published = [{"HostPort": str(proxy.listener.port)}]
            ports = dict.fromkeys(proxy.config["ExposedPorts"], published)
            details = {"State": {"Status": "running"}, "NetworkSettings": {"Ports": ports}}
        else:
            self.objects.add(name)
            instance = self._find(name)
            status = "exited" if instance.ended.is_set() else "running"
            details = {"State": {"Status": status}, "Config": instance.config}
        exchange.reply(200, details)

    def _wait(self, exchange, name):
        instance = self._find(name)
        instance.ended.wait()
        if instance.failure:
            raise Failure(500, instance.failure)
        exchange.reply(200, {"StatusCode": instance.status})

    def _remove(self, exchange, name):
        if name in self._proxies:
            self._proxies.pop(name).listener.close()
        else:
            self._find(name).end()
            self._containers.pop(name, None)
        exchange.reply(204)

    def _add_certificate(self, exchange, name):
        """On Cloudflare each container gets its own, some time after the call has returned."""
        instance = self._find(name)
        with tarfile.open(fileobj=BytesIO(exchange.body)) as archive:
            path = instance.folder / "etc" / archive.next().name

        def appear():
            self.may["certificate"].wait()
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(instance.certificate)

        in_background(appear)
        exchange.reply(200)

    def _create_exec(self, exchange, name):
        key, instance = uuid.uuid4().hex, self._find(name)
        try:
            self._execs[key] = instance.exec(exchange.json())
        except ConnectionError as error:
            raise Failure(409, instance.failure or str(error)) from None
        exchange.reply(201, {"Id": key})

    def _start_exec(self, exchange, key):
        process, connection, sending = self._execs[key], exchange.socket, threading.Lock()
        connection.sendall(b"HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")

        def pass_input():
            with contextlib.suppress(OSError), process.stdin:
                while data := connection.recv(1 << 16):
                    process.stdin.write(data)

        def pass_output(number, pipe):
            with pipe:
                while data := pipe.read1():
                    with sending, contextlib.suppress(OSError):
                        connection.sendall(struct.pack(">B3xI", number, len(data)) + data)

        in_background(pass_input)
        errors = in_background(pass_output, 2, process.stderr)
        pass_output(1, process.stdout)
        errors.join()
        process.wait()
        connection.shutdown(socket.SHUT_RDWR)

    def _describe_exec(self, exchange, key):
        process = self._execs[key]
        status = process.poll()
        exchange.reply(200, {"Running": status is None, "Pid": process.pid, "ExitCode": status})
