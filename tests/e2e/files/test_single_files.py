"""One file at a time: its bytes, its name, and cp's rules."""

import filecmp
import os
from pathlib import Path

import pytest

from e2e.files.conftest import tools_without
from e2e.files.helpers import MIB, NAMES, PIECE, THEN, Box, describe, names, noise, put
from support.bridge.front import Bridge
from support.waiting import PATIENCE


def test_text_that_a_bridge_would_alter_arrives_exact_with_mode_and_time(any_box):
    box = any_box
    put(box.here / "out/text.txt", b"\xef\xbb\xbfcaf\xe9\r\n\x00", 0o751)
    put(box.here / "out/empty", b"", 0o600)
    (box.here / "back").mkdir()
    box.cp("out/text.txt", "out/empty", box())
    box.cp(box("text.txt"), box("/workspace/empty"), "back")
    for folder in (box.files, box.here / "back"):
        for name in ("text.txt", "empty"):
            assert describe(folder)[name] == describe(box.here / "out")[name]
    assert box.litter() == []


@pytest.mark.parametrize("any_box", ["busybox", "bridge_0_12"], indirect=True)
def test_a_file_past_a_bridges_limit_goes_both_ways(any_box):
    box = any_box
    contents = put(box.here / "big", noise(13 * MIB)).read_bytes()
    box.cp("big", box("there"))
    assert (box.files / "there").read_bytes() == contents
    box.cp(box("there"), "back")
    assert (box.here / "back").read_bytes() == contents
    assert box.litter() == []


def test_any_legal_name_survives(box):
    for name in NAMES:
        put(box.here / "out" / os.fsdecode(name), name)
    (box.here / "back").mkdir()
    box.cp(*(b"out/" + name for name in NAMES), box())
    assert sorted(os.listdir(os.fsencode(box.files))) == sorted(NAMES)
    box.cp(*map(box, NAMES), "back")
    for name in NAMES:
        assert (box.here / "back" / os.fsdecode(name)).read_bytes() == name


def test_a_dash_is_standard_input_and_output(box):
    contents = noise(5 * MIB)
    box.cp("-", box("piped"), input=contents)
    assert box.cp(box("piped"), "-").stdout == contents
    box.cp("-", box("piped"), input=b"")
    assert (box.files / "piped").read_bytes() == b""


def test_mistakes_are_named_and_write_nothing(box):
    put(box.here / "file", b"x")
    put(box.here / "folder/inner")
    put(box.files / "taken", b"old")
    put(box.files / "folder/file/inner")
    before = describe(box.files / "folder"), names(box.files), names(box.here)

    assert "missing does not exist" in box.refused("missing", box())
    assert f"{box.name}:missing does not exist" in box.refused(box("missing"), ".")
    assert "adding -r" in box.refused("folder", box())
    assert "adding -r" in box.refused(box("folder"), "copy")
    assert "must be a directory" in box.refused("file", box("new/"))
    assert "no/such/place: No such file" in box.refused("file", box("no/such/place"))
    assert "No such file" in box.refused(box("taken"), "no/such/place")
    assert "taken is not a directory" in box.refused("file", "file", box("taken"))
    assert "folder/file is a directory" in box.refused("file", box("folder"))
    assert "not a regular file" in box.refused(box("/dev/zero"), "zeroes")
    assert (describe(box.files / "folder"), names(box.files), names(box.here)) == before


@pytest.mark.parametrize(
    "operands", [("a", "b"), ("./x:y", "b"), ("-", "a", "web:"), ("--gitignore", "a", "web:")]
)
def test_wrong_usage_exits_with_2(dmx, operands):
    assert dmx.run("cp", *operands, check=False).returncode == 2


def test_one_missing_source_does_not_stop_the_others(agent_box):
    box = agent_box
    put(box.here / "a")
    put(box.here / "c")
    assert "b does not exist" in box.refused("a", "b", "c", box())
    assert names(box.files) == ["a", "c"]


def test_a_link_that_is_named_is_written_through(box):
    for side in (box.here, box.files):
        put(side / "real", b"old")
        (side / "link").symlink_to("real")
    put(box.here / "new", b"new")
    box.cp("new", box("link"))
    box.cp(box("link"), "link")
    for side in (box.here, box.files):
        assert (side / "link").is_symlink() and (side / "real").read_bytes() == b"new"


def test_a_device_is_written_to_and_not_replaced(agent_box):
    put(agent_box.files / "file", b"shown")
    assert agent_box.cp(agent_box("file"), "/dev/stdout").stdout == b"shown"


@pytest.mark.parametrize("box", ["agent"], indirect=True)
def test_a_download_never_gets_setuid(box):
    put(box.files / "tool", b"x", 0o6755)
    box.cp(box("tool"), ".")
    assert (box.here / "tool").stat().st_mode & 0o7777 == 0o755


def test_a_file_goes_between_a_bridge_and_a_stopped_local_sandbox(dmx, bridge):
    box = Box(dmx, bridge)
    contents = put(box.files / "data", noise(MIB), 0o640).read_bytes()
    dmx.run("new", "near@local", "-d", "--", "true")
    dmx.run("stop", "near@local", "--yes")
    box.cp(box("data"), "near@local:")
    box.cp("near@local:data", box("again"))
    assert describe(box.files)["again"] == ("-rw-r-----", THEN, contents)


