"""The ways in to a sandbox's ports, and out to allowed hosts."""

import contextlib
import http.client
import json
from urllib.parse import urlsplit

import pytest

from support.serving import serve_http
from support.sockets import Listener
from support.wire import TerminalSocket
from e2e.worker.runtime import AGENT_PORT


class Site:
    """A web server that stands for one in the sandbox. Its sockets echo."""

    def __init__(self, platform):
        self.visits = []
        self.listener = Listener(lambda connection: serve_http(connection, self._handle))
        self.route = "previews/8000"
        platform.ports[8000] = self.listener.port

    def _handle(self, exchange):
        self.visits.append(exchange)
        if exchange.wants_upgrade:
            socket = exchange.upgrade()
            while isinstance(message := socket.receive(), bytes):
                socket.send(message)
        elif exchange.path == "/empty":
            exchange.reply(204)
        elif exchange.path == "/old":
            exchange.reply(302, headers={"location": "/new"})
        else:
            exchange.reply(200, "the site", {"set-cookie": "a=b; Domain=previews.test; Path=/"})


@pytest.fixture
def site(worker):
    running = Site(worker.platform)
    with contextlib.closing(running.listener):
        yield running


def visit(box, url, target="/", **headers):
    given = {name.replace("_", "-"): value for name, value in headers.items()}
    own = {"Host": urlsplit(url).netloc, "Authorization": None, "Dunemux-Client": None}
    return box.request("GET", target, headers={**own, **given})


def test_a_preview_is_private_until_its_link_has_set_a_cookie(box, site):
    url = box.call("PUT", site.route)["url"]
    assert visit(box, url).status == visit(box, url, "/?dunemux_key=wrong").status == 401
    assert visit(box, url, Authorization=f"Bearer {box.key}").status == 401
    entry = visit(box, url, f"/page?a=1&{urlsplit(url).query}")
    assert entry.status == 302 and entry.headers["location"].endswith("/page?a=1")
    assert "HttpOnly" in entry.headers["set-cookie"] and site.visits == []

    cookie = entry.headers["set-cookie"].split(";")[0]
    assert visit(box, url, Cookie=f"theirs=1; {cookie}").body == b"the site"
    assert site.visits[0].headers["cookie"] == "theirs=1"
    assert visit(box, url, Cookie=cookie, Origin="https://other.previews.test").status == 401
    assert visit(box, url, Cookie=cookie, Sec_Fetch_Site="same-site").status == 401
    assert visit(box, url, Dunemux_Preview_Key=cookie.split("=")[1]).status == 200
    assert cookie.split("=")[1] not in str([each.headers for each in site.visits])


def test_a_site_gets_none_of_our_keys_and_none_of_our_origin(worker, box, site):
    url = box.call("PUT", site.route, {"public": True, "name": "demo"})["url"]
    token = box.call("POST", "/v1/tokens", {"pattern": "*"})["token"]
    assert url.startswith("https://demo-") and "?" not in url
    for path, key in [("/v1/sandboxes", box.key), ("/share/", token), ("/health", "its-own")]:
        reply = visit(box, url, path, Authorization=f"Bearer {key}", CF_Access_Jwt_Assertion="jwt")
        assert reply.body == b"the site" and reply.headers["set-cookie"] == "a=b; Path=/"
    given = [each.headers.get("authorization") for each in site.visits]
    assert given == [None, None, "Bearer its-own"]
    assert not any(name.startswith(("cf-access", "dunemux")) for name in site.visits[0].headers)
    assert visit(box, url, "/old").headers["location"] == "/new"
    assert [visit(box, url, "/empty").status for _ in range(5)] == [204] * 5

    other = worker.client("other")
    other.start()
    assert other.call("PUT", site.route, {"public": True, "name": "demo"})["url"] != url


def test_a_preview_carries_websockets_and_ends_with_them_when_revoked(box, site):
    preview = box.call("PUT", site.route, {"public": True})
    assert box.call("PUT", site.route, {"public": True}) == preview
    assert box.call("GET", "previews") == {"previews": [preview]}
    socket = TerminalSocket(box.upgrade("/live", {"Host": urlsplit(preview["url"]).netloc}))
    socket.send(b"echo")
    socket.until_output(b"echo")
    box.call("DELETE", site.route, expect=204)
    socket.until_closed()
    assert visit(box, preview["url"]).status == 404


