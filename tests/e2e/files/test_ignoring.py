"""--exclude and --gitignore. Git itself says what the second must take."""

import random
import shutil
import subprocess

import pytest

from e2e.files.helpers import names, put


def git(box, top, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.test"]
    command = ["git", "-C", top, *identity, "-c", "protocol.file.allow=always", *arguments]
    return subprocess.check_output(command, env=box.dmx.env, text=True)


def listed_by_git(box, top):
    found = []
    for name in git(box, top, "ls-files", "-zco", "--exclude-standard").split("\0")[:-1]:
        if (top / name).is_dir():
            found += [f"{name.rstrip('/')}/{inner}" for inner in listed_by_git(box, top / name)]
        else:
            found.append(name)
    return sorted(found)


def files_outside_git(top):
    return [name for name in names(top) if (top / name).is_file() and ".git" not in name.split("/")]


def make_repository(box, top, *options):
    git(box, box.here, "init", "-q", *options, top)
    put(top / ".git/info/exclude", b"private\n")
    rules = b"# logs\r\n*.log\n!keep.log\n/out/\nsrc/**/gen\ncache/\n\\#*  \nindex\n"
    put(top / ".gitignore", rules)
    put(top / "src/.gitignore", b"!debug.log\n/local\n")
    for name in ("a.log", "keep.log", "out/x", "private", "#draft", "cache", "local", "src/local",
                 "src/debug.log", "src/b.log", "src/out/x", "src/gen/x", "src/p/q/gen",
                 "src/cache/keep.log", "src/private", "src/p/local", "src/my.env", "src/kept.log",
                 "out/deep/tracked", "out/deep/keep.log"):
        put(top / name)
    git(box, top, "add", "-f", ".gitignore", "src/kept.log", "out/deep/tracked")
    return top


def assert_uploads_what_git_lists(box, top):
    box.cp("-r", "--gitignore", top, box("copy"))
    copied = files_outside_git(box.files / "copy")
    assert copied == listed_by_git(box, top)
    shutil.rmtree(box.files / "copy")
    return copied


def test_exclude_takes_names_at_any_depth_and_paths_from_the_top(agent_box):
    box = agent_box
    for name in ("a.o", "a.c", "lib/b.o", "lib/build/x", "build/y", "node_modules/m/index.js"):
        put(box.here / "tree" / name)
    patterns = ["--exclude", "*.o", "--exclude", "./build", "--exclude=node_modules"]
    box.cp("-r", *patterns, "tree/.", box())
    assert names(box.files) == ["a.c", "lib", "lib/build", "lib/build/x"]


def test_what_is_left_out_is_not_walked_on_either_side(any_box):
    box = any_box
    for top in (box.here, box.files):
        put(top / "tree/lib/-kept\n", str(top).encode())
        # No walk gets through this, since its paths grow too long.
        script = "for i in $(seq 20); do mkdir $0 && cd -P $0; done"
        (modules := top / "tree/lib/node_modules").mkdir()
        subprocess.run(["bash", "-c", script, "n" * 250], cwd=modules, check=True)
    box.refused("-r", "tree", box("whole"))
    box.cp("-r", "--exclude", "node_modules", box("tree"), "down")
    assert names(box.here / "down") == ["lib", "lib/-kept\n"]
    box.cp("-r", "--exclude", "node_modules", "tree", box())
    assert (box.files / "tree/lib/-kept\n").read_text() == str(box.here)


def test_a_download_takes_what_git_lists_in_the_sandbox(any_box):
    box = any_box
    top = make_repository(box, box.files / "there")
    put(top / "mine", b"*.env\n")
    git(box, top, "config", "core.excludesFile", "mine")
    box.cp("-r", "--gitignore", box("there"), box("there/src"), ".")
    assert files_outside_git(box.here / "there") == listed_by_git(box, top)
    assert files_outside_git(box.here / "src") == listed_by_git(box, top / "src")
    assert names(box.here / "there/.git") == names(top / ".git")


@pytest.mark.parametrize("named_by", ["default", "config", "conditional include"])
def test_the_users_global_excludes_hold(agent_box, named_by):
    box = agent_box
    top = make_repository(box, box.here / "repo")
    default = f"{box.dmx.env['XDG_CONFIG_HOME']}/git/ignore"
    put(box.here / (default if named_by == "default" else "my ignores"), b"*.env\n")
    setting = b'[core]\nexcludesFile = "~/my ignores"\n'
    if named_by == "config":
        put(box.here / ".gitconfig", setting)
    elif named_by != "default":
        put(box.here / ".gitconfig", b'[includeIf "gitdir:~/repo/"]\npath = work\n')
        put(box.here / "work", setting)
    for source in (top, top / "src"):
        copied = " ".join(assert_uploads_what_git_lists(box, source))
        assert "my.env" not in copied and "kept.log" in copied


@pytest.mark.parametrize("hash", ["sha1", "sha256"])
def test_every_form_of_index_is_read(agent_box, hash):
    box = agent_box
    top = make_repository(box, box.here / "repo", f"--object-format={hash}")
    logs = [put(top / f"src/{number:03}.log") for number in range(200)]
    git(box, top, "add", "-f", *logs[:-1])
    for change in (["add", "-fN", logs[-1]], ["update-index", "--index-version", "4"],
                   ["config", "splitIndex.maxPercentChange", "100"],
                   ["update-index", "--split-index"], ["add", "-f", "a.log"],
                   ["rm", "-qf", "--cached", logs[3], *logs[50:190]]):
        git(box, top, *change)
        assert_uploads_what_git_lists(box, top)
    put(top / ".git/index", b"DIRC damaged")
    assert "index" in box.refused("-r", "--gitignore", top, box())


def test_submodules_and_worktrees_have_their_own_rules(agent_box):
    box = agent_box
    top, library = (make_repository(box, box.here / name) for name in ("repo", "library"))
    git(box, library, "commit", "-m", "first")
    git(box, top, "submodule", "add", library, "vendor")
    git(box, top, "commit", "-m", "first")
    put(top / "vendor/private")
    assert {"vendor/private", "vendor/src/kept.log"} < {*assert_uploads_what_git_lists(box, top)}
    git(box, library, "worktree", "add", box.here / "linked")
    put(box.here / "linked/private")
    assert "private" not in assert_uploads_what_git_lists(box, box.here / "linked")


def test_nothing_that_a_repositorys_config_names_is_run(agent_box):
    box = agent_box
    top = make_repository(box, box.here / "repo")
    for key in ("core.fsmonitor", "core.pager", "pager.config"):
        git(box, top, "config", key, f"touch {box.here}/ran; false")
    box.cp("-r", "--gitignore", top, box())
    box.cp("-r", "--gitignore", box("repo"), "back")
    assert not (box.here / "ran").exists()
    git(box, top, "ls-files")
    assert (box.here / "ran").exists()


@pytest.mark.parametrize("seed", range(6))
def test_random_rules_leave_out_what_git_does(agent_box, seed):
    box, rng = agent_box, random.Random(seed)
    top = box.here / "repo"
    git(box, box.here, "init", "-q", top)
    git(box, top, "config", "core.ignoreCase", str(seed % 2))
    folders = ["/".join(rng.choices("abc", k=rng.randrange(4))) for _ in range(30)]
    files = [put(top / folder / rng.choice(["x", "y.o", "Z"])) for folder in folders * 2]
    parts = ["a", "b", "c", "x", "z", "*.o", "?", "[ab]", "[!a]", "*", "**"]
    for folder in ["", *folders[:8]]:
        rules = [rng.choice(["", "", "!"]) + rng.choice(["", "/"])
                 + "/".join(rng.choices(parts, k=rng.randint(1, 3))) + rng.choice(["", "", "/"])
                 for _ in range(4)]
        put(top / folder / ".gitignore", "\n".join(rules).encode())
    git(box, top, "add", "-f", *rng.sample(files, 6))
    assert_uploads_what_git_lists(box, top)


def test_a_tar_is_filtered_by_the_repository_that_it_holds(agent_box):
    box = agent_box
    top = make_repository(box, box.here / "repo")
    tar = subprocess.check_output(["tar", "-cf", "-", "-C", top, "."])
    box.cp("-r", "--gitignore", "-", box(), input=tar)
    assert files_outside_git(box.files) == listed_by_git(box, top)
