"""Buckets on the Worker. Its containers have no FUSE, so in them s3fs only notes its arguments."""

import contextlib
import http.client
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from support.s3_server import KEY_ID, SECRET, S3Server, needs_fuse
from support.serving import serve_http
from support.sockets import Listener

GATEWAY = "buckets.dunemux.internal"
KEYS = {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET}
PATH = "/workspace/data"
STAND_INS = {
    "s3fs": 'printf "%s\\n" "$@" >/workspace/s3fs; echo "dunemux-bucket $2 " >/run/mounts',
    "grep": '[ "$3" = /proc/mounts ] && set -- "$1" "$2" /run/mounts; exec /usr/bin/grep "$@"',
    "umount": "rm /run/mounts",
}


class Mounter:
    def __init__(self, dmx, worker, url="http://127.0.0.1:1", **settings):
        """Whatever the URL, the Worker's requests go to `worker.on_outbound`."""
        self.dmx, self.worker, self.url, self.box = dmx, worker, url, worker.client()
        self.box.start(**settings)
        dmx.use(worker.url, worker.key)
        worker.on_outbound = lambda exchange: exchange.reply(200, "fine")
        for name, script in STAND_INS.items():
            self.install(name, script)

    def install(self, name, script):
        program = self.worker.platform.latest("box").folder / "bin" / name
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)

    def mount(self, *words, source="s3://photos/2026", env=KEYS):
        words = ["mount", "box", source, PATH, "--url", self.url, *words]
        return self.dmx.run(*words, env=env, check=False)

    def s3fs_arguments(self):
        return (self.worker.workspace("box") / "s3fs").read_text().splitlines()

    def send(self, method, target, headers=None, body=None):
        """As the container's proxy hands a request to workerd."""
        port = self.worker.platform.latest("box").egress["port"]
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.set_tunnel("127.0.0.1", 80, {"X-Hostname": GATEWAY})
            connection.request(method, target, body, {"host": GATEWAY, **(headers or {})})
            reply = connection.getresponse()
            return reply, reply.read()

    def status(self, method, target, headers=None):
        label = urlsplit(self.s3fs_arguments()[3].split(",")[0].removeprefix("url=")).path
        return self.send(method, label + target, headers)[0].status


@pytest.mark.parametrize("settings", [{}, {"allowHosts": ["api.example.com"]}])
def test_a_mount_is_signed_outside_and_comes_back_at_each_start(dmx, worker, settings):
    mounter = Mounter(dmx, worker, **settings)
    assert mounter.mount().err == ""
    arguments = mounter.s3fs_arguments()
    assert arguments[:2] == ["photos:/2026", PATH]
    (worker.workspace("box") / "s3fs").unlink()
    mounter.box.stop()
    mounter.box.start()
    worker.deploy()
    assert mounter.s3fs_arguments() == arguments
    facts = {"path": PATH, "bucket": "photos", "prefix": "/2026", "readOnly": False}
    assert dmx.json("mount", "box") == [{**facts, "url": mounter.url}]

    assert mounter.status("PUT", "/photos/2026/a%20b", {"x-amz-acl": "public-read"}) == 200
    sent = worker.sent_out[-1]
    assert sent.path == "/photos/2026/a%20b" and "x-amz-acl" not in sent.headers
    assert f"Credential={KEY_ID}/" in sent.headers["authorization"]
    instance = worker.platform.latest("box")
    replies = [mounter.box.call("GET", path) for path in ("", "/v1/sandboxes", "/v1/mounts/box")]
    log = (worker.folder / "workerd.log").read_text()
    shown = str([instance.config, instance.commands, replies, log])
    assert SECRET not in shown and KEY_ID not in shown

    dmx.run("unmount", "box", PATH)
    assert mounter.status("GET", "/photos/2026/a") == 403 and dmx.json("mount", "box") == []


def test_the_gateway_keeps_to_the_bucket_prefix_and_access(dmx, worker):
    mounter = Mounter(dmx, worker)
    mounter.mount("--read-only")
    worker.sent_out.clear()
    for target in ("/other/2026/a", "/photos/2026x", "/photos/2026/..%2Fa", "/photos/%ff"):
        assert mounter.status("GET", target) == 403
    assert mounter.status("GET", "/photos?policy") == 403
    assert mounter.status("GET", "/photos/2026/a?acl") == 403
    assert mounter.status("PUT", "/photos/2026/a") == mounter.status("DELETE", "/photos") == 403
    assert mounter.status("GET", "/photos/2026/a", {"x-amz-copy-source": "/other/a"}) == 403
    assert worker.sent_out == []
    assert mounter.status("GET", "/photos/?prefix=2025/", {"content-length": "0"}) == 200
    assert worker.sent_out[0].query == {"prefix": "2026/"}


