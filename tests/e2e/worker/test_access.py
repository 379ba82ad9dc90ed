"""The key, tokens and links: what each opens, and every refusal."""

import json
import queue
import secrets
import socket

import pytest

from support.endpoint import sandbox_id
from support.serving import serve_http
from support.sockets import Listener
from support.waiting import wait_until
from support.websocket import Closed
from support.wire import Refused, TerminalSocket
from e2e.worker.runtime import AGENT_PORT

STARTS_JOB = {"argv": ["true"]}
CHANGES = [
    ("PUT", "", None),
    ("DELETE", "", None),
    ("POST", "stop", None),
    ("POST", "terminals", STARTS_JOB),
    ("POST", "processes", STARTS_JOB),
    ("POST", "terminals/t/signal", {"signal": 9}),
    ("POST", "terminals/t/share", None),
    ("DELETE", "terminals/t", None),
    ("POST", "signal", {"pid": 2, "signal": 9}),
    ("PUT", "file/workspace/x", b"x"),
    ("PUT", "fs/part", b"x"),
    ("POST", "fs/remove", None),
    ("POST", "fs/unpack", None),
    ("POST", "snapshots", {"name": "s"}),
    ("PUT", "previews/80", None),
    ("GET", "ports/80/connect", None),
    ("POST", "/v1/tokens", {"pattern": "*"}),
    ("DELETE", "/v1/snapshots/s", None),
]


def issue(owner, pattern="box", **fields):
    return owner.call("POST", "/v1/tokens", {"pattern": pattern, **fields})


def open_link(worker, link, query="client=me"):
    return TerminalSocket(worker.client(key=link["token"]).upgrade(f"/share/socket?{query}"))


def refusal_of(open_socket):
    with pytest.raises(Refused) as refusal:
        open_socket()
    return refusal.value.reply.status


@pytest.fixture
def rogue(worker, box):
    """Gives a function that puts a server of the test's own in the place of the agent."""
    listeners = []

    def replace(handle):
        listeners.append(Listener(lambda connection: serve_http(connection, handle)))
        worker.platform.ports[AGENT_PORT] = listeners[-1].port

    yield replace
    for listener in listeners:
        listener.close()


@pytest.mark.parametrize("key", [None, "short"])
def test_without_a_good_key_it_refuses_everything(worker, key):
    worker.deploy(SANDBOX_API_KEY=key)
    for path in ("/health", "/share/", "/v1/sandboxes", "terminals"):
        for given in (None, f"Bearer {key}", "Bearer undefined"):
            refusal = worker.client().call("GET", path, None, 501, {"Authorization": given})
            assert "wrangler secret put" in refusal["advice"]
    assert worker.stored_objects() == []


def test_a_stranger_creates_no_object_and_starts_no_container(worker):
    forged = f"dmx_{'a' * 12}_zzzzzzzzz_{secrets.token_hex(16)}"
    for key in ("wrong", worker.key[:-1], worker.key + "x", forged, "dmx___"):
        stranger = worker.client(key=key)
        for method, path, body in [*CHANGES, ("GET", "/v1/sandboxes", None)]:
            stranger.call(method, path, body, expect=401)
        stranger.call("GET", "/share/session", expect=401)
        assert refusal_of(lambda: stranger.connect("t")) == 401
        assert refusal_of(lambda: stranger.upgrade("/share/socket")) == 401
    host = {"Host": f"80-{'a' * 24}.previews.test"}
    assert stranger.request("GET", "/", headers=host).status == 404
    assert (worker.stored_objects(), worker.platform.objects) == ([], set())


