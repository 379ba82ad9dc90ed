"""Starting, stopping and removing local sandboxes."""

import json
import os
import shutil
import signal

import pytest

from e2e.local.helpers import path_of_only, processes_with, unique_seconds
from support.waiting import PATIENCE, wait_until

both_kinds = pytest.mark.parametrize("flags", [(), ("--no-isolation",)], ids=["isolated", "bare"])


def agent_pid(boxes, name):
    return json.loads((boxes.folder(name) / "run.json").read_text())["agent"]["pid"]


@both_kinds
def test_workspace_and_home_survive_a_stop(dmx, boxes, flags):
    boxes.new("box", *flags)
    boxes.sh("box", "echo work > file; echo home > ~/file")
    dmx.run("stop", "box", "--yes")
    assert boxes.states() == {"box": "stopped"}
    boxes.new("box")
    assert boxes.sh("box", "cat file ~/file").out == "work\nhome\n"


@both_kinds
def test_stop_ends_processes_that_ran_away(dmx, boxes, flags):
    seconds = unique_seconds()
    boxes.new("box", *flags)
    boxes.sh("box", "trap '' HUP TERM; (env -i setsid sleep $1 &) >/dev/null 2>&1", seconds)
    wait_until(lambda: processes_with(seconds))
    dmx.run("stop", "box", "--yes")
    assert processes_with(seconds) == []


def test_stop_lets_programs_save_their_work(dmx, boxes):
    script = "trap 'echo saved > note; exit' HUP TERM; touch ready; while :; do sleep 1; done"
    dmx.run("new", "box", "-d", "--", "sh", "-c", script)
    wait_until((boxes.folder("box") / "workspace/ready").exists)
    dmx.run("stop", "box", "--yes")
    assert (boxes.folder("box") / "workspace/note").read_text() == "saved\n"


@both_kinds
def test_after_the_agent_dies_it_is_stopped_and_its_leftovers_go(dmx, boxes, flags):
    seconds = unique_seconds()
    boxes.new("box", *flags)
    boxes.sh("box", "trap '' HUP; (setsid sleep $1 &) >/dev/null 2>&1", seconds)
    wait_until(lambda: processes_with(seconds))
    os.kill(agent_pid(boxes, "box"), signal.SIGKILL)
    wait_until(lambda: boxes.states() == {"box": "stopped"})
    boxes.new("box")
    assert processes_with(seconds) == []
    assert boxes.states() == {"box": "running"}


def test_clients_that_start_one_at_once_get_the_same_one(dmx):
    names = [f"s{number}" for number in range(6)]
    clients = [dmx.start("new", f"box/{name}", "-d", "--", "cat") for name in names]
    for client in clients:
        assert client.wait(PATIENCE) == 0, client.stderr.read()
    assert sorted(job["name"] for job in dmx.json("ls", "box")) == names


def test_a_client_killed_while_bubblewrap_starts_strands_nothing(dmx, boxes):
    gate = dmx.root / "gate"
    os.mkfifo(gate)
    slow = f'read _ < {gate}; exec {shutil.which("bwrap")} "$@"'
    client = dmx.start("new", "box", "-d", env=path_of_only(dmx.root / "bin", bwrap=slow))
    with open(gate, "w"):
        client.kill()
        client.wait()
    wait_until(lambda: "listening" in (boxes.folder("box") / "log").read_text())
    dmx.run("rm", "box", "--yes")
    assert processes_with(str(boxes.folder("box") / "home")) == []


@pytest.mark.parametrize("starts", [True, False])
def test_a_folder_is_recorded_while_its_new_sandbox_starts(dmx, boxes, starts):
    gate, project = dmx.root / "gate", dmx.home / "project"
    os.mkfifo(gate)
    project.mkdir()
    (project / "file").write_text("before\n")
    slow = f'read _ < {gate}; exec {shutil.which("bwrap") if starts else "/bin/false"} "$@"'
    client = dmx.start("new", "box/job", "-d", "--dir", project, "--", "rm", "file",
                       env=path_of_only(dmx.root / "bin", "git", bwrap=slow))

    def records():
        return list(dmx.root.glob("state/dunemux/copies/*/record.json"))

    with open(gate, "w"):
        wait_until(lambda: any('"base"' in record.read_text() for record in records()))
    assert (client.wait(PATIENCE) == 0) == starts
    if starts:
        dmx.run("wait", "box/job", "--exit")
        assert "-before" in dmx.run("diff", "box").out
    else:
        assert (boxes.states(), records()) == ({}, [])


