import contextlib

import pytest

from soak.faults import FaultyLink
from soak.plan import SEED


@pytest.fixture
def link(dmx, endpoint):
    """All that `dmx` says to its endpoint passes through this. The sandbox is running."""
    if endpoint.kind == "ssh":
        faulty = FaultyLink(endpoint.server.port)
        endpoint.server.route_through(faulty.port)
    elif endpoint.server:
        faulty = FaultyLink(endpoint.server.port)
        dmx.use(f"http://127.0.0.1:{faulty.port}", endpoint.server.key)
    endpoint.new("keeper", "sleep", "infinity")
    if not endpoint.server:
        [path] = (dmx.root / "runtime/dunemux").glob("*.sock")
        faulty = FaultyLink.in_place_of(path)
    with contextlib.closing(faulty):
        yield faulty
    print(f"seed {SEED}, {endpoint.kind}: {dict(faulty.faults)}")
