"""Against kubectl and a real API server. A stand-in for the kubelet runs each container's shell."""

import contextlib
import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
from urllib.parse import parse_qs, urlsplit

import pytest
from wsproto import ConnectionType, WSConnection, events

from support.background import end_processes
from support.sockets import Listener, free_port, in_background
from support.waiting import wait_until

pytestmark = pytest.mark.slow

STDIN, STDOUT, STDERR, STATUS = range(4)


class Kubelet:
    """Serves /exec/NAMESPACE/POD/CONTAINER, in the folder POD/CONTAINER."""

    def __init__(self, root):
        self.root = root
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._tls.load_cert_chain(root / "cert", root / "key")
        self.listener = Listener(self._serve)

    def _serve(self, plain):
        # One thread may use a TLS socket at a time, so it is read only once it has data.
        connection, lock = self._tls.wrap_socket(plain.dup(), server_side=True), threading.Lock()
        connection.settimeout(None)
        websocket = WSConnection(ConnectionType.SERVER)

        def send(event):
            with lock:
                connection.sendall(websocket.send(event))

        def pass_on(pipe, stream):
            with contextlib.suppress(OSError):
                while data := pipe.read(1 << 15):
                    send(events.BytesMessage(bytes([stream]) + data))

        process, message = None, b""
        with contextlib.suppress(OSError), connection:
            while plain.recv(1, socket.MSG_PEEK):
                with lock:
                    websocket.receive_data(connection.recv(1 << 16))
                for event in websocket.events():
                    if isinstance(event, events.Request):
                        send(events.AcceptConnection(subprotocol="v5.channel.k8s.io"))
                        process = self._run(urlsplit(event.target))
                        in_background(pass_on, process.stdout, STDOUT)
                        in_background(pass_on, process.stderr, STDERR)
                    elif isinstance(event, events.Ping):
                        send(event.response())
                    elif isinstance(event, events.BytesMessage):
                        message += event.data
                        if event.message_finished:
                            if message[0] == STDIN:
                                process.stdin.write(message[1:])
                            message = b""
        if process:
            process.stdin.close()
            process.wait()

    def _run(self, url):
        home = self.root.joinpath(*url.path.split("/")[-2:])
        home.mkdir(parents=True, exist_ok=True)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(parse_qs(url.query)["command"], bufsize=0, cwd=home,
                                env={"HOME": home, "PATH": "/usr/bin:/bin"}, **pipes)


def find_programs(root):
    """The folder of kube-apiserver, with etcd and kubectl beside it."""
    if found := shutil.which("kube-apiserver"):
        return os.path.dirname(found)
    subprocess.run(["micromamba", "create", "-qy", "-p", root / "programs", "-c", "conda-forge",
                    "kubernetes-server", "kubernetes-client", "etcd"], check=True)
    return root / "programs/bin"


@pytest.fixture
def cluster(dmx):
    root = dmx.root / "cluster"
    root.mkdir()
    programs = find_programs(root)
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", root / "key",
                    "-out", root / "cert"], check=True, capture_output=True)
    (root / "tokens").write_text("token,me,1,system:masters\n")
    etcd, peers, port = f"http://127.0.0.1:{free_port()}", free_port(), free_port()
    (root / "config").write_text(json.dumps({
        "clusters": [{"name": "test", "cluster": {
            "server": f"https://127.0.0.1:{port}", "certificate-authority": f"{root}/cert"}}],
        "users": [{"name": "me", "user": {"token": "token"}}],
        "contexts": [{"name": "arn:cluster/prod", "context": {"cluster": "test", "user": "me"}}],
    }))
    dmx.env.update(PATH=f"{programs}:{dmx.env['PATH']}", KUBECONFIG=f"{root}/config")
    servers = [
        ["etcd", f"--data-dir={root}/etcd", f"--listen-client-urls={etcd}", "--unsafe-no-fsync",
         f"--advertise-client-urls={etcd}", f"--listen-peer-urls=http://127.0.0.1:{peers}"],
        ["kube-apiserver", f"--etcd-servers={etcd}", f"--secure-port={port}",
         "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
         "--endpoint-reconciler-type=none", f"--token-auth-file={root}/tokens",
         f"--tls-cert-file={root}/cert", f"--tls-private-key-file={root}/key",
         f"--service-account-key-file={root}/key", f"--service-account-signing-key-file={root}/key",
         "--service-account-issuer=test", "--disable-admission-plugins=ServiceAccount",
         "--feature-gates=TranslateStreamCloseWebsocketRequests=false"],
    ]

    def kubectl(*arguments, item=None):
        return subprocess.run(["kubectl", "--context=arn:cluster/prod", *arguments], env=dmx.env,
                              input=json.dumps(item).encode(), capture_output=True).returncode == 0

    def create(kind, name, status=None, **fields):
        item = {"apiVersion": "v1", "kind": kind, **fields}
        item["metadata"] = {"name": name, **fields.get("metadata", {})}
        assert kubectl("create", "-n", "jobs", "--validate=false", "-f", "-", item=item)
        assert not status or kubectl("patch", "-n", "jobs", kind, name, "--subresource=status",
                                     "--type=merge", "-p", json.dumps({"status": status}))

    with contextlib.ExitStack() as stack:
        for argv in servers:
            server = subprocess.Popen(argv, env=dmx.env, stderr=subprocess.DEVNULL)
            stack.enter_context(server)
            stack.callback(server.kill)
        kubelet = Kubelet(root)
        stack.callback(kubelet.listener.close)
        stack.callback(end_processes, dmx.root, "--connector")
        wait_until(lambda: kubectl("get", "--raw", "/readyz"), timeout=200)
        create("Namespace", "jobs")
        create("Node", "node", {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet.listener.port}}})
        spec = {"nodeName": "node",
                "containers": [{"name": name, "image": "none"} for name in ("sidecar", "main")]}
        chosen = {"annotations": {"kubectl.kubernetes.io/default-container": "main"}}
        create("Pod", "api.v2", {"phase": "Running"}, spec=spec, metadata=chosen)
        create("Pod", "pending", spec=spec)
        yield root


def test_a_running_pod_means_its_default_container(dmx, cluster):
    dmx.run("endpoint", "add", "pods", "k8s://arn:cluster/prod/jobs")
    assert [each["name"] for each in dmx.json("-e", "pods", "ls")] == ["api.v2"]
    home = cluster / "api.v2/main"
    assert list(home.glob("*")) == []

    data = os.urandom(3_000_000)
    (dmx.home / "file").write_bytes(data)
    dmx.run("cp", "file", "api.v2@pods:sent")
    dmx.run("new", "api.v2@pods/shell", "-d", "--", "sh", "-c", "echo $HOME; cat")
    end_processes(dmx.root, "--connector")
    wait_until(lambda: "api.v2/main" in dmx.run("capture", "api.v2@pods/shell").out)
    assert dmx.run("exec", "api.v2@pods", "--", "cat", "sent").stdout == data
    assert "pending" in dmx.run("exec", "pending@pods", "--", "true", check=False).err
