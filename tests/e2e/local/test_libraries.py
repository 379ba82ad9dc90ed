"""Loading any of these libraries costs as much as a whole call to a local sandbox."""

import re
from pathlib import Path

import pytest


def loaded_by(dmx, *arguments, among="libcurl|libarchive"):
    report = dmx.run(*arguments, env={"LD_DEBUG": "files"}).err
    return set(re.findall(rf"file=({among})\.so", report))


@pytest.mark.skipif(not any(Path("/usr/lib").glob("*/libwebsockets.a")), reason="no static library")
def test_only_a_call_that_needs_openssl_loads_it(dmx):
    among = "libssl|libcrypto|libwebsockets"
    (dmx.home / "file").write_bytes(bytes(1 << 20))
    assert not loaded_by(dmx, "new", "web/shell", "-d", "--", "cat", among=among)
    assert not loaded_by(dmx, "exec", "web", "--", "true", among=among)
    assert not loaded_by(dmx, "send", "web/shell", "text", among=among)
    assert not loaded_by(dmx, "capture", "web/shell", among=among)
    assert not loaded_by(dmx, "cp", "file", "web:", among=among)
    agents_memory = dmx.run("exec", "web", "--", "cat", "/proc/1/maps").out
    assert "dunemux-agent" in agents_memory and not re.search(among, agents_memory)
    dmx.env["KEY"] = "real"
    with_secret = "new", "api", "-d", "--secret", "KEY@api.example.com", "--", "true"
    assert loaded_by(dmx, *with_secret, among=among) == {"libssl", "libcrypto"}


def test_a_library_is_loaded_only_by_a_call_that_needs_it(dmx, agent):
    dmx.run("endpoint", "add", "box", agent.url, "--key-command", f"echo {agent.key}")
    (dmx.home / "file").write_text("contents")
    assert not loaded_by(dmx, "new", "web/shell", "-d", "--", "cat")
    assert not loaded_by(dmx, "exec", "web", "--", "true")
    assert not loaded_by(dmx, "capture", "web/shell")
    assert not loaded_by(dmx, "cp", "file", "web:")
    assert loaded_by(dmx, "backup", "web", "web.tar") == {"libarchive"}
    assert loaded_by(dmx, "-e", "box", "ls") == {"libcurl"}
