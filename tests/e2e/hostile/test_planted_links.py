"""Links that a local sandbox plants lead nothing of ours to the user's files, to read or write."""

import tarfile

import pytest

from e2e.local.helpers import Sandboxes

PLANT = """
    for place in /workspace ~; do
        mkdir "$place/deep"
        ln -s "$1" "$place/folder"; ln -s "$1/secret" "$place/deep/file"
        ln -s "../../../../../home/private" "$place/relative"
    done
"""


@pytest.fixture(params=["running", "stopped"])
def boxes(request, dmx):
    """`box` has links to a folder of the user's, which must come through unchanged and unread."""
    private, boxes = dmx.home / "private", Sandboxes(dmx)
    private.mkdir(mode=0o700)
    (private / "secret").write_text("sesame")
    (private / "secret").chmod(0o400)
    before = [(path, path.stat().st_ctime_ns) for path in (private, *private.iterdir())]
    boxes.new("box")
    boxes.sh("box", PLANT, private)
    assert (boxes.folder("box") / "workspace/relative").resolve() == private
    if request.param == "stopped":
        dmx.run("stop", "box", "--yes")
    yield boxes
    assert [(path, path.stat().st_ctime_ns) for path in (private, *private.iterdir())] == before


def test_rm_removes_only_the_links(dmx, boxes):
    dmx.run("rm", "box", "--yes")
    assert not boxes.folder("box").exists()


def test_a_snapshot_and_its_fork_hold_only_the_links(dmx, boxes):
    dmx.run("snapshot", "save", "box", "base")
    boxes.new("fork", "--from", "base")
    dmx.run("snapshot", "rm", "base")
    found = boxes.sh("fork", "grep -Rls sesame . ~; find . ~ -type l | wc -l")
    assert found.out == "6\n"


def test_a_backup_holds_only_the_links_and_a_restore_writes_through_none(dmx, boxes):
    boxes.new("box")
    dmx.run("backup", "box", "saved.tar")
    assert b"sesame" not in (dmx.home / "saved.tar").read_bytes()
    with tarfile.open(dmx.home / "saved.tar") as saved:
        assert sum(member.issym() for member in saved) == 3

    (dmx.home / "new").write_text("new")
    with tarfile.open(dmx.home / "over.tar", "w") as over:
        for name in ("deep/file", "folder/secret", "relative/secret"):
            over.add(dmx.home / "new", name)
    dmx.run("restore", "box", "over.tar", check=False)


def test_a_download_cannot_read_through_them(dmx, boxes):
    boxes.new("box")
    for path in ("deep/file", "folder/secret", "relative/secret"):
        result = dmx.run("cp", f"box:{path}", "-", check=False)
        assert (result.returncode, result.out) == (1, "")
