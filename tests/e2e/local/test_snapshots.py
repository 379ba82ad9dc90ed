"""Snapshots of local sandboxes, and forks of them."""

import fcntl
import json
import os
import shutil
import signal
import subprocess

import pytest

from support.installation import DUNEMUX
from support.waiting import PATIENCE

POPULATE = """
    mkdir -p locked/inner empty; echo text > locked/inner/file; chmod 555 locked/inner locked
    printf x > "$(printf 'odd \\377\\nname')"; chmod 751 odd*; touch -d 2001-02-03 odd* locked
    truncate -s 1T sparse; echo end >> sparse; ln -s "$1" link; mkfifo pipe; echo home > ~/note
"""
DESCRIBE = """
    find . -mindepth 1 ! -type p -printf '%p %y %m %TY %l\\n' | sort
    cat locked/inner/file ~/note; stat -c %s sparse; tail -c 4 sparse
"""


def names(dmx):
    return [snapshot["name"] for snapshot in dmx.json("snapshot", "ls")]


def test_a_fork_has_the_files_as_they_were_and_follows_no_link(dmx, boxes):
    (dmx.home / "private").write_text("mine")
    boxes.new("box")
    boxes.sh("box", POPULATE, dmx.home)
    before = boxes.sh("box", DESCRIBE).stdout
    dmx.run("snapshot", "save", "box", "base")
    boxes.sh("box", "echo later > later")
    dmx.run("rm", "box", "--yes")

    boxes.new("fork", "--from", "base")
    assert names(dmx) == ["base"]
    dmx.run("snapshot", "rm", "base")
    assert names(dmx) == []
    assert boxes.sh("fork", DESCRIBE).stdout == before


def test_a_stopped_sandbox_is_saved_without_being_started(dmx, boxes):
    boxes.new("box")
    dmx.run("stop", "box", "--yes")
    dmx.run("snapshot", "save", "box", "base")
    assert (names(dmx), boxes.states()) == (["base"], {"box": "stopped"})


def test_mistakes_are_named_and_change_nothing(dmx, boxes):
    boxes.new("box")
    boxes.new("everything", "--dir", dmx.root, "--no-isolation")
    dmx.run("snapshot", "save", "box", "base")
    for command, cause in [
        ("snapshot save box base", "already"),
        ("snapshot save box ../x", "name"),
        ("snapshot save everything all", "dunemux's own"),
        ("snapshot rm other", "no local snapshot"),
        ("new fork -d --from other", "no local snapshot"),
        ("new box -d --from base", "exists, without --from"),
    ]:
        result = dmx.run(*command.split(), check=False)
        assert result.returncode != 0 and cause in result.err, command
    assert (names(dmx), list(boxes.states())) == (["base"], ["box", "everything"])


def test_a_half_written_or_newer_snapshot_is_never_forked(dmx, boxes):
    boxes.new("box")
    dmx.run("snapshot", "save", "box", "base")
    description = dmx.root / "data/dunemux/snapshots/base/settings.json"
    description.write_text(json.dumps({"version": 2}))
    assert "newer dunemux" in boxes.new("fork", "--from", "base", check=False).err
    description.unlink()
    assert "no local snapshot" in boxes.new("fork", "--from", "base", check=False).err
    assert names(dmx) == []
    dmx.run("snapshot", "save", "box", "base")
    boxes.new("fork", "--from", "base")


def kill_amid(dmx, call, *arguments):
    """Kills a client at the 100th of the system calls that it makes for each file."""
    killer = ["strace", "-f", "-o", os.devnull, "-e", f"inject={call}:signal=KILL:when=100"]
    result = subprocess.run([*killer, DUNEMUX, *arguments], env=dmx.env, timeout=PATIENCE,
                            stdin=subprocess.DEVNULL)
    assert result.returncode == -signal.SIGKILL


def stored(dmx):
    """What is in the folder of each sandbox and snapshot."""
    data = dmx.root / "data/dunemux"
    folders = [path for path in data.glob("*/*") if path.parent.name != "system"]
    return {str(path.relative_to(data)): set(os.listdir(path)) for path in folders}


STOPPED = {"settings.json", "lock", "log", "records", "workspace", "home"}
SNAPSHOT = STOPPED - {"log", "records"}


@pytest.fixture
def base(dmx, boxes):
    """The stopped sandbox "box" and its snapshot "base", with 300 files each."""
    boxes.new("box")
    boxes.sh("box", "seq 300 | xargs touch")
    dmx.run("stop", "box")
    dmx.run("snapshot", "save", "box", "base")
    return dmx.root / "data/dunemux/snapshots/base"


