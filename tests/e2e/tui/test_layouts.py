"""Commands with arguments, `do`, and the layouts of projects."""

import hashlib
import json
import os
import signal

import pytest

from e2e.tui.helpers import (await_outer_shell, await_shell, child_of, client_pid, detach,
                             open_shell)
from support.waiting import wait_until

LAYOUT = """\
[layout]
new-tab --name editor -- sh -c 'echo once >> started; exec cat'
split-beside --size 25% -- sleep 1000  # a server
split-below
send-text --enter 'echo typed >> started'
new-tab -- sleep 2000
select-tab 1; select-pane 1
"""


@pytest.fixture
def project(dmx):
    dmx.write_config("[profile.default]\nenv = A=1\n")
    (dmx.home / "app").mkdir()
    return dmx.home / "app"


def panes(dmx):
    return dmx.json("do", "list-panes")


def checksum_of(project):
    return hashlib.sha256((project / ".dunemux").read_bytes()).hexdigest()


def await_panes(dmx, targets):
    def listed():
        result = dmx.run("do", "list-panes", "--json", check=False)
        return result.err or [pane["target"] for pane in json.loads(result.out)]
    wait_until(lambda: listed() == targets, listed)


def test_do_splits_types_moves_and_lists(dmx, tmux):
    dmx.run("new", "web")
    window = open_shell(tmux, cols=120)
    dmx.run("do", "split-below", "--size", "6", "--sandbox", "web", "--name", "echo", "--", "cat",
            ";", "send-keys", "a; zoom 'b", "Enter", ";", "new-tab")
    assert [(pane["tab"], pane["sandbox"]) for pane in panes(dmx)] == [
        (1, "default"), (1, "web"), (2, "web")]
    assert panes(dmx)[1]["rows"] == 5  # and its title
    dmx.run("do", "send-text -t web/echo --enter Enter; move-pane -t web/echo 2")
    assert [(pane["tab"], pane["focused"]) for pane in panes(dmx)][1:] == [(2, False), (2, True)]
    window.wait_for(lambda screen: screen.count("a; zoom 'b") == screen.count("Enter") == 2)
    dmx.run("do", "detach")
    await_outer_shell(window)
    assert "no full-screen client" in dmx.run("do", "zoom", check=False).err


def test_a_mistake_anywhere_in_a_line_runs_none_of_it(dmx, tmux):
    open_shell(tmux)
    result = dmx.run("do", "new-tab; split-below --sise 3", check=False)
    assert result.returncode == 2 and "--size" in result.err and len(panes(dmx)) == 1
    result = dmx.run("do", "new-tab -- no-such-program; new-tab", check=False)
    assert result.returncode != 0 and "no-such-program" in result.err and len(panes(dmx)) == 2


def test_do_goes_to_the_client_that_was_last_typed_in(dmx, tmux):
    first = open_shell(tmux, "dunemux new one")
    open_shell(tmux, "dunemux new two")
    assert [pane["sandbox"] for pane in panes(dmx) if pane["focused"]] == ["two"]
    await_shell(first, "again")
    assert [pane["sandbox"] for pane in panes(dmx) if pane["focused"]] == ["one"]


def test_do_leaves_the_socket_of_a_client_that_does_not_listen_yet(dmx, tmux):
    # LeakSanitizer cannot run under strace.
    window = tmux.open("strace -o trace -e trace=bind -e inject=bind:signal=STOP:when=1 dunemux",
                       env={"ASAN_OPTIONS": dmx.env["ASAN_OPTIONS"] + ":detect_leaks=0"})
    trace = dmx.home / "trace"
    wait_until(lambda: trace.exists() and "stopped by SIGSTOP" in trace.read_text())
    try:
        assert "tui-" in trace.read_text()
        assert "no full-screen client" in dmx.run("do", "zoom", check=False).err
    finally:
        os.kill(child_of(client_pid(window)), signal.SIGCONT)
    await_panes(dmx, ["default/1"])


