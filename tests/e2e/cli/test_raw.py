"""attach --raw, through pipes and on a terminal."""

import hashlib
import signal

from e2e.cli.helpers import fails, read_until
from support.bare_terminal import BareTerminal
from support.endpoint import not_on
from support.waiting import PATIENCE


def test_piped_output_starts_with_the_replay_and_outlasts_stdin(endpoint, dmx):
    target = endpoint.new("job", "sh", "-c", 'echo before; read line; echo "got $line"; exit 9')
    dmx.run("wait", target, "--text", "before")
    result = dmx.run("attach", target, "--raw", input=b"it\n", check=False)
    assert b"before\r\n" in result.stdout and result.stdout.endswith(b"got it\r\n")
    assert (result.returncode, result.err) == (9, "")


@not_on("agent")
def test_piped_input_is_exact_and_has_no_prefix(endpoint, dmx):
    data = (bytes(range(256)) + b"\x1dd") * 1000
    script = f"stty raw -echo; echo ready; head -c {len(data)} | sha256sum"
    child = dmx.start("attach", endpoint.new("job", "sh", "-c", script), "--raw")
    read_until(child.stdout, b"ready")
    output, _ = child.communicate(data, PATIENCE)
    assert hashlib.sha256(data).hexdigest().encode() in output
    assert child.returncode == 0


@not_on("agent", "bridge_0_12", "worker")
def test_read_only_types_nothing_and_a_signal_leaves_the_session(endpoint, dmx):
    target = endpoint.new("job", "sh", "-c", 'echo ready; read line; echo "got $line"')
    watcher = dmx.start("attach", target, "--raw", "--read-only")
    watcher.stdin.write(b"watcher\n")
    read_until(watcher.stdout, b"ready")
    watcher.terminate()
    assert watcher.wait(PATIENCE) == -signal.SIGTERM
    assert "got typist" in dmx.run("attach", target, "--raw", input=b"typist\n").out


def test_with_no_running_session_a_shell_starts_unless_read_only(dmx):
    dmx.run("new", "web", "-d")
    dmx.run("stop", "web")
    fails(dmx, "attach", "web", "--raw", "--read-only", status=125)
    assert dmx.json("ls")[0]["state"] == "stopped"
    assert dmx.run("attach", "web", "--raw", input=b"exit 4\n", check=False).returncode == 4


@not_on("agent", "worker")
def test_on_a_terminal_it_follows_the_size_and_detaches_cleanly(endpoint, dmx, tmux):
    target = endpoint.new("job")
    window = tmux.open(f'stty -g > before; dunemux attach {target} --raw; echo "status $?"', 90, 30)
    window.wait_for("\n$")
    window.enter("stty size")
    window.wait_for("30 90")
    window.resize(100, 20)
    window.enter(r"until [ $(stty size | tr -d ' ') = 20100 ]; do sleep 0.05; done;"
                 r" printf '\033[?1049h\033[?1000hfull%s\n' screen")
    window.wait_for("fullscreen")
    window.prefix("d")
    window.wait_for("status 0")
    assert window.state("#{alternate_on}#{mouse_any_flag}") == "00"
    window.enter('stty -g | cmp - before; echo "same $?"')
    window.wait_for("same 0")
    assert endpoint.jobs()["job"]["state"] == "running"


def test_a_sequence_that_the_end_cuts_short_is_still_passed_on(dmx):
    script = r"echo ready; read line; printf 'shown\033]0;unfinished'"
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", script)
    with BareTerminal(dmx, "attach", "web/job", "--raw", "--read-only") as terminal:
        terminal.wait_for(b"ready")
        dmx.run("send", "web/job", "--enter", "go")
        terminal.wait_for(b"shown\033]0;unfinished")


def test_the_configured_prefix_detaches(dmx, tmux):
    dmx.write_config("[keys]\nprefix = C-a\n")
    dmx.run("new", "web", "-d", "--", "sh", "-c", "echo ready; sleep 1000")
    window = tmux.open('dunemux attach web --raw; echo "status $?"')
    window.wait_for("ready")
    window.keys("C-a", "d")
    window.wait_for("status 0")