def test_a_token_reaches_its_pattern_and_nothing_else(worker, box):
    box.call("POST", "snapshots", {"name": "theirs"})
    token = issue(box, "class-*-a", write=True)
    student = worker.client(sandbox_id("class-1-a"), token["token"])
    student.start(404, **{"from": "theirs"})
    student.start()
    assert student.sh("echo mine") == "mine\n"
    assert list(student.listing()) == ["class-1-a"]
    assert student.call("GET", "/v1/snapshots") == {"snapshots": []}
    assert student.call("GET", "/v1/tokens") == {"tokens": []}
    student.call("DELETE", "/v1/snapshots/theirs", expect=404)
    student.call("DELETE", f"/v1/tokens/{token['id']}", expect=404)
    student.call("POST", "/v1/tokens", {"pattern": "class-1-a"}, expect=403)
    for name in ("box", "class-a", "class-1-ab", "xclass-1-a"):
        worker.client(sandbox_id(name), token["token"]).call("GET", "terminals", expect=403)
    assert student.request("GET", "../box/terminals").status == 403


def test_a_new_token_allows_the_default_size_and_no_network(worker):
    owner = worker.client()
    token = issue(owner, write=True)
    assert (token["instance"], token["internet"], token["allowHosts"]) == ("standard-1", False, [])
    student = worker.client(key=token["token"])
    for settings, flag in [
        ({"instance": "standard-2"}, "--instance standard-2"),
        ({"internet": True}, "--internet"),
        ({"allowHosts": ["api.example.com"]}, "--allow-host api.example.com"),
    ]:
        assert flag in student.start(403, **settings)["advice"]
    assert (owner.listing(), worker.platform.instances) == ({}, [])
    student.start(instance="lite", internet=False)
    student.stop()
    student.start(403, instance="standard-4")
    assert student.start(instance="standard-1")["instance"] == "standard-1"


def test_a_token_allows_what_it_was_created_with_and_what_the_key_chose(worker):
    owner = worker.client()
    token = issue(owner, "*", write=True, instance="standard-2", allowHosts=["*.pkg.example"])
    student = worker.client("mine", token["token"])
    for hosts in (["*"], ["pkg.example"], ["*.example"], ["a.pkg.example", "b.example"]):
        student.start(403, allowHosts=hosts)
    student.start(403, internet=True)
    student.start(403, instance="standard-3")
    student.start(instance="standard-2", allowHosts=["a.pkg.example", "*.b.pkg.example"])

    chosen = {"instance": "standard-4", "allowHosts": ["api.example.com"]}
    owner.start(**chosen)
    owner.stop()
    assert worker.client(key=token["token"]).start(**chosen).items() >= chosen.items()

    online = worker.client("online", issue(owner, "*", write=True, internet=True)["token"])
    online.start(403, allowHosts=["api.example.com"])  # which would bring secret headers
    online.start(internet=True)
    owner.call("POST", "/v1/tokens", {"pattern": "*", "internet": True}, expect=400)


def test_a_token_for_a_small_size_creates_no_larger_one_by_default(worker):
    token = issue(worker.client(), "*", write=True, instance="lite")["token"]
    assert worker.client(key=token).start()["instance"] == "lite"
    as_a_bridge = {"Dunemux-Client": None}
    worker.client("woken", token).call("POST", "processes", STARTS_JOB, headers=as_a_bridge)
    assert [options["instance"] for options in worker.calls("start")] == ["lite", "lite"]


def test_a_token_is_listed_without_its_secret_and_outlasts_a_deploy(worker, box):
    token = issue(box)
    secret = token.pop("token")
    assert box.call("GET", "/v1/tokens") == {"tokens": [token]}
    box.call("POST", "/v1/tokens", {"pattern": "a/b"}, expect=400)
    worker.deploy()
    worker.client(key=secret).call("GET", "terminals")
    worker.deploy(SANDBOX_API_KEY="another-key-that-is-long-enough")
    worker.client(key=secret).call("GET", "terminals", expect=401)