def test_no_sandbox_sees_the_socket(dmx, tmux):
    open_shell(tmux)
    [socket] = dmx.root.rglob("tui-*")
    dmx.run("new", "web", "--host-network")
    assert dmx.run("exec", "web", "--", "test", "-e", socket, check=False).returncode == 1


def test_paths_start_where_do_runs(dmx, tmux, project):
    open_shell(tmux)
    (project / "note").write_text("from the script's folder")
    dmx.run("do", "upload note arrived", cwd=project)
    wait_until(lambda: dmx.run("exec", "default", "--", "cat", "arrived", check=False).out
               == "from the script's folder")
    dmx.run("do", "download arrived back; record take.cast; pipe-pane -- tee piped", cwd=project)
    wait_until(lambda: all((project / name).exists() for name in ("back", "take.cast", "piped")))
    dmx.run("do", "new-sandbox . copy none", cwd=project)
    await_panes(dmx, ["default/1", "app/1"])


def test_own_commands_are_bound_and_the_palette_takes_a_line(dmx, tmux):
    copied = dmx.home / "copied"
    dmx.write_config(f"[commands]\npair = split-below --name a; split-beside --name b\n"
                     f"yank = copy-through -- tee {copied}\nloop = loop\n"
                     "[keys]\npair = g\n[keys.copy]\nyank = y\n")
    window = tmux.open("dunemux", cols=160)
    window.wait_for('config:4: unknown command "loop"')
    await_shell(window)
    window.prefix("[")
    window.keys("k", "V", "y")
    wait_until(lambda: copied.exists() and "ready-42" in copied.read_text())
    window.enter("clear; echo rewound-$((6 * 7))")
    window.wait_for("rewound-42")
    window.prefix("r")
    window.keys("v", "V", "H", "y")
    wait_until(lambda: "rewound-42" in copied.read_text())
    window.keys("q")
    window.prefix("g")
    await_panes(dmx, ["default/1", "default/a", "default/b"])
    window.prefix(":")
    window.enter("new-tab --name typed -- cat")
    await_panes(dmx, ["default/1", "default/a", "default/b", "default/typed"])


def test_a_project_comes_up_once_and_keeps_its_own_tabs(dmx, tmux, project):
    (project / ".dunemux").write_text(LAYOUT)
    targets = ["app/editor", "app/sleep", "app/shell", "app/sleep-2"]
    window = tmux.open(f"dunemux {project} --dir {project}", cols=160)
    assert "sleep 1000" in window.wait_for("Allow it?")
    window.enter("y")
    window.wait_for("Its network?")
    window.enter("")
    await_panes(dmx, targets)
    wait_until((project / "started").exists)
    wait_until(lambda: "typed" in (project / "started").read_text() and panes(dmx)[0]["focused"])
    ids = [pane["id"] for pane in panes(dmx)]
    detach(window)

    assert f"To come back: dunemux {project}\n" in window.screen()
    window.enter(f"clear; dunemux {project}")
    await_panes(dmx, targets)
    detach(window)

    (project / ".dunemux").write_text(LAYOUT + "new-tab --name more\n")
    window.enter(f"clear; dunemux {project}")
    window.wait_for("has changed")
    window.enter("y")
    await_panes(dmx, [*targets, "app/more"])
    assert [pane["id"] for pane in panes(dmx)][:4] == ids
    assert sorted((project / "started").read_text().split()) == ["once", "typed"]
    detach(window)

    window.enter("clear; dunemux")
    await_panes(dmx, ["default/1"])


def test_settings_need_consent_and_follow_the_file(dmx, project):
    def seen():
        return dmx.run("exec", "app", "--", "sh", "-c", "echo $A $B $C").out.split()

    file = project / ".dunemux"
    file.write_text("[sandbox]\nenv = A=2 B=3\n")
    refused = dmx.run(project, check=False)
    assert refused.returncode == 1 and "B=3" in refused.err and dmx.json("ls") == []
    dmx.run(project, "--yes")
    dmx.run(project)
    assert seen() == ["2", "3"]
    file.write_text("[sandbox]\nenv = A=2 C=4\n")
    checksum = checksum_of(project)
    for flags in ([], ["--yes"], ["--agree", checksum[::-1]]):
        refused = dmx.run(project, *flags, check=False)
        assert refused.returncode == 1 and "has changed" in refused.err and checksum in refused.err
    dmx.run(project, "--no-project-file")
    assert seen() == ["2", "3"]
    dmx.run(project, "--yes", "--agree", checksum)
    assert seen() == ["2", "4"]


