import pytest


@pytest.fixture(params=["agent", "bridge", "worker"])
def server(request):
    """The Worker passes the agent's bytes on unread, so only this suite repeats itself for it."""
    return request.getfixturevalue(request.param)
