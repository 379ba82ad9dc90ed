"""Behind a hop that answers pings itself, only the far end's own answer counts."""

import re

import pytest

from e2e.cli.helpers import read_until
from e2e.ports.helpers import Service, connect
from e2e.reconnect.attached import TARGET
from e2e.share.links import HostedLink
from support.edge import Edge
from support.endpoint import Endpoint
from support.relay import DOWN
from support.waiting import wait_until

FAR = re.compile(r"● \d{3,} ms")


@pytest.fixture(params=["agent", "bridge", "bridge_0_12", "worker"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def edge(dmx, server, relay):
    with Edge(relay.port, round_trip=0.1) as hop:
        dmx.use(hop.url, server.key)
        yield hop


def start_cat(dmx, greeting=""):
    script = f"stty raw -echo; printf '{greeting}ready'; exec cat -v"
    dmx.run("new", TARGET, "-d", "--", "sh", "-c", script)
    dmx.run("wait", TARGET, "--text", "ready")


def check_send_succeeds_only_for_what_arrived(dmx, edge):
    start_cat(dmx)
    edge.loses_input = True
    first = dmx.run("send", TARGET, "first", check=False)
    dmx.run("send", TARGET, "second")
    dmx.run("wait", TARGET, "--text", "second")
    assert not edge.loses_input
    # Nothing else has been typed: no probe reaches the program.
    shown = dmx.run("capture", TARGET).out
    assert shown == ("readyfirstsecond\n" if first.returncode == 0 else "readysecond\n")
    assert first.returncode == 0 or "may have been lost" in first.err


def test_send_succeeds_only_for_what_arrived(dmx, edge):
    check_send_succeeds_only_for_what_arrived(dmx, edge)


@pytest.mark.parametrize("server", ["bridge"], indirect=True)
def test_a_replayed_query_is_not_answered_however_late_the_replay_comes(dmx, tmux, edge, relay):
    start_cat(dmx, greeting=r"\033[c")
    edge.delays_replay = 0.5
    window = tmux.open(f"dunemux attach {TARGET}")
    window.wait_for("ready")
    window.type("x")
    window.wait_for("readyx")


def test_the_round_trip_is_the_whole_way(dmx, tmux, edge):
    start_cat(dmx)
    tmux.open(f"dunemux attach {TARGET}").wait_for(FAR)


@pytest.mark.parametrize("server", ["worker"], indirect=True)
def test_the_round_trip_of_a_share_link_is_the_whole_way(dmx, tmux, edge):
    start_cat(dmx)
    link = HostedLink(dmx, TARGET)
    tmux.open(f"dunemux attach '{edge.url}/share/#{link.key}'").wait_for(FAR)


@pytest.mark.slow
def test_a_link_that_is_dead_behind_the_edge_is_replaced(dmx, edge, relay):
    start_cat(dmx)
    child = dmx.start("attach", TARGET, "--raw")
    read_until(child.stdout, b"ready")
    before = set(edge.clients)
    assert before
    relay.stall()
    wait_until(lambda: not before & edge.clients)
    relay.resume()
    child.stdin.write(b"back")
    read_until(child.stdout, b"back")


@pytest.mark.slow
@pytest.mark.parametrize("server", ["agent", "worker"], indirect=True)
def test_a_forwarded_connection_lasts_until_it_is_dead_behind_the_edge(dmx, server, edge, relay):
    endpoint = Endpoint("agent", dmx, None)
    service = Service(endpoint)
    child = dmx.start("forward", endpoint.sandbox, f"0:{service.port}")
    port = int(re.search(rb":(\d+)", read_until(child.stdout, b"\n"))[1])
    with connect(port, b"eone") as connection:
        assert connection.recv(9) == b"one"
        for _ in range(4):  # longer than a link may be silent
            answered = relay.passed[DOWN]
            wait_until(lambda: relay.passed[DOWN] > answered, "a probe's answer")
        connection.sendall(b"two")
        assert connection.recv(9) == b"two"
        relay.stall()
        with pytest.raises(ConnectionResetError):
            connection.recv(9)


@pytest.mark.slow
@pytest.mark.parametrize("server", ["bridge"], indirect=True)
@pytest.mark.parametrize("command", [("send", TARGET, "x"), ("capture", TARGET)])
def test_an_upgrade_that_gets_no_answer_is_given_up(dmx, server, command):
    dmx.use(server.url, server.key)
    start_cat(dmx)
    server.intercept("/connect", lambda exchange: exchange.upgrade().receive(), times=100)
    assert "did not answer in time" in dmx.run(*command, check=False).err
