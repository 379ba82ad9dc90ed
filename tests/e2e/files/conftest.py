import shutil
import subprocess

import pytest

from e2e.files.helpers import Box
from support.bridge.front import Bridge
from support.bridge_0_12.front import Bridge012


def busybox_tools(folder):
    """A PATH that has BusyBox and nothing else."""
    folder.mkdir()
    busybox = shutil.which("busybox")
    for tool in subprocess.check_output([busybox, "--list"], text=True).split():
        (folder / tool).symlink_to(busybox)
    return folder


def tools_without(folder, name):
    tools = busybox_tools(folder)
    # BusyBox's own shell finds its tools without a PATH.
    (tools / "sh").unlink()
    (tools / "sh").symlink_to("/bin/dash")
    (tools / name).unlink()
    return tools


@pytest.fixture
def busybox(tmp_path):
    with Bridge(tmp_path / "bridge", tools=busybox_tools(tmp_path / "tools")) as server:
        yield server


@pytest.fixture
def bridge_0_12(tmp_path):
    with Bridge012(tmp_path / "bridge") as server:
        yield server


@pytest.fixture(params=["agent", "bridge"])
def box(request, dmx):
    """A sandbox on each of the two ways to move files."""
    return Box(dmx, request.getfixturevalue(request.param))


@pytest.fixture(params=["agent", "bridge", "busybox", "bridge_0_12"])
def any_box(request, dmx):
    """The same, and with the other tools and bridges that there are."""
    return Box(dmx, request.getfixturevalue(request.param))


@pytest.fixture
def agent_box(dmx, agent):
    """For what does not depend on the endpoint."""
    return Box(dmx, agent)
