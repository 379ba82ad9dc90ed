import pytest

from e2e.local.helpers import Sandboxes


@pytest.fixture
def boxes(dmx):
    return Sandboxes(dmx)
