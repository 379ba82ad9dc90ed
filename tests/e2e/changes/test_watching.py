"""`sync --watch`, also of saves that it catches half done."""

import shutil

import pytest

from support.project import LINES, Project
from support.waiting import wait_until


@pytest.mark.parametrize("endpoint", ["local", "agent"], indirect=True)
def test_watching_follows_saves_new_folders_and_moves_in_the_sandbox(endpoint, dmx):
    project = Project(dmx, sandbox=endpoint.sandbox)
    project.copy()
    project.sh("mkdir far; mv a.txt far/")
    dmx.start("sync", project.sandbox, "--watch")
    for there in ("src/b.txt", "x/y/z", "x/y/w", "far/a.txt"):
        name = there.removeprefix("far/")
        project.write({name: LINES + name})
        wait_until(lambda: project.sh('cat "$1" || true', there) == LINES + name, name)
    project.sh("sed -i 1d far/a.txt")
    project.write({"a.txt": LINES + "again"})
    wait_until(lambda: project.sh("cat far/a.txt").endswith("again"))
    assert project.sh("head -1 far/a.txt") == "line 2\n"


def watch_with_slow_save(project, looks):
    """
    Saves a.txt from within the watch's own runs of git, so that no step depends on timing. If it
    exists, it is emptied after it was listed. It is filled once it has been seen `looks` times.
    """
    folder = project.dmx.root / "slow-save"
    folder.mkdir()
    (folder / "saved").write_text(LINES + "saved")
    (folder / "git").write_text(
        f"""#!/bin/sh
        cd {project.top}
        case $* in
        *fast-import*) [ -e {folder}/looks ] || truncate -c -s0 a.txt; touch {folder}/looks ;;
        *diff-tree*) [ -s a.txt ] || {{
            echo >>{folder}/looks
            [ $(wc -l <{folder}/looks) != {looks} ] || cp {folder}/saved a.txt
        }} ;;
        esac
        exec {shutil.which("git")} "$@"
        """
    )
    (folder / "git").chmod(0o755)
    # This is read first and fills git's pipe, so a.txt is read only after it was emptied.
    project.write({"a.bin": bytes(2_000_000)})
    path = f"{folder}:{project.dmx.env['PATH']}"
    project.dmx.start("sync", project.sandbox, "--watch", env={"PATH": path})


@pytest.mark.parametrize("looks", [1, 5])
def test_a_file_that_is_empty_in_the_middle_of_a_save_keeps_its_move(copied, looks):
    copied.sh("mv a.txt moved.txt")
    copied.write({"a.txt": LINES + "before"})
    watch_with_slow_save(copied, looks)
    moved = copied.workspace / "moved.txt"
    wait_until(lambda: moved.read_text() != LINES)
    assert moved.read_text() == LINES + "saved"


def test_a_file_that_is_gone_in_the_middle_of_a_save_keeps_its_mode(copied):
    copied.sh("chmod 600 a.txt")
    copied.write({"a.txt": None})
    watch_with_slow_save(copied, 2)
    wait_until(lambda: copied.sh("cat a.txt || true") == LINES + "saved")
    assert copied.sh("stat -c %a a.txt") == "600\n"


def test_a_file_that_stays_empty_or_gone_becomes_so_in_the_sandbox(copied):
    copied.dmx.start("sync", copied.sandbox, "--watch")
    copied.write({"a.txt": "", "src/b.txt": None})
    wait_until(lambda: copied.sh("test ! -e src || echo kept; cat a.txt") == "")
