"""Cloudflare's published bridges under workerd, in front of the stand-in's containers."""

import shutil
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.bridge.front import Bridge
from support.bridge_0_12.front import Bridge012

WORKER = Path(__file__).parent / "worker"
TOOLS = Path(__file__).parents[2] / "node_modules/.bin"


@pytest.fixture(scope="session")
def node_modules():
    if not (TOOLS / "workerd").exists():
        pytest.skip("the npm packages are missing; ./dev test installs them")


@pytest.fixture(scope="session", params=["next", "bridge_0_12"])
def bundle(request, node_modules, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    shutil.copy(WORKER / "config.capnp", folder)
    subprocess.run(
        [
            TOOLS / "esbuild", WORKER / f"{request.param}.js", f"--outfile={folder}/bundle.js",
            "--bundle", "--format=esm", "--conditions=workerd", "--log-level=error",
            "--external:cloudflare:*", "--external:node:*",
        ],
        check=True,
    )
    return SimpleNamespace(generation=request.param, config=folder / "config.capnp")


@pytest.fixture
def published(bundle, dmx, tmp_path):
    """Points `dmx` at each published bridge in turn."""
    stand_in = Bridge if bundle.generation == "next" else Bridge012
    with stand_in(tmp_path / "containers") as containers, \
            socket.create_server(("127.0.0.1", 0)) as listener:
        workerd = subprocess.Popen(
            [
                TOOLS / "workerd", "serve", bundle.config,
                f"--socket-fd=http={listener.fileno()}",
                f"--external-addr=containers=127.0.0.1:{containers.port}",
            ],
            pass_fds=[listener.fileno()],
        )
        port = listener.getsockname()[1]
        dmx.use(f"http://127.0.0.1:{port}", containers.key)
        try:
            yield SimpleNamespace(generation=bundle.generation, containers=containers, port=port)
        finally:
            workerd.kill()
            workerd.wait()
