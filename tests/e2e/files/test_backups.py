"""backup and restore, beside GNU tar and Python's."""

import gzip
import io
import lzma
import shutil
import subprocess
import tarfile

import pytest

from e2e.files.helpers import MIB, PIECE, describe, make_tree, names, noise, put


def tar_of(*members):
    """Each member is a name and its bytes, or a name and a link's target as text."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as tar:
        for name, contents in members:
            member = tarfile.TarInfo(name)
            if isinstance(contents, str):
                member.type, member.linkname = tarfile.SYMTYPE, contents
                tar.addfile(member)
            else:
                member.size = len(contents)
                tar.addfile(member, io.BytesIO(contents))
    return out.getvalue()


def test_a_backup_opens_with_tar_and_restores_what_was_lost(box):
    tree = make_tree(box.files / "tree")
    put(tree / "large", noise(PIECE + 1))
    expected = describe(tree)
    box.dmx.run("backup", box.name, "saved.tar")
    assert (box.here / "saved.tar").stat().st_mode & 0o777 == 0o600

    (box.here / "opened").mkdir()
    subprocess.run(["tar", "-xpf", "../saved.tar"], cwd=box.here / "opened", check=True)
    assert describe(box.here / "opened/tree") == expected

    (tree / "locked").chmod(0o755)
    shutil.rmtree(tree)
    box.dmx.run("restore", box.name, "saved.tar")
    assert describe(tree) == expected
    assert box.litter() == []


@pytest.mark.parametrize("form", ["gnu", "posix"])
def test_restore_takes_a_tar_that_tar_made(agent_box, form):
    tree = make_tree(agent_box.here / "tree")
    tar = subprocess.check_output(["tar", "-c", f"--format={form}", "tree"], cwd=agent_box.here)
    agent_box.dmx.run("restore", agent_box.name, "-", input=tar)
    assert describe(agent_box.files / "tree") == describe(tree)


def test_restore_makes_folders_that_a_tar_leaves_out_and_takes_the_last_of_a_name(agent_box):
    tar = tar_of(("a/b/c", b"first"), ("a/d", b""), ("a/b/c", b"last"))
    agent_box.dmx.run("restore", agent_box.name, "-", input=tar)
    assert names(agent_box.files) == ["a", "a/b", "a/b/c", "a/d"]
    assert (agent_box.files / "a/b/c").read_bytes() == b"last"


def test_restore_overwrites_only_with_leave(agent_box, tmux):
    box = agent_box
    put(box.here / "saved.tar", tar_of(("edited", b"then"), ("lost", b"")))
    edited = put(box.files / "edited", b"now")
    refused = box.dmx.run("restore", box.name, "saved.tar", check=False)
    assert refused.returncode == 1 and "edited" in refused.err and "--yes" in refused.err
    assert names(box.files) == ["edited"] and edited.read_bytes() == b"now"

    window = tmux.open(f"cd; dunemux restore {box.name} saved.tar; echo status $?; cat")
    window.wait_for("Overwrite")
    window.enter("y")
    window.wait_for("status 0")
    assert edited.read_bytes() == b"then"

    put(edited, b"now")
    box.dmx.run("restore", box.name, "saved.tar", "--yes")
    assert edited.read_bytes() == b"then"


def test_a_damaged_backup_is_refused_before_anything_is_written(agent_box):
    box = agent_box
    files = [put(box.files / "a", b"sound"), put(box.files / "b", b"precious" * 1000)]
    tar = box.dmx.run("backup", box.name, "-").stdout
    for file in files:
        file.unlink()
    last_header = tar.index(b"./PaxHeader/b")
    damaged = {
        "b is damaged": tar.replace(b"precious", b"precioos", 1),
        "cut short": tar[: tar.index(b"precious") + 100],
        "is cut short": tar[:last_header],
        "no plain tar": b"hello\n" * 500,
    }
    for complaint, contents in damaged.items():
        refused = box.dmx.run("restore", box.name, "-", input=contents, check=False)
        assert refused.returncode == 1 and complaint in refused.err
    assert names(box.files) == []


@pytest.mark.parametrize(
    "members",
    [
        [("../escaped", b"x")],
        [("/tmp/escaped", b"x")],
        [("link", "/tmp"), ("link/escaped", b"x")],
    ],
)
def test_a_tar_that_leads_out_of_the_workspace_is_refused(agent_box, members):
    tar = tar_of(("innocent", b""), *members)
    refused = agent_box.dmx.run("restore", agent_box.name, "-", input=tar, check=False)
    assert refused.returncode == 1 and "escaped" in refused.err
    assert names(agent_box.files) == []


def test_a_backup_that_lacks_a_file_does_not_replace_the_last_one(agent_box):
    box = agent_box
    put(box.here / "saved.tar", b"the last one")
    put(box.files / "secret", b"x", 0o000)
    refused = box.dmx.run("backup", box.name, "saved.tar", check=False)
    assert refused.returncode == 1 and "not copied: secret" in refused.err
    assert (box.here / "saved.tar").read_bytes() == b"the last one"
    assert box.litter() == []


@pytest.mark.parametrize("any_box", ["bridge", "busybox"], indirect=True)
def test_files_that_are_the_same_need_no_leave_whatever_their_names(any_box):
    make_tree(any_box.files / "tree")
    any_box.dmx.run("backup", any_box.name, "saved.tar")
    put(any_box.files / "tree/empty", b"edited")
    refused = any_box.dmx.run("restore", any_box.name, "saved.tar", check=False)
    assert "would overwrite tree/empty" in refused.err


def test_compression_is_explained_rather_than_faked(agent_box):
    dmx = agent_box.dmx
    refused = dmx.run("backup", agent_box.name, "saved.tar.gz", check=False)
    assert refused.returncode == 2 and "| gzip" in refused.err and names(agent_box.here) == []
    compressed = lzma.compress(tar_of(("file", noise(2000))))
    refused = dmx.run("restore", agent_box.name, "-", input=compressed, check=False)
    assert "not by gzip" in refused.err


def test_restore_takes_a_whole_gzip_file_and_no_other(agent_box):
    box = agent_box
    tar = tar_of(("file", noise(200_000)))
    compressed = gzip.compress(tar[:1000]) + gzip.compress(tar[1000:])
    altered = compressed[:-8] + bytes(4) + compressed[-4:]
    for complaint, contents in {"cut short": compressed[:-4], "damaged": altered}.items():
        refused = box.dmx.run("restore", box.name, "-", input=contents, check=False)
        assert refused.returncode == 1 and complaint in refused.err
    assert names(box.files) == []
    box.dmx.run("restore", box.name, put(box.here / "saved.tgz", compressed))
    assert (box.files / "file").read_bytes() == noise(200_000)


def test_sparse_files_stay_sparse(box, dmx):
    layouts = {"disk": (24 * MIB + 7, [5, 9 * MIB + 4000, 24 * MIB]), "void": (9 * MIB, []),
               "small": (2 * MIB, [MIB])}
    for name, (size, offsets) in layouts.items():
        with (box.files / name).open("wb") as file:
            for offset in offsets:
                file.seek(offset)
                file.write(noise(200, offset))
            file.truncate(size)
    saved = {name: (box.files / name).read_bytes() for name in layouts}
    dmx.run("backup", box.name, "saved.tar")
    assert (box.here / "saved.tar").stat().st_size < MIB

    # GNU's tar reads ours, and we read both of its formats.
    (box.here / "out").mkdir()
    subprocess.run(["tar", "-xf", "saved.tar", "-C", "out"], cwd=box.here, check=True)
    for format in ("gnu", "posix"):
        subprocess.run(["tar", "-cSf", f"{format}.tar", f"--format={format}", "-C", "out", "."],
                       cwd=box.here, check=True)
    for tar in ("saved.tar", "gnu.tar", "posix.tar"):
        box.sh("rm disk void small")
        dmx.run("restore", box.name, tar)
        for name in layouts:
            assert (box.files / name).read_bytes() == saved[name]
            assert (box.files / name).stat().st_blocks * 512 < MIB
