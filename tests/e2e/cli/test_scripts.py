"""send, capture and wait."""

import pytest

from e2e.cli.helpers import fails, only_on
from support.endpoint import not_on, sandbox_id
from support.waiting import PATIENCE, wait_until
from support.wire import Wire


def start_waiting(dmx, target, *condition):
    """Returns once `wait` has seen the replay, so that what follows is new to it."""
    log = dmx.root / "wait.log"
    log.unlink(missing_ok=True)
    child = dmx.start("wait", target, *condition, "--debug", log)
    wait_until(lambda: log.exists() and "watching for the text" in log.read_text())
    return child


def test_a_script_types_waits_and_reads_and_never_resizes(endpoint, dmx):
    target = f"{endpoint.sandbox}/job"
    dmx.run("new", target, "--size", "50x7", "--", "env", "PS1=$ ", "bash", "--norc")
    dmx.run("wait", target, "--text", r"^\$")
    dmx.run("send", target, "printf '%055d\\n' 7; ")
    dmx.run("send", target, "--enter", "stty size")
    dmx.run("wait", target, "--text", r"^\d+ \d+$")
    dmx.run("wait", target, "--idle", "0.1")
    typed = "$ printf '%055d\\n' 7; stty size\n"
    wait_until(lambda: dmx.run("capture", target).out == f"{typed}{'0' * 50}\n00007\n7 50\n$\n")
    assert f"{7:055}\n" in dmx.run("capture", target, "--join").out


@not_on("agent", "bridge_0_12", "worker")
def test_keys_arrive_as_the_program_asked(endpoint, dmx):
    script = r"stty raw -echo; printf '\033[?1hready\r\n'; head -c 8 | od -An -c; sleep 1000"
    target = endpoint.new("job", "sh", "-c", script)
    dmx.run("wait", target, "--text", "ready")
    assert "Entr" in fails(dmx, "send", target, "--keys", "x", "Entr", status=2)
    dmx.run("send", target, "--keys", "Up", "C-c", "M-x", "-", "--enter")
    dmx.run("wait", target, "--text", r"^ *033 +O +A +003 +033 +x +- +\\r")


@not_on("agent", "worker")
def test_capture_has_history_and_colours_only_if_asked(endpoint, dmx):
    script = r"seq 100; printf '\033]0;title\007\033[31mred\033[m\n'"
    target = endpoint.new("job", "sh", "-c", script)
    dmx.run("wait", target, "--exit")
    lines = [*map(str, range(1, 101)), "red"]
    assert dmx.run("capture", target).out.splitlines() == lines[-23:]
    assert dmx.run("capture", target, "--history").out.splitlines() == lines
    coloured = dmx.run("capture", target, "--ansi").out
    assert "31mred" in coloured and "title" not in coloured
    assert "ended" in fails(dmx, "send", target, "late")


@pytest.mark.parametrize("flash", [
    "seq 3000; echo needle; seq 3000",
    r"printf 'nee\033[1mdle\r\033[K'",
    r"printf '\033[?1049h%077dneedle\033[2J\033[?1049l' 0",
])
@not_on("agent", "bridge_0_12", "worker")
def test_text_is_seen_however_briefly_it_shows(endpoint, dmx, flash):
    target = endpoint.new("job", "sh", "-c", f"read go; {flash}; sleep 1000")
    waiter = start_waiting(dmx, target, "--text", "needle")
    assert waiter.poll() is None
    dmx.run("send", target, "--enter")
    assert waiter.wait(PATIENCE) == 0


def test_a_match_may_span_a_line_of_megabytes_and_a_hard_pattern_still_times_out(dmx):
    line = "printf START; head -c 2000000 /dev/urandom | base64 -w0 | tr -c a-m b; echo END"
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", f"read go; {line}; read end")
    waiter = start_waiting(dmx, "web/job", "--text", "^START.*END$")
    dmx.run("send", "web/job", "--enter", "go")
    assert waiter.wait(PATIENCE) == 0
    hard = ("--text", "(.*b){50}.{900}Z", "--history", "--timeout", "1")
    assert dmx.run("wait", "web/job", *hard, check=False).returncode == 124


