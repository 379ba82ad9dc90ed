"""Cuts, stalls and refusals at random bytes lose and repeat nothing, on each kind of endpoint."""

import hashlib
import random

import pytest

from e2e.ports.helpers import connect
from soak.echo import ForwardedEcho
from soak.plan import FAULTS_EACH, SEED
from soak.recital import Recital
from support.endpoint import not_on
from support.waiting import wait_until

ATTEMPTS = 30


def test_a_terminal_shows_every_byte_once(endpoint, link):
    """Where each connection starts with a replay, faults must grow rarer as the session ages.

    So only the first session there goes on until it overflows the server's backlog.
    """
    longest_replay, span = 300_000, 5_000 if endpoint.kind == "bridge_0_12" else 20_000
    while link.count < FAULTS_EACH:
        recital = Recital(endpoint)
        with link.faulty(span):
            while link.count < FAULTS_EACH and recital.replay_length < longest_replay:
                link.span = span + 3 * recital.replay_length
                recital.step()
        recital.step()
        recital.end()
        longest_replay = 20_000


def test_a_copy_is_whole_or_leaves_the_old_file(dmx, endpoint, link):
    chance = random.Random(SEED)
    source, back, remote = dmx.home / "source", dmx.home / "back", f"{endpoint.sandbox}:file"

    def remote_checksum():
        return endpoint.sh("sha256sum < file").out.split()[0]

    def copy(origin, destination, checksum, old, new):
        """A copy may give up, above all before it has begun. Then it is run again."""
        for _ in range(ATTEMPTS):
            with link.faulty(span=600_000):
                result = dmx.run("cp", origin, destination, check=False)
            if result.returncode == 0:
                assert checksum() == new
                return
            assert result.returncode == 1 and checksum() in (old, new), result.err
        pytest.fail(f"{ATTEMPTS} attempts failed, the last with: {result.err}")

    def checksum_of(path):
        return hashlib.sha256(path.read_bytes()).hexdigest()

    back.touch()
    endpoint.sh(": > file")
    while link.count < FAULTS_EACH:
        source.write_bytes(chance.randbytes(chance.randrange(100_000, 300_000)))
        old, new = checksum_of(back), checksum_of(source)
        copy(source, remote, remote_checksum, old, new)
        copy(remote, back, lambda: checksum_of(back), old, new)


@not_on("bridge", "bridge_0_12")
def test_a_forwarded_connection_is_whole_or_is_reset(endpoint, link):
    chance, echo = random.Random(SEED), ForwardedEcho(endpoint)
    with link.faulty(span=400_000):
        while link.count < FAULTS_EACH:
            echo.check(chance.randbytes(chance.randrange(1, 200_000)))
    wait_until(lambda: echo.check(chance.randbytes(200_000)))


@pytest.mark.parametrize("endpoint", ["ssh"], indirect=True)
def test_the_connection_that_follows_a_reset_gets_a_new_link(endpoint, link):
    echo = ForwardedEcho(endpoint)
    with connect(echo.port) as connection:
        connection.sendall(b"ex")
        assert connection.recv(1) == b"x"
        link.cut()
        with pytest.raises(ConnectionResetError):
            connection.recv(1)
    assert echo.check(b"again")


@pytest.mark.parametrize("endpoint", ["local"], indirect=True)
def test_a_server_that_hangs_up_at_once_costs_only_that_connection(endpoint, link):
    """Some of the hang-ups fall between the client's connect and its request."""
    echo = ForwardedEcho(endpoint)
    with link.hanging_up():
        assert not any(echo.check(b"x") for _ in range(500))
    assert echo.check(b"x")
