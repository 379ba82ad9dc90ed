"""Against OpenSSH's own client and server."""

import re
import signal

import pytest

from support.background import end_processes
from support.relay import Relay
from support.sshd import Sshd, make_key
from support.waiting import wait_until

SHELL = ["env", "PS1=far$ ", "bash", "--norc", "--noprofile"]


@pytest.fixture
def locked(dmx):
    """A host that is not known yet, and a key with a passphrase."""
    with Sshd(dmx, passphrase="open sesame") as server:
        server.known_hosts.write_text("")
        dmx.run("endpoint", "add", "box", server.url, "--no-check")
        yield server


@pytest.fixture
def box(dmx, ssh):
    dmx.run("endpoint", "add", "box", ssh.url)
    return ssh


def test_further_commands_need_no_new_login(dmx, box):
    dmx.run("new", "app@box", "-d")
    assert dmx.run("exec", "@box", "--", "sh", "-c", "echo $HOME").out == f"{box.home}\n"
    assert [each["name"] for each in dmx.json("-e", "box", "ls")] == ["app"]
    assert box.logins() == 1


def test_a_sandbox_there_is_isolated_and_takes_settings(dmx, box):
    (box.home / "private").write_text("the host's")
    (box.home / "shown").write_text("for all")
    dmx.run("new", "app@box", "-d", "--with", box.home / "shown")
    look = f"cat {box.home}/private {box.home}/shown; echo $COLOUR"
    dmx.run("set", "app@box", "--env", "COLOUR=green")
    seen = dmx.run("exec", "app@box", "--", "sh", "-c", look).out
    assert "host's" not in seen and "for all" in seen and "green" in seen
    assert f"{box.home}/shown" in dmx.run("info", "app@box").out
    refused = dmx.run("new", "app@box", "-d", "--host-network", check=False)
    assert "dunemux set app@box --host-network" in refused.err


def test_a_host_gets_only_the_variables_that_were_named_for_it(dmx, box):
    dmx.env.update(GIVEN="yes", PRIVATE="no")
    dmx.run("new", "app@box", "-d")
    dmx.run("set", "app@box", "--env", "GIVEN")
    settings = box.home / ".local/share/dunemux/sandboxes/app/settings.json"
    settings.write_text(settings.read_text().replace('"GIVEN"', '"GIVEN", "PRIVATE"'))
    assert dmx.run("exec", "app@box", "--", "sh", "-c", "echo $GIVEN $PRIVATE").out == "yes\n"


def test_a_secret_comes_from_here_and_only_if_it_was_named_here(dmx, box):
    dmx.env.update(TOKEN="the-real-value", PRIVATE="another-value")
    dmx.run("new", "app@box", "-d", "--secret", "TOKEN@api.test")
    dmx.run("set", "app@box", "--with", box.root / "bin", "--yes")
    inside = dmx.run("exec", "app@box", "--", "sh", "-c", "echo $TOKEN").out.strip()
    assert inside and inside != "the-real-value"
    assert dmx.json("net", "app@box") == []
    dmx.run("stop", "app@box", "--yes")
    dmx.run("new", "app@box", "-d")
    dmx.run("stop", "app@box", "--yes")
    settings = box.home / ".local/share/dunemux/sandboxes/app/settings.json"
    settings.write_text(settings.read_text().replace("TOKEN@", "PRIVATE@"))
    assert "needs the secret PRIVATE" in dmx.run("new", "app@box", "-d", check=False).err


def test_a_copy_comes_back_with_diff_and_apply(dmx, box):
    project = dmx.home / "project"
    project.mkdir()
    (project / "file").write_text("before\n")
    dmx.run("new", "app@box", "-d", "--copy", project)
    dmx.run("exec", "app@box", "--", "sh", "-c", "echo after >file")
    assert "-before\n+after\n" in dmx.run("diff", "app@box").out
    assert (project / "file").read_text() == "before\n"
    dmx.run("apply", "app@box", "--yes")
    assert (project / "file").read_text() == "after\n"


def test_a_question_there_gets_attention(dmx, box):
    dmx.run("new", "app@box/asks", "-d", "--", "sh", "-c", "read go; printf 'Go on? [y/N] '; cat")
    waiting = dmx.start("wait", "app@box/asks", "--attention")
    dmx.run("send", "app@box/asks", "go", "--enter")
    assert b"Go on?" in waiting.stdout.read()


