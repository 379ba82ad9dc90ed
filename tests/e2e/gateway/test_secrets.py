"""--secret and `secret`: the host gets the value, and the sandbox never does."""

import base64
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from e2e.gateway.world import API

VALUE = "sk-real-0123456789"
PASSPHRASE = {"DUNEMUX_PASSPHRASE": "open sesame"}
# Sends bytes over TLS to HOST under the name SNI, with $KEY for @KEY@, and prints the reply.
SEND = """
import os, socket, ssl, sys
host, name, request = sys.argv[1:]
context = ssl.create_default_context()
context.verify_flags |= ssl.VERIFY_X509_STRICT
context.check_hostname = name == host
plain = socket.create_connection((host, 443))
try:
    with context.wrap_socket(plain, server_hostname=name or None) as connection:
        connection.sendall(request.replace("@KEY@", os.environ["KEY"]).encode())
        print(connection.makefile().read())
except OSError as error:
    print(type(error).__name__)
"""
AUTHORIZED = "Authorization: Bearer @KEY@\r\nConnection: close\r\n"


def send(world, request, host=API, name=None):
    return world.python(SEND, host, host if name is None else name, request)


def get(world, host=API):
    return send(world, f"GET / HTTP/1.1\r\nHost: {host}\r\n{AUTHORIZED}\r\n", host)


def test_the_value_replaces_the_placeholder_in_headers_for_keys_alone(world):
    world.new("--secret", f"KEY@{API}", env={"KEY": VALUE + "\r\n"})
    placeholder = world.inside("printenv", "KEY")
    basic = base64.b64encode(f"git:{placeholder}".encode()).decode()
    reply = send(world, (
        f"POST /?key=@KEY@ HTTP/1.1\r\nHost: {API}\r\nx-api-key: @KEY@\r\nUser-Agent: @KEY@\r\n"
        "Idempotency-Key: @KEY@\r\nTransfer-Encoding: chunked\r\n\r\n"
        f"{len(placeholder):x};a=b\r\n@KEY@\r\n0\r\nAuthorization: @KEY@\r\n\r\n"
        f"GET / HTTP/1.1\r\nHost: {API.upper()}:443\r\nAuthorization: Basic {basic}\r\n\r\n"
        f"GET / HTTP/1.1\r\nHost: {API}\r\n{AUTHORIZED}\r\n"
    ))
    assert reply.count("200 OK") == 3
    first, second, third = world.heard("http")
    assert first["headers"].pop("x-api-key") == VALUE
    assert VALUE not in json.dumps(first) and first["body"] == placeholder
    assert base64.b64decode(second["headers"]["Authorization"][6:]).decode() == f"git:{VALUE}"
    assert third["headers"]["Authorization"] == f"Bearer {VALUE}"


def test_the_value_is_in_no_file_argv_or_environment(world, dmx):
    (dmx.home / "dotenv").write_text(f"KEY={VALUE}\n")
    world.dunemux("--debug", dmx.root / "debug", "new", "box", "-d", "--secret", f"KEY@{API}",
                  "--env", "KEY", "--", "cat", env={"KEY": VALUE})
    assert "200 OK" in get(world)
    seen = dmx.run("exec", "box", "--env-file", "dotenv", "--", "sh", "-c",
                   "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline /run/dunemux/*.pem",
                   check=False).out
    assert "KEY=dunemux-secret-" in seen and VALUE not in seen and "PRIVATE KEY" not in seen
    files = [path for path in dmx.root.rglob("*") if path.is_file()]
    files += [world.process("gateway") / "cmdline", world.process("launcher") / "cmdline"]
    holding = {path.name for path in files if VALUE.encode() in Path(path).read_bytes()}
    assert holding == {"heard", "dotenv"}


def test_no_trick_sends_the_value_anywhere_else(world):
    world.new("--secret", f"KEY@{API}", "--allow-host", "other.example", env={"KEY": VALUE})
    head = f"Host: {API}\r\n{AUTHORIZED}"
    for request in [
        f"GET / HTTP/1.1\r\nHost: other.example\r\n{AUTHORIZED}\r\n",
        f"GET / HTTP/1.1\r\nHost: other.example\r\n{head}\r\n",
        f"GET / HTTP/1.0\r\n{AUTHORIZED}\r\n",
        f"GET https://other.example/ HTTP/1.1\r\n{head}\r\n",
        f"TRACE / HTTP/1.1\r\n{head}\r\n",
        f"GET / HTTP/1.1\r\n{head}Content-Length: 4\r\n\r\nPOST",
        f"POST / HTTP/1.1\r\n{head}Content-Length: 4\r\nTransfer-Encoding: chunked\r\n\r\n",
    ]:
        assert "403 Forbidden" in send(world, request), request
    for name in ("other.example", ""):
        assert "200" not in send(world, f"GET / HTTP/1.1\r\n{head}\r\n", name=name)
    assert "SNI" in world.traffic()[API, 443, False]["problem"]
    assert world.heard("http") == []

    world.python(f"""
import os, ssl, urllib.request as web
for url in ("http://{API}/", "https://other.example/"):
    request = web.Request(url, headers={{"Authorization": os.environ["KEY"], "Host": "{API}"}})
    web.urlopen(request, context=ssl._create_unverified_context())
""")
    assert len(world.heard("http")) == 2 and VALUE not in json.dumps(world.heard("http"))


