"""The viewer page on a connection that has died without closing."""

import pytest

from e2e.share.links import RelayedLink
from support.relay import UP, Relay
from support.waiting import wait_until

HURRY = "{ const set = setInterval; setInterval = (run, ms) => set(run, ms / 100); }"


@pytest.fixture
def hurried(page):
    command = page.driver.execute_cdp_cmd
    script = command("Page.addScriptToEvaluateOnNewDocument", {"source": HURRY})
    yield page
    command("Page.removeScriptToEvaluateOnNewDocument", script)


def test_a_socket_that_the_network_has_forgotten_is_replaced(dmx, hurried):
    dmx.run("new", "demo/1", "-d", "--", "sh", "-c", "echo one; sleep 1000")
    link = RelayedLink(dmx, "demo/1")
    with Relay(link.port) as network:
        hurried.open(f"{network.url}/share/#{link.key}")
        hurried.wait_for("one")
        # As a router does, it resets the connection only when a text frame is sent on it.
        network.cut_at(rb"\A\x81", UP)
        wait_until(lambda: network.websockets > 1)