def test_snapshots_stop_and_rm_work_there(dmx, box):
    dmx.run("new", "app@box", "-d")
    dmx.run("exec", "app@box", "--", "sh", "-c", "echo kept >file")
    dmx.run("snapshot", "save", "app@box", "first")
    dmx.run("rm", "app@box", "--yes")
    dmx.run("new", "again@box", "-d", "--from", "first")
    dmx.run("stop", "again@box", "--yes")
    assert [(each["name"], each["state"]) for each in dmx.json("-e", "box", "ls")] == [
        ("again", "stopped")]
    assert dmx.run("exec", "again@box", "--", "cat", "file").out == "kept\n"


def test_without_bubblewrap_the_machine_itself_is_offered(dmx):
    tools = "for tool in sh uname id head cat mkdir chmod mv rm; do ln -sf /bin/$tool .; done"
    with Sshd(dmx, login=f"{tools}; PATH=$HOME") as server:
        dmx.run("endpoint", "add", "box", server.url)
        refused = dmx.run("new", "app@box", "-d", check=False)
        assert "bubblewrap" in refused.err and "dunemux new @box" in refused.err
        assert dmx.json("-e", "box", "ls") == []
        dmx.run("new", "@box", "-d")


def test_a_chatty_login_and_fish_break_nothing(dmx):
    login = 'seq 20000; printf "no newline"; echo warning >&2; exec fish -c "$SSH_ORIGINAL_COMMAND"'
    with Sshd(dmx, login=login) as server:
        assert dmx.run("-e", server.url, "exec", "@", "--", "echo", "clean").stdout == b"clean\n"


def test_a_changed_host_key_is_refused(dmx, ssh):
    ssh.known_hosts.write_text(f"box {make_key(ssh.root / 'other')}")
    assert "host key has changed" in dmx.run("-e", ssh.url, "ls", check=False).err
    assert ssh.logins() == 0


def test_with_no_terminal_a_question_fails_at_once(dmx, locked):
    assert "no terminal to answer ssh on" in dmx.run("-e", "box", "ls", check=False).err
    assert locked.known_hosts.read_text() == ""


@pytest.mark.parametrize("command", ["exec @box -- echo answer-$((6 * 7))", "new @box"])
def test_ssh_asks_once_on_the_command_line_and_in_the_tui(dmx, tmux, locked, command):
    window = tmux.open(f"dunemux {command}", cols=100)
    window.wait_for("SHA256:")
    window.wait_for("(yes/no")
    window.enter("yes")
    window.wait_for("Enter passphrase")
    window.enter("open sesame")
    if command.startswith("new"):
        wait_until(lambda: locked.logins() == 1)
        window.wait_gone("Enter passphrase")
        window.enter("echo answer-$((6 * 7))")
    assert "sesame" not in window.wait_for(re.compile(r"^[^$]*answer-42|answer-42 *$", re.M))
    assert locked.host_key.split()[1] in locked.known_hosts.read_text()
    dmx.run("exec", "@box", "--", "true")
    assert locked.logins() == 1


@pytest.mark.parametrize(
    "pattern, shown", [("", " of 2"), ("@box", " of 1"), ("'*@box'", " of 1")])
def test_the_wall_shows_the_machine_which_no_pattern_matches(dmx, tmux, box, pattern, shown):
    dmx.run("new", "@box/own", "-d", "--", "sh", "-c", "echo on-the-machine; cat")
    dmx.run("new", "app@box/inner", "-d")
    window = tmux.open(f"dunemux watch {pattern}", cols=120)
    window.wait_for("app@box/inner" if "*" in pattern else "on-the-machine")
    window.wait_for(shown)


def test_a_host_that_is_only_listed_asks_nothing(dmx, tmux, locked):
    window = tmux.open("dunemux new @local", cols=100)
    assert "yes/no" not in window.wait_for("locked")


@pytest.mark.slow
def test_a_silent_link_is_given_up_and_output_resumes_exactly(dmx, ssh):
    with Relay(ssh.port) as link:
        ssh.route_through(link.port)
        client = dmx.start("-e", ssh.url, "exec", "@", "-i", "--", "cat")
        client.stdin.write(b"one\n")
        assert client.stdout.readline() == b"one\n"
        link.stall()
        client.stdin.write(b"two\n")
        # Only a new connection can still get through.
        ssh.route_through(ssh.port)
        assert client.stdout.readline() == b"two\n"
        client.stdin.close()
        assert client.stdout.read() == b"" and client.wait() == 0
        assert ssh.logins() == 2


def test_a_pane_comes_back_after_its_connector_is_killed(dmx, tmux, box):
    dmx.run("new", "app@box/shell", "-d", "--", *SHELL)
    window = tmux.open("dunemux attach app@box")
    window.wait_for("far$")
    end_processes(dmx.root, "--connector", signal.SIGKILL)
    window.enter("echo back-$((6 * 7))")
    window.wait_for("back-42")
    dmx.run("stop", "app@box", "--yes")
    window.wait_for("was stopped")
