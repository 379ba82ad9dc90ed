"""Keys and header files as people paste and save them, and a missing HOME."""

import pytest


@pytest.mark.parametrize("pasted", [
    'SANDBOX_API_KEY = "{}"',
    "export SANDBOX_API_KEY='{}'  # from the dashboard",
    "SANDBOX_API_KEY={} # production",
    '  "SANDBOX_API_KEY": "{}",',
    "sandbox_api_key: {}",
    '$env:SANDBOX_API_KEY = "{}";',
    "\u201c{}\u201d",
    '"Authorization: Bearer {}"',
    "\ufeff{}\u00a0\r\n",
])
def test_a_key_is_taken_out_of_what_it_was_copied_with(dmx, bridge, pasted):
    dmx.use(bridge.url, pasted.format(bridge.key))
    dmx.run("ls")
    assert bridge.requests[-1][2]["authorization"] == f"Bearer {bridge.key}"


def test_a_line_that_sets_another_variable_is_not_sent_as_a_key(dmx, bridge):
    dmx.use(bridge.url, 'OTHER_KEY = "hunter2"')
    refusal = dmx.run("ls", check=False).err
    assert "other than SANDBOX_API_KEY" in refusal and "hunter2" not in refusal
    assert not bridge.requests


@pytest.mark.parametrize("text, value", [
    ('X-Team: "blue" # ours\n', "blue"),
    ("X-Team: blue  # ours\n", "blue"),
    ('"X-Team: blue" # ours\n', "blue"),
    ('"X-Team": "blue",\n', "blue"),
    ("X-Team: 'blue # green'\n", "blue # green"),
    ("X-Team: #blue#green\n", "#blue#green"),
    ('X-Team: "blue";v="1"\n', '"blue";v="1"'),
    ("X-Team: blue\nx-team: blue\n", "blue"),
])
def test_a_header_is_sent_as_it_was_meant(dmx, bridge, text, value):
    dmx.use(bridge.url, bridge.key)
    (dmx.home / "headers").write_text(text)
    dmx.run("ls", "--header-file", "headers")
    assert bridge.requests[-1][2]["x-team"] == value


@pytest.mark.parametrize("contents, cause", [
    (b"X-Team: hunter2\n\nx-team: green\n", "headers:3: x-team is set again"),
    (b'X-Team: "hunter2\n', "headers:1: the value's quote is not closed"),
    ("X-Team: hunter2\n".encode("utf-16-le"), "UTF-16 with no byte-order mark"),
])
def test_a_header_file_that_is_unclear_is_refused_with_the_cause(dmx, bridge, contents, cause):
    dmx.use(bridge.url, bridge.key)
    (dmx.home / "headers").write_bytes(contents)
    refusal = dmx.run("ls", "--header-file", "headers", check=False).err
    assert cause in refusal and "hunter2" not in refusal
    assert not bridge.requests


def test_with_no_home_only_what_needs_no_files_works(dmx, agent):
    homeless = dict.fromkeys(("HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"), "")
    for command in (["ls"], ["new", "web", "-d"], ["endpoint", "ls"], ["-e", "prod", "ls"]):
        refused = dmx.run(*command, env=homeless, check=False)
        assert refused.returncode == 1 and "HOME is not set" in refused.err
    dmx.run("ls", env={"HOME": ""})
    dmx.use(agent.url, agent.key)
    dmx.run("ls", env=homeless)
