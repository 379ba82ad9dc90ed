import pytest

from local.helpers import Sandboxes


@pytest.fixture
def boxes(dmx):
    return Sandboxes(dmx)
