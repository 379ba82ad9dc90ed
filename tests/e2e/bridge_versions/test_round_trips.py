"""What saves attaching its round trips: a presumed kind of endpoint, and an early connection."""

import threading

from e2e.cli.helpers import read_until
from support.relay import Relay
from support.waiting import wait_until


def test_attaching_does_not_wait_for_a_known_endpoint_to_say_what_it_is(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web/a", "-d", "--", "sh", "-c", "echo here; cat")
    attached = threading.Event()
    bridge.intercept("capabilities|openapi", lambda exchange: attached.wait(), times=2)
    try:
        read_until(dmx.start("attach", "web/a", "--raw").stdout, b"here")
    finally:
        attached.set()


def test_an_endpoint_that_is_deployed_anew_as_another_kind_is_followed(dmx, bridge, bridge_0_12):
    with Relay(bridge_0_12.port) as relay:
        dmx.use(relay.url, bridge.key)
        for server in (bridge_0_12, bridge, bridge_0_12):
            relay.target = server.port
            dmx.run("new", "web", "-d")
            assert dmx.run("exec", "web", "--", "echo", "hello").out == "hello\n"
            assert dmx.json("ls", "web")[0]["state"] == "running"


def test_the_socket_is_connected_before_the_session_is_known(dmx, bridge):
    with Relay(bridge.port) as relay:
        dmx.use(relay.url, bridge.key)
        dmx.run("new", "web/a", "-d", "--", "sh", "-c", "echo here; cat")

        def await_the_spare(exchange):
            waiting.append(wait_until(lambda: relay.silent, "no connection is waiting"))
            bridge.route(exchange)

        waiting = []
        bridge.intercept("GET .*/terminals$", await_the_spare)
        read_until(dmx.start("attach", "web/a", "--raw").stdout, b"here")
        assert waiting
        wait_until(lambda: not relay.silent)