def test_a_project_opens_whether_or_not_its_limits_can_hold(dmx, project):
    (project / ".dunemux").write_text("[sandbox]\nmemory = 200M\ncpus = 1\npids = 300\n")
    shown = dmx.run(project, "--yes").err.splitlines()
    info = dmx.json("info", "app")
    for name, limit in info["limits"].items():
        line = next(line for line in shown if line.startswith(f"  --{name} "))
        assert ("passed over" not in line) == limit["enforced"] == (name in info["settings"])


def test_yes_agrees_to_nothing_that_a_sandbox_wrote(dmx, project):
    def is_refused():
        return "--agree" in dmx.run(project, "--yes", check=False).err

    dmx.run("new", "app", "-d", "--dir", project)
    dmx.run("exec", "app", "--", "sh", "-c", "printf '[sandbox]\\nenv = A=1\\n' >.dunemux")
    assert is_refused()
    dmx.run(project, "--agree", checksum_of(project))
    dmx.run("exec", "app", "--", "sh", "-c", "echo allow-host = a.test >>.dunemux")
    dmx.run("rm", "app", "--yes")
    assert is_refused() and dmx.json("ls") == []


@pytest.mark.parametrize("section, line, cause", [
    ("sandbox", "with = ~/.ssh", "may not set with"),
    ("sandbox", "internet = on", "may not set internet"),
    ("sandbox", "alow-host = a.test", "did you mean allow-host"),
    ("sandbox", "env = TOKEN", "your own value of TOKEN"),
    ("sandbox", "pids = 5000", "not raise"),
    ("layout", "new-tab --sandbox @local", "may not use --sandbox"),
    ("layout", "zoom; send-keys -t other/1 x", "may not use --target"),
    ("layout", "copy-through -- sh", "may not use copy-through"),
    ("layout", "splt-below", "split-below"),
])
def test_a_project_may_ask_for_little(dmx, project, section, line, cause):
    (project / ".dunemux").write_bytes(f"\ufeff[{section}]\r\n{line}\r\n".encode())
    result = dmx.run(project, "--yes", check=False)
    assert result.returncode == 2 and ".dunemux:2: " in result.err and cause in result.err
    assert dmx.json("ls") == []


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: path.symlink_to("/etc/passwd")])
def test_a_project_file_is_a_plain_file(dmx, project, make):
    make(project / ".dunemux")
    assert "not a file" in dmx.run(project, "--yes", check=False).err


def test_a_saved_layout_brings_the_same_panes_back(dmx, tmux, project):
    def shape():
        return [(pane["tab"], pane["target"], pane["cols"], pane["rows"], pane["focused"])
                for pane in panes(dmx)]

    file = project / ".dunemux"
    file.write_text("[sandbox]\nenv = B=2\n")
    window = open_shell(tmux, f"dunemux {project} --yes", cols=160)
    dmx.run("do", "split-beside --size 30% -- sh -c 'cat; # \"'; split-below -- cat;"
            "select-pane 1; split-below --size 25%; save-layout --yes")
    dmx.run("do", "save-layout", "mine", cwd=dmx.home)
    assert file.read_text().startswith("[sandbox]\nenv = B=2\n[layout]\n")
    before = shape()
    for command in (f"{project} --agree {checksum_of(project)}", f"--layout {dmx.home}/mine"):
        detach(window)
        dmx.run("stop", "app", "--yes")
        window.enter(f"clear; dunemux {command}")
        await_panes(dmx, [pane[1] for pane in before])
        wait_until(lambda: shape() == before, shape)
