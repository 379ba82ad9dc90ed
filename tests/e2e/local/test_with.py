"""--with and --with-rw: the user's tools and dotfiles."""

import shutil

import pytest

from e2e.local.helpers import path_of_only


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def tool(dmx):
    write(dmx.home / ".tool/bin/greet", "#!/bin/sh\necho hello\n")
    return dmx.home / ".tool"


def test_a_tool_runs_and_its_writes_stay_in_the_sandbox(dmx, boxes, tool):
    boxes.new("box", "--with", ".tool")
    if boxes.sh("box", "grep -q ' overlay ' /proc/mounts", check=False).returncode:
        pytest.skip("bubblewrap has no overlays here")
    used = boxes.sh("box", "greet; echo kept > ~/.tool/cache; rm $1/bin/greet", tool)
    assert used.out == "hello\n"
    assert [path.name for path in tool.rglob("*")] == ["bin", "greet"]
    dmx.run("stop", "box", "--yes")
    boxes.new("box")
    assert boxes.sh("box", "cat $1/cache", tool).out == "kept\n"
    dmx.run("rm", "box", "--yes")
    assert not boxes.folder("box").exists() and (tool / "bin/greet").exists()


def test_without_overlays_a_tool_is_read_only(dmx, boxes, tool):
    old = f"""case "$*" in *--overlay*) echo "bwrap: Unknown option --overlay-src" >&2; exit 1; esac
        exec {shutil.which("bwrap")} "$@" """
    boxes.new("box", "--with", tool, env=path_of_only(dmx.root / "bin", bwrap=old))
    assert boxes.sh("box", "greet; touch ~/.tool/cache || echo refused").out == "hello\nrefused\n"


def test_with_rw_changes_the_users_own_until_it_is_set_back(dmx, boxes, tool):
    boxes.new("box", "--with-rw", tool)
    boxes.sh("box", "echo shared > ~/.tool/cache")
    dmx.run("set", "box", "--with", ".tool", "--yes")
    boxes.sh("box", "echo private > ~/.tool/cache", check=False)
    assert (tool / "cache").read_text() == "shared\n"


def test_linked_dotfiles_work_and_what_they_displace_comes_back(dmx, boxes):
    for name in ("bashrc", "init", "other", "id_rsa"):
        write(dmx.home / "dotfiles" / name, f"{name}\n")
    editor = dmx.home / ".config/editor"
    editor.mkdir(parents=True)
    (dmx.home / ".bashrc").symlink_to("dotfiles/bashrc")
    (editor / "init").symlink_to("../../dotfiles/init")
    (editor / "key").symlink_to("../../dotfiles/id_rsa")
    boxes.new("box")
    boxes.sh("box", "echo own > ~/.bashrc")
    dmx.run("set", "box", "--with", "~/.bashrc", "--with", editor, "--yes")
    look = "cat ~/.bashrc $1/.bashrc ~/.config/editor/init; ls $1/dotfiles"
    seen = boxes.sh("box", look, dmx.home)
    assert seen.out.split() == ["bashrc", "bashrc", "init", "bashrc", "init"]
    assert boxes.sh("box", "echo evil >> ~/.bashrc", check=False).returncode
    dmx.run("set", "box", "--unset", "with=.bashrc", "--yes")
    assert boxes.sh("box", "cat ~/.bashrc ~/.config/editor/init").out == "own\ninit\n"


def test_a_sandbox_cannot_redirect_what_the_next_start_shows_or_writes(dmx, boxes):
    private, project = dmx.home / "private", dmx.home / "project"
    for path in (private / "secret", project / "rc", project / "data/x", dmx.home / ".config/a/x"):
        write(path, "text\n")
    (private / "link").symlink_to("secret")
    (dmx.home / ".rc").symlink_to("project/rc")
    shown = ["--with", ".rc", "--with", ".config/a", "--with-rw", "project/data"]
    boxes.new("box", "--dir", project, *shown)
    plant = """rm -r rc data ~/.config; ln -s $1/secret rc; ln -s $1 data; ln -s $1 ~/.config
        printf '.config/link\\0../../../../../home/private/link\\0' > ~/.dunemux-links-1"""
    boxes.sh("box", plant, private)
    dmx.run("stop", "box", "--yes")
    boxes.new("box")
    assert boxes.sh("box", "cat rc ~/.rc data/secret $1/secret", private, check=False).out == ""
    assert sorted(path.name for path in private.iterdir()) == ["link", "secret"]


def test_a_mistyped_path_is_refused(boxes):
    assert "cannot use --with absent" in boxes.new("box", "--with", "absent", check=False).err
