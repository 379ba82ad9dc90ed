"""Opening a project, from the command line and from the new-sandbox dialog."""

import re

import pytest

from e2e.tui.helpers import await_shell


@pytest.fixture
def project(dmx):
    (dmx.home / "app").mkdir()
    (dmx.home / "app/marker").touch()
    (dmx.home / ".vimrc").write_text("set number\n")
    (dmx.home / ".nanorc").write_text("set mouse\n")
    return dmx.home / "app"


def test_the_first_time_asks_and_later_times_do_not(dmx, tmux, project):
    window = tmux.open(f"dunemux {project} --dir {project}")
    for question in ("Its network?", "Look for your tools"):
        window.wait_for(question)
        window.enter("")
    window.enter(re.search(r"(\d+) .*\.nanorc", window.wait_for("Add them?"))[1])
    window.wait_for("app/1")
    shown = dmx.json("info", "app")["settings"]["with"]
    assert f"{dmx.home}/.vimrc" in shown and f"{dmx.home}/.nanorc" not in shown

    dmx.run("stop", "app", "--yes")
    await_shell(tmux.open(f"dunemux {project}"), "again")


def test_the_default_sandbox_points_to_the_dialog_which_takes_a_path(dmx, tmux, project):
    window = tmux.open("dunemux")
    window.wait_for("No project here")
    window.prefix("N")
    window.enter("~/app")
    for title, key in [("Its files", "l"), ("Its network", "n"), ("Your tools", "y")]:
        window.wait_for(title)
        window.keys(key)
    window.wait_for("~/.vimrc")
    window.keys("y")
    window.wait_for("app/1")
    seen = dmx.run("exec", "app", "--", "sh", "-c", "ls; cat ~/.vimrc")
    assert seen.out == "marker\nset number\n"