def test_a_gateway_that_is_stopped_and_continued_drops_nothing(world):
    world.new("--secret", f"KEY@{API}", env={"KEY": VALUE})
    gateway = int(world.process("gateway").name)
    with ThreadPoolExecutor() as pool:
        replies = pool.submit(lambda: [get(world) for _ in range(3)])
        while wait([replies], timeout=0.001).not_done:
            os.kill(gateway, signal.SIGSTOP)
            os.kill(gateway, signal.SIGCONT)
    assert [reply.split()[1:2] for reply in replies.result()] == [["200"]] * 3


@pytest.mark.parametrize("host, trusted, cause", [
    ("other.example", True, "hostname mismatch"), (API, False, "unable to get local issuer"),
    ("lan.example", True, "private"),
])
def test_a_host_that_is_not_verified_gets_nothing(world, host, trusted, cause):
    if not trusted:
        world.env.clear()
    world.new("--secret", f"KEY@{host}", env={"KEY": VALUE})
    assert cause in get(world, host) and world.heard("http") == []


def test_authorities_are_found_where_another_distribution_keeps_them(world):
    world.env.clear()
    world.run("mount", "-t", "tmpfs", "none", "/etc/ssl")
    world.run("cp", world.authority.path, "/etc/ssl/cert.pem")
    world.new("--secret", f"KEY@{API}", env={"KEY": VALUE})
    assert "200 OK" in get(world)


def test_a_session_with_one_host_does_not_vouch_for_another(world):
    world.new("--secret", f"KEY@{API},KEY@other.example", env={"KEY": VALUE})
    assert "200 OK" in get(world) and "200 OK" in get(world)
    assert "hostname mismatch" in get(world, "other.example")
    assert [entry["resumed"] for entry in world.heard("http")] == [False, True]


def test_a_streamed_reply_arrives_as_it_is_sent(world):
    world.new("--secret", f"KEY@{API}", env={"KEY": VALUE})
    assert world.inside("node", "-e", f"""(async () => {{
        for await (const piece of (await fetch("https://{API}/stream")).body) {{
            process.stdout.write(piece);
            await fetch("https://{API}/release");
        }}
    }})()""") == "first\nlast"


def test_a_stored_secret_is_used_replaced_and_removed(world, dmx):
    dmx.run("secret", "set", "KEY", input=b"old", env=PASSPHRASE)
    pasted = f'\ufeffexport KEY="{VALUE}"\r\n'.encode()
    dmx.run("secret", "set", "KEY", input=pasted, env=PASSPHRASE)
    assert dmx.json("secret", "ls") == [{"name": "KEY"}]
    keys = dmx.root / "state/dunemux/keys.json"
    assert len(json.loads(keys.read_text())["secrets"]) == 1 and VALUE not in keys.read_text()

    locked = world.new("--secret", f"KEY@{API}", check=False)
    assert "KEY" in locked.stderr and "DUNEMUX_PASSPHRASE" in locked.stderr
    world.new("--secret", f"KEY@{API}", env=PASSPHRASE)
    dmx.run("stop", "box", "--yes")
    world.dunemux("exec", "box", "--", "true", env=PASSPHRASE)
    get(world)
    assert world.heard("http")[0]["headers"]["Authorization"] == f"Bearer {VALUE}"

    dmx.run("stop", "box", "--yes")
    dmx.run("secret", "rm", "KEY")
    assert dmx.json("secret", "ls") == [] and "secrets" not in keys.read_text()
    assert "the secret KEY has no value" in world.new(check=False).stderr


def test_set_restarts_for_a_new_secret_only_if_it_has_a_value_and_unsets_one_at_once(world):
    world.new("--allow-host", API)
    agent, secret = world.process("agent"), ("--secret", f"KEY@{API}")
    assert "has no value" in world.dunemux("set", "box", *secret, "--yes", check=False).stderr
    assert world.process("agent") == agent and agent.exists()
    world.dunemux("set", "box", *secret, "--yes", env={"KEY": VALUE})
    get(world)
    world.dunemux("set", "box", "--unset", "secret")
    fetch = f"fetch('https://{API}/', {{headers: {{authorization: process.env.KEY}}}})"
    world.inside("node", "-e", fetch)
    assert [VALUE in str(entry) for entry in world.heard("http")] == [True, False]


def test_a_value_in_the_wrong_place_or_form_is_refused_and_not_repeated(dmx):
    for arguments, options in [
        (("secret", "set", "KEY", VALUE), {}),
        (("secret", "set", f"KEY={VALUE}"), {}),
        (("secret", "set", "KEY"), {"input": f"{VALUE}\nX-Other: b".encode()}),
        (("new", "box", "-d", "--secret", f"KEY={VALUE}@{API}"), {}),
        (("new", "box", "-d", "--secret", f"KEY@{API}"), {"env": {"KEY": f"{VALUE}\r\nA: b"}}),
    ]:
        result = dmx.run(*arguments, check=False, **options)
        assert result.returncode == 2 and VALUE not in result.err, arguments
    assert dmx.json("ls") == dmx.json("secret", "ls") == []