def test_sessions_are_still_there_after_a_logout_empties_the_runtime_folder(dmx, boxes):
    dmx.run("new", "box/kept", "-d", "--", "cat")
    shutil.rmtree(dmx.root / "runtime/dunemux")
    assert [job["name"] for job in dmx.json("ls", "box")] == ["kept"]
    assert boxes.sh("box", "echo here").out == "here\n"


def test_long_names_work_under_a_long_runtime_folder(dmx, boxes):
    runtime = dmx.root / ("r" * 150)
    runtime.mkdir(mode=0o700)
    dmx.env["XDG_RUNTIME_DIR"] = str(runtime)
    names = ["a" * 62 + last for last in "12"]
    for name in names:
        boxes.new(name)
    assert [boxes.sh(name, "uname -n").out.strip() for name in names] == names
    assert dmx.run("new", f"{names[0]}/hi", "-d", "--", "echo", "hello").out
    assert "hello" in dmx.run("attach", "--raw", f"{names[0]}/hi").out


def test_rm_follows_no_link_and_opens_locked_folders(dmx, boxes):
    (dmx.home / "precious").write_text("mine")
    boxes.new("box")
    boxes.sh("box", "ln -s $1 link; ln -s $1 ~/link; mkdir -p a/b/c; chmod 0 a/b a .", dmx.home)
    dmx.run("rm", "box", "--yes")
    assert not boxes.folder("box").exists()
    assert (dmx.home / "precious").read_text() == "mine"


@both_kinds
def test_a_project_folder_is_the_workspace_and_outlives_rm(dmx, boxes, flags):
    project = dmx.home / "my project"
    project.mkdir()
    (project / "in").write_text("from outside")
    boxes.new("box", "--dir", "my project", *flags)
    boxes.sh("box", "cp in out")
    other = boxes.new("box", "--dir", "/usr/share", check=False)
    assert f"exists, with --dir {project}" in other.err
    dmx.run("rm", "box", "--yes")
    assert (project / "out").read_text() == "from outside"
    assert (project / "out").stat().st_uid == os.geteuid()


def test_a_project_folder_that_became_a_link_is_refused(dmx, boxes):
    project = dmx.home / "project"
    project.mkdir()
    boxes.new("box", "--dir", project)
    dmx.run("stop", "box", "--yes")
    project.rmdir()
    project.symlink_to(dmx.home)
    assert "has become a link" in boxes.new("box", check=False).err


def test_flags_that_contradict_a_sandbox_change_nothing(dmx, boxes):
    boxes.new("box")
    for flags in (["--internet"], ["--host-network"], ["--no-isolation"], ["--dir", "/usr/share"]):
        result = boxes.new("box", *flags, check=False)
        assert result.returncode == 1 and '"box" exists' in result.err
    assert len(dmx.json("ls", "box")) == 1


def test_without_bubblewrap_it_offers_no_isolation_and_does_not_fall_back(dmx, boxes):
    path = path_of_only(dmx.root / "bin", "cat")
    result = boxes.new("box", env=path, check=False)
    assert "bubblewrap (bwrap) is not installed" in result.err and "--no-isolation" in result.err
    assert boxes.states() == {}
    boxes.new("box", "--no-isolation", env=path)


def test_exhausted_user_namespaces_are_named_as_the_cause(dmx, boxes):
    unshare, bwrap = shutil.which("unshare"), shutil.which("bwrap")
    forbid = 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"'
    path = path_of_only(
        dmx.root / "bin", bwrap=f"exec {unshare} -r /bin/sh -c '{forbid}' sh {bwrap} \"$@\""
    )
    result = boxes.new("box", env=path, check=False)
    assert "user.max_user_namespaces" in result.err and "--no-isolation" in result.err
    assert boxes.states() == {}
