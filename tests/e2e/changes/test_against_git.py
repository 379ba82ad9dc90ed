"""Random edits on both sides give git's own merge, or a reported conflict where git has one."""

import os
import random
import shutil

import pytest

from support.project import Project, contents_of

NAMES = ["a", "b", "c d", "é", "d/a", "d/b", "d/e/f", "g/h", "g", "d/e"]
SEEDS = [*range(16), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(16, 150))]


def text(chance):
    return "".join(f"{chance.getrandbits(40)}\n" for _ in range(30))


def clear_way(top, name):
    path = top / name
    for step in [*reversed(path.relative_to(top).parents[:-1]), name]:
        if (top / step).is_symlink() or (top / step).is_file():
            (top / step).unlink()
    if path.is_dir():
        shutil.rmtree(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def edit(chance, top):
    files = sorted(name for name, (kind, _) in contents_of(top).items() if kind != "link")
    kind = chance.choice(["line"] * 6 + ["add", "binary", "link", "delete", "move", "mode"])
    old = top / chance.choice(files) if files else None
    if kind in ("add", "binary") or not old:
        contents = text(chance).encode() + (b"\0" if kind == "binary" else b"")
        clear_way(top, chance.choice(NAMES)).write_bytes(contents)
    elif kind == "link":
        clear_way(top, chance.choice(NAMES)).symlink_to(chance.choice(NAMES))
    elif kind == "mode":
        old.chmod(old.stat().st_mode ^ 0o111)
    elif kind == "line":
        lines = old.read_bytes().splitlines(keepends=True)
        at = chance.randrange(len(lines) + 1)
        new = [b"%d\n" % chance.getrandbits(20)] * chance.randrange(3)
        lines[at:at + chance.randrange(3)] = new
        old.write_bytes(b"".join(lines))
    else:
        contents = old.read_bytes()
        old.unlink()
        if kind == "move":
            clear_way(top, chance.choice(NAMES)).write_bytes(contents)


def commit_state(project, judge, source):
    for entry in set(os.listdir(judge)) - {".git"}:
        clear_way(judge, entry)
    shutil.copytree(source, judge, symlinks=True, dirs_exist_ok=True, ignore=lambda *_: [".git"])
    project.commit(cwd=judge)


@pytest.mark.parametrize("seed", SEEDS)
def test_diff_and_merges_agree_with_git(dmx, seed):
    chance = random.Random(seed)
    project = Project(dmx, {name: text(chance) for name in NAMES[:8]})
    judge = dmx.home / "judge"
    project.git("clone", "-q", project.top, judge)
    project.copy()
    for top in (project.top, project.workspace):
        for _ in range(chance.randint(1, 5)):
            edit(chance, top)
    ours, theirs = contents_of(project.top), contents_of(project.workspace)

    project.git("checkout", "-q", "-b", "theirs", cwd=judge)
    project.git("apply", "--allow-empty", cwd=judge, input=project.run("diff").stdout)
    assert contents_of(judge) == theirs
    project.commit(cwd=judge)
    project.git("checkout", "-q", "main", cwd=judge)
    commit_state(project, judge, project.top)
    is_clean = "CONFLICT" not in project.git("merge", "theirs", cwd=judge, check=False)

    first, second = chance.sample(["apply", "sync"], 2)
    result = project.run(first, check=False)
    if is_clean:
        assert result.returncode == 0, result.err
        project.run(second)
        assert contents_of(project.top) == contents_of(project.workspace) == contents_of(judge)
        assert project.changes() == {}
    else:
        assert result.returncode == 1 and "conflict: " in result.err
        assert (contents_of(project.top), contents_of(project.workspace)) == (ours, theirs)
