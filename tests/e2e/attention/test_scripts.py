"""Supervising sessions from a script: `wait --attention`, `events`, `send` and the focus."""

import json
import os
import signal

from e2e.attention.helpers import ASK_TWICE, Events
from support.endpoint import not_on

# Shows each read of its terminal on a line, as a program that asks for focus reports gets them.
READER = r"""
import os, tty
tty.setraw(0)
os.write(1, b"\033[?1004h\033[?2004hready\r\n")
for count in range(100):
    os.write(1, b"%d %r\r\n" % (count, os.read(0, 4096)))
"""


def test_wait_prints_each_reason_and_never_one_that_was_answered(endpoint, dmx):
    target = endpoint.new("job", "sh", "-c", ASK_TWICE)
    for number in (1, 2):
        assert dmx.run("wait", target, "--attention").out == f"Remove file {number}? [y/N]\n"
        dmx.run("send", target, "--enter", "y")
    dmx.run("send", target, "--enter", "")
    assert dmx.run("wait", target, "--attention").out == "ended\n"


def test_wait_gives_up_on_time(dmx):
    dmx.run("new", "web", "-d", "--", "cat")
    assert dmx.run("wait", "web", "--attention", "--timeout", "0.2", check=False).returncode == 124


@not_on("bridge", "bridge_0_12")
def test_events_tell_a_job_s_life(endpoint, dmx):
    dmx.write_config("[attention]\nquiet-after = 1\n")
    endpoint.new("first", "cat")
    events = Events(dmx, endpoint.sandbox)
    events.next(type="quiet", target=f"{endpoint.sandbox}/first")
    script = "printf 'Go on? [y/N] '; read a; while :; do echo work; sleep 0.1; done"
    target = endpoint.new("job", "sh", "-c", f"trap 'exit 3' USR1; {script}")
    assert events.next(type="started", target=target)["time"].endswith("Z")
    events.next(type="attention", target=target, reason="Go on? [y/N]")
    assert dmx.json("ls")[0]["attention"] == "attention"
    dmx.run("send", target, "--enter", "y")
    events.next(type="working", target=target)
    dmx.run("signal", target, "USR1")
    events.next(type="exited", target=target, exit_code=3, reason="failed with status 3")


def test_a_wait_sends_no_request_while_nothing_happens(dmx, agent):
    dmx.use(agent.url, agent.key)
    dmx.write_config("[attention]\nquiet-after = 0\n")
    dmx.run("new", "default", "-d", "--", "cat")
    log = dmx.root / "log"
    waiting = ("wait", "default", "--attention", "--timeout", "5")
    assert dmx.run("--debug", log, *waiting, check=False).returncode == 124
    # To find the job, to begin, and once the stream of changes is open.
    assert 1 <= log.read_text().count("/terminals, 0 bytes") <= 3, log.read_text()


def test_events_tell_of_sandboxes_and_ports(dmx):
    dmx.run("new", "a1/job", "-d")
    events = Events(dmx, "a*")
    events.next(target="a1/job")
    dmx.run("new", "b1", "-d")
    dmx.run("new", "a2/job", "-d")
    events.next(type="sandbox", target="a2", state="running")
    events.next(type="started", target="a2/job")
    dmx.run("exec", "a1", "-d", "--", "python3", "-m", "http.server", "-b", "127.0.0.1", "8123")
    events.next(type="port", target="a1", port=8123)
    dmx.run("rm", "a2", "--yes")
    events.next(type="exited", target="a2/job")
    events.next(type="sandbox", target="a2", state="removed")
    assert not [event for event in events.all() if event["target"].startswith("b")]
    assert "nope" in dmx.run("events", "nope", check=False).err


def test_events_tell_of_a_stop_a_start_and_a_killed_agent(dmx):
    dmx.run("new", "web/job", "-d")
    events = Events(dmx)
    events.next(target="web/job")
    dmx.run("stop", "web")
    events.next(type="sandbox", state="stopped")
    dmx.run("new", "web/again", "-d")
    events.next(type="sandbox", state="running")
    events.next(target="web/again")
    run = json.loads((dmx.root / "data/dunemux/sandboxes/web/run.json").read_text())
    os.kill(run["agent"]["pid"], signal.SIGKILL)
    events.next(type="sandbox", state="stopped")


def test_events_tell_of_refused_connections(dmx):
    dmx.run("new", "web/job", "-d", "--allow-host", "allowed.test")
    events = Events(dmx)
    events.next(target="web/job")
    connect = "import socket; socket.create_connection(('refused.test', 443), 5).recv(1)"
    dmx.run("exec", "web", "--", "python3", "-c", connect, check=False)
    events.next(type="refused", target="web", host="refused.test")


def test_a_session_that_only_spins_is_stuck(dmx):
    dmx.write_config("[attention]\nstuck-after = 1\n")
    spinner = r"n=0; while :; do printf '\rThinking %ds' $((n += 1)); sleep 0.1; done"
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", spinner)
    Events(dmx).next(type="working", stuck=True)
    [job] = dmx.json("ls", "web")
    assert (job["attention"], job["stuck"]) == ("working", True)
    assert "running(stuck)" in dmx.run("ls", "web").out


def test_enter_comes_in_a_read_of_its_own(dmx):
    dmx.run("new", "web", "-d", "--", "python3", "-c", READER)
    dmx.run("wait", "web", "--text", "^0 ")
    dmx.run("send", "web", "--enter", "a whole sentence")
    dmx.run("wait", "web", "--text", r"\\r")
    assert dmx.run("capture", "web").out.splitlines()[2:] == ["1 b'a whole sentence'", r"2 b'\r'"]


def test_enter_waits_for_a_program_that_is_slow_to_read(dmx):
    slow = READER.replace("for count", "import time; time.sleep(3)\nfor count")
    dmx.run("new", "web", "-d", "--", "python3", "-c", slow)
    dmx.run("wait", "web", "--text", "ready")
    dmx.run("send", "web", "--enter", "a whole sentence")
    dmx.run("wait", "web", "--text", r"^[0-9] b'\\r'$")


def test_a_program_is_told_the_truth_about_the_focus(dmx, tmux):
    def last_report_becomes(letter):
        dmx.run("wait", "web", "--text", rf"^{len(told)} .*\[{letter}'$")
        told.append(letter)

    told = []
    dmx.run("new", "web/job", "-d", "--", "python3", "-c", READER)
    last_report_becomes("O")
    window = tmux.open("dunemux attach web")
    last_report_becomes("I")
    window.prefix("w")
    last_report_becomes("O")
    window.keys("q")
    last_report_becomes("I")
    window.prefix("d")
    last_report_becomes("O")
    window.enter("dunemux attach web --raw")
    last_report_becomes("I")
