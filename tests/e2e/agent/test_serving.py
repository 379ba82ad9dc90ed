"""The command line, the key, and HTTP as clients really send it."""

import contextlib
import http.client
import os
import re
import socket
import ssl
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from e2e.agent.helpers import Client
from support.installation import AGENT
from support.waiting import PATIENCE, wait_until

KEY = "a-key-for-the-test"


@contextlib.contextmanager
def started(*arguments, key=KEY, **popen):
    """An agent outside any sandbox. Yields it and the address that it announced."""
    environment = {"PATH": os.environ["PATH"], **({"SANDBOX_API_KEY": key} if key else {})}
    command = [AGENT, *arguments]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, **popen) as process:
        try:
            yield process, process.stdout.readline().decode().removeprefix("listening on ").strip()
        finally:
            process.terminate()
        assert process.wait(PATIENCE) == 0


def client_of(address):
    return Client(SimpleNamespace(port=int(address.rsplit(":", 1)[1]), key=KEY))


def connect(agent):
    return socket.create_connection(("127.0.0.1", agent.port), timeout=PATIENCE)


def head(agent, line, *headers):
    lines = [f"{line} HTTP/1.1", "Host: x", f"Authorization: Bearer {agent.key}", *headers]
    return "\r\n".join([*lines, "", ""]).encode()


def read_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read()


@pytest.mark.parametrize(
    "arguments, key, status, cause",
    [
        (["--listen", "127.0.0.1:0"], "", 1, "SANDBOX_API_KEY"),
        (["--listen", "127.0.0.1:0"], " \n", 1, "SANDBOX_API_KEY"),
        ([], KEY, 2, "--listen"),
        (["--listen", "8080"], KEY, 2, "127.0.0.1:8080"),
        (["--listen", "127.0.0.1:99999"], KEY, 2, "99999"),
        (["--listen", "fd:0"], KEY, 2, "not a listening socket"),
        (["--listen", "unix:" + "x" * 200], KEY, 2, "107 bytes"),
        (["--listen", "127.0.0.1:0", "--workspace", "/no/such"], KEY, 1, "/no/such"),
        (["--listen", "127.0.0.1:0", "--cert", "/no/such"], KEY, 1, "/no/such"),
        (["--listen", "127.0.0.1:0", "--cert", "/etc/passwd"], KEY, 1, "PEM"),
        (["--port", "1"], KEY, 2, "--port"),
    ],
)
def test_it_says_why_it_will_not_start(arguments, key, status, cause):
    result = subprocess.run(
        [AGENT, *arguments], env={"SANDBOX_API_KEY": key}, stdin=subprocess.DEVNULL,
        capture_output=True, text=True, timeout=PATIENCE,
    )
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    assert cause in result.stderr and "Sanitizer" not in result.stderr


def test_it_listens_on_the_given_address_alone(agent):
    tables = Path("/proc/net/tcp").read_text() + Path("/proc/net/tcp6").read_text()
    listening = re.findall(rf": (\w+):{agent.port:04X} \w+:0000 0A", tables)
    assert listening == ["0100007F"]


def test_every_route_but_health_needs_the_key(client):
    paths = client.request("GET", "/v1/openapi.json").json()["paths"]
    routes = [(method.upper(), path) for path in paths for method in paths[path]]
    assert len(routes) > 30
    for method, path in [*routes, ("GET", "/unknown")]:
        reply = client.request(method, re.sub("{.*?}", "x", path), None, {"Authorization": None})
        assert reply.status == (200 if path == "/health" else 401), path


def test_the_key_is_out_of_reach_of_programs(agent, client):
    log = client.run("sh", "-c", "env; cat /proc/1/environ /proc/1/cmdline; : </proc/1/mem")
    assert b"--listen" in log.output() and agent.key.encode() not in log.output()
    assert b"mem: Permission denied" in log.output("stderr")


def test_a_unix_socket_is_private_needs_no_key_and_replaces_a_stale_one(tmp_path):
    path = tmp_path / "s"
    for _ in range(2):
        with started("--listen", "unix:s", key=None, cwd=tmp_path):
            assert path.stat().st_mode & 0o777 == 0o600
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(str(path))
                connection.sendall(b"GET /v1/sandbox/x/terminals HTTP/1.1\r\n\r\n")
                assert read_reply(connection) == (200, b"[]")


def test_an_inherited_tcp_socket_still_needs_the_key():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        fd = listener.fileno()
        with started("--listen", f"fd:{fd}", pass_fds=[fd]) as (_, address):
            client = client_of(address)
            assert client.request("GET", "running").status == 200
            assert client.request("GET", "running", None, {"Authorization": None}).status == 401


def test_another_folder_can_be_the_workspace(tmp_path):
    (tmp_path / "sub").mkdir()
    with started("--listen", "127.0.0.1:0", "--workspace", tmp_path) as (_, address):
        client = client_of(address)
        client.request("PUT", "file/workspace/sub/file", b"here")
        assert (tmp_path / "sub/file").read_bytes() == b"here"
        assert client.run("cat", "file", cwd="/workspace/sub").output() == b"here"
        job = client.job(client.terminal("sleep", "100", cwd="sub"))
        assert job["cwd"] == job["directory"] == "/workspace/sub"


