"""The fixtures that every pytest suite shares. Each stops what it started."""

import pytest

from support.agent import Agent
from support.bridge.front import Bridge
from support.endpoint import KINDS, Endpoint
from support.installation import Installation
from support.relay import Relay
from support.bridge_0_12.front import Bridge012
from support.sshd import Sshd
from support.tmux import Tmux
from e2e.worker.runtime import Worker


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    """A failure's report shows the test's terminals."""
    report = (yield).get_result()
    if report.when == "call" and report.failed and "tmux" in item.funcargs:
        report.sections.append(("terminals", item.funcargs["tmux"].screens()))


@pytest.fixture
def dmx():
    """A dunemux with folders of its own."""
    with Installation() as installation:
        yield installation


@pytest.fixture
def bridge(tmp_path):
    """The stand-in for Cloudflare's createTerminal bridge."""
    with Bridge(tmp_path / "bridge") as server:
        yield server


@pytest.fixture
def bridge_0_12(tmp_path):
    """The stand-in for Cloudflare's 0.12 bridge."""
    with Bridge012(tmp_path / "bridge_0_12") as server:
        yield server


@pytest.fixture
def agent(tmp_path):
    """dunemux-agent on a loopback port."""
    with Agent(tmp_path / "agent") as server:
        yield server


@pytest.fixture
def worker(tmp_path):
    """dunemux's own Worker under workerd, with bubblewrap sandboxes as containers."""
    with Worker(tmp_path / "worker", PREVIEW_DOMAIN="previews.test") as server:
        yield server


@pytest.fixture
def ssh(dmx):
    """A real sshd, which `dmx` knows as the host "box"."""
    with Sshd(dmx) as server:
        yield server


@pytest.fixture(params=["agent", "bridge"])
def server(request):
    """Each server of the createTerminal protocol in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def relay(server):
    """A link to `server` that can be cut, stalled and refused."""
    with Relay(server.port) as link:
        yield link


@pytest.fixture(params=KINDS)
def endpoint(request, dmx):
    """Points `dmx` at each kind of endpoint in turn."""
    kind = request.param
    return Endpoint(kind, dmx, None if kind == "local" else request.getfixturevalue(kind))


@pytest.fixture
def tmux(dmx):
    """A tmux server of its own, with the environment of `dmx`."""
    with Tmux(dmx) as outer:
        yield outer
