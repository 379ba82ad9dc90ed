"""Where the key does not go: after a redirect, or into the log."""

import contextlib
import re

import pytest

from support.serving import serve_http
from support.sockets import Listener


def http_server(handle):
    return contextlib.closing(Listener(lambda connection: serve_http(connection, handle)))


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_no_redirect_is_followed(dmx, status):
    callers = []
    with contextlib.closing(Listener(callers.append)) as elsewhere:
        location = {"location": f"http://127.0.0.1:{elsewhere.port}/"}
        with http_server(lambda exchange: exchange.reply(status, headers=location)) as server:
            dmx.use(f"http://127.0.0.1:{server.port}", "key")
            result = dmx.run("new", "web", "-d", check=False)
    assert result.returncode == 1 and str(status) in result.err
    assert callers == []


def test_the_debug_log_has_the_traffic_but_no_key_header_or_keystroke(dmx, agent, converse):
    log, headers = dmx.root / "debug.log", dmx.root / "headers"
    headers.write_text("CF-Access-Client-Secret: hunter2\n")
    dmx.use(agent.url, agent.key)
    converse("--debug", log, "--header-file", headers)
    text = log.read_text()
    assert "http > POST" in text and '"type":"ready"' in text
    assert agent.key not in text and "hunter2" not in text
    # One number alone can be part of a time, a port or a position.
    assert not re.search("49998.{0,12}49999", text, re.DOTALL)
