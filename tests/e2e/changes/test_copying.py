"""What `new --copy` brings, and what it leaves behind."""

import os
import shutil

import pytest

from support.project import LINES, Project, contents_of, write

LARGE = os.urandom(1 << 20) * 5


def test_the_whole_round_on_every_endpoint(endpoint, dmx):
    project = Project(dmx, sandbox=endpoint.sandbox)
    project.write({"draft.txt": "not committed\n", ".env": "secret\n", "large": LARGE})
    assert ".env" in project.copy().err
    assert project.sh("ls -A | LC_ALL=C sort; cat .git/HEAD").split() == [
        ".git", ".gitignore", "a.txt", "draft.txt", "large", "src", "ref:", "refs/heads/main",
    ]
    assert project.changes() == {}

    project.sh(
        "sed -i 's/^line 2$/theirs/' a.txt; rm -r src; mkdir -p new/deep; echo n >new/deep/n;"
        "chmod +x draft.txt; ln -s a.txt link; echo more >>large; echo x >x.log"
    )
    assert project.changes() == {
        "a.txt": "modified", "draft.txt": "modified", "large": "modified", "link": "added",
        "new/deep/n": "added", "src/b.txt": "deleted",
    }
    assert project.run("checkpoint save").out == "1\n"
    project.write({"a.txt": LINES.replace("line 30\n", "mine\n"), "mine/own": "own\n"})
    project.run("apply")
    merged = LINES.replace("line 30\n", "mine\n").replace("line 2\n", "theirs\n")
    assert contents_of(project.top) == {
        ".env": ("file", b"secret\n"), ".gitignore": ("file", b".env\nbuild/\n*.log\n"),
        "a.txt": ("file", merged.encode()), "draft.txt": ("program", b"not committed\n"),
        "large": ("file", LARGE + b"more\n"), "link": ("link", "a.txt"),
        "mine/own": ("file", b"own\n"), "new/deep/n": ("file", b"n\n"),
    }
    assert not (project.top / "src").exists()
    assert project.changes() == {}

    project.write({"new/deep/n": None, "large": LARGE[:-1]})
    project.run("sync")
    expected = f"{merged}own\n{len(LARGE) - 1}\n"
    assert project.sh("cat a.txt mine/own; wc -c <large; test ! -e new") == expected
    assert project.changes() == {}
    project.run("checkpoint restore", "1", "--yes")
    assert project.sh("cat new/deep/n; test ! -e mine; grep -c mine a.txt || true") == "n\n0\n"


def test_it_lies_at_the_real_path_and_touches_nothing_of_ours(copied):
    before = contents_of(copied.top)
    assert copied.sh("pwd; echo changed >a.txt; git commit -qam inside") == f"{copied.top}\n"
    assert contents_of(copied.top) == before
    assert copied.git("log", "--format=%s") == "work"
    assert copied.sh("git log --format=%an:%s") == "Tester:inside\nTester:work\n"


def test_no_credential_or_hook_goes_along(project):
    project.git("remote", "add", "origin", "https://me:hunter2@example.com/app.git")
    project.git("remote", "add", "other", "git@example.com:app.git")
    project.git("config", "http.extraHeader", "Authorization: hunter2")
    project.git("config", "credential.helper", "!echo password=hunter2")
    project.write({".git/hooks/pre-commit": "hunter2", ".git/FETCH_HEAD": "hunter2"})
    project.copy()
    assert project.sh("grep -rl hunter2 . || git remote get-url origin") == (
        "https://example.com/app.git\n"
    )
    assert project.sh("git remote get-url other") == "git@example.com:app.git\n"


def test_include_brings_what_is_ignored_and_diff_passes_over_it(project):
    project.write({".env": "e", "build/keep/a": "a", "build/drop/b": "b", "x.log": "x"})
    result = project.copy("--include", "build/keep", "--include", "*.log")
    assert ".env" in result.err and "x.log" not in result.err
    assert project.sh("find build *.log -type f; echo y >x.log") == "build/keep/a\nx.log\n"
    diff = project.run("diff")
    assert (diff.out, diff.err) == ("", "")


def test_a_tracked_file_counts_though_a_rule_names_it(project):
    project.write({"build/tracked": "1\n", "build/other": "2\n"})
    project.git("add", "-f", "build/tracked")
    project.copy()
    assert project.sh("ls build; echo 3 >build/tracked; echo 4 >build/new") == "tracked\n"
    assert project.changes() == {"build/tracked": "modified"}


