"""What ends the retries, and what does not."""

import pytest

from e2e.reconnect.attached import SANDBOX, TARGET

only_bridge = pytest.mark.parametrize("server", ["bridge"], indirect=True)


@only_bridge
def test_a_refused_key_ends_the_retries(attach, server, relay):
    session = attach("cat")
    server.key = "rotated"
    relay.cut()
    assert session.status() == 125
    assert "refused the key" in session.messages


def test_a_session_that_went_during_an_outage_is_reported(attach, dmx, server, relay):
    session = attach("cat")
    session.go_offline()
    if server.kind == "bridge":
        server.refuse("/connect", 404, {"error": "Terminal not found", "code": "not_found"})
    else:
        dmx.run("kill", TARGET, env={"DUNEMUX_ENDPOINT": server.url})
    relay.resume()
    assert session.status() == 125
    assert "no longer has this session" in session.messages


@only_bridge
def test_a_lost_sandbox_is_reported_and_not_started_again(attach, server):
    session = attach("cat")
    server.lose(SANDBOX)
    assert session.status() == 125
    assert "has stopped" in session.messages
    assert server.starts == [SANDBOX]


@only_bridge
@pytest.mark.parametrize("status", [200, 429, 502, 503])
def test_a_passing_refusal_is_outlasted(attach, server, relay, status):
    session = attach("cat")
    server.refuse("/connect", status)
    session.go_offline()
    relay.resume()
    session.type(b"back")
    session.wait_for(b"back")


@only_bridge
def test_a_sandbox_that_came_back_empty_is_reported_as_restarted(attach, server, relay):
    session = attach("cat")
    session.go_offline()
    server.lose(SANDBOX)
    server.wake(SANDBOX)
    relay.resume()
    assert session.status() == 125
    assert "was restarted" in session.messages
