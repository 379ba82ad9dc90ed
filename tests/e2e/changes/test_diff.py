"""What `diff` shows."""

import os
import shutil

from support.project import LINES, contents_of
from support.waiting import wait_until


def test_its_patch_is_one_that_git_applies(copied):
    copied.sh(
        r"""mv a.txt moved.txt; echo more >>moved.txt; printf '\0\1\2' >binary; chmod +x src/b.txt
        git add -A; git commit -qm all; ln -s /etc/passwd link
        printf x >"$(printf 'a\n"\\\377')" """
    )
    assert copied.changes()["moved.txt"] == "renamed"
    copied.git("apply", input=copied.run("diff").stdout)
    assert contents_of(copied.top) == contents_of(copied.workspace)
    stat = copied.run("diff", "--stat").out
    assert "a.txt => moved.txt" in stat and "5 files changed, +3 -0" in stat


def test_paths_start_at_the_top_or_where_we_stand(copied):
    copied.sh("echo 1 >>a.txt; echo 2 >>src/b.txt")
    assert copied.changes("src/") == {"src/b.txt": "modified"}
    inside = copied.run("diff", "b.txt", cwd=copied.top / "src").out
    assert "+2" in inside and "a.txt" not in inside
    assert copied.run("diff", "../x", check=False).returncode == 2


def test_it_goes_by_the_recorded_rules_and_counts_what_they_hide(copied):
    copied.sh("echo hidden >.gitignore; echo 1 >hidden; echo 2 >a.log; echo 3 >src/b.log")
    assert copied.changes() == {".gitignore": "modified", "hidden": "added"}
    assert "hide 2 new files" in copied.run("diff").err


def test_an_edit_that_keeps_size_and_time_is_found_in_a_folder_at_rest(copied):
    path = copied.workspace / "src/b.txt"
    before = path.stat()
    probe = copied.workspace.parent / "clock"
    wait_until(lambda: probe.touch() or probe.stat().st_ctime > before.st_ctime + 3.1)
    assert copied.changes() == copied.changes() == {}
    path.write_text("c\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert copied.changes() == {"src/b.txt": "modified"}


def test_a_stopped_sandbox_stays_stopped(copied):
    copied.sh("rm a.txt")
    copied.run("stop")
    assert copied.changes() == {"a.txt": "deleted"}
    copied.run("apply")
    assert [item["state"] for item in copied.dmx.json("ls")] == ["stopped"]


def test_it_needs_neither_its_caches_nor_the_project(copied):
    copied.sh("echo 1 >>a.txt")
    shutil.rmtree(copied.top)
    for listing in (copied.dmx.root / "state").glob("dunemux/copies/*/*-listing-1"):
        listing.write_bytes(listing.read_bytes()[:60])
    assert copied.changes() == {"a.txt": "modified"}


def test_a_shared_folder_shows_changes_since_the_start_and_takes_none(project):
    project.write({"before": "mine\n"})
    project.run("new", "-d", "--dir", project.top, "--", "true")
    project.sh("echo 1 >>a.txt")
    assert project.changes() == {"a.txt": "modified"}
    for command in (["apply"], ["sync"], ["checkpoint save"], ["checkpoint restore", "1", "-y"]):
        assert "--copy" in project.run(*command, check=False).err
    project.run("stop")
    project.sh("rm before")
    assert project.changes() == {"before": "deleted"}
    assert project.read("a.txt") == LINES + "1\n"


def test_other_sandboxes_are_told_apart_from_slips(project):
    assert "no" in project.run("diff", check=False).err
    project.copy()
    project.run("rm", "--yes")
    assert list((project.dmx.root / "state").glob("dunemux/copies/*")) == []
    project.run("new", "-d", "--", "true")
    assert "is no copy" in project.run("diff", check=False).err


def test_control_characters_are_spelled_out_on_a_terminal(copied, tmux):
    copied.sh(r"printf '\033]2;taken\007\tend\n' >note")
    pane = tmux.open("dunemux diff try; cat")
    pane.wait_for(r"+\x1b]2;taken\x07")
    assert pane.state("#{pane_title}") != "taken"
