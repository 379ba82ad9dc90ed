"""The viewer page on a connection that has died without closing."""

import pytest

from e2e.share.links import HostedLink, RelayedLink
from support.edge import Edge
from support.relay import Relay
from support.waiting import wait_until

# An interval passes only at tick(), which gives the number of probes answered until then.
HURRY = """{
    const timers = [];
    setInterval = (run) => timers.push(run);
    window.answers = 0;
    window.tick = () => (timers.forEach((run) => run()), answers);
    WebSocket = class extends WebSocket {
        constructor(...words) {
            super(...words);
            this.addEventListener("message", ({data}) => answers += /"type":"error"/.test(data));
        }
    };
}"""


@pytest.fixture
def hurried(page):
    command = page.driver.execute_cdp_cmd
    script = command("Page.addScriptToEvaluateOnNewDocument", {"source": HURRY})
    yield page
    command("Page.removeScriptToEvaluateOnNewDocument", script)


@pytest.mark.parametrize("kind", [RelayedLink, HostedLink])
def test_a_socket_is_replaced_only_when_its_far_end_stops_answering(request, dmx, hurried, kind):
    if kind is HostedLink:
        worker = request.getfixturevalue("worker")
        dmx.use(worker.url, worker.key)
    dmx.run("new", "demo/1", "-d", "--", "sh", "-c", "echo one; sleep 1000")
    link = kind(dmx, "demo/1")
    with Relay(link.port) as network, Edge(network.port, round_trip=0) as edge:
        hurried.open(f"{edge.url}/share/#{link.key}")
        hurried.wait_for("one")
        hurried.wait_for("Live", "#state")
        # More probes than the Worker lets go unanswered.
        for _ in range(6):
            before = hurried.evaluate("tick()")
            wait_until(lambda: hurried.evaluate("answers") > before)
        assert "Live" in hurried.text("#state")
        network.stall()
        hurried.evaluate("tick(), tick(), tick()")
        hurried.wait_for("Reconnecting", "#state")
        network.resume()
        hurried.wait_for("Live", "#state")
