import pytest

from e2e.file_browser.desk import Desk
from support.endpoint import Endpoint


@pytest.fixture
def desk(dmx, tmux):
    """The TUI on a local sandbox."""
    return Desk(Endpoint("local", dmx, None), tmux)


@pytest.fixture(params=["local", "bridge"])
def any_desk(request, dmx, tmux):
    """The same, and then on a bridge."""
    server = request.getfixturevalue("bridge") if request.param == "bridge" else None
    return Desk(Endpoint(request.param, dmx, server), tmux)
