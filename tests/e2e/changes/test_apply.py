"""`apply`, `sync` and checkpoints, with edits on both sides and a hostile sandbox."""

import os
import random

import pytest

from support.project import LINES, Project, contents_of, write


def test_a_conflict_changes_nothing_unless_markers_are_asked_for(copied):
    copied.sh(r"echo theirs >src/b.txt; echo new >new; printf '\0theirs' >binary")
    copied.write({"src/b.txt": "mine\n", "binary": b"\0mine"})
    before = contents_of(copied.top)
    for command in ("apply", "sync"):
        refused = copied.run(command, check=False)
        assert refused.returncode == 1 and "conflict: src/b.txt" in refused.err
    assert contents_of(copied.top) == before and copied.sh("cat src/b.txt") == "theirs\n"

    assert copied.run("apply", "--markers", check=False).returncode == 1
    assert copied.read("src/b.txt") == "<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> sandbox\n"
    assert copied.read("new") == "new\n" and copied.read("binary") == "\0mine"
    assert copied.changes() == {"binary": "added"}


def test_only_the_named_paths_are_applied(copied):
    copied.sh("echo 1 >>a.txt; echo 2 >>src/b.txt")
    copied.run("apply", "src")
    assert (copied.read("a.txt"), copied.read("src/b.txt")) == (LINES, "b\n2\n")
    assert copied.changes() == {"a.txt": "modified"}
    assert copied.run("apply", "src", check=False).returncode == 1


def test_a_private_file_stays_private(copied):
    (copied.top / "a.txt").chmod(0o600)
    copied.sh("echo 1 >>a.txt; chmod 777 a.txt")
    copied.run("apply")
    assert (copied.top / "a.txt").stat().st_mode & 0o7777 == 0o700


def test_a_new_private_file_arrives_private(copied):
    copied.sh("echo 1 >key; echo 2 >plain")
    assert copied.changes() == {"key": "added", "plain": "added"}
    copied.sh("chmod 600 key")
    copied.run("apply")
    copied.write({"mine": "3\n"})
    (copied.top / "mine").chmod(0o600)
    copied.run("sync")
    assert (copied.top / "key").stat().st_mode & 0o777 == 0o600
    assert (copied.top / "plain").stat().st_mode == (copied.top / "a.txt").stat().st_mode
    assert copied.sh("stat -c %a mine") == "600\n"


def test_an_ignored_file_is_never_lost_with_its_folder(copied):
    copied.write({"src/notes.log": "mine"})
    copied.sh("rm -r src; echo file >src")
    assert "conflict: src" in copied.run("apply", check=False).err
    copied.sh("rm src")
    copied.run("apply")
    assert os.listdir(copied.top / "src") == ["notes.log"]


def test_a_second_run_finishes_one_that_was_killed(copied):
    write(copied.workspace, {f"many/{number}": f"{number}\n" * 99 for number in range(1500)})
    copied.sh("mv a.txt z.txt")
    copied.write({"a.txt": LINES + "mine\n"})
    child = copied.dmx.start("apply", "try")
    while not (copied.top / "many").exists() and child.poll() is None:
        pass
    child.kill()
    child.wait()
    for path in copied.top.glob("many/[0-9]*"):
        assert path.read_text() == f"{path.name}\n" * 99
    copied.run("apply")
    assert copied.read("z.txt") == LINES + "mine\n"
    assert len(os.listdir(copied.top / "many")) == 1500 and copied.changes() == {}


@pytest.mark.skipif(os.getuid() == 0, reason="root can write to any folder")
def test_a_file_that_cannot_be_written_costs_no_edit_and_blocks_nothing(copied):
    copied.sh("mv a.txt src/moved; echo 1 >other")
    copied.write({"a.txt": LINES + "mine\n"})
    (copied.top / "src").chmod(0o555)
    assert "src/moved" in copied.run("apply", check=False).err
    assert copied.read("a.txt") == LINES + "mine\n"
    copied.sh("mv src/moved moved")
    copied.run("apply")
    assert copied.read("moved") == LINES + "mine\n" and copied.changes() == {}
    (copied.top / "src").chmod(0o755)


def test_nothing_goes_into_a_git_folder_under_any_spelling(copied):
    spellings = [".GIT", ".git.", ".git ", "GIT~1", ".g\u200cit", ".git::$DATA", "src/.git"]
    spellings.append("a\\.git")
    write(copied.workspace, {f"{name}/hooks/pre-commit": "x" for name in [".git", *spellings]})
    before = contents_of(copied.top)
    assert copied.changes() == {}
    copied.run("apply")
    assert contents_of(copied.top) == before and not (copied.top / "src/.git").exists()
    assert not (copied.top / ".git/hooks/pre-commit").exists()


