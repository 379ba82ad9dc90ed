"""`dunemux exec -i`."""

import hashlib
import random

import pytest

from support.relay import Relay


@pytest.mark.parametrize("size", [0, 3_000_000])
def test_stdin_arrives_exactly_and_ends(endpoint, size):
    data = random.Random(size).randbytes(size)
    endpoint.new("idle", "sleep", "1000")
    result = endpoint.dmx.run("exec", endpoint.sandbox, "-i", "--", "sha256sum", input=data)
    assert result.out.split()[0] == hashlib.sha256(data).hexdigest()
    assert "stdin" not in endpoint.sh("ls -A /tmp .").out


@pytest.mark.parametrize("endpoint", ["local"], indirect=True)
def test_on_an_agent_input_and_output_take_turns(endpoint):
    endpoint.new("idle", "sleep", "1000")
    command = endpoint.dmx.start("exec", endpoint.sandbox, "-i", "--", "cat")
    for line in (b"one\n", b"two\n"):
        command.stdin.write(line)
        assert command.stdout.readline() == line
    assert command.communicate() == (b"", b"") and command.returncode == 0


@pytest.mark.parametrize("endpoint", ["local"], indirect=True)
def test_a_program_may_end_without_reading_its_input(endpoint):
    endpoint.new("idle", "sleep", "1000")
    with open("/dev/zero", "rb") as endless:
        script = "head -c 5 | wc -c; exit 3"
        command = endpoint.dmx.start(
            "exec", endpoint.sandbox, "-i", "--", "sh", "-c", script, stdin=endless
        )
        assert command.communicate() == (b"5\n", b"") and command.returncode == 3


def test_cuts_lose_and_repeat_nothing_either_way(dmx, agent, tmp_path):
    data = random.Random(1).randbytes(8_000_000)
    (tmp_path / "input").write_bytes(data)
    with Relay(agent.port) as relay, (tmp_path / "input").open("rb") as stdin:
        dmx.use(relay.url, agent.key)
        command = dmx.start("exec", "default", "-i", "--", "cat", stdin=stdin)
        output = bytearray()
        for cut_at in range(500_000, len(data), 1_700_000):
            while len(output) < cut_at:
                piece = command.stdout.read(65536)
                assert piece, command.stderr.read()
                output += piece
            relay.cut()
        rest, errors = command.communicate()
    assert (command.returncode, errors) == (0, b"")
    assert output + rest == data


@pytest.mark.parametrize("endpoint", ["bridge"], indirect=True)
def test_input_for_a_program_that_cannot_start_is_removed(endpoint):
    endpoint.new("idle", "sleep", "1000")
    arguments = ("exec", endpoint.sandbox, "-i", "--cwd", "gone", "--", "cat")
    assert endpoint.dmx.run(*arguments, input=b"secret", check=False).returncode == 125
    assert "stdin" not in endpoint.sh("ls -A /tmp .").out
