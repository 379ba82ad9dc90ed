"""The Worker under the real workerd, with its real `ctx.container` and its storage on disk."""

import functools
import json
import re
import socket
import subprocess
from pathlib import Path

from support.installation import BUILD, SOURCE
from support.serving import serve_http
from support.sockets import Listener
from support.waiting import wait_until
from support.wire import Wire
from e2e.worker.engine import PROXY_IMAGE, Engine

HERE = Path(__file__).resolve().parent
NODE_MODULES = SOURCE / "tests/node_modules"
TEMPLATE = SOURCE / "src/worker/template"
AGENT_PORT = 47823

CONFIG = """
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "worker.js", esModule = embed "worker.js")],
      compatibilityDate = "{date}",
      durableObjectNamespaces = [{namespaces}],
      durableObjectStorage = (localDisk = "storage"),
      containerEngine = (localDocker = (
        socketPath = "unix:{engine}",
        containerEgressInterceptorImage = "{proxy}",
      )),
      bindings = [
        (name = "LOOPBACK", service = "loopback"),
        (name = "ASSETS", service = "assets"),
        {bindings}
      ],
    )),
    (name = "storage", disk = (path = "storage", writable = true)),
    (name = "assets", disk = (path = {assets})),
    (name = "loopback", network = (allow = ["127.0.0.1/32"])),
    (name = "internet", external = (address = "127.0.0.1:{internet}", http = ())),
  ],
  sockets = [(name = "http", http = (), service = "main")],
);
"""


def tool(name):
    assert NODE_MODULES.exists(), "run npm ci in tests, as ./dev test does"
    return NODE_MODULES / ".bin" / name


def workerd():
    """The program itself: npm may put a script in front, which would not pass a socket on."""
    return next(NODE_MODULES.glob("@cloudflare/workerd-linux-*/bin/workerd"))


@functools.cache
def bundle(entry):
    options = ["--bundle", "--format=esm", "--target=es2022", "--conditions=workerd"]
    externals = ["--external:cloudflare:*", "--external:node:*", "--log-level=error"]
    source = HERE / "stand_in" / entry
    return subprocess.check_output([tool("esbuild"), source, *options, *externals])


def wrangler_config(folder=TEMPLATE):
    return json.loads(re.sub(r"(?m)^\s*//.*", "", (folder / "wrangler.jsonc").read_text()))


class Worker:
    """Its `internet` is a server that records what reaches it. Variables of None are not set."""

    kind = "worker"
    key = "test-key-that-is-long-enough"
    entry, classes = "worker.ts", ["Sandbox", "Registry"]  # the first has containers

    def __init__(self, folder, **variables):
        (folder / "storage").mkdir(parents=True)
        self.folder, self.platform = folder, Engine(folder)
        self.sent_out = []
        self._internet = Listener(lambda connection: serve_http(connection, self._on_outbound))
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = self._socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self._variables = {"SANDBOX_API_KEY": self.key}
        self._process = None
        self.deploy(**{**wrangler_config()["vars"], **variables})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.halt()
        self._socket.close()
        self._internet.close()
        self.platform.close()
        print((self.folder / "workerd.log").read_text()[-4000:])

    def halt(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def deploy(self, **variables):
        """Replaces the Worker. Its connections drop, and its containers and storage stay."""
        self.halt()
        self._variables.update(variables)
        (self.folder / "worker.js").write_bytes(bundle(self.entry))
        (self.folder / "config.capnp").write_text(self._config())
        listener = self._socket.fileno()
        with open(self.folder / "workerd.log", "a") as log:
            self._process = subprocess.Popen(
                [workerd(), "serve", "config.capnp", "--verbose", f"--socket-fd=http={listener}"],
                cwd=self.folder,
                env={},
                pass_fds=[listener],
                stdout=log,
                stderr=log,
            )

    def _config(self):
        namespace = '(className = "{0}", uniqueKey = "{0}", enableSql = true, {1})'
        newest = {reference.split("@")[0]: reference for reference in self.platform.images}
        images = ", ".join(f'(name = "{name}", image = "{newest[name]}")' for name in newest)
        namespaces = [namespace.format(self.classes[0], f"container = (images = [{images}])")]
        namespaces += [namespace.format(name, "") for name in self.classes[1:]]
        viewer = BUILD / "ui/web"
        bindings = [f'(name = "{c.upper()}", durableObjectNamespace = "{c}")' for c in self.classes]
        bindings += [
            f'(name = "{name}", json = {json.dumps(json.dumps(value))})'
            for name, value in self._variables.items()
            if value is not None
        ]
        return CONFIG.format(
            date=wrangler_config()["compatibility_date"],
            namespaces=", ".join(namespaces),
            engine=self.platform.socket_path,
            proxy=PROXY_IMAGE,
            bindings=", ".join(bindings),
            assets=json.dumps(str(viewer if viewer.exists() else TEMPLATE)),
            internet=self._internet.port,
        )

    def _on_outbound(self, exchange):
        self.sent_out.append(exchange)
        self.on_outbound(exchange)

    def on_outbound(self, exchange):
        """How the internet answers. A test may replace it."""
        exchange.reply(302, "moved", {"location": "https://elsewhere.example/"})

    def calls(self, method):
        """The argument of each call of a method that the Worker in stand_in/ logs."""
        log = (self.folder / "workerd.log").read_text()
        return [json.loads(text) for text in re.findall(rf"(?m)^called {method} (.*)", log)]

    def peak_memory(self):
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

    def stored_objects(self):
        databases = (self.folder / "storage").rglob("*.sqlite")
        return [path for path in databases if path.stem != "metadata"]

    def workspace(self, sandbox):
        return self.platform.latest(sandbox).folder / "workspace"

    def lose(self, sandbox):
        """The container dies, and its files go with it."""
        self.platform.latest(sandbox).end()

    def client(self, sandbox="box", key=None):
        return Client(self, sandbox, key)


class Client(Wire):
    """Speaks as dunemux does, with the Worker's key or a token."""

    def __init__(self, worker, sandbox, key):
        super().__init__(worker, sandbox)
        self.worker, self.key = worker, key or worker.key

    def _headers(self, headers):
        return super()._headers({"Dunemux-Client": "1", **(headers or {})})

    def call(self, method, path="", body=None, expect=200, headers=None):
        """Checks the status, and gives the reply's JSON. An empty path is the sandbox itself."""
        reply = self.request(method, path or f"/v1/sandbox/{self.sandbox}", body, headers)
        assert reply.status == expect, (method, path, reply)
        return reply.json() if reply.body else None

    def start(self, expect=200, **settings):
        return self.call("PUT", body=settings, expect=expect)

    def stop(self, expect=204):
        return self.call("POST", "stop", expect=expect)

    def listing(self):
        return {entry["name"]: entry for entry in self.call("GET", "/v1/sandboxes")["sandboxes"]}

    def listed(self, condition):
        """Waits until the registry's entry meets `condition`, without asking the sandbox."""

        def entry():
            found = self.listing().get(self.sandbox)
            return found if found and condition(found) else None

        return wait_until(entry, self.listing)

    def sh(self, script):
        return self.run("sh", "-c", script).output().decode()