def test_stopping_it_ends_what_it_started(tmp_path):
    with started("--listen", "127.0.0.1:0", "--workspace", tmp_path) as (_, address):
        script = "trap '' TERM HUP; setsid sleep 100 >/dev/null 2>&1 & echo $!"
        daemon = int(client_of(address).run("sh", "-c", script).output())
    wait_until(lambda: not Path(f"/proc/{daemon}").exists())


def test_it_serves_tls(tmp_path):
    certificate, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1".split() + ["-out", certificate, "-keyout", key],
        check=True, capture_output=True,
    )
    data = os.urandom(2_000_000)
    options = ["--workspace", tmp_path, "--cert", certificate, "--cert-key", key]
    with started("--listen", "127.0.0.1:0", *options) as (_, address):
        context = ssl.create_default_context(cafile=certificate)
        connection = http.client.HTTPSConnection(address, context=context, timeout=PATIENCE)
        for method, body, expected in (("PUT", data, b'{"ok":true}'), ("GET", None, data)):
            headers = {"Authorization": f"Bearer {KEY}"}
            connection.request(method, "/v1/sandbox/x/file/workspace/f", body, headers)
            assert connection.getresponse().read() == expected
        connection.close()


def test_one_connection_carries_every_kind_of_request(agent):
    file = "/v1/sandbox/x/file/workspace/f"
    with connect(agent) as connection:
        for request, status in [
            (head(agent, f"PUT {file}", "Content-Length: 0"), 200),
            (head(agent, f"GET {file}"), 200),
            (head(agent, f"PUT {file}", "Content-Length: 2") + b"hi", 200),
            (head(agent, "POST /v1/sandbox", "Content-Length: 0"), 200),
            (head(agent, "GET /v1/sandbox/x/fs/list"), 200),
            (head(agent, "GET /nothing"), 404),
            (head(agent, "POST /v1/sandbox"), 200),
        ]:
            connection.sendall(request)
            assert read_reply(connection)[0] == status, request
        assert connection.recv(1) == b""


def test_a_client_that_expects_100_continue_gets_it(agent):
    request = "PUT /v1/sandbox/x/file/workspace/f", "Content-Length: 2", "Expect: 100-continue"
    with connect(agent) as connection:
        connection.sendall(head(agent, *request))
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"hi")
        assert read_reply(connection)[0] == 200


@pytest.mark.parametrize(
    "line, header, status",
    [
        ("PUT /v1/sandbox/x/file/workspace/f", "Transfer-Encoding: chunked", 411),
        ("PUT /v1/sandbox/x/file/workspace/f", "Content-Length: -5", 400),
        ("PUT /v1/sandbox/x/file/workspace/a&b", "Content-Length: 0", 400),
        ("POST /v1/sandbox/x/terminals", "Content-Length: 99999999999", 413),
        ("GET /v1/sandbox/NO/running", "Accept: */*", 400),
        ("GET /v1/sandbox/x/terminals", "Upgrade: websocket", 400),
    ],
)
def test_a_request_that_cannot_be_served_exactly_is_refused(agent, workspace, line, header, status):
    with connect(agent) as connection:
        connection.sendall(head(agent, line, header))
        assert read_reply(connection)[0] == status
    assert os.listdir(workspace) == []


def test_malformed_requests_do_no_harm(agent, client):
    for request in [
        b"\0\xff garbage\r\n\r\n",
        head(agent, "CONNECT x:1"),
        head(agent, "GET /%00"),
        head(agent, "GET /%zz"),
        head(agent, "GET /" + "x" * 100000),
        head(agent, "GET /health", "Upgrade: h2c"),
        head(agent, "GET /health", "Upgrade: other"),
        head(agent, "GET /health") * 3,
        head(agent, "POST /v1/sandbox/x/terminals", "Content-Length: 50") + b"{",
    ]:
        with connect(agent) as connection, contextlib.suppress(ConnectionError):
            connection.sendall(request)
            with contextlib.suppress(OSError):  # the agent may have reset it already
                connection.shutdown(socket.SHUT_WR)
            while connection.recv(4096):
                pass
        assert client.request("GET", "/health").status == 200


def test_a_browser_can_carry_a_token_among_its_subprotocols(client):
    offer = {"Sec-WebSocket-Protocol": "dunemux, token.abc"}
    assert client.connect(client.terminal(), offer).receive() == {"type": "ready"}


def test_an_oversized_message_closes_only_its_socket(client):
    terminal = client.terminal()
    socket = client.connect(terminal)
    with contextlib.suppress(OSError):
        socket.send(bytes(17 << 20))
    assert socket.until_closed().code in (1009, 1006)
    client.connect(terminal).until_output(b"$ ")


def test_a_follower_that_leaves_is_let_go_at_once(agent, client):
    process = client.create("processes", argv=["sleep", "100"])["id"]
    with connect(agent) as connection:
        connection.sendall(head(agent, f"GET /v1/sandbox/x/processes/{process}/logs?follow=true"))
        assert connection.recv(4096).startswith(b"HTTP/1.1 200")
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(4096) == b""


def test_a_request_sent_the_moment_a_reply_is_whole_is_not_lost(agent, workspace):
    (workspace / "empty").touch()
    (workspace / "large").write_bytes(bytes(3_000_000))
    with connect(agent) as connection:
        for name in ["empty"] * 100 + ["large"] * 20:
            connection.sendall(head(agent, f"GET /v1/sandbox/x/file/workspace/{name}"))
            assert read_reply(connection)[0] == 200
