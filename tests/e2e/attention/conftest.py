import pytest

from e2e.attention.helpers import Alerts


@pytest.fixture
def alerts(dmx):
    """Configures an alert command that logs what it is given."""
    return Alerts(dmx)
