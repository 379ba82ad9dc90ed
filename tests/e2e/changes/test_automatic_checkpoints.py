"""The checkpoints that the monitor takes when a session comes to rest."""

from support.endpoint import not_on
from support.project import Project
from support.waiting import wait_until

# Each line is a turn: it runs the line, and then asks a question.
TURNS = 'while read -r line; do echo working; eval "$line"; printf "Go on? [y/N] "; done'


def checkpoints(project):
    listed = project.dmx.json("checkpoint", "ls", project.sandbox)
    return [(item["number"], item["session"]) for item in listed]


def wait_for_no_monitor(dmx):
    wait_until(lambda: not dmx.monitor_pid(), "the monitor to end")


@not_on("bridge_0_12")
def test_each_turn_that_changes_files_leaves_one_with_no_client_open(endpoint, dmx):
    project = Project(dmx, sandbox=endpoint.sandbox)
    target = f"{project.sandbox}/agent"
    dmx.run("new", target, "-d", "--copy", project.top, "--", "sh", "-c", TURNS)
    for number, name in enumerate(("one", "two"), 1):
        dmx.run("send", target, "--enter", f"echo >{name}")
        wait_until(lambda: len(checkpoints(project)) == number, "a checkpoint")
    dmx.run("send", target, "--enter", "exit")
    wait_for_no_monitor(dmx)
    assert checkpoints(project) == [(1, "agent"), (2, "agent")]
    assert project.changes("--from", "1", "--to", "2") == {"two": "added"}


def test_a_session_that_is_over_at_once_leaves_one(project, dmx):
    dmx.run("new", "try/quick", "-d", "--copy", project.top, "--", "touch", "made")
    wait_for_no_monitor(dmx)
    assert checkpoints(project) == [(1, "quick")]


def test_a_project_that_is_opened_with_no_terminal_gets_them(dmx):
    project = Project(dmx, sandbox="app")
    target = dmx.run(".", "--yes", cwd=project.top).out.strip()
    dmx.run("send", target, "--enter", "touch made; exit")
    wait_for_no_monitor(dmx)
    assert checkpoints(project) == [(1, target.split("/")[1])]


def test_two_clients_make_one_and_a_stopped_sandbox_stays_stopped(project, dmx, tmux):
    dmx.run("new", "try/agent", "-d", "--copy", project.top, "--", "sh", "-c", TURNS)
    for window in [tmux.open("dunemux attach try/agent") for _ in range(2)]:
        window.wait_for("try/agent")
    window.enter("echo >one")
    wait_until(lambda: checkpoints(project), "a checkpoint")
    dmx.run("stop", "try", "--yes")
    wait_for_no_monitor(dmx)
    assert checkpoints(project) == [(1, "agent")]
    assert [item["state"] for item in dmx.json("ls")] == ["stopped"]


def test_a_shared_folder_starts_no_monitor(project, dmx):
    dmx.run("new", "try", "-d", "--dir", project.top, "--", "sh", "-c", TURNS)
    assert not dmx.monitor_pid()
