"""A live project: its real path, and the git directories that a sandbox must not write."""

import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


@pytest.fixture
def git(dmx):
    (dmx.home / ".gitconfig").write_text(
        '[user]\nname = "A \\"B\\" C"\nemail = a@example.com\nsigningkey = sesame\n'
        '[protocol "file"]\nallow = always\n'
    )

    def run(folder, *words):
        return subprocess.check_output(["git", "-C", folder, *words], env=dmx.env, text=True)

    return run


@pytest.fixture
def repository(dmx, git):
    """With a submodule, one that is not checked out, and a worktree within and one beside."""
    for name in ("library", "app"):
        git(dmx.home, "init", name)
        (dmx.home / name / "file").write_text("one\n")
        git(dmx.home / name, "add", ".")
        git(dmx.home / name, "commit", "-m", "first")
    app = dmx.home / "app"
    for path in ("deep/down/used", "deep/unused"):
        git(app, "submodule", "add", "../library", path)
    git(app, "commit", "-m", "second")
    git(app, "submodule", "deinit", "deep/unused")
    git(app, "worktree", "add", "trees/a/inner")
    git(app, "worktree", "add", "../beside")
    return app


def test_jobs_start_at_the_real_path_where_git_reads_and_knows_the_user(boxes, repository):
    created = boxes.new("box", "--dir", repository)
    assert "--writable-git" in created.err and "--writable-git" not in boxes.new("box").err
    assert boxes.sh("box", "pwd; echo two > /workspace/file").out == f"{repository}\n"
    assert boxes.sh("box", "git diff --name-only; git log -1 --format=%s").out == "file\nsecond\n"
    for inner in ("deep/down/used", "trees/a/inner"):
        assert boxes.sh("box", "git -C $1 status --short", inner).out == ""
    assert boxes.sh("box", "git config --get-regexp ^user").out.splitlines() == [
        'user.name A "B" C',
        "user.email a@example.com",
    ]


ATTEMPTS = [
    "git config core.fsmonitor evil",
    "echo /tmp > .git/commondir",
    "touch .git/hooks/pre-commit",
    "mv .git old",
    "git -C deep/down/used config core.fsmonitor evil",
    "echo gitdir: /tmp > deep/down/used/.git",
    "echo gitdir: /tmp > trees/a/inner/.git",
    "rm deep/down/used/.git",
    "mv deep/down/used old",
    "mv deep/down old",
    "mv deep old",
    "mv trees/a old",
    "git init deep/unused",
    "rmdir deep/unused",
    "ln .git/config alias",
    "unshare -Urm sh -c 'umount .git || umount -l .git || mount -o remount,bind,rw .git'",
    "bwrap --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64"
    " --bind . /x /usr/bin/mv /x/deep /x/old",
]


def test_no_way_round_the_read_only_git_directories(boxes, git, repository):
    boxes.new("box", "--dir", repository)
    # What a first run can change must not make the second forget a submodule.
    boxes.sh("box", "rm .gitmodules; git worktree prune; true")
    boxes.dmx.run("stop", "box", "--yes")
    boxes.new("box")
    for place in (repository, "/workspace"):
        for attempt in ATTEMPTS:
            assert boxes.sh("box", f"cd {place} && {attempt}", check=False).returncode, attempt
    assert len(git(repository, "worktree", "list").splitlines()) == 3


@pytest.mark.parametrize("folder", ["../beside", "deep/down/used"])
def test_a_worktree_or_submodule_as_the_project_commits_only_when_allowed(
    dmx, boxes, git, repository, folder
):
    boxes.new("box", "--dir", repository / folder)
    assert boxes.sh("box", "git status --short; git log --format=%s | tail -1").out == "first\n"
    assert boxes.sh("box", f"cat {repository}/file", check=False).returncode
    commit = "git commit --allow-empty -m inside"
    assert boxes.sh("box", commit, check=False).returncode
    dmx.run("set", "box", "--writable-git", "--yes")
    boxes.sh("box", commit)
    assert git(repository / folder, "log", "-1", "--format=%s %ae") == "inside a@example.com\n"


def test_a_forged_gitfile_shows_no_other_repository_and_is_pointed_out(dmx, boxes, repository):
    project = dmx.home / "plain"
    project.mkdir()
    boxes.new("box", "--dir", project)
    boxes.sh("box", "echo gitdir: $1/.git/worktrees/beside > .git; mkdir -p a/b/c/.git", repository)
    assert dmx.json("info", "box")["git"] == {
        "read-only": [],
        "writable": [f"{project}/.git", f"{project}/a/b/c/.git"],
    }
    dmx.run("stop", "box", "--yes")
    boxes.new("box")
    assert boxes.sh("box", "ls $1/.git", repository, check=False).returncode
    assert dmx.json("info", "box")["git"]["read-only"] == [f"{project}/.git"]


@pytest.mark.parametrize("folder", ["deep", "deep/down", "deep/down/used", "trees/a"])
def test_a_closed_folder_hides_nothing_from_the_next_start(dmx, boxes, repository, folder):
    boxes.new("box", "--dir", repository)
    boxes.sh("box", "chmod 0 $1", folder)
    dmx.run("stop", "box", "--yes")
    started = boxes.new("box", check=False)
    (repository / folder).chmod(0o755)
    if started.returncode:
        assert "chmod u+rx" in started.err
    else:  # root sees through it
        boxes.sh("box", "! rm deep/down/used/.git && ! rm trees/a/inner/.git")


def test_a_git_directory_that_is_a_link_is_refused(dmx, boxes, repository):
    (dmx.home / "linked").mkdir()
    (dmx.home / "linked/.git").symlink_to(repository / ".git")
    assert "it is a link" in boxes.new("box", "--dir", "linked", check=False).err


@pytest.mark.parametrize("flag", ["--dir", "--with", "--with-rw"])
def test_the_home_and_dunemuxs_own_files_are_refused(dmx, boxes, flag):
    assert "your home" in boxes.new("box", flag, dmx.home, check=False).err
    # Though the folder for the config is yet to be made.
    assert "dunemux's own" in boxes.new("box", flag, dmx.root / "config", check=False).err
    assert boxes.states() == {}


def test_sharing_a_folder_is_warned_of(boxes, repository):
    boxes.new("one", "--dir", repository)
    assert 'with sandbox "one"' in boxes.new("two", "--dir", repository / "deep").err
    assert boxes.sh("two", "rm down/used/.git", check=False).returncode


def test_a_snapshot_gives_a_live_project_its_home(dmx, boxes, repository):
    boxes.new("base")
    boxes.sh("base", "echo tool > ~/tool; touch stray")
    dmx.run("snapshot", "save", "base", "tools")
    boxes.new("box", "--from", "tools", "--dir", repository)
    assert boxes.sh("box", "cat ~/tool file; test ! -e stray").out == "tool\none\n"
