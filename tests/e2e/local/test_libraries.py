"""Loading libcurl or libarchive costs more than a whole call to a local sandbox."""

import re


def loaded_by(dmx, *arguments):
    report = dmx.run(*arguments, env={"LD_DEBUG": "files"}).err
    return set(re.findall(r"file=(libcurl|libarchive)\.so", report))


def test_a_library_is_loaded_only_by_a_call_that_needs_it(dmx, agent):
    dmx.run("endpoint", "add", "box", agent.url, "--key-command", f"echo {agent.key}")
    (dmx.home / "file").write_text("contents")
    assert not loaded_by(dmx, "new", "web/shell", "-d", "--", "cat")
    assert not loaded_by(dmx, "exec", "web", "--", "true")
    assert not loaded_by(dmx, "capture", "web/shell")
    assert not loaded_by(dmx, "cp", "file", "web:")
    assert loaded_by(dmx, "backup", "web", "web.tar") == {"libarchive"}
    assert loaded_by(dmx, "-e", "box", "ls") == {"libcurl"}
