import pytest

from e2e.gateway.world import World


@pytest.fixture
def world(dmx):
    with World(dmx) as small:
        yield small
