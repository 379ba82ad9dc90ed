"""cp -r: what it keeps, what it leaves out, and what it need not send."""

import io
import os
import re
import subprocess
import tarfile

import pytest

from e2e.files.helpers import MIB, PIECE, THEN, Box, describe, make_tree, names, noise, put
from support import container
from support.installation import DUNEMUX
from support.relay import DOWN, UP, Relay
from support.waiting import PATIENCE


def test_a_tree_keeps_names_modes_times_links_and_empty_folders(any_box):
    box = any_box
    tree = make_tree(box.here / "tree")
    box.cp("-r", "tree", box())
    assert describe(box.files / "tree") == describe(tree)
    box.cp("-r", box("tree"), "back")
    assert describe(box.here / "back") == describe(tree)
    assert box.litter() == []


def test_a_tree_of_several_bundles_and_large_files_arrives_whole(box):
    tree = box.here / "tree"
    for number in range(3):
        put(tree / f"part{number}/middling", noise(3 * MIB, number))
    put(tree / "part1/large", noise(PIECE + 1), 0o600)
    os.utime(tree / "part1", (THEN, THEN))
    box.cp("-r", "tree", box())
    box.cp("-r", box("tree"), "back")
    assert describe(box.files / "tree") == describe(box.here / "back") == describe(tree)


def test_the_destination_follows_cps_rules(agent_box):
    box = agent_box
    put(box.here / "tree/file")
    box.files.chmod(0o755)
    (box.here / "tree").chmod(0o700)
    box.cp("-r", "tree", box("new"))
    box.cp("-r", "tree/", box("new"))
    box.cp("-r", "tree/.", box())
    assert names(box.files) == ["file", "new", "new/file", "new/tree", "new/tree/file"]
    assert box.files.stat().st_mode & 0o777 == 0o755
    assert "not a directory" in box.refused("-r", "tree", box("file"))
    assert "No such file" in box.refused("-r", "tree", box("no/such/place"))


def test_a_second_copy_sends_only_what_changed(dmx, server):
    with Relay(server.port) as relay:
        box = Box(dmx, server, url=relay.url)
        tree = make_tree(box.here / "tree")
        put(tree / "bulk", noise(2 * MIB))
        box.cp("-r", "tree", box())
        # The same size and the same time: only a checksum tells.
        put(tree / "deep/er/still/text.txt", b"\xef\xbb\xbfCAF\xe9\n", 0o600, THEN + 5)
        (tree / "locked/kept").chmod(0o400)
        put(tree / "new", b"new")

        before = relay.passed[UP]
        box.cp("-r", "tree", box())
        assert describe(box.files / "tree") == describe(tree)
        assert relay.passed[UP] - before < MIB

        put(box.files / "tree/script", b"edited there")
        before = relay.passed[DOWN]
        box.cp("-r", box("tree"), ".")
        assert describe(tree) == describe(box.files / "tree")
        assert relay.passed[DOWN] - before < MIB


def test_many_small_files_take_few_requests(dmx, bridge):
    box = Box(dmx, bridge)
    for number in range(500):
        put(box.here / f"tree/{number % 5}/{number}", b"x" * 1024)
    before = len(bridge.requests)
    box.cp("-r", "tree", box())
    box.cp("-r", box("tree"), "back")
    assert len(names(box.here / "back")) == 505
    assert len(bridge.requests) - before < 30


def test_what_cannot_be_copied_is_named_and_the_rest_goes(box):
    for name in ("fine", "was-folder", "was-file/inner"):
        put(box.files / "tree" / name, b"new")
    os.mkfifo(box.files / "tree/pipe")
    put(box.here / "tree/was-folder/inner")
    put(box.here / "tree/was-file", b"old")
    said = box.refused("-r", box("tree"), ".")
    for name in ("was-folder", "was-file", "pipe"):
        assert f"not copied: {name}: " in said
    assert names(box.here / "tree") == ["fine", "was-file", "was-folder", "was-folder/inner"]
    assert (box.here / "tree/was-file").read_bytes() == b"old"


@pytest.mark.parametrize("any_box", ["agent", "busybox"], indirect=True)
def test_what_cannot_be_read_is_not_taken_for_empty(any_box):
    box = any_box
    put(box.files / "tree/fine")
    put(box.files / "tree/secret", b"x", 0o000)
    put(box.files / "tree/closed/inner").parent.chmod(0o000)
    said = box.refused("-r", box("tree"), ".")
    (box.files / "tree/closed").chmod(0o700)
    assert "not copied: secret: " in said and "not copied: closed: " in said
    assert names(box.here / "tree") == ["fine"]


