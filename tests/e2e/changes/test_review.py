"""The TUI's view of a sandbox's changes, and checkpoints in rewind, in tmux."""

import re

import pytest

from e2e.tui.helpers import await_shell, detach
from support.project import LINES, Project
from support.waiting import wait_until

TWO_HUNKS = "sed -i 's/^line 2$/line two/; s/^line 30$/line thirty/' a.txt"


def open_project(tmux, project, how="--copy", **options):
    window = tmux.open(f"dunemux new {project.sandbox}/main {how} {project.top} -- sh", **options)
    await_shell(window)
    return window


@pytest.fixture
def window(tmux, project):
    return open_project(tmux, project)


def review(window, wanted):
    window.prefix("v")
    return window.wait_for(wanted)


def test_it_follows_beside_the_session_on_every_endpoint(endpoint, dmx, tmux):
    project = Project(dmx, sandbox=endpoint.sandbox)
    window = open_project(tmux, project, cols=200, rows=40)
    assert "ready-42" in review(window, "No changes.")
    project.sh(TWO_HUNKS)
    window.wait_for(re.compile(r"M a\.txt +\+2 −2(?s:.*) 30 \+ line thirty"))
    window.keys("]", "]", "x")
    window.wait_for("This undoes one hunk of a.txt")
    window.keys("y")
    window.wait_for("Reverted one hunk")
    window.wait_for(re.compile(r"M a\.txt +\+1 −1"))
    window.wait_gone("line thirty")  # the counts change before the file is read again
    assert project.sh("cat a.txt") == LINES.replace("line 2\n", "line two\n")
    window.keys("A")
    window.wait_for("No changes.")
    assert project.read("a.txt") == LINES.replace("line 2\n", "line two\n")


def test_one_hunk_is_applied_and_the_other_stays(window, project):
    project.sh(TWO_HUNKS)
    review(window, "line two")
    assert re.search(r"line \x1b\[7m(\x1b\[[\d;]*m)*two", window.screen(colours=True))
    window.keys("G", "a")
    window.wait_for(re.compile(r"a\.txt +\+1 −1"))
    assert project.read("a.txt") == LINES.replace("line 30\n", "line thirty\n")
    assert "+line two" in project.run("diff").out


def test_counts_show_in_the_side_pane_and_on_the_wall(window):
    window.resize(100, 24)
    window.enter(f"{TWO_HUNKS}; seq 10 >new")
    window.wait_for(re.compile(r"try +\+12 −2 │"))
    window.prefix("w")
    window.wait_for(re.compile(r"try/main.* \+12 −2 "))


def test_search_goes_through_the_files_and_a_comment_is_typed_but_not_sent(window, project):
    project.sh(f"{TWO_HUNKS}; printf 'x\\nCall(me)\\n' >z.c")
    review(window, re.compile(r"z\.c +\+2 (?s:.*)line two"))
    window.type("/call(\r")
    window.wait_for(re.compile(r"▸ +2 \+ Call\(me\)"))
    window.type("cwhy this?\r")
    window.wait_for("Typed into try/main")
    window.type("/nowhere\r")
    window.wait_for("No match in any file")
    window.keys("q")
    assert "not found" not in window.wait_for("$ z.c:2: why this?")


def test_it_asks_about_files_that_run_and_spells_out_controls(window, project):
    project.sh(r"printf 'a\033[2Jb\342\200\256c\n' >.envrc")
    assert "Tools may run this file" in review(window, r"a\x1b[2Jb\u202ec")
    for answer in "ny":
        assert not (project.top / ".envrc").exists()
        window.keys("a")
        window.wait_for("Tools may run these without asking you")
        window.keys(answer)
        window.wait_gone("Apply?")
    window.wait_for("No changes.")
    assert (project.top / ".envrc").exists()


def test_a_conflict_is_named_and_changes_nothing_until_markers_are_asked_for(window, project):
    project.sh("echo theirs >src/b.txt")
    project.write({"src/b.txt": "mine\n"})
    review(window, "+ theirs")
    window.keys("A")
    window.wait_for(re.compile(r"Nothing was applied(?s:.*)│ src/b\.txt"))
    assert project.read("src/b.txt") == "mine\n"
    window.keys("y")
    window.wait_for("Settle these by hand")
    assert "<<<<<<<" in project.read("src/b.txt")


def test_a_shared_folder_is_only_shown(tmux, project):
    window = open_project(tmux, project, "--dir")
    project.sh("echo theirs >src/b.txt")
    assert "read-only" in review(window, "+ theirs")
    window.keys("X")
    window.wait_for("Read-only: the sandbox works in your own folder")
    assert project.read("src/b.txt") == "theirs\n"


def test_the_pane_comes_back_with_the_layout(tmux, project):
    window = open_project(tmux, project, cols=200)
    project.sh(TWO_HUNKS)
    review(window, "line two")
    detach(window)
    window.enter("clear; dunemux")
    window.wait_for("line two")


@pytest.mark.parametrize("endpoint, key", [("local", "x"), ("bridge", "s")], indirect=["endpoint"])
def test_removing_or_stopping_tells_of_changes_that_were_never_applied(endpoint, dmx, tmux, key):
    project = Project(dmx, sandbox=endpoint.sandbox)
    window = open_project(tmux, project)
    project.sh(TWO_HUNKS)
    window.prefix("s", key)
    window.wait_for(re.compile(r"changes\W+to\W+1\W+file\W+that\W+were\W+never\W+applied"))


def test_a_folder_in_a_files_place_is_not_applied_unseen(window, project):
    project.sh("rm a.txt; mkdir a.txt; echo x >a.txt/.envrc")
    review(window, re.compile(r"a\.txt/\.envrc(?s:.*)a\.txt: deleted"))
    window.keys("a")
    window.wait_for(re.compile(r"This brings 2 files(?s:.*)│ a\.txt/\.envrc"))


def test_the_cursor_keeps_its_place_while_the_file_changes(window, project):
    project.sh("sed -i 's/^line 30$/line thirty/' a.txt")
    review(window, "line thirty")
    window.keys(*"jjjjjj")
    window.wait_for("▸ 30 + line thirty")
    project.sh("sed -i '1i first' a.txt")
    window.wait_for("▸ 31 + line thirty")


def test_rewind_shows_a_turn_restores_it_and_starts_a_sandbox_from_it(window, project, dmx):
    wait_until(dmx.monitor_pid)
    dmx.end_monitor()  # its checkpoints would come between these
    for name in ("first", "second"):
        project.sh(f"echo {name} >{name}.txt")
        project.run("checkpoint save")
    window.prefix("r")
    window.wait_for(re.compile("paused.*●"))
    window.keys("g", "}")
    window.wait_for("Checkpoint 1")
    window.keys("d")
    assert "second.txt" not in window.wait_for("+ first")
    window.keys("q", "R")
    window.wait_for("Restore checkpoint 1?")
    window.keys("y")
    window.wait_for("Restored checkpoint 1")
    assert project.changes() == {"first.txt": "added"}
    window.keys("}", "N")
    window.wait_for("try-2")
    window.keys("Enter")
    wait_until(lambda: "try-2/" in window.screen(), window.screen)
    assert "second.txt" in dmx.run("diff", "try-2", "--stat").out
