import pytest

from worker.runtime import Worker


@pytest.fixture
def worker(tmp_path):
    with Worker(tmp_path / "worker", PREVIEW_DOMAIN="previews.test") as running:
        yield running


@pytest.fixture
def box(worker):
    """The holder of the key, and a running sandbox "box"."""
    client = worker.client()
    client.start()
    return client
