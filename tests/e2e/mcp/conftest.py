import json
import subprocess
from pathlib import Path

import pytest

from support.installation import DUNEMUX


class Model:
    """Calls the tools of `dunemux mcp` through the official SDK."""

    def __init__(self, dmx, arguments):
        self.node = subprocess.Popen(
            ["node", Path(__file__).with_name("client.mjs"), DUNEMUX, "mcp", *arguments],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=dmx.env, cwd=dmx.home, text=True,
            start_new_session=True,
        )

    def ask(self, method, parameters=None):
        print(json.dumps([method, parameters or {}]), file=self.node.stdin, flush=True)
        return json.loads(self.node.stdout.readline())

    def call(self, tool, **arguments):
        return self.ask("callTool", {"name": tool, "arguments": arguments})

    def text(self, tool, failed=False, **arguments):
        result = self.call(tool, **arguments)
        assert result["isError"] == failed, result
        return result["content"][0]["text"]

    def close(self):
        self.node.stdin.close()
        self.node.stdout.close()
        self.node.wait()


@pytest.fixture
def connect(dmx):
    """Starts a server with these arguments, and returns its Model."""
    models = []

    def start(*arguments):
        models.append(Model(dmx, arguments))
        return models[-1]

    yield start
    for model in models:
        model.close()


@pytest.fixture
def model(dmx, connect):
    """A model that was given 'task-*', of which task-1 exists."""
    dmx.run("new", "task-1/first", "-d", "--", "true")
    return connect("task-*")
