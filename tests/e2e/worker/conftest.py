import pytest


@pytest.fixture
def box(worker):
    """The holder of the key, and a running sandbox "box"."""
    client = worker.client()
    client.start()
    return client