def test_a_mistyped_sandbox_starts_nothing(dmx, bridge):
    box = Box(dmx, bridge)
    put(box.here / "file")
    assert "web-1" in box.refused("file", "web-2:")
    assert len(bridge.starts) == 1


def test_helpers_stay_out_of_listings(dmx, bridge):
    box = Box(dmx, bridge)
    box.cp("-", box("file"), input=b"x")
    assert [job["command"] for job in dmx.json("ls", box.name)] == [["true"]]


def test_a_missing_tool_is_named(dmx, tmp_path):
    tools = tools_without(tmp_path / "tools", "sha256sum")
    with Bridge(tmp_path / "bridge", tools=tools) as bridge:
        box = Box(dmx, bridge)
        put(box.here / "file")
        assert 'no "sha256sum"' in box.refused("file", box())
        assert names(box.files) == []


def test_a_download_longer_than_a_bridges_segment_is_joined(dmx, bridge):
    box = Box(dmx, bridge)
    with (box.files / "long").open("wb") as file:
        file.seek(64 * MIB - 3)
        file.write(b"across the seam")
    box.cp(box("long"), ".")
    assert filecmp.cmp(box.files / "long", box.here / "long", shallow=False)
    assert box.litter() == []


def test_habits_from_cp_and_scp_work_or_are_explained(agent_box):
    box = agent_box
    put(box.files / "src/file")
    for flags in ("-R", "-a", "-rp"):
        box.cp(flags, box("src"), f"copy{flags}")
        assert names(box.here / f"copy{flags}") == ["file"]
    assert "onto itself" in box.refused(box("src/file"), box("/workspace/src/../src"))
    assert "into itself" in box.refused("-r", box("src/"), box("./src/inner"))
    assert "patterns are not expanded" in box.refused(box("src/*"), ".")
    assert box.refused(box("src/file"), box("src/file"), "copy-R/file").count("not a dir") == 1
    assert names(box.files) == ["src", "src/file"]


def test_a_tilde_is_the_sandboxs_home(endpoint, dmx):
    name = "default" if endpoint.kind == "agent" else "web"
    dmx.run("new", name, "-d", "--", "true")
    put(dmx.home / "tree/.rc", b"settings")
    dmx.run("cp", "tree/.rc", f"{name}:~")
    dmx.run("cp", "-r", "--gitignore", "tree", f"{name}:~/copy")
    dmx.run("cp", "tree/.rc", f"{name}:./~")
    shown = dmx.run("exec", name, "--", "sh", "-c", "cat ~/.rc ~/copy/.rc; ls -A").stdout
    assert shown == b"settingssettings~\n"
    dmx.run("cp", "-r", "--gitignore", f"{name}:~/copy", "back")
    assert (dmx.home / "back/.rc").read_bytes() == b"settings"


def test_files_that_misstate_their_size_arrive_whole(any_box):
    box = any_box
    # The first two have size 0, and the second differs at every read.
    for name in ("/proc/version", "/proc/sys/kernel/random/uuid"):
        size = len(Path(name).read_bytes())
        box.cp(name, box("up"))
        box.cp(box(name), "down")
        assert (box.files / "up").stat().st_size == (box.here / "down").stat().st_size == size > 0
    box.cp("-r", box("/proc/sys/kernel/random"), "tree")
    box.cp("-r", "/proc/sys/kernel/random", box("tree"))
    pool_size = Path("/proc/sys/kernel/random/poolsize").read_bytes()
    for top in (box.here, box.files):
        assert (top / "tree/poolsize").read_bytes() == pool_size
        assert (top / "tree/uuid").stat().st_size == 37


def test_a_file_that_is_shorter_than_its_size_says_is_uploaded(agent_box):
    online = Path("/sys/devices/system/cpu/online")
    assert online.stat().st_size > len(online.read_bytes())
    agent_box.cp(online, agent_box())
    assert (agent_box.files / "online").read_bytes() == online.read_bytes()


@pytest.mark.parametrize("umask, file, folder", [(0o022, 0o644, 0o755), (0o077, 0o644, 0o755),
                                                 (0o002, 0o664, 0o775), (0, 0o666, 0o777)])
def test_the_umask_holds_for_what_others_may_write(agent_box, umask, file, folder):
    box = agent_box
    put(box.files / "tree/sub/small", mode=0o666)
    put(box.files / "tree/large", bytes(PIECE + 1), 0o666)
    for name in ("tree", "tree/sub"):
        (box.files / name).chmod(0o777)
    put(box.here / "secret", mode=0o600)
    for operands in ([box("tree/sub/small"), "secret"], ["-r", box("tree"), "."]):
        assert box.dmx.start("cp", *operands, umask=umask).wait(PATIENCE) == 0
    modes = [(box.here / name).stat().st_mode & 0o777
             for name in ("secret", "tree/sub/small", "tree/large", "tree", "tree/sub")]
    assert modes == [file] * 3 + [folder] * 2