def test_text_is_seen_in_a_flood_larger_than_the_backlog(dmx):
    flood = "head -c 5000000 /dev/zero | tr '\\0' '\\r'"
    script = f"read go; {flood}; printf 'needle\\r\\033[K'; {flood}; sleep 1000"
    target = dmx.run("new", "web", "--", "sh", "-c", script).out.strip()
    waiter = start_waiting(dmx, target, "--text", "needle")
    dmx.run("send", target, "--enter")
    assert waiter.wait(PATIENCE) == 0


@not_on("agent", "bridge_0_12", "worker")
def test_text_that_had_scrolled_off_counts_only_with_history(endpoint, dmx):
    target = endpoint.new("job", "sh", "-c", "echo old; seq 100; sleep 1000")
    dmx.run("wait", target, "--text", "^100$")
    fails(dmx, "wait", target, "--text", "old", "--timeout", "1", status=124)
    dmx.run("wait", target, "--text", "old", "--history")


@not_on("agent", "worker")
def test_wait_gives_the_status_or_says_that_the_text_never_came(endpoint, dmx):
    target = endpoint.new("job", "sh", "-c", "read go; exit 42")
    waiter = dmx.start("wait", target, "--exit")
    fails(dmx, "wait", target, "--exit", "--timeout", "0.1", status=124)
    dmx.run("send", target, "--keys", "Enter")
    assert waiter.wait(PATIENCE) == 42
    assert "never" in fails(dmx, "wait", target, "--text", "needle")


@not_on("agent", "bridge_0_12", "worker")
def test_a_process_can_be_waited_for_but_not_typed_into(endpoint, dmx):
    endpoint.new("keep")
    script = "echo early; seq 100; sleep 1000"
    target = dmx.run("exec", endpoint.sandbox, "-d", "--", "sh", "-c", script).out.strip()
    dmx.run("wait", target, "--text", "^100$")
    dmx.run("wait", target, "--text", "^early$")
    assert "logs" in fails(dmx, "send", target, "text")


def test_waiting_outlasts_a_cut_link(dmx, server, relay):
    dmx.use(relay.url, server.key)
    dmx.run("new", "default/job", "--", "sh", "-c", "read go; echo needle; seq 100; sleep 1000")
    waiter = start_waiting(dmx, "default/job", "--text", "needle")
    relay.cut()
    dmx.run("send", "default/job", "--enter")
    assert waiter.wait(PATIENCE) == 0


@pytest.mark.parametrize("arguments, status", [
    ("wait web", 2),
    ("wait web --text a --idle 1", 2),
    ("wait web --text (", 2),
    ("wait web --exit --idle 1", 125),
    ("wait web --exit", 125),
    ("send web", 2),
    ("send web a b", 2),
    ("capture web", 1),
])
def test_a_mistake_has_the_right_status(dmx, arguments, status):
    fails(dmx, *arguments.split(), status=status)


@only_on("bridge")
def test_no_helper_outlives_its_command(endpoint, dmx):
    """It would keep the sandbox awake, and billed."""
    target = endpoint.new("job", "sleep", "1000")
    dmx.run("capture", target)
    fails(dmx, "wait", target, "--text", "never", "--timeout", "0.5", status=124)
    interrupted = start_waiting(dmx, target, "--text", "never")
    interrupted.terminate()
    interrupted.wait(PATIENCE)
    helpers = Wire(endpoint.server, sandbox_id(endpoint.sandbox)).request("GET", "processes").json()
    assert {helper["state"] for helper in helpers} == {"exited"}


@pytest.mark.parametrize(
    "endpoint, kept", [("local", 30000), ("agent", 10000)], indirect=["endpoint"])
def test_history_is_kept_by_how_far_it_must_travel(endpoint, dmx, kept):
    target = endpoint.new("job", "seq", "30000")
    dmx.run("wait", target, "--exit")
    lines = dmx.run("capture", target, "--history").out.split()
    assert lines[-kept:] == [str(number) for number in range(30001 - kept, 30001)]
    assert len(lines) < kept + 1000