def test_a_read_only_token_looks_but_changes_and_wakes_nothing(worker, box):
    box.sh("echo text > file")
    reader = worker.client(key=issue(box)["token"])
    assert reader.request("GET", "file/workspace/file").body == b"text\n"
    assert reader.call("GET", "census")["processes"]
    for method, path, body in CHANGES:
        reader.call(method, path, body, expect=403)
    for path in ("ports/80/connect", "file/workspace/..%2F..%2Fports/80/connect"):
        assert refusal_of(lambda: reader.upgrade(path)) == 403
    box.stop()
    for headers in ({"Dunemux-Wake": "1"}, {"Dunemux-Client": None}):
        reader.call("GET", "file/workspace/file", expect=409, headers=headers)
    assert worker.platform.running() == []


@pytest.mark.parametrize("kind", ["token", "link", "link that types"])
def test_the_worker_filters_each_frame_whatever_the_agent_would_accept(worker, box, rogue, kind):
    writes = kind == "link that types"
    link = box.call("POST", f"terminals/{box.terminal()}/share", {"write": writes})
    reader = worker.client(key=issue(box)["token"])
    heard, queries = [], []

    def obey_anything(exchange):
        queries.append(exchange.query)
        agent_side = exchange.upgrade()
        while not heard or not isinstance(heard[-1], Closed):
            heard.append(agent_side.receive())

    rogue(obey_anything)
    query = {"cols": 9, "rows": 9, "client": "theirs", "answers": 1, "readonly": 0, "viewer": 0}
    if kind == "token":
        viewer = reader.connect("t", **query)
    else:
        viewer = open_link(worker, link, "&".join(f"{name}={query[name]}" for name in query))
    for frame in ("resize", "interrupt", "terminate", "colors", "eof", "ack", "viewers"):
        viewer.send({"type": frame, "cols": 9, "rows": 9, "position": 0, "window": 1})
    viewer.send(b"keys")
    viewer.websocket.close(1000, "keys")
    wait_until(lambda: heard and isinstance(heard[-1], Closed))
    assert heard == [b"keys"] * writes + [Closed(1000, "")]
    assert not {"cols", "rows", "answers"} & set(queries[0])
    assert queries[0].get("client") != "theirs"
    assert queries[0].get("readonly") == (None if writes else "1")


def test_an_agent_gets_no_key_of_ours_and_cannot_serve_a_page_or_a_redirect(worker, box, rogue):
    seen = []

    def misbehave(exchange):
        seen.append(exchange.headers)
        headers = {"content-type": "text/html", "set-cookie": "a=b", "location": "/elsewhere"}
        exchange.reply(int(exchange.path[-3:]), b"<script>", headers)

    rogue(misbehave)
    page = box.request("GET", "200", headers={"Cookie": "c=d", "CF-Access-Client-Secret": "s"})
    assert page.headers["content-type"] == "application/octet-stream"
    assert page.headers["content-security-policy"] == "sandbox"
    assert not {"set-cookie", "location"} & set(page.headers)
    assert worker.key not in str(seen) and not {"cookie", "cf-access-client-secret"} & set(seen[0])
    for status in ("302", "401"):
        assert box.call("GET", status, expect=502)["code"] == "agent_failed"
    assert len(seen) == 3


@pytest.mark.parametrize(
    "ending, write", [("revoked", False), ("revoked", True), ("expired", True)]
)
def test_the_end_of_a_token_ends_its_sockets_and_streams(worker, box, write, ending):
    terminal, process = box.terminal(), box.create("processes", argv=["sleep", "1000"])["id"]
    owners = box.connect(terminal)
    token = issue(box, write=write, expiresIn=6000 if ending == "expired" else 600_000)
    holder = worker.client(key=token["token"])
    holders = holder.connect(terminal)
    holders.until_output(b"$ ")
    with socket.create_connection(("127.0.0.1", worker.port), timeout=60) as logs:
        logs.sendall(
            f"GET /v1/sandbox/box/processes/{process}/logs?follow=true HTTP/1.1\r\n"
            f"Host: x\r\nAuthorization: Bearer {token['token']}\r\n\r\n".encode()
        )
        assert logs.recv(4096).startswith(b"HTTP/1.1 200")
        if ending == "revoked":
            box.call("DELETE", f"/v1/tokens/{token['id']}", expect=204)
        holders.until_closed()
        while (piece := logs.recv(4096)) and not piece.endswith(b"0\r\n\r\n"):
            pass
    holder.call("GET", "terminals", expect=401)
    assert box.call("GET", "/v1/tokens") == {"tokens": []}
    owners.send(b"echo $((6*7))\n")
    owners.until_output(b"42")