def test_nothing_is_written_or_read_through_a_link(copied):
    outside = copied.dmx.home / "outside"
    write(outside, {"b.txt": "secret\n"})
    copied.sh('rm -r src; ln -s "$1" src', outside)
    assert "secret" not in copied.run("diff").out
    copied.write({"src/b.txt": "mine\n"})
    assert copied.run("sync", check=False).returncode == 1
    copied.write({"src/b.txt": "b\n"})
    copied.run("apply")
    copied.sh("rm src; mkdir src; echo theirs >src/b.txt")
    copied.run("apply")
    assert copied.read("src/b.txt") == "theirs\n"
    assert contents_of(outside) == {"b.txt": ("file", b"secret\n")}


def test_no_hook_filter_or_config_of_the_sandbox_runs_here(copied):
    ran = copied.dmx.home / "ran"
    copied.git("config", "core.hooksPath", "hooks")
    copied.sh(
        """mkdir hooks; printf '#!/bin/sh\ntouch %s\n' "$1" >hooks/reference-transaction
        chmod +x hooks/*; cp hooks/* .git/hooks; echo '* filter=x diff=x merge=x' >.gitattributes
        for key in filter.x.clean diff.x.textconv merge.x.driver core.fsmonitor; do
            git config $key "touch $1"; done; sed -i 1d a.txt""",
        ran,
    )
    copied.write({"a.txt": LINES + "mine\n"})
    for command in (["diff"], ["apply", "--yes"], ["apply", "--branch", "b"], ["sync"]):
        copied.run(*command)
    assert not ran.exists()


@pytest.mark.parametrize(
    "name", [".envrc", ".vscode/tasks.json", ".github/workflows/x", "bin/hooks/a"]
)
def test_files_that_run_unasked_are_pointed_out_first(project, name):
    project.git("config", "core.hooksPath", "bin/hooks")
    project.copy()
    write(project.workspace, {name: "x"})
    refused = project.run("apply", check=False)
    assert name in refused.err and "--yes" in refused.err and not (project.top / name).exists()
    project.run("apply", "--yes")
    assert project.read(name) == "x"


@pytest.mark.parametrize("endpoint", ["local", "agent"], indirect=True)
def test_a_branch_gets_the_commits_and_the_rest_as_one_more(endpoint, dmx):
    project = Project(dmx, sandbox=endpoint.sandbox)
    project.copy()
    project.sh(
        "echo 1 >one; git add one; git commit -qm one; git gc -q;"
        "echo 2 >two.log; git add -f two.log; git commit -qm two; echo 3 >three; echo 4 >four.log"
    )
    project.write({"staged": "mine"})
    project.git("add", "staged")
    before = contents_of(project.top), (project.top / ".git/index").read_bytes()
    project.run("apply", "--branch", "theirs")
    assert project.git("log", "--format=%s", "theirs").split("\n")[1:] == ["two", "one", "work"]
    assert project.git("diff", "--name-only", "theirs~", "theirs") == "three"
    assert (contents_of(project.top), (project.top / ".git/index").read_bytes()) == before
    project.git("fsck", "--strict")
    assert "already" in project.run("apply", "--branch", "theirs", check=False).err
    assert project.run("apply", "--branch", "a..b", check=False).returncode == 2


def add_submodule(project, name):
    origin = project.dmx.home / "library"
    write(origin, {"code": "old\n"})
    project.git("init", "-q", cwd=origin)
    project.commit(origin)
    project.git("submodule", "add", "-q", origin, name)
    project.commit()


@pytest.mark.parametrize("endpoint", ["local", "agent"], indirect=True)
def test_a_branch_brings_the_work_in_a_submodule(endpoint, dmx):
    project = Project(dmx, sandbox=endpoint.sandbox)
    for name in ("deps/[lib]", "untouched"):
        add_submodule(project, name)
    project.copy()
    project.sh("cd deps/*; echo new >code; git commit -qam inner; git gc -q; echo more >more")
    assert "lacks" not in project.run("apply", "--branch", "theirs").err
    assert project.read("deps/[lib]/code") == "old\n"
    assert project.git("branch", "--list", "theirs", cwd=project.top / "untouched") == ""
    project.git("checkout", "-q", "theirs")
    project.git("submodule", "update", "--no-fetch")
    assert (project.read("deps/[lib]/code"), project.read("deps/[lib]/more")) == ("new\n", "more\n")
    assert project.git("-C", "deps/[lib]", "log", "-1", "--format=%s", "HEAD~") == "inner"


def test_what_no_branch_can_hold_is_named_and_stays_unapplied(copied):
    copied.sh("git init -q inner; echo work >inner/file")
    assert "such as inner/file" in copied.run("apply", "--branch", "theirs").err
    assert "never applied" in copied.run("rm", check=False).err


