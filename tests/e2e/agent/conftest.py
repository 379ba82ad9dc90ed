import pytest

from e2e.agent.helpers import Client


@pytest.fixture
def client(agent):
    return Client(agent)


@pytest.fixture
def workspace(agent):
    return agent.workspace()
