"""A real proxy, Debian's tinyproxy, carries HTTP and WebSockets alike."""

import contextlib
import socket
import subprocess

import pytest

from support.sockets import Listener, free_port, in_background
from support.waiting import wait_until

# Without it, nothing that the tests can listen on would go through a proxy.
EVEN_LOOPBACK = {"no_proxy": "<-loopback>"}


class Proxy:
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"http://me:hunter2@127.0.0.1:{self.port}"
        self._log, config = folder / "proxy.log", folder / "proxy.conf"
        self._log.touch()
        config.write_text(
            f'Listen 127.0.0.1\nPort {self.port}\nBasicAuth me hunter2\nLogFile "{self._log}"\n'
        )
        self.process = subprocess.Popen(["tinyproxy", "-d", "-c", config])
        wait_until(lambda: "Accepting connections" in self._log.read_text(), self._log.read_text)

    def requests(self):
        lines = self._log.read_text().splitlines()
        return [line.rsplit("): ", 1)[1] for line in lines if "Request (file" in line]


@pytest.fixture
def proxy(tmp_path):
    running = Proxy(tmp_path)
    yield running
    running.process.kill()
    running.process.wait()


def test_https_proxy_carries_both(front, authority, proxy, converse):
    converse("--ca-file", authority.path, env={"https_proxy": proxy.url, **EVEN_LOOPBACK})
    assert set(proxy.requests()) == {f"CONNECT localhost:{front.port} HTTP/1.1"}
    wait_until(lambda: len(proxy.requests()) == front.connections, proxy.requests)


def test_http_proxy_carries_both(dmx, agent, proxy, converse):
    dmx.use(agent.url, agent.key)
    converse(env={"http_proxy": proxy.url, **EVEN_LOOPBACK})
    assert {"GET", "POST", "CONNECT"} <= {request.split()[0] for request in proxy.requests()}


def test_no_request_goes_to_a_connection_that_the_proxy_has_closed(dmx, agent, proxy):
    """tinyproxy closes after each reply, unannounced. Here that news always comes too late."""

    def pass_replies(upstream, client):
        with contextlib.suppress(OSError):
            while data := upstream.recv(1 << 16):
                client.sendall(data)

    def carry(client):
        with socket.create_connection(("127.0.0.1", proxy.port)) as upstream:
            in_background(pass_replies, upstream, client)
            sent = b""
            while data := client.recv(1 << 16):
                sent += data
                if sent.count(b" HTTP/1.1\r\n") > 1:
                    break
                upstream.sendall(data)

    dmx.use(agent.url, agent.key)
    with contextlib.closing(Listener(carry)) as distant:
        env = {"http_proxy": f"http://me:hunter2@127.0.0.1:{distant.port}", **EVEN_LOOPBACK}
        dmx.run("new", "default/far", "-d", "--", "sleep", "1000", env=env)
    assert "far" in dmx.run("ls", "default").out


@pytest.mark.parametrize("exceptions", ["", "<-loopback>,localhost"], ids=["loopback", "no_proxy"])
def test_exceptions_hold_for_both(front, authority, proxy, converse, exceptions):
    variables = dict.fromkeys(["https_proxy", "http_proxy", "all_proxy"], proxy.url)
    converse("--ca-file", authority.path, env={**variables, "no_proxy": exceptions})
    assert proxy.requests() == []


def test_a_local_sandbox_never_uses_a_proxy(proxy, converse):
    converse(env={"http_proxy": proxy.url, "all_proxy": proxy.url, **EVEN_LOOPBACK})
    assert proxy.requests() == []


def test_a_proxy_that_refuses_or_is_gone_is_named_without_its_password(dmx, front, proxy):
    def complaint(url):
        return dmx.run("ls", env={"https_proxy": url, **EVEN_LOOPBACK}, check=False).err

    anonymous = complaint(f"http://127.0.0.1:{proxy.port}")
    assert "the proxy would not connect" in anonymous and "407" in anonymous
    malformed = complaint("http://me:hunter2@[")
    assert "proxy" in malformed and "hunter2" not in malformed
    proxy.process.kill()
    proxy.process.wait()
    gone = complaint(proxy.url)
    assert f"cannot connect to the proxy 127.0.0.1:{proxy.port}" in gone and "hunter2" not in gone
