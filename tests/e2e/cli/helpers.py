"""What the tests of the commands share."""

import os
import select

import pytest

from support.waiting import PATIENCE


def only_on(*kinds):
    """For a test of what is particular to these kinds of endpoint. Any other uses `not_on`."""
    return pytest.mark.parametrize("endpoint", kinds, indirect=True)


def read_until(pipe, wanted):
    """Returns what a pipe gave, up to and perhaps past `wanted`."""
    data = b""
    while wanted not in data:
        assert select.select([pipe], [], [], PATIENCE)[0], (wanted, data)
        chunk = os.read(pipe.fileno(), 65536)
        assert chunk, (wanted, data)
        data += chunk
    return data


def fails(dmx, *arguments, status=1, **options):
    """Runs a command that must fail with nothing on stdout, and returns its stderr."""
    result = dmx.run(*arguments, check=False, **options)
    assert (result.returncode, result.out) == (status, ""), result.err
    assert result.err.startswith("dunemux: ")
    return result.err