def test_each_failure_is_named_and_stores_nothing(dmx, worker):
    mounter = Mounter(dmx, worker)
    mounter.install("s3fs", "exit 1")
    assert "s3fs failed" in mounter.mount().err
    worker.on_outbound = lambda exchange: exchange.reply(403, "<Code>InvalidAccessKeyId</Code>")
    assert "were refused (InvalidAccessKeyId)" in mounter.mount().err
    worker.on_outbound = lambda exchange: exchange.reply(404, "<Code>NoSuchBucket</Code>")
    assert 'no bucket "photos"' in mounter.mount().err
    token = mounter.box.call("POST", "/v1/tokens", {"pattern": "box", "write": True})["token"]
    assert "a token cannot mount" in mounter.mount(env={**KEYS, "SANDBOX_API_KEY": token}).err
    assert dmx.json("mount", "box") == []


def test_a_stop_tells_of_an_open_file_that_was_not_sent(dmx, worker):
    mounter = Mounter(dmx, worker)
    mounter.mount()
    mounter.install("sync", "exit 1")
    dmx.run("exec", "box", "--", "sh", "-c", f"exec >{PATH}/open 2>&1; setsid sleep 600 &")
    assert "has stopped, but not all" in dmx.run("stop", "box", "--yes", check=False).err
    assert f"not all was written to {PATH}" in mounter.box.call("GET")["notice"]


def relay(exchange, reply, body):
    skipped = ("transfer-encoding", "connection")
    headers = {name.lower(): value for name, value in reply.getheaders()}
    exchange.reply(reply.status, body, {k: v for k, v in headers.items() if k not in skipped})


@pytest.mark.slow
@needs_fuse
@pytest.mark.skipif(not shutil.which("s3fs"), reason="needs s3fs")
def test_real_s3fs_reads_and_writes_a_real_server_through_the_gateway(dmx, worker, tmp_path):
    def to_server(exchange):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", s3.port)) as connection:
            connection.request(exchange.method, exchange.target, exchange.body, exchange.headers)
            reply = connection.getresponse()
            relay(exchange, reply, reply.read())

    def to_gateway(exchange):
        target = exchange.target.removeprefix(f"http://{GATEWAY}")
        headers = {k: v for k, v in exchange.headers.items() if k != "expect"}
        relay(exchange, *mounter.send(exchange.method, target, headers, exchange.body))

    s3, folder = S3Server(tmp_path / "s3"), tmp_path / "mounted"
    folder.mkdir()
    with contextlib.ExitStack() as stack:
        s3.start()
        stack.callback(s3.stop)
        mounter = Mounter(dmx, worker, s3.url)
        worker.on_outbound = to_server
        assert "were refused" in mounter.mount(env={**KEYS, "AWS_SECRET_ACCESS_KEY": "wrong"}).err
        assert mounter.mount().err == ""
        proxy = Listener(lambda connection: serve_http(connection, to_gateway))
        stack.callback(proxy.close)
        source, _, _, options = mounter.s3fs_arguments()
        env = dict.fromkeys(["AWSACCESSKEYID", "AWSSECRETACCESSKEY", *KEYS], "none")
        env.update(PATH=os.environ["PATH"], http_proxy=f"http://127.0.0.1:{proxy.port}")
        stack.callback(subprocess.run, ["umount", "-l", folder])
        subprocess.run(["s3fs", source, folder, "-o", options], env=env, check=True)

        large = os.urandom(30 << 20)
        assert (folder / "a.txt").read_text() == "from the bucket"
        (folder / "large (1) é+").write_bytes(large)
        (folder / "a.txt").rename(folder / "b.txt")
        assert sorted(os.listdir(folder)) == ["b.txt", "large (1) é+"]
        assert (s3.files / "2026/large (1) é+").read_bytes() == large
        assert f"dunemux-bucket {folder} " in Path("/proc/mounts").read_text()
