"""Files that release 0.1.0 wrote, which every later one must open. Never edit them."""

import shutil
from pathlib import Path

import pytest

from support.bridge_0_12.front import Bridge012
from support.waiting import wait_until


@pytest.fixture
def old(dmx):
    """An installation as that release left it."""
    shutil.copytree(Path(__file__).parent / "samples/0.1", dmx.root, dirs_exist_ok=True)
    return dmx


def point(dmx, placeholder, server):
    for path in (dmx.root / "state/dunemux").glob("*.json"):
        path.write_text(path.read_text().replace(placeholder, server.url))
    dmx.use(server.url, server.key)


def test_the_config_and_a_sandbox_that_was_running_before_a_reboot(old):
    listing = old.run("ls")
    assert listing.out.split()[:3] == ["web", "local", "stopped"] and listing.err == ""
    assert old.run("exec", "web", "--", "sh", "-c", "cat note.txt ~/note.txt").out == "sample\n" * 2


def test_a_snapshot(old):
    old.run("new", "fork", "--from", "ready")
    assert old.run("cp", "fork:note.txt", "-").out == "sample\n"


def test_a_backup(old):
    old.run("new", "empty")
    old.run("restore", "empty", "backup.tar")
    assert old.run("cp", "empty:note.txt", "-").out == "sample\n"


def test_the_layout(old, tmux):
    window = tmux.open("dunemux", cols=120)
    window.wait_for(lambda screen: "web/shell" in screen and "web/1" in screen)


def test_a_recording(old, tmux):
    tmux.open("dunemux play recording.cast").wait_for("sample")


def test_an_endpoint_with_its_key_and_headers(old, bridge):
    """The stand-in is only a proxy that shows what was sent: a secret is bound to its URL."""
    old.run("-e", "prod", "ls", check=False,
            env={"DUNEMUX_PASSPHRASE": "sample", "http_proxy": bridge.url})
    _, target, headers = wait_until(lambda: bridge.requests)[0]
    assert target.startswith("http://sandboxes.test/")
    assert (headers["authorization"], headers["x-team"]) == ("Bearer sample-key", "blue")


def test_what_is_remembered_of_a_bridge(old, bridge):
    point(old, "@BRIDGE@", bridge)
    assert [sandbox["name"] for sandbox in old.json("ls")] == ["api"]
    bridge.wake("api")  # a tunnel lasts only as long as its container
    old.run("new", "api", "--debug", old.root / "log")
    assert "endpoint-kinds.json" not in (old.root / "log").read_text()  # only the log complains
    assert [tunnel["port"] for tunnel in old.json("expose", "api")] == [8080]


def test_the_jobs_of_a_0_12_bridge(old, tmp_path):
    with Bridge012(tmp_path / "bridge_0_12") as bridge_0_12:
        point(old, "@STABLE@", bridge_0_12)
        assert [job["name"] for job in old.json("ls", "old")] == ["build"]
