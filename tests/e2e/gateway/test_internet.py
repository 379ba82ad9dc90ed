"""--internet, inside a network namespace that stands for the machine and leads nowhere."""

import os

import pytest

from e2e.gateway import small_world
from e2e.gateway.small_world import DATAGRAM_PORT, ECHO_PORT, FAR, PRIVATE
from e2e.gateway.world import ANSWERED, API, REFUSED
from e2e.local.helpers import Sandboxes, path_of_only
from support.waiting import wait_until

NOT_THE_INTERNET = [small_world.OWN, small_world.NEIGHBOUR, PRIVATE, small_world.LINK_LOCAL,
                    *small_world.BEHIND_HELPER, "127.0.0.1", "0.0.0.0", "224.0.0.1",
                    "255.255.255.255"]
# Tries each address plainly, and with the socket options that bend routing.
EVERY_WAY = f"""
import socket, sys
index = socket.if_nametoindex("tap0")
for host in sys.argv[1:]:
    for option in [(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
                   (socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"tap0"),
                   (socket.SOL_SOCKET, socket.SO_DONTROUTE, 1),
                   (socket.IPPROTO_IP, 50, socket.htonl(index).to_bytes(4, sys.byteorder))]:
        for kind, port in [(socket.SOCK_STREAM, {ECHO_PORT}), (socket.SOCK_DGRAM, {DATAGRAM_PORT})]:
            with socket.socket(type=kind) as way:
                way.settimeout(0.2)
                try:
                    way.setsockopt(*option)
                    if kind == socket.SOCK_DGRAM:
                        way.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
                        way.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL, 9)
                    way.connect((host, port))
                    way.send(host.encode())
                except OSError:
                    pass
"""


@pytest.fixture(params=["slirp4netns", "pasta"])
def helper(request, dmx):
    """The variables under which it is the one that is found."""
    if not os.access("/dev/net/tun", os.R_OK | os.W_OK):
        pytest.skip("this user may not open /dev/net/tun")
    return path_of_only(dmx.root / "bin", "bwrap", request.param)


@pytest.mark.slow
def test_it_reaches_the_internet_and_nothing_nearer(dmx, world, helper):
    world.new("--internet", env=helper)
    assert world.dial(PRIVATE, ECHO_PORT) == world.dial("lan.example", ECHO_PORT) == REFUSED
    world.python(EVERY_WAY, *NOT_THE_INTERNET, FAR)
    assert world.dial(API, ECHO_PORT) == ANSWERED
    wait_until(lambda: world.heard("udp"))
    assert {entry["address"] for entry in world.heard("tcp")} == {FAR}
    assert {entry["text"] for entry in world.heard("udp")} == {FAR}

    assert not world.process("gateway").exists()
    command_line = world.process("network") / "cmdline"
    dmx.run("stop", "box", "--yes")
    assert not command_line.exists() or command_line.read_text() == ""


@pytest.mark.slow
def test_what_is_named_is_reached_beside_the_internet(world, helper):
    named = f"{PRIVATE}:{ECHO_PORT},lan.example:{ECHO_PORT}"
    world.new("--internet", "--allow-host", named, "--host-port", str(ECHO_PORT),
              "--secret", f"KEY@{API}", env={**helper, "KEY": "real"})
    for host in (PRIVATE, "lan.example", "localhost", "other.example", FAR):
        assert world.dial(host, ECHO_PORT) == ANSWERED, host
    assert world.dial(PRIVATE, 80) == world.dial("own.example", ECHO_PORT) == REFUSED
    assert (PRIVATE, 80, False) in world.traffic()
    fetch = f"fetch('https://{API}/', {{headers: {{authorization: process.env.KEY}}}})"
    world.inside("node", "-e", fetch)
    assert world.heard("http")[0]["headers"]["authorization"] == "real"


@pytest.mark.parametrize(
    "scripts, cause",
    [({}, "needs slirp4netns or pasta"), ({"slirp4netns": "echo no tap >&2"}, "network: no tap")],
)
def test_a_missing_or_failing_helper_is_named_and_nothing_starts(dmx, scripts, cause):
    boxes = Sandboxes(dmx)
    path = path_of_only(dmx.root / "bin", "bwrap", **scripts)
    result = boxes.new("box", "--internet", env=path, check=False)
    assert cause in result.err and "--host-network" in result.err
    assert boxes.states() == {}
