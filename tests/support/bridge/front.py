"""The stand-in for the Worker half of Cloudflare's createTerminal bridge, faults included.

It checks the key, starts a container for each sandbox on demand, and forwards to the server
inside. tests/e2e/contract holds it to recordings of the real one.
"""

import itertools
import random
import re
import shutil
import socket
import sys
import tempfile
import threading
from pathlib import Path

import h11

from support.container import Container
from support.serving import Failure, dispatch, next_event, serve_http
from support.sockets import Listener, splice

SUPPORT = Path(__file__).resolve().parents[1]
SANDBOX = "/v1/sandbox/([^/]+)"


class Bridge:
    kind = "bridge"
    key = "test-key"
    server_module = "support.bridge.inside"
    leaves_zombies = False
    documented_routes = ["/v1/sandbox/{id}/terminals", "/v1/sandbox/{id}/processes"]

    def __init__(self, folder, tools=None, prefix="", settings=None):
        """`tools` is a folder that replaces the PATH of sandboxes; `prefix` precedes every route.

        `settings` go into the environment of the server inside.
        """
        self.requests = []  # (method, target, headers)
        self.starts = []  # the id of each container that was started
        self.may_start = threading.Event()  # clear it for a cold start that lasts
        self.may_start.set()
        self.starting = []  # the id of each request that is waiting for `may_start`
        self.tunnels = {}
        self.mount_requests = []  # (id, body); nothing is mounted
        self.knows_credential_proxy = self.exports_container_proxy = True
        self._folder, self._tools, self._prefix = folder, tools, prefix
        self._settings = settings or {}
        self._containers = {}
        self._spares = []  # containers whose id a later one has taken
        self._interceptions = []
        self._numbers = itertools.count()
        self._lock = threading.RLock()
        self._sockets = Path(tempfile.mkdtemp(prefix="bridge-"))
        self._listener = Listener(lambda connection: serve_http(connection, self._handle))
        self.port = self._listener.port
        self.url = f"http://127.0.0.1:{self.port}{prefix}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.close()
        with self._lock:
            for sandbox in list(self._containers):
                self.lose(sandbox)
            for container, _ in self._spares:
                container.kill()
            shutil.rmtree(self._sockets)
        self.may_start.set()

    def workspace(self, sandbox):
        return self._folder / sandbox / "workspace"

    def running(self, sandbox):
        return sandbox in self._containers

    def lose(self, sandbox):
        """The container dies, and its files go with it."""
        with self._lock:
            if container := self._containers.pop(sandbox, None):
                container[0].kill()
                shutil.rmtree(self._folder / sandbox, ignore_errors=True)

    def cut(self):
        self._listener.cut()

    def intercept(self, pattern, handler, times=1):
        """Hands the next requests whose "METHOD target" has a match to `handler(exchange)`.

        A handler can call `bridge.route(exchange)` to let the request go on.
        """
        self._interceptions.append([re.compile(pattern), handler, times])

    def refuse(self, pattern, status, body=None, headers=None, times=1):
        error = body or {"error": "Refused by the test", "code": "refused"}
        self.intercept(pattern, lambda exchange: exchange.reply(status, error, headers), times)

    def _handle(self, exchange):
        self.requests.append((exchange.method, exchange.target, exchange.headers))
        for interception in self._interceptions:
            pattern, handler, times = interception
            if times > 0 and pattern.search(f"{exchange.method} {exchange.target}"):
                interception[2] -= 1
                return handler(exchange)
        self.route(exchange)

    def route(self, exchange):
        path = exchange.path[len(self._prefix):] if exchange.path.startswith(self._prefix) else ""
        if path == "/health":
            return exchange.reply(200, {"ok": True})
        if not path.startswith("/v1/"):
            return exchange.reply(200, "OK")
        if exchange.headers.get("authorization") != f"Bearer {self.key}":
            raise Failure(401, "Unauthorized", "unauthorized")
        named = re.match(SANDBOX, path)
        if named and not re.fullmatch("[a-z2-7]{1,128}", named[1]):
            raise Failure(400, "Invalid sandbox ID format", "invalid_request")
        common = [
            ("GET /v1/openapi.json", self._describe),
            ("POST /v1/sandbox", self._make_id),
            (f"DELETE {SANDBOX}", self._remove),
            (f"(?:POST|DELETE) {SANDBOX}/tunnel/([^/]+)", self._tunnel),
            (f"POST {SANDBOX}/(?:un)?mount", self._mount),
        ]
        dispatch(common + self.sandbox_routes(), exchange, path)

    def sandbox_routes(self):
        jobs = f"{SANDBOX}/(?:terminals|processes)"
        return [
            (f"GET {SANDBOX}/running", self._report_running),
            (f"POST {jobs}", self.wake_and_forward),
            (f"(?:GET|PUT|HEAD) {SANDBOX}/file/.*", self.wake_and_forward),
            (f"POST {SANDBOX}/(?:persist|hydrate)", self.wake_and_forward),
            (f"GET {jobs}", self._list),
            (f"(?:GET|POST) {SANDBOX}/(terminal|process)e?s/.+", self._reach_job),
        ]

    def _describe(self, exchange):
        paths = {route: {} for route in self.documented_routes}
        options = {"credentialProxy": {}} if self.knows_credential_proxy else {}
        components = {"schemas": {"MountBucketRequestOptions": {"properties": options}}}
        exchange.reply(200, {"openapi": "3.1.0", "paths": paths, "components": components})

    def _mount(self, exchange, sandbox):
        self.mount_requests.append((sandbox, exchange.json()))
        if not self.exports_container_proxy:
            cause = "Credential proxy bucket mounts require exporting ContainerProxy"
            raise Failure(502, f"mount failed: {cause} from the Worker entrypoint", "mount_error")
        exchange.reply(200, {"ok": True})

    def _make_id(self, exchange):
        letters = random.choices("abcdefghijklmnopqrstuvwxyz234567", k=24)
        exchange.reply(200, {"id": "".join(letters)})

    def _remove(self, exchange, sandbox):
        self.lose(sandbox)
        exchange.reply(204)

    def _report_running(self, exchange, sandbox):
        exchange.reply(200, {"running": self.running(sandbox)})

    def _tunnel(self, exchange, sandbox, port):
        if not port.isdigit() or not 0 < int(port) < 65536:
            raise Failure(400, "Invalid port", "invalid_request")
        self.wake(sandbox)
        if exchange.method == "DELETE":
            self.tunnels.pop((sandbox, int(port)), None)
            return exchange.reply(204)
        name = exchange.json().get("name") if exchange.body else None
        hostname = f"{name}.example.com" if name else f"{random.getrandbits(32):x}.example.net"
        tunnel = {
            "id": f"tunnel-{port}",
            "port": int(port),
            "url": f"https://{hostname}",
            "hostname": hostname,
            "createdAt": "2026-01-01T00:00:00.000Z",
            **({"name": name} if name else {}),
        }
        exchange.reply(200, self.tunnels.setdefault((sandbox, int(port)), tunnel))

    def _list(self, exchange, sandbox):
        if not self.running(sandbox):
            return exchange.reply(200, [])
        self.forward(exchange, sandbox)

    def _reach_job(self, exchange, sandbox, kind):
        if not self.running(sandbox):
            raise Failure(404, f"{kind.title()} not found", "not_found")
        self.forward(exchange, sandbox)

    def wake_and_forward(self, exchange, sandbox):
        self.forward(exchange, sandbox, self.wake(sandbox))

    def wake(self, sandbox):
        """Returns the address of the container that is to serve the request.

        As in the real pool, each request that finds none starts one, and the last keeps the id.
        """
        if running := self._containers.get(sandbox):
            return running[1]
        self.starting.append(sandbox)
        self.may_start.wait()
        with self._lock:
            self.starting.remove(sandbox)
            if self.running(sandbox):
                self._spares.append(self._containers[sandbox])
                (self._folder / sandbox).rename(self._folder / f"spare-{len(self._spares)}")
            address = str(self._sockets / str(next(self._numbers)))
            # As the first process, the server inherits orphans, and never reaps them.
            options = ["--as-pid-1"] if self.leaves_zombies else []
            options += ["--ro-bind", SUPPORT, "/run/tests/support"]
            env = {"PYTHONPATH": "/run/tests", **self._settings}
            if self._tools:
                # Not as root, for whom alone BusyBox's tar restores modes.
                options += ["--ro-bind", self._tools, "/opt/tools", "--uid", "1000"]
                env["SANDBOX_PATH"] = "/opt/tools"
            with socket.socket(socket.AF_UNIX) as listening:
                listening.bind(address)
                listening.listen(128)
                argv = [sys.executable, "-B", "-m", self.server_module, str(listening.fileno())]
                container = Container(
                    self._folder / sandbox, argv, options, env, [listening.fileno()]
                )
            self._containers[sandbox] = (container, address)
            self.starts.append(sandbox)
            return address

    def forward(self, exchange, sandbox, address=None):
        target = re.sub(f"^{re.escape(self._prefix)}{SANDBOX}", "", exchange.target)
        framing = ("transfer-encoding", "content-length", "expect")
        headers = [field for field in exchange.headers.items() if field[0] not in framing]
        headers.append(("content-length", str(len(exchange.body))))
        protocol = h11.Connection(h11.CLIENT)
        with socket.socket(socket.AF_UNIX) as inside:
            inside.connect(address or self._containers.get(sandbox, (None, ""))[1])
            for event in (
                h11.Request(method=exchange.method, target=target, headers=headers),
                h11.Data(data=exchange.body),
                h11.EndOfMessage(),
            ):
                inside.sendall(protocol.send(event))
            while not isinstance(event := next_event(protocol, inside), h11.ConnectionClosed):
                exchange.send(event)
                if isinstance(event, h11.InformationalResponse):
                    exchange.socket.sendall(protocol.trailing_data[0])
                    inside.sendall(exchange.protocol.trailing_data[0])
                    return splice(exchange.socket, inside)
                if isinstance(event, h11.EndOfMessage):
                    return
