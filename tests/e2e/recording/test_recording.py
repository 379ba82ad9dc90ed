"""record, play and rewind, with real sessions and with the real asciinema."""

import json
import re
import shlex
import signal
import subprocess

import pytest

from e2e.cli.helpers import read_until
from support.endpoint import not_on
from support.relay import Relay
from support.waiting import PATIENCE, wait_until


def read_cast(path):
    """The header and the events of the lines that are whole so far."""
    lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    return [json.loads(line.decode()) for line in lines]


def output_of(path):
    return "".join(data for _, code, data in read_cast(path)[1:] if code == "o")


def start_recording(dmx, target, first_screen="$"):
    path = dmx.home / "test.cast"
    recorder = dmx.start("record", target, path)
    wait_until(lambda: first_screen in output_of(path), "the first screen")
    return recorder, path


@not_on("agent", "worker")
def test_a_session_is_recorded_to_its_end_and_asciinema_plays_it(dmx, endpoint):
    target = endpoint.new("work")
    recorder, path = start_recording(dmx, target)
    script = r"stty size; printf 'a\346\227'; read x; printf '\245\377z'; exit"
    dmx.run("send", target, "--enter", f"stty -echo; {script}")
    wait_until(lambda: "\na" in output_of(path), lambda: output_of(path))
    dmx.run("send", target, "--enter", "hunter2")
    assert recorder.wait(PATIENCE) == 0

    header = read_cast(path)[0]
    assert header["version"] == 2
    assert f"{header['height']} {header['width']}\r\na日\ufffdz" in output_of(path)
    assert "hunter2" not in path.read_text()
    assert path.stat().st_mode & 0o777 == 0o600
    command = f"asciinema play --speed 1000 {shlex.quote(str(path))}"
    played = subprocess.run(
        ["script", "-qec", command, "/dev/null"],
        env=dmx.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, check=True,
    )
    assert "a日\ufffdz" in played.stdout.decode()


@pytest.fixture
def shell(dmx):
    dmx.run("new", "web/work", "-d", "--", "env", "PS1=$ ", "bash", "--norc", "--noprofile")
    return "web/work"


def test_a_killed_recorder_leaves_resizes_markers_and_a_playable_file(dmx, tmux, shell):
    recorder, path = start_recording(dmx, shell)
    recorder.send_signal(signal.SIGUSR1)
    window = tmux.open(f"dunemux attach {shell} --no-sidebar", cols=70, rows=20)
    window.wait_gone("outer$")
    window.wait_for("$")
    window.enter("echo $((6 * 7))")
    wait_until(lambda: "42" in output_of(path))
    recorder.kill()
    events = [event[1:] for event in read_cast(path)[1:]]
    assert ["r", "70x20"] in events and ["m", ""] in events

    player = tmux.open(f"dunemux play {path} --speed 100; echo left with $?")
    assert "\n42\n" in player.wait_for("The end")
    player.keys("q")
    player.wait_for("left with 0")


def test_an_interrupt_ends_a_recording_well_and_a_file_is_never_replaced_unasked(dmx, shell):
    recorder, path = start_recording(dmx, shell)
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(PATIENCE) == 0
    before = path.read_bytes()
    refused = dmx.run("record", shell, path, check=False)
    assert refused.returncode == 1 and "--force" in refused.err
    assert path.read_bytes() == before
    full = dmx.run("record", shell, "/dev/full", "--force", check=False)
    assert full.returncode == 1 and "No space left" in full.err


def test_a_gap_is_marked(dmx, bridge):
    with Relay(bridge.port) as relay:
        dmx.use(relay.url, bridge.key)
        script = "echo ready; read x; seq 100000; echo the end; read x"
        dmx.run("new", "web/work", "-d", "--", "sh", "-c", script)
        _, path = start_recording(dmx, "web/work", "ready")
        relay.refuse()
        relay.cut()
        dmx.use(bridge.url, bridge.key)
        dmx.run("send", "web", "--enter", "go")
        dmx.run("wait", "web", "--text", "the end")
        relay.resume()
        wait_until(lambda: "the end" in output_of(path))
    assert any(code == "m" and data.startswith("gap") for _, code, data in read_cast(path)[1:])


def test_what_asciinema_records_is_played(dmx, tmux):
    path = dmx.home / "theirs.cast"
    command = r"printf 'plain \033[31m日本語'"
    window = tmux.open(f"asciinema rec -q -c {shlex.quote(command)} {path}; clear; echo made $?")
    window.wait_for("made 0")
    window.enter(f"dunemux play {path}")
    assert window.wait_for("The end").startswith("plain 日本語")


def test_a_damaged_file_is_refused_with_its_line(dmx):
    path = dmx.home / "bad.cast"
    path.write_text('{"version": 2, "width": 9, "height": 2}\n[1, "o", "a"]\n[2, oops]\n')
    result = dmx.run("play", path, check=False)
    assert result.returncode == 1 and "bad.cast: line 3" in result.err
    assert dmx.run("play", path, "--speed", "fast", check=False).returncode == 2


def test_rewind_reaches_before_the_attach_and_outlives_the_sandbox(dmx, tmux):
    script = r"printf '\033[?1049hfull screen'; read x; printf '\033[?1049lshell again'; read x"
    dmx.run("new", "web/work", "-d", "--", "sh", "-c", script)
    dmx.run("wait", "web/work", "--text", "full screen")
    dmx.run("send", "web/work", "--enter", "")
    dmx.run("wait", "web/work", "--text", "shell again")
    log = dmx.home / "debug.log"
    window = tmux.open(f"dunemux attach web/work --debug {log}")
    window.wait_for("shell again")
    wait_until(lambda: re.search(r"< GET \S+/past\S*: 200", log.read_text()), "the past to come")
    dmx.run("stop", "web", "--yes")
    window.prefix("S")
    window.enter("full scr")
    window.wait_for("web/work  full screen")
    window.keys("Enter")
    assert "shell again" not in window.wait_for("paused")
    window.wait_for("full screen")


def test_a_reader_that_is_slow_holds_the_program_back_and_gets_everything(dmx):
    # Each of these bytes takes six in the recording, which is more in all than may be queued.
    flood = "echo ready; read go; head -c 12000000 /dev/zero | tr '\\0' '\\1'; touch flooded"
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", flood)
    dmx.run("wait", "web/job", "--text", "ready")
    recorder = dmx.start("record", "web/job", "-")
    read_until(recorder.stdout, b"ready")
    dmx.run("send", "web/job", "--enter", "go")
    dmx.run("wait", "web/job", "--idle", "1")
    assert dmx.run("exec", "web", "--", "test", "-e", "flooded", check=False).returncode == 1
    output, _ = recorder.communicate(timeout=PATIENCE)
    assert (recorder.returncode, output.count(rb"\u0001")) == (0, 12000000)
