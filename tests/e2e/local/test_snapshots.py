"""Snapshots of local sandboxes, and forks of them."""

import json

FURNISH = """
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
    boxes.sh("box", FURNISH, dmx.home)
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
    boxes.new("everything", "--dir", dmx.root)
    dmx.run("snapshot", "save", "box", "base")
    for command, cause in [
        ("snapshot save box base", "already"),
        ("snapshot save box ../x", "name"),
        ("snapshot save everything all", "dunemux's own"),
        ("snapshot rm other", "no local snapshot"),
        ("new fork -d --from other", "no local snapshot"),
        ("new fork -d --from base --dir .", "--dir"),
        ("new box -d --from base", "not from that snapshot"),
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
