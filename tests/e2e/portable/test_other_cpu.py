"""What is built for the other of x86-64 and arm64, run under QEMU."""

import os
import platform
import random
import subprocess

import pytest

from e2e.files.helpers import PIECE, Box, describe, make_tree, noise, put
from support.agent import Agent
from support.installation import BUILD, SOURCE

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

CPU = {"x86_64": "aarch64", "aarch64": "x86_64"}[platform.machine()]
FOLDER = BUILD / "other-cpu"
CROSS_BUILD = FOLDER / f"src/agent/static/{CPU}/tree"
AGENT = f"src/agent/static/dunemux-agent-{CPU}"


class EmulatedAgent(Agent):
    program = FOLDER / AGENT
    emulator = [f"qemu-{CPU}"]


@pytest.fixture(scope="module")
def libraries():
    """Their folder, once the agent has been built with them."""
    root = subprocess.check_output([SOURCE / "dev", "libraries"], text=True).strip()
    if not (FOLDER / "build.ninja").exists():
        subprocess.run(["meson", "setup", f"-Dother_cpu_root={root}", "-Dstatic_agents=enabled",
                        "-Dwerror=true", "-Dtests=disabled", "-Dviewer=disabled", FOLDER, SOURCE],
                       check=True)
    subprocess.run(["ninja", "-C", FOLDER, AGENT], check=True)
    return root


@pytest.fixture
def box(libraries, dmx, tmp_path):
    with EmulatedAgent(tmp_path / "agent") as agent:
        dmx.use(agent.url, agent.key)
        yield Box(dmx, agent, "default")


def test_the_agent_crosses_a_link_of_10_mb_a_second_within_one(libraries):
    assert (FOLDER / AGENT).stat().st_size < 10_000_000


def test_the_agent_serves_a_session(box, tmux):
    box.dmx.run("new", "default/shell", "-d", "--", "env", "PS1=ready$ ", "bash", "--norc")
    box.dmx.run("send", "default/shell", "--enter", "seq 5000; echo größe $((6 * 7))nd")
    box.dmx.run("wait", "default/shell", "--text", "42nd")
    tmux.open("dunemux attach default/shell").wait_for("größe 42nd")


def test_the_agent_passes_pipes_and_copies_trees(box):
    data = random.Random(1).randbytes(1 << 20)
    assert box.dmx.run("exec", "default", "-i", "--", "cat", input=data).stdout == data
    tree = make_tree(box.here / "tree")
    put(tree / "large", noise(PIECE + 1))
    box.cp("-r", "tree", box())
    box.cp("-r", box("tree"), "back")
    assert describe(box.here / "back") == describe(tree)


@pytest.mark.parametrize("name", ["emulation", "properties"])
def test_the_terminal_and_its_vector_scanner_pass_their_unit_tests(libraries, name):
    program = f"tests/unit/term/test_{name}"
    subprocess.run(["meson", "configure", "-Dtests=auto", CROSS_BUILD], check=True)
    subprocess.run(["ninja", "-C", CROSS_BUILD, program], check=True)
    subprocess.run([f"qemu-{CPU}", "-L", libraries, CROSS_BUILD / program], check=True,
                   env={"PATH": os.environ["PATH"]})
