"""Claude Code, against the scripted model, works in a sandbox through `dunemux mcp`."""

import json
import subprocess
import threading
from http.server import ThreadingHTTPServer

import pytest

from e2e.attention import coding_agents, mock_model
from support.installation import DUNEMUX

pytestmark = pytest.mark.slow

TOOL = "mcp__sandboxes__run_command"


@pytest.fixture
def model_url(monkeypatch):
    call = {TOOL: {"sandbox": "task-1", "command": "echo $((6 * 7))nd | tee built.txt"}}
    monkeypatch.setattr(mock_model, "tool_calls", lambda word: call if word == "SHELL" else {})
    with ThreadingHTTPServer(("127.0.0.1", 0), mock_model.Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.timeout(900)
def test_claude_code_runs_a_command_in_the_sandbox(dmx, model_url):
    coding_agents.install()
    pattern, _, variables, _ = coding_agents.SETUPS["claude"]
    program = next((coding_agents.CACHE / "node_modules").glob(pattern))
    env = dmx.env | dict(it.split("=") for it in variables) | {"ANTHROPIC_BASE_URL": model_url}
    # Should the agent ask for any other host, that too goes no further than the mock.
    env |= {"HTTPS_PROXY": model_url, "NO_PROXY": "127.0.0.1"}
    # Or it offers the model only a tool that finds other tools.
    env["ENABLE_TOOL_SEARCH"] = "false"
    dmx.run("new", "task-1", "-d", "--", "true")

    def claude(*arguments):
        return subprocess.run([program, *arguments], env=env, cwd=dmx.home, check=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout

    claude("mcp", "add", "sandboxes", "--", DUNEMUX, "mcp", "task-*")
    output = claude("-p", "Please do the SHELL task", "--allowedTools", TOOL,
                    "--output-format", "stream-json", "--verbose")
    (result,) = [it for it in map(json.loads, output.splitlines()) if it["type"] == "user"]
    assert r"42nd\n[exit status 0]" in json.dumps(result)
    assert dmx.run("exec", "task-1", "--", "cat", "built.txt").out == "42nd\n"
    assert "> run_command echo" in dmx.run("capture", "task-1/mcp-calls").out
    assert not (dmx.home / "built.txt").exists()
