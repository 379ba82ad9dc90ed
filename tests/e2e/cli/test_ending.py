"""stop and rm."""

import threading

from e2e.cli.helpers import fails, only_on
from support.endpoint import sandbox_id
from support.waiting import PATIENCE


def states(dmx, *pattern):
    return {sandbox["name"]: sandbox["state"] for sandbox in dmx.json("ls", *pattern)}


def test_a_local_sandbox_stops_unasked_and_keeps_its_files(dmx):
    dmx.run("new", "web", "-d")
    dmx.run("exec", "web", "--", "sh", "-c", "echo kept > file")
    dmx.run("stop", "web")
    assert [job["state"] for job in dmx.json("ls", "web")] == ["exited"]
    assert states(dmx) == {"web": "stopped"}
    assert dmx.run("exec", "web", "--", "cat", "file").out == "kept\n"


def test_with_no_terminal_losing_files_needs_yes(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    for command, sandbox in [("rm", "web@local"), ("stop", "web"), ("rm", "web")]:
        dmx.run("new", sandbox, "-d")
        refusal = fails(dmx, command, sandbox, input=b"y\n")
        assert "files" in refusal and "--yes" in refusal
        assert dmx.json("ls", sandbox)
        dmx.run(command, sandbox, "--yes")
    assert not bridge.running("web")
    assert dmx.json("ls", "--all") == []


def test_a_pattern_is_listed_and_asked_about(dmx, tmux):
    for name in ("class-1", "class-2", "other"):
        dmx.run("new", name, "-d")
    assert list(states(dmx, "class-*")) == ["class-1", "class-2"]
    for answer, status, left in [("", 1, 3), ("Y", 0, 1)]:
        window = tmux.open("dunemux rm 'class-*'; echo \"status $?\"")
        screen = window.wait_for("[y/N]")
        assert "class-1" in screen and "class-2" in screen and "other" not in screen
        window.enter(answer)
        window.wait_for(f"status {status}")
        assert len(states(dmx)) == left


def test_one_wrong_name_spares_the_others(dmx):
    dmx.run("new", "web", "-d")
    fails(dmx, "rm", "web", "missing", "--yes")
    assert states(dmx) == {"web": "running"}


def test_a_mounted_folder_outlives_its_sandbox(dmx):
    project = dmx.home / "project"
    project.mkdir()
    dmx.run("new", "web", "-d", "--dir", ".", cwd=project)
    dmx.run("exec", "web", "--", "touch", "made")
    assert "web" in fails(dmx, "new", "web", "-d", "--dir", "/usr/share")
    dmx.run("rm", "web", "--yes")
    assert (project / "made").exists()


def test_sandboxes_are_ended_side_by_side(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    for name in ("a", "b", "c"):
        dmx.run("new", name, "-d")
    all_asked = threading.Barrier(3, timeout=PATIENCE)
    bridge.intercept("^DELETE", lambda exchange: (all_asked.wait(), bridge.route(exchange)), 3)
    dmx.run("stop", "*", "--yes")
    assert set(states(dmx).values()) == {"stopped"}


@only_on("bridge", "bridge_0_12")
def test_tunnels_go_with_their_container(endpoint, dmx):
    name = endpoint.sandbox
    for end in ("stop", "rm", None):
        dmx.run("new", name, "-d")
        dmx.run("expose", name, "8080", "--public")
        if end:
            dmx.run(end, name, "--yes")
        else:
            endpoint.server.lose(sandbox_id(name))
        dmx.run("new", name, "-d")
        assert dmx.json("expose", name) == []