def make_tree_with_barred_folder(top):
    for name in ("a", "barred/file", "barred/new/deep/file", "z/last"):
        put(top / name, b"new")
    put(top / "barred/large", noise(PIECE + 1))


def assert_only_the_barred_is_left_out(said, top):
    refused = re.findall("not copied: (.*?): .*(?:Read-only|denied)", said)
    assert sorted(set(refused) - {"barred"}) == ["barred/file", "barred/large", "barred/new"], said
    assert names(top) == ["a", "barred", "z", "z/last"]


def test_what_cannot_be_written_here_is_named_and_the_rest_goes(agent_box):
    box = agent_box
    make_tree_with_barred_folder(box.files / "tree")
    barred = box.here / "tree/barred"
    barred.mkdir(parents=True)
    result = subprocess.run(
        ["bwrap", "--dev-bind", "/", "/", "--ro-bind", barred, barred]
        + [DUNEMUX, "cp", "-r", box("tree"), box.here],
        env=box.dmx.env, capture_output=True, text=True, timeout=PATIENCE,
    )
    assert result.returncode == 1
    assert_only_the_barred_is_left_out(result.stderr, box.here / "tree")


@pytest.mark.parametrize("kind", ["agent", "bridge"])
def test_what_cannot_be_written_there_is_named_and_the_rest_goes(request, dmx, monkeypatch, kind):
    mounts = ["--tmpfs", "/top", "--tmpfs", "/top/barred", "--remount-ro", "/top/barred"]
    monkeypatch.setattr(container, "_ROOT", [*container._ROOT, *mounts])
    box = Box(dmx, request.getfixturevalue(kind))
    make_tree_with_barred_folder(box.here / "tree")
    said = box.refused("-r", "tree/.", box("/top"))
    box.sh("cp -r /top .")
    assert_only_the_barred_is_left_out(said, box.files / "top")


@pytest.mark.parametrize("piped", [False, True])
def test_a_tree_goes_between_two_sandboxes(dmx, bridge, piped):
    source, target = Box(dmx, bridge, "one"), Box(dmx, bridge, "two")
    tree = make_tree(source.files / "tree")
    if piped:
        tar = source.cp("-r", source("tree"), "-").stdout
        assert "tree/script" in tarfile.open(fileobj=io.BytesIO(tar)).getnames()
        target.cp("-r", "-", target(), input=tar)
    else:
        source.cp("-r", source("tree"), target())
    assert describe(target.files / "tree") == describe(tree)


class OlderAgent(Relay):
    """Misspells the routes that release 0.1.0 lacks, so that the agent answers as that did."""

    def _pump(self, source, sink, direction, websocket):
        class Misspelling:
            def __getattr__(self, name):
                return getattr(source, name)

            def recv(self, size):
                newer = rb"^(POST \S*/fs/(?:tree|part|sync)|GET \S*/fs/home)"
                return re.sub(newer, rb"\1-unknown", source.recv(size))

        super()._pump(Misspelling(), sink, direction, websocket)


def test_an_agent_of_an_older_release_stays_usable(dmx, agent):
    with OlderAgent(agent.port) as relay:
        box = Box(dmx, agent, url=relay.url)
        put(box.here / "tree/deep/large", noise(PIECE + 1))
        put(box.here / "tree/.gitignore", b"*.log")
        for _ in range(2):
            box.cp("-r", "--exclude", "none", "tree", box())
        put(box.files / "tree/deep/a.log")
        box.cp("-r", "--gitignore", box("tree"), "back")
        assert names(box.here / "back") == names(box.here / "tree")
        assert "home folder" in box.refused("tree/.gitignore", box("~"))


@pytest.mark.slow
def test_a_tree_that_is_compared_in_parts_gets_each_change(agent_box):
    box, tree = agent_box, agent_box.here / "tree"
    for number in range(34_000):
        put(tree / f"{number // 1000:02}" / str(number), b"old")
    put(tree / "last", b"old")
    box.cp("-r", "tree", box(), timeout=300)
    untouched = (box.files / "tree/33/33998").stat().st_ino
    for name in ("00/0", "32/32999", "33/33999", "last"):
        put(tree / name, b"new")
    box.cp("-r", "tree", box(), timeout=300)
    assert describe(box.files / "tree") == describe(tree)
    assert (box.files / "tree/33/33998").stat().st_ino == untouched
