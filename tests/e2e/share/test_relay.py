"""A relayed link, as any client of its socket meets it."""

import http.client
import socket
import ssl

import pytest

from e2e.net.tls import Identity
from e2e.share.links import RelayedLink
from support.waiting import PATIENCE, wait_until
from support.wire import Refused


@pytest.fixture
def local(dmx):
    dmx.run("new", "demo/1", "-d", "--", "env", "PS1=$ ", "bash", "--norc")
    return "demo/1"


def test_viewers_get_the_screen_then_live_output_and_the_end(dmx, endpoint):
    script = "echo before; mkfifo gate; cat gate; exit 4"
    link = RelayedLink(dmx, endpoint.new("demo", "sh", "-c", script))
    viewers = [link.watch() for _ in range(3)]
    for viewer in viewers:
        viewer.until_output(b"before")
    endpoint.sh("until [ -p gate ]; do sleep 0.01; done; echo after >gate")
    for viewer in viewers:
        assert viewer.until_frame("exit")["exit"]["code"] == 4
        assert b"after" in viewer.output
    assert link.process.wait(PATIENCE) == 0


def test_all_viewers_share_one_connection_upstream(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web/1", "-d", "--", "sh", "-c", "echo shown; exec cat")
    link = RelayedLink(dmx, "web/1")
    for viewer in [link.watch() for _ in range(4)]:
        viewer.until_output(b"shown")
    assert len([request for request in bridge.requests if "/connect" in request[1]]) == 1


@pytest.mark.parametrize("query", ["stream=1&readonly=0&viewer=0", "cols=9&rows=9"])
def test_a_read_only_link_changes_nothing_whatever_is_sent(dmx, local, query):
    viewer = RelayedLink(dmx, local).open(query)
    viewer.send(b"touch typed\r")
    for kind in ("resize", "interrupt", "terminate", "eof"):
        viewer.send({"type": kind, "cols": 9, "rows": 9})
    viewer.send("not a frame")
    viewer.until_frame("error")
    typed = b"stty size; ls; exit\r"
    output = dmx.run("attach", "--raw", local, input=typed).stdout
    assert b"24 80" in output and b"typed" not in output


def test_a_writable_link_types_but_cannot_resize_or_end(dmx, endpoint):
    viewer = RelayedLink(dmx, endpoint.new("demo"), "--write").watch()
    viewer.until_output(b"$")
    viewer.send({"type": "resize", "cols": 9, "rows": 9})
    viewer.send({"type": "terminate"})
    viewer.send(b"stty size\r")
    viewer.until_output(b"24 80")


def test_the_token_opens_the_session_and_nothing_else(dmx, local):
    link = RelayedLink(dmx, local, "--write")
    session = link.wire.request("GET", "/share/session").json()
    assert session.pop("expiresIn") > 0 and session == {"name": "demo/1", "write": True}
    for path in (
        "terminals", "processes", "file/workspace/x", "fs/list", "/v1/capabilities", "/health",
        "/share/../v1/sandboxes", "/share/package.json", "/share/viewer.ts",
        "/share/%2e%2e/cli/dunemux", "/share/node_modules/typescript/lib/tsc.js",
    ):
        assert link.wire.request("GET", path).status == 404, path
    assert link.wire.request("POST", "/share/session", {}).status == 404


def test_a_wrong_token_is_refused(dmx, local):
    link = RelayedLink(dmx, local)
    other = RelayedLink(dmx, local)
    assert len(link.key) >= 32 and link.key != other.key
    for token in ("x", link.key[:-1], link.key + "0", other.key):
        bearer = {"Authorization": f"Bearer {token}"}
        assert link.wire.request("GET", "/share/session", headers=bearer).status == 401
        protocol = {"Authorization": None, "Sec-WebSocket-Protocol": f"dunemux, token.{token}"}
        for headers in (bearer, protocol):
            with pytest.raises(Refused) as refusal:
                link.wire.upgrade(f"/share/socket?stream=1&token={link.key}", headers)
            assert refusal.value.reply.status == 401


def test_revoking_cuts_viewers_off_and_leaves_the_session(dmx, local):
    log = dmx.root / "debug.log"
    link = RelayedLink(dmx, local, "--debug", log)
    viewer = link.watch()
    link.revoke()
    assert viewer.until_closed().code == 1008
    with pytest.raises(ConnectionError):
        socket.create_connection(("127.0.0.1", link.port))
    assert dmx.json("ls", "demo")[0]["state"] == "running"
    assert log.read_text() and link.key not in log.read_text()


def test_a_link_expires(dmx, local):
    result = dmx.run("share", local, "--expires", "0.2")
    assert "/share/#" in result.out and "expired" in result.err


def test_a_stalled_viewer_does_not_hold_the_session_back(dmx):
    script = "read _; seq 1 1500000; echo finished; exec cat"
    dmx.run("new", "demo/1", "-d", "--", "sh", "-c", script)
    link = RelayedLink(dmx, "demo/1", "--write")
    stalled = link.watch()
    stalled.send(b"\r")
    wait_until(lambda: b"finished" in link.watch().output, "the session to finish", 200)
    stalled.until(lambda: b"finished" in stalled.output[-4096:])
    assert any(frame["type"] == "screen" and frame["gap"] for frame in stalled.frames)


def test_the_page_comes_under_a_strict_policy(dmx, local):
    reply = RelayedLink(dmx, local).wire.request("GET", "/share/", headers={"Authorization": None})
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy
    assert reply.headers["referrer-policy"] == "no-referrer"
    assert reply.status == 200 and b"//" not in reply.body


def test_a_certificate_turns_on_tls(dmx, local, tmp_path):
    authority = Identity(tmp_path / "authority.pem", "authority.test")
    identity = Identity(tmp_path / "relay.pem", "localhost", authority)
    link = RelayedLink(dmx, local, "--cert", identity.path)
    assert link.url.startswith("https://127.0.0.1:")
    context = ssl.create_default_context(cafile=authority.path)
    connection = http.client.HTTPSConnection("localhost", link.port, context=context)
    connection.request("GET", "/share/session", headers={"Authorization": f"Bearer {link.key}"})
    assert connection.getresponse().status == 200
    connection.close()


def test_mistakes_name_their_cause(dmx, local):
    taken = RelayedLink(dmx, local).port
    for flags, status, cause in (
        (["--expires", "soon"], 2, "soon"),
        (["--listen", "nowhere"], 2, "nowhere"),
        (["--listen", "unix:/tmp/x"], 2, "ADDR:PORT"),
        (["--listen", f"127.0.0.1:{taken}"], 1, "in use"),
        (["--cert", "missing.pem"], 1, "missing.pem"),
    ):
        result = dmx.run("share", local, *flags, check=False)
        assert (result.returncode, result.out) == (status, "") and cause in result.err, result.err
