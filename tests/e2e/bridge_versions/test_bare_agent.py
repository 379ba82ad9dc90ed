"""A machine that runs dunemux-agent is one sandbox, under one name."""

import pytest


@pytest.mark.parametrize(
    "command",
    [
        ["new", "agent-2", "-d"],
        ["exec", "agent-2", "--", "touch", "made"],
        ["send", "agent-2/a", "touch made", "--enter"],
        ["cp", "made", "agent-2:"],
        ["ls", "agent-2"],
    ],
    ids=lambda command: command[0],
)
def test_another_name_is_refused_and_the_right_one_given(dmx, agent, command):
    dmx.use(agent.url, agent.key)
    dmx.run("new", "default/a", "-d")
    (dmx.home / "made").touch()
    refused = dmx.run(*command, check=False)
    assert refused.returncode != 0
    assert 'no sandbox "agent-2"' in refused.err and "default" in refused.err
    assert [job["name"] for job in dmx.json("ls", "default")] == ["a"]
    assert dmx.run("exec", "default", "--", "ls").out == ""