def test_a_preview_wakes_nothing_and_ends_when_replaced_or_removed(worker, box, site):
    public = box.call("PUT", site.route, {"public": True})["url"]
    box.stop()
    assert visit(box, public).status == 503 and worker.platform.running() == []
    box.start()
    assert visit(box, public).status == 200
    box.call("PUT", site.route)
    assert visit(box, public).status == 404
    public = box.call("PUT", site.route, {"public": True})["url"]
    box.call("DELETE", expect=204)
    box.start()
    assert visit(box, public).status == 404


def test_a_token_cannot_read_a_private_link_or_leave_one_behind(worker, box, site):
    writer = box.call("POST", "/v1/tokens", {"pattern": "box", "write": True})
    reader = box.call("POST", "/v1/tokens", {"pattern": "box"})
    assert "dunemux_key" in worker.client(key=writer["token"]).call("PUT", site.route)["url"]
    assert "dunemux_key" not in str(worker.client(key=reader["token"]).call("GET", "previews"))
    box.call("DELETE", f"/v1/tokens/{writer['id']}", expect=204)
    assert box.call("GET", "previews") == {"previews": []}


def test_a_preview_needs_a_domain_a_sandbox_and_a_port_that_is_not_the_agents(worker, box):
    for port in (0, 65536, "http", AGENT_PORT):
        box.call("PUT", f"previews/{port}", expect=400)
    box.call("PUT", "previews/80", {"name": "a.b"}, expect=400)
    worker.client("typo").call("PUT", "previews/80", expect=404)
    worker.deploy(PREVIEW_DOMAIN="")
    assert "dunemux forward" in box.call("PUT", "previews/80", expect=501)["advice"]


def reach_out(client, url, method="GET"):
    """Hands a request to workerd as a container's proxy does, once it has undone any TLS."""
    parts = urlsplit(url)
    port, header = (443, "X-Tls-Sni") if parts.scheme == "https" else (80, "X-Hostname")
    egress = client.worker.platform.latest(client.sandbox).egress
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", egress["port"])) as connection:
        connection.set_tunnel("127.0.0.1", port, {header: parts.hostname})
        try:
            connection.request(method, parts.path or "/", headers={"Host": parts.hostname})
        except OSError:
            return "no route"
        return connection.getresponse().status


def test_only_allowed_hosts_are_reached_and_a_secret_is_added_outside_the_sandbox(worker):
    worker.deploy(OUTBOUND_HEADERS=json.dumps({"api.example.com": {"x-api-key": "sesame"}}))
    client, closed = worker.client(), worker.client("closed")
    client.start(allowHosts=["API.example.com", "*.pkg.example"])
    closed.start()
    client.stop()
    client.start()
    worker.deploy()
    assert client.call("GET")["state"] == closed.call("GET")["state"] == "running"

    assert reach_out(client, "https://api.example.com/v1") == 302
    assert reach_out(client, "http://files.pkg.example/x") == 302
    assert [each.headers.get("x-api-key") for each in worker.sent_out] == ["sesame", None]
    for url in ("https://example.com", "https://api.example.com.other.test", "http://xpkg.example"):
        assert reach_out(client, url) == 403
    assert reach_out(client, "http://api.example.com/v1") == 403
    assert reach_out(client, "https://api.example.com/v1", "TRACE") == 403
    assert reach_out(closed, "https://api.example.com/v1") == "no route"
    assert len(worker.sent_out) == 2

    instance = worker.platform.latest("box")
    assert not instance.egress["internet"]["enabled"]
    assert "sesame" not in str([instance.config, instance.commands])


def test_malformed_secret_headers_stop_requests_without_showing_themselves(worker):
    worker.deploy(OUTBOUND_HEADERS='{"api.example.com": "sesame"}')
    client = worker.client()
    client.start(allowHosts=["*"])
    assert reach_out(client, "https://api.example.com") == 500 and worker.sent_out == []