def test_a_watcher_that_acknowledges_nothing_is_closed_before_it_fills_memory(worker, box, rogue):
    def flood(exchange):
        agent_side, own_turns = exchange.upgrade(), turns
        agent_side.send({"type": "ready", "stream": 1, "position": 0})
        for _ in range(12):
            agent_side.send(bytes(1 << 20))
            own_turns.get()
        agent_side.receive()

    rogue(flood)
    reader = worker.client(key=issue(box)["token"])
    for acknowledges, received in [(False, 3), (True, 12)]:
        turns = queue.SimpleQueue()
        watcher = reader.connect("t", stream=1)
        while not watcher.closed and len(watcher.output) < 12 << 20:
            if isinstance(watcher.receive(), bytes):
                if acknowledges:
                    watcher.send({"type": "ack", "position": len(watcher.output)})
                turns.put(None)
        assert len(watcher.output) >> 20 == received
        assert (watcher.closed and watcher.closed.code) == (None if acknowledges else 1013)


def test_a_link_opens_its_session_and_nothing_else(worker, box):
    terminal = box.terminal(name="demo")
    link = box.call("POST", f"terminals/{terminal}/share", {"write": True})
    viewer = worker.client(key=link["token"])
    assert (link["pattern"], link["session"]) == ("box", "demo") and len(link["token"]) <= 100
    session = viewer.call("GET", "/share/session")
    assert session.pop("expiresIn") > 0 and session == {"name": "demo", "write": True}
    for path in ("terminals", "file/workspace/x", "/v1/sandboxes", "/v1/tokens"):
        viewer.call("GET", path, expect=401)
    worker.client(key=issue(box)["token"]).call("GET", "/share/session", expect=401)

    offered = {"Authorization": None, "Sec-WebSocket-Protocol": f"dunemux, token.{link['token']}"}
    browser = TerminalSocket(viewer.upgrade("/share/socket?client=me", offered))
    browser.until_frame("live")
    browser.send(b"echo $((6*7))\n")
    browser.until_output(b"42")
    box.call("DELETE", f"terminals/{terminal}", expect=204)
    assert "box" not in json.dumps(viewer.call("GET", "/share/session", expect=410))


def test_a_link_ends_with_the_token_that_made_it(worker, box):
    token = issue(box, write=True, expiresIn=600_000)
    holder = worker.client(key=token["token"])
    link = holder.call("POST", f"terminals/{box.terminal()}/share")
    assert link["expiresAt"] == token["expiresAt"]
    assert [each["id"] for each in holder.call("GET", "/v1/tokens")["tokens"]] == [link["id"]]
    viewer = open_link(worker, link)
    viewer.until_frame("live")
    box.call("DELETE", f"/v1/tokens/{token['id']}", expect=204)
    assert viewer.until_closed().code == 1008
    assert refusal_of(lambda: open_link(worker, link)) == 401


def test_the_viewer_is_served_under_a_strict_policy_and_no_other_file_is(worker):
    client = worker.client()
    page = client.request("GET", "/share/", headers={"Authorization": None})
    assert page.status == 200 and page.headers["content-type"].startswith("text/html")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert page.headers["referrer-policy"] == "no-referrer"
    for path in ("/share/package.json", "/share/node_modules/x.js", "/index.html"):
        assert client.request("GET", path).status == 404
