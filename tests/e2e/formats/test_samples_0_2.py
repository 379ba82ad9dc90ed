"""The files that were new in release 0.2.0, which every later one must open. Never edit them.

In their text and their names, @WORD@ stands for a path or a URL, or for a checksum of one.
NAME.link holds the target of the symbolic link NAME.
"""

import hashlib
import re
import shutil
from pathlib import Path

import pytest

from support.installation import SOURCE
from support.s3_server import KEY_ID, RCLONE, SECRET, S3Server, needs_fuse
from support.sockets import free_port
from support.waiting import wait_until

SAMPLES = Path(__file__).parent / "samples"
FORWARDED_PORT = "48123"


def checksum(text):
    return hashlib.sha256(text.encode()).hexdigest()


def unpack(dmx, s3_url="http://127.0.0.1:1", port=FORWARDED_PORT, bridge_url=""):
    project = checksum(f"local\n{dmx.home}/app")
    bucket = f"{dmx.root}/data/dunemux/sandboxes/photos /data=s3://photos,url={s3_url}"
    values = {"@HOME@": dmx.home, "@PROJECT@": project, "@LAYOUT@": project[:16], "@S3@": s3_url,
              "@BUCKET@": checksum(bucket)[:16], f": {FORWARDED_PORT}": f": {port}",
              "@BRIDGE@": bridge_url}

    def fill(text):
        return re.sub("|".join(values), lambda found: str(values[found[0]]), str(text))

    for sample in (SAMPLES / "0.2").rglob("*"):
        path = dmx.root / fill(sample.relative_to(SAMPLES / "0.2"))
        path.parent.mkdir(parents=True, exist_ok=True)
        if sample.suffix == ".link":
            path.with_suffix("").symlink_to(fill(sample.read_text().strip()))
        elif sample.suffix == ".json":
            path.write_text(fill(sample.read_text()))
        elif sample.is_file():
            shutil.copy(sample, path)
    # Git keeps no empty folder.
    for repository in dmx.root.glob("state/dunemux/copies/*/git"):
        (repository / "refs").mkdir()


@pytest.fixture
def old(dmx):
    """An installation as that release left it."""
    unpack(dmx)
    return dmx


def test_a_sandbox_with_a_stored_secret_a_gateway_and_a_tool(old):
    def sh(script):
        return old.run("exec", "web", "--", "sh", "-c", script, env=unlocking, check=False).out

    unlocking = {"DUNEMUX_PASSPHRASE": "sample"}
    assert old.json("secret", "ls") == [{"name": "TOKEN"}]
    made = {"allow-host": ["files.test:8443"], "host-port": ["5432"], "secret": ["TOKEN@api.test"]}
    assert old.json("info", "web")["settings"].items() >= made.items()
    assert sh("greet; echo $COLOUR ${TOKEN%-*}") == "hello\nblue dunemux-secret\n"
    has_overlays = sh("grep ' overlay ' /proc/mounts | grep -F .tool")
    assert sh("cat ~/.tool/cache") == ("overlay\n" if has_overlays else "")
    old.run("set", "web", "--unset", "with", "--yes", env=unlocking)
    assert sh("cat ~/.tool/own") == "displaced\n"


def test_a_copy_with_its_changes_and_a_checkpoint(old):
    assert " sample\n+first\n+second\n" in old.run("diff", "app").out
    old.run("checkpoint", "restore", "app", "1", "--yes")
    old.run("apply", "app")
    assert (old.home / "app/note.txt").read_text() == "sample\nfirst\n"


def test_a_live_folder_with_its_state_at_the_last_start(old):
    made = {"dir": f"{old.home}/live", "writable-git": True, "host-network": True,
            "with-rw": [f"{old.home}/.tool"]}
    assert old.json("info", "live")["settings"].items() >= made.items()
    (old.home / "live/note.txt").write_text("edited\n")
    assert "-live\n+edited\n" in old.run("diff", "live").out


def test_a_project_that_was_agreed_to_with_its_panes_popup_and_forwarded_port(dmx, tmux):
    port = free_port()
    unpack(dmx, port=port)
    dmx.run("new", "app", "-d")  # with nothing running, the project's own layout would start anew
    window = tmux.open("dunemux ./app", cols=140)
    window.wait_for(lambda screen: "app/editor" in screen and "app/server" in screen)
    window.prefix("F")
    window.wait_for(f"Stop localhost:{port}")
    window.keys("Escape")
    window.wait_gone("Stop localhost")
    window.prefix("~")
    window.wait_for("app/1")


def test_a_backup_with_a_sparse_file(old):
    old.run("restore", "app", "sparse.tar")
    with open(old.root / "data/dunemux/sandboxes/app/workspace/sparse", "rb") as file:
        assert file.read() == b"start\n".ljust(64 << 20, b"\0") + b"end\n"


def test_machines_and_the_names_that_a_host_may_be_sent(old, ssh):
    assert {each["name"] for each in old.json("endpoint", "ls")} >= {"box", "vm"}
    old.run("new", "far@box", "-d")
    settings = ssh.home / ".local/share/dunemux/sandboxes/far/settings.json"
    settings.write_text(settings.read_text().replace("{", '{"env":["GIVEN","PRIVATE"],', 1))
    shown = old.run("exec", "far@box", "--", "sh", "-c", "echo $GIVEN $PRIVATE",
                    env={"GIVEN": "yes", "PRIVATE": "no"})
    assert shown.out == "yes\n"


@pytest.mark.slow
@needs_fuse
def test_a_file_that_was_not_yet_sent_to_its_bucket(dmx, tmp_path):
    s3 = S3Server(tmp_path / "s3")
    s3.start()
    try:
        unpack(dmx, s3.url)
        dmx.env.update(AWS_ACCESS_KEY_ID=KEY_ID, AWS_SECRET_ACCESS_KEY=SECRET)
        dmx.env["PATH"] = f"{Path(RCLONE).parent}:{dmx.env['PATH']}"
        dmx.run("new", "photos", "-d")
        wait_until((s3.files / "unsent.txt").exists)
        dmx.run("stop", "photos")
        assert (s3.files / "unsent.txt").read_text() == "sample\n"
    finally:
        s3.stop()


def test_every_state_file_has_a_sample_and_a_row_in_the_manual():
    sources = (path.read_text() for top in ("src", "ui") for path in (SOURCE / top).rglob("*.c"))
    declared = re.compile(r'\{(?:\.name = )?"([\w.-]+\.json)"')
    names = {name for text in sources for name in declared.findall(text)}
    assert {"keys.json", "mounts.json"} <= names
    assert names <= {path.name for path in SAMPLES.glob("*/state/dunemux/*")}
    manual = (SOURCE / "doc/contributing.md").read_text()
    assert names <= set(re.findall(r"(?m)^\| `(.+?)`", manual))


def test_a_bucket_that_was_mounted_on_a_bridge(dmx, bridge):
    unpack(dmx, bridge_url=bridge.url)
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web", "-d", env={"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key"})
    ((_, asked),) = bridge.mount_requests
    assert (asked["mountPath"], asked["options"]["prefix"]) == ("/data", "/2026")
