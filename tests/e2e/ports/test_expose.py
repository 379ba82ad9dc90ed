"""`dunemux expose` and `unexpose`."""

import pytest

from support.endpoint import Endpoint, sandbox_id


@pytest.fixture
def web(dmx, bridge):
    endpoint = Endpoint("bridge", dmx, bridge)
    endpoint.new("idle", "sleep", "1000")
    return endpoint.sandbox


def test_tunnels_are_made_listed_and_removed(dmx, bridge, web):
    named = dmx.run("expose", web, "9000", "--public", "--name", "docs").out
    assert named == "https://docs.example.com\n"
    url = dmx.run("expose", web, "8080", "--public").out.strip()
    assert url == bridge.tunnels[sandbox_id(web), 8080]["url"]
    assert dmx.json("expose", web) == [
        {"port": 8080, "url": url, "name": None, "public": True},
        {"port": 9000, "url": named.strip(), "name": "docs", "public": True},
    ]
    dmx.run("unexpose", web, "8080")
    assert list(bridge.tunnels) == [(sandbox_id(web), 9000)]
    assert dmx.run("expose", web).out.split() == ["9000", "public", named.strip()]


def test_nothing_becomes_public_unasked(dmx, bridge, web):
    result = dmx.run("expose", web, "8080", check=False)
    assert result.returncode == 2 and "--public" in result.err
    assert not bridge.tunnels


def test_a_stopped_sandbox_has_no_tunnels_and_is_not_woken(dmx, bridge, web):
    dmx.run("expose", web, "8080", "--public")
    dmx.run("stop", web, "--yes")
    assert dmx.json("expose", web) == []
    dmx.run("unexpose", web, "8080")
    assert "is stopped" in dmx.run("expose", web, "8080", "--public", check=False).err
    assert "is stopped" in dmx.run("ps", web, check=False).err
    assert len(bridge.starts) == 1


@pytest.mark.parametrize("endpoint", ["local"], indirect=True)
def test_an_agent_points_to_forward(endpoint):
    endpoint.new("idle", "sleep", "1000")
    result = endpoint.dmx.run("expose", endpoint.sandbox, "80", "--public", check=False)
    assert result.returncode == 1 and "dunemux forward web-1" in result.err