@pytest.mark.parametrize("kind", ["worktree", "shallow", "shared", "submodule", "sha256"])
def test_git_works_inside_for_every_kind_of_source(project, kind):
    project.commit()
    source, inside = project.dmx.home / "other", "."
    if kind == "worktree":
        project.git("worktree", "add", "-q", source)
    elif kind == "shallow":
        project.git("clone", "-q", "--depth=1", f"file://{project.top}", source)
    elif kind == "shared":
        project.git("clone", "-q", "--shared", project.top, source)
    elif kind == "sha256":
        project.git("init", "-q", "--object-format=sha256", source)
        write(source, {"a.txt": LINES})
        project.commit(cwd=source)
    else:
        project.git("init", "-q", source)
        project.git("submodule", "add", "-q", project.top, "inner", cwd=source)
        project.commit(cwd=source)
        inside = "inner"
    project.copy(source=source)
    script = 'git status -s; git fsck 2>/dev/null; cd "$1"; git log -1 --format=%H'
    assert project.sh(script, inside) == (
        project.git("rev-parse", "HEAD", cwd=source / inside) + "\n"
    )
    project.sh('echo new >new; git add new; git commit -qm new; echo 1 >>"$1/a.txt"', inside)
    project.run("apply", "--branch", "theirs")
    assert project.git("diff", "--name-only", "HEAD", "theirs", cwd=source).split() == (
        ["inner", "new"] if kind == "submodule" else ["a.txt", "new"]
    )
    project.run("apply")
    assert (source / inside / "a.txt").read_text() == LINES + "1\n"


def test_a_plain_folder_works_and_so_does_an_empty_one(project):
    shutil.rmtree(project.top)
    project.top.mkdir()
    project.copy()
    project.sh("echo 1 >one")
    project.run("apply")
    project.sh("rm one")
    assert project.changes() == {"one": "deleted"}
    project.run("apply")
    assert os.listdir(project.top) == []
    assert "repository" in project.run("apply", "--branch", "b", check=False).err


def test_a_bad_source_leaves_no_sandbox(project):
    for source, cause in (("missing", "No such"), ("app/a.txt", "not a folder"), (".", "home")):
        assert cause in project.copy(source=source, check=False).err
    assert project.dmx.json("ls") == []


def test_asking_again_keeps_the_work_and_never_covers_other_files(copied):
    copied.sh("echo work >a.txt")
    copied.copy()
    assert copied.sh("cat a.txt") == "work\n"
    assert copied.copy(source=copied.top / "src", check=False).returncode == 1


def test_a_sandbox_with_files_is_not_copied_over(dmx, agent):
    dmx.use(agent.url, agent.key)
    project = Project(dmx, sandbox="default")
    project.sh("echo theirs >a.txt")
    assert "has files already" in project.copy(check=False).err
    assert project.sh("cat a.txt") == "theirs\n"


def test_an_emptied_agent_takes_another_project(dmx, agent):
    dmx.use(agent.url, agent.key)
    project = Project(dmx, sandbox="default")
    project.copy()
    assert project.copy(source=project.top / "src", check=False).returncode == 1
    project.sh("rm -rf .git* *")
    assert "no git history" in project.copy(source=project.top / "src").err
    assert project.sh("ls -A") == "b.txt\n" and project.changes() == {}


def test_a_copy_that_was_killed_is_finished_before_anything_runs(project):
    project.write({f"many/{number}": "x" for number in range(2000)})
    child = project.dmx.start("new", "try", "-d", "--copy", project.top, "--", "true")
    while not (project.workspace / "many").exists():
        assert child.poll() is None or (project.workspace / "many").exists()
    child.kill()
    child.wait()
    assert project.sh("ls many | wc -l; git log --format=%s") == "2000\nwork\n"
    assert project.changes() == {}


@pytest.mark.parametrize("endpoint", ["local", "bridge"], indirect=True)
def test_the_project_opens_as_a_copy_and_is_found_again(endpoint, dmx):
    project = Project(dmx, sandbox="app")
    dmx.run(".", "--yes", cwd=project.top)
    project.sh("rm a.txt")
    dmx.run(".", "--yes", cwd=project.top)
    listed = [(item["name"], item["folder"]) for item in dmx.json("ls")]
    assert listed == [("app", str(project.top))]
    assert [item["folder"] for item in dmx.json("ls", "a*")] == [str(project.top)]
    assert project.changes() == {"a.txt": "deleted"}


@pytest.mark.parametrize("endpoint", ["bridge", "bridge_0_12"], indirect=True)
def test_an_emptied_container_is_not_taken_for_deletions(endpoint, dmx):
    project = Project(dmx, sandbox=endpoint.sandbox)
    project.copy()
    project.sh("echo work >work")
    refused = project.run("stop", check=False)
    assert "1 file" in refused.err and "never applied" in refused.err
    project.run("checkpoint save")
    project.run("stop", "--yes")
    assert project.changes() == {"work": "added"}
    project.sh("test ! -e a.txt")
    assert project.changes() == {"work": "added"}
    assert "lost its files" in project.run("diff").err
    project.sh("echo newer >newer")
    assert "newer" in project.run("checkpoint restore", "1", "--yes", check=False).err
    project.sh("rm newer")
    project.run("checkpoint restore", "1", "--yes")
    assert project.sh("cat work src/b.txt") == "work\nb\n"
    assert project.changes() == {"work": "added"}