@pytest.mark.parametrize("flags, files", [(("--from", "base"), 300), ((), 0)])
def test_a_fork_that_was_killed_leaves_its_name_free(dmx, boxes, base, flags, files):
    kill_amid(dmx, "utimensat", "new", "fork", "-d", "--from", "base")
    assert any(boxes.folder("fork").glob("workspace/*"))
    assert list(boxes.states()) == ["box"]
    boxes.new("fork", *flags)
    assert int(boxes.sh("fork", "ls | wc -l").out) == files
    assert stored(dmx)["sandboxes/fork"] == STOPPED | {"run.json"}


def test_what_killed_clients_left_goes_with_the_next_snapshot(dmx, boxes, base):
    kill_amid(dmx, "utimensat", "new", "fork", "-d", "--from", "base")
    for name in ("abandoned", "again"):
        kill_amid(dmx, "utimensat", "snapshot", "save", "box", name)
        assert (base.parent / name / "workspace").exists()
    kill_amid(dmx, "unlinkat", "snapshot", "rm", "base")
    assert (base / "unfinished").exists()
    assert names(dmx) == []
    dmx.run("snapshot", "save", "box", "again")
    assert stored(dmx) == {"sandboxes/box": STOPPED, "snapshots/again": SNAPSHOT}


def test_a_removal_that_was_killed_can_be_repeated(dmx, boxes, base):
    workspace = boxes.folder("box") / "workspace"
    (boxes.folder("box") / "run.json.new-AbCdEf").touch()
    kill_amid(dmx, "unlinkat", "rm", "box", "-y")
    assert 0 < len(os.listdir(workspace)) < 300
    kill_amid(dmx, "unlinkat", "snapshot", "rm", "base")
    assert (base / "unfinished").exists()
    dmx.run("rm", "box", "-y")
    dmx.run("snapshot", "rm", "base")
    assert stored(dmx) == {}


def test_a_copy_that_is_under_way_is_not_swept_up(dmx, boxes):
    boxes.new("box")
    (boxes.folder("fork") / "unfinished").mkdir(parents=True)
    with open(boxes.folder("fork") / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        dmx.run("snapshot", "save", "box", "base")
    assert stored(dmx)["sandboxes/fork"] == {"lock", "unfinished"}


@pytest.mark.parametrize("flags", [(), ("--no-isolation",)], ids=["isolated", "bare"])
def test_a_replaced_folder_is_not_taken_for_the_one_in_use(dmx, boxes, flags):
    project = dmx.home / "project"
    project.mkdir()
    boxes.new("box", "--dir", project, *flags)
    boxes.new("box", "--dir", project)
    project.rename(dmx.home / "moved")
    project.mkdir()
    (project / "new").touch()
    for command in (["snapshot", "save", "box", "base"], ["new", "box", "-d", "--dir", project]):
        assert "was moved or replaced" in dmx.run(*command, check=False).err
    dmx.run("stop", "box")
    dmx.run("snapshot", "save", "box", "base")
    boxes.new("fork", "--from", "base")
    assert boxes.sh("fork", "ls").out == boxes.sh("box", "ls").out == "new\n"


def test_a_backup_has_the_folder_that_the_sandbox_sees(dmx, boxes):
    project = dmx.home / "project"
    project.mkdir()
    (project / "old").touch()
    boxes.new("box", "--dir", project)
    project.rename(dmx.home / "moved")
    project.mkdir()
    dmx.run("backup", "box", dmx.home / "box.tar")
    assert b"old" in subprocess.check_output(["tar", "tf", dmx.home / "box.tar"])


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="only root mounts a disk image")
@pytest.mark.parametrize(
    "command, copy",
    [("snapshot save box next", "snapshots/next"), ("new fork -d --from base", "sandboxes/fork")],
)
def test_a_reported_copy_survives_a_power_cut(dmx, boxes, command, copy):
    """The cut is a copy of the disk's image, which lacks all that the kernel has yet to write."""
    disk, cut, data = dmx.root / "disk", dmx.root / "cut", dmx.root / "data"
    data.mkdir(exist_ok=True)
    subprocess.run(["mkfs.ext4", "-q", disk, "32M"], check=True)
    subprocess.run(["mount", "-o", "loop", disk, data], check=True)
    try:
        boxes.new("box")
        boxes.sh("box", "seq 100000 | tee file > ~/file")
        dmx.run("snapshot", "save", "box", "base")
        dmx.run(*command.split())
        shutil.copy(disk, cut)
    finally:
        dmx.run("stop", "*", check=False)
        subprocess.run(["umount", "--lazy", data], check=True)
    subprocess.run(["mount", "-o", "loop", cut, data], check=True)
    try:
        folder = data / "dunemux" / copy
        assert json.loads((folder / "settings.json").read_text())["version"]
        for name in ("workspace/file", "home/file"):
            assert (folder / name).read_text().split() == [str(n + 1) for n in range(100000)]
    finally:
        subprocess.run(["umount", data], check=True)