def test_a_branch_leaves_converted_files_as_they_were_committed(project):
    project.git("config", "filter.up.clean", "tr a-z A-Z")
    project.write({".gitattributes": "*.up filter=up\n", "x.up": "lower\n"})
    project.commit()
    project.copy()
    project.sh("echo 1 >one")
    project.run("apply", "--branch", "theirs")
    assert project.git("diff", "--name-only", "main", "theirs") == "one"


def test_a_commit_that_holds_a_git_folder_is_refused(copied):
    copied.sh(
        r"""inner=$(git rev-parse HEAD:src)
        tree=$(printf '040000 tree %s\t.GIT\n' $inner | git mktree)
        git update-ref HEAD $(git commit-tree -p HEAD -m bad $tree)"""
    )
    assert copied.run("apply", "--branch", "theirs", check=False).returncode == 1
    assert copied.git("branch", "--list", "theirs") == ""


def test_sync_keeps_back_what_is_ignored_by_the_old_rules_or_the_new(copied):
    copied.write({".gitignore": "keys/\n", ".env": "1", "keys/deep/id": "2", "plain": "3"})
    copied.run("sync")
    assert copied.sh("cat plain; test ! -e keys; test ! -e .env") == "3"
    assert copied.changes() == {}


def test_a_restore_can_be_undone_and_never_undoes_our_own_edits(copied):
    copied.sh("echo 1 >turn; echo keep >x.log")
    copied.run("checkpoint save")
    copied.sh("echo 2 >turn; rm -r src")
    copied.run("checkpoint save")
    turn = copied.changes("--from", "1", "--to", "2")
    assert turn == {"turn": "modified", "src/b.txt": "deleted"}
    copied.write({"mine": "mine\n"})
    copied.run("sync")

    assert "--yes" in copied.run("checkpoint restore", "1", check=False).err
    assert "checkpoint 3" in copied.run("checkpoint restore", "1", "--yes").err
    assert copied.sh("cat turn src/b.txt x.log") == "1\nb\nkeep\n"
    assert copied.changes() == {"turn": "added"}
    copied.run("checkpoint restore", "3", "--yes")
    assert copied.sh("cat turn mine; test ! -e src") == "2\nmine\n"
    listed = copied.dmx.json("checkpoint", "ls", "try")
    assert [item["number"] for item in listed] == [1, 2, 3, 4] and listed[0]["session"] is None
    assert "no checkpoint 9" in copied.run("diff", "--from", "9", check=False).err


def test_a_new_sandbox_starts_from_a_checkpoint(copied):
    copied.sh("echo 1 >turn")
    copied.run("checkpoint save")
    copied.sh("echo 2 >turn")
    copied.dmx.run("new", "fork", "-d", "--from-checkpoint", "try:1", "--", "true")
    copied.run("rm", "--yes")
    copied.sandbox = "fork"
    assert copied.sh("cat turn; git log --format=%s") == "1\nwork\n"
    assert copied.changes() == {"turn": "added"}


@pytest.mark.slow
def test_the_oldest_checkpoints_go_and_the_others_outlast_compaction(copied):
    for number in range(1, 211):
        write(copied.workspace, {"turn": f"{number}\n"})
        copied.run("checkpoint save")
    listed = copied.dmx.json("checkpoint", "ls", "try")
    assert [item["number"] for item in listed] == list(range(11, 211))
    packs = (copied.dmx.root / "state").glob("dunemux/copies/*/git/objects/pack/*.pack")
    assert 0 < len(list(packs)) < 110
    copied.run("checkpoint restore", "11", "--yes")
    assert copied.sh("cat turn") == "11\n"


@pytest.mark.slow
def test_past_the_stores_budget_the_oldest_checkpoints_go(copied):
    for number in range(1, 6):
        write(copied.workspace, {"large": random.Random(number).randbytes(220 << 20)})
        copied.run("checkpoint save", timeout=300)
    listed = copied.dmx.json("checkpoint", "ls", "try")
    assert [item["number"] for item in listed] == [3, 4, 5]
    packs = (copied.dmx.root / "state").glob("dunemux/copies/*/git/objects/pack/*.pack")
    assert sum(pack.stat().st_size for pack in packs) < 700 << 20
    copied.run("checkpoint restore", "3", "--yes", timeout=300)
    assert (copied.workspace / "large").read_bytes() == random.Random(3).randbytes(220 << 20)


def test_changes_that_are_too_large_are_refused_unread(copied):
    with open(copied.workspace / "huge", "wb") as huge:
        huge.truncate(9 << 30)
    refused = copied.run("checkpoint save", check=False)
    assert refused.returncode == 1 and "huge has 9" in refused.err
    (copied.workspace / "huge").unlink()
    assert copied.changes() == {}


def test_rm_says_what_was_never_applied(copied):
    copied.sh("echo 1 >one; echo 2 >two")
    assert "2 files that were never applied" in copied.run("rm", check=False).err
    copied.run("apply")
    assert "never applied" not in copied.run("rm", check=False).err
