import pytest

from e2e.net.tls import Identity, TlsFront


@pytest.fixture
def authority(tmp_path):
    return Identity(tmp_path / "authority.pem", "authority.test")


@pytest.fixture
def front(tmp_path, dmx, agent, authority):
    """The agent behind a good certificate, as the endpoint of `dmx`."""
    with TlsFront(agent.port, Identity(tmp_path / "good.pem", "localhost", authority)) as server:
        dmx.use(server.url, agent.key)
        yield server


@pytest.fixture
def converse(dmx):
    """Gives a function that uses HTTP and a WebSocket, with much output, and checks the result."""

    def run(*flags, env=None):
        dmx.run(*flags, "new", "default/talk", "-d", "--", "sh", "-c", "read n; seq $n", env=env)
        output = dmx.run(*flags, "attach", "--raw", "default/talk", input=b"50000\n", env=env).out
        assert output.split()[1:] == [str(number) for number in range(1, 50001)]

    return run
