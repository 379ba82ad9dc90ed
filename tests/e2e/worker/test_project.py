"""The project that `dunemux worker init` writes: its config, its types and its static agent."""

import json
import os
import re
import shutil
import subprocess

import pytest

from support.static_agent import needs_static_agent
from support.wire import Wire
from e2e.worker.runtime import NODE_MODULES, tool, wrangler_config

VALIDATE = """
const [Ajv, schema] = ["ajv", "./node_modules/wrangler/config-schema.json"].map(require);
const validate = new Ajv({ strict: false }).compile(schema);
validate(JSON.parse(process.argv[1]));
console.log(JSON.stringify(validate.errors));
"""


@pytest.fixture
def project(dmx):
    dmx.run("worker", "init", "project")
    return dmx.home / "project"


def check(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def schema_errors(config):
    return json.loads(check("node", "-e", VALIDATE, json.dumps(config), cwd=NODE_MODULES.parent))


def test_the_config_meets_wranglers_schema_and_names_what_is_there(project):
    config = wrangler_config(project)
    assert schema_errors(config) is None
    assert schema_errors({**config, "containers": [{"scheduling_policy": "never"}]})
    [container] = config["containers"]
    dockerfile = container["images"]["default"]["dockerfile"]
    for path in (config["main"], config["assets"]["directory"], dockerfile):
        assert (project / path).exists()


def test_the_project_compiles_strictly_and_exports_its_classes(project):
    tsc = tool("tsc")
    (project / "node_modules").symlink_to(NODE_MODULES)
    check(tsc, cwd=project)
    options = ["--bundle", "--format=esm", "--external:cloudflare:*"]
    exports = check(tool("esbuild"), "src/index.ts", *options, cwd=project).rsplit("export {")[-1]
    assert all(name in exports for name in [*wrangler_config(project)["exports"], "Outbound"])


@pytest.fixture
def node_22(tmp_path):
    """The folder of a Node that wrangler runs on: this machine's, or else conda-forge's."""
    if int(check("node", "-p", "parseInt(process.versions.node)")) >= 22:
        return os.path.dirname(shutil.which("node"))
    assert shutil.which("micromamba"), "this needs Node 22, or micromamba to install it"
    check("micromamba", "create", "-qy", "-p", tmp_path / "node", "-c", "conda-forge", "nodejs=22")
    return tmp_path / "node/bin"


@pytest.mark.slow
def test_wrangler_builds_the_project_and_the_worker_starts(project, node_22, tmp_path):
    """With no network, and a Docker that builds nothing."""
    (project / "node_modules").symlink_to(NODE_MODULES)
    docker = tmp_path / "docker"
    # A build's Dockerfile comes on stdin, and wrangler fails if that is closed unread.
    docker.write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/docker.log\n'
                      '[ "$1" != build ] || cat >/dev/null\n')
    docker.chmod(0o755)
    env = {
        "PATH": f"{node_22}:/usr/bin:/bin",
        "HOME": str(tmp_path),
        "WRANGLER_DOCKER_BIN": str(docker),
        "WRANGLER_SEND_METRICS": "false",
    }
    offline = ["bwrap", "--die-with-parent", "--unshare-net", "--dev-bind", "/", "/"]

    def wrangler(*words):
        return check(*offline, tool("wrangler"), *words, cwd=project, env=env)

    report = wrangler("deploy", "--dry-run", "--outfile", "bundle")
    assert all(f"env.{name}" in report for name in ("SANDBOX", "REGISTRY", "SNAPSHOT_MINUTES"))
    assert "build" in (tmp_path / "docker.log").read_text()
    wrangler("check", "startup", "--worker", "bundle", "--outfile", "profile")
    assert json.loads((project / "profile").read_text())["nodes"]


class StaticAgent:
    key = "test-key"

    def __init__(self, port):
        self.port = port


@needs_static_agent
def test_the_image_gets_an_agent_that_runs_in_an_empty_root(project, tmp_path):
    root = tmp_path / "root"
    (root / "workspace").mkdir(parents=True)
    [source] = re.findall(r"^COPY (\S+) /usr/local/bin/dunemux-agent$",
                          (project / "Dockerfile").read_text(), re.MULTILINE)
    shutil.copy(project / source, root / "agent")

    command = ["bwrap", "--die-with-parent", "--unshare-all", "--share-net", "--bind", root, "/"]
    command += ["--dev", "/dev", "--proc", "/proc", "/agent", "--listen", "127.0.0.1:0"]
    environment = {"PATH": os.environ["PATH"], "SANDBOX_API_KEY": StaticAgent.key}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as agent:
        try:
            wire = Wire(StaticAgent(int(agent.stdout.readline().rsplit(b":", 1)[1])))
            wire.connect(wire.terminal("/agent", "--version")).until_output(b"dunemux-agent")
            wire.request("PUT", "file/workspace/note", b"static")
        finally:
            agent.kill()
    assert (root / "workspace/note").read_bytes() == b"static"
