import functools

import pytest

from e2e.reconnect.attached import Attached


@pytest.fixture
def attach(dmx, server, relay):
    """Takes a script for the session, and options for `attach`."""
    return functools.partial(Attached, dmx, server, relay)
