"""exec, on every kind of endpoint."""

import signal

import pytest

from e2e.cli.helpers import fails, only_on, read_until
from support.endpoint import not_on
from support.waiting import PATIENCE, wait_until


@pytest.fixture
def sandbox(endpoint):
    endpoint.new("keep", "sleep", "1000")
    return endpoint.sandbox


def test_streams_stay_apart_and_exact_and_the_status_is_the_programs(endpoint, sandbox):
    script = r"printf 'a\0\377\r\n'; printf '\033[31m\376' >&2; exit 7"
    result = endpoint.sh(script, check=False)
    assert (result.stdout, result.stderr) == (b"a\0\xff\r\n", b"\x1b[31m\xfe")
    assert result.returncode == 7
    assert endpoint.sh("kill -KILL $$", check=False).returncode == 137


@not_on("agent", "worker")
def test_arguments_reach_the_program_as_they_are(dmx, sandbox):
    words = ["a b", "$HOME", "'", "--help", "-e", "", "*"]
    printed = dmx.run("exec", sandbox, "--", "printf", "[%s]", *words).out
    assert printed == "".join(f"[{word}]" for word in words)


@not_on("agent", "worker")
def test_a_whole_command_in_one_word_is_explained(dmx, sandbox):
    assert "sh -c" in fails(dmx, "exec", sandbox, "--", "ls -l", status=125)


@only_on("local")
def test_bytes_that_json_would_alter_are_refused(dmx, sandbox):
    for words in (["--", "echo", b"\xff"], ["--env", b"A=\xff", "--", "true"]):
        assert "UTF-8" in fails(dmx, "exec", sandbox, *words, status=125)


@only_on("bridge")
def test_a_process_with_input_is_listed_by_its_own_command(endpoint, dmx, sandbox):
    assert dmx.run("exec", sandbox, "-i", "--", "cat", input=b"in").out == "in"
    assert endpoint.listing()[-1]["command"] == ["cat"]


@not_on("agent", "worker")
def test_a_timeout_is_124(dmx, sandbox):
    assert "--timeout" in fails(
        dmx, "exec", sandbox, "--timeout", "0.2", "--", "sleep", "1000", status=124)


@not_on("agent", "worker")
def test_a_detached_process_is_a_target(endpoint, dmx, sandbox):
    script = "touch up; exec sleep 1000"
    target = dmx.run("exec", sandbox, "-d", "--", "sh", "-c", script).out.strip()
    endpoint.sh("until [ -e up ]; do sleep 0.05; done")
    dmx.run("signal", target, "TERM")
    wait_until(lambda: ("process", 15) in [
        (job["kind"], job["signal"]) for job in endpoint.listing()])


@not_on("agent", "worker")
def test_ctrl_c_reaches_the_program(dmx, sandbox):
    script = "trap 'echo caught; exit 3' INT; echo ready; while :; do sleep 0.05; done"
    child = dmx.start("exec", sandbox, "--", "sh", "-c", script)
    read_until(child.stdout, b"ready")
    child.send_signal(signal.SIGINT)
    read_until(child.stdout, b"caught")
    assert child.wait(PATIENCE) == 3


@not_on("agent", "bridge_0_12", "worker")
def test_a_reader_that_leaves_ends_the_program(endpoint, dmx, sandbox):
    child = dmx.start("exec", sandbox, "--", "sh", "-c", "while :; do echo y; sleep 0.02; done")
    read_until(child.stdout, b"y")
    child.stdout.close()
    assert child.wait(PATIENCE) == -signal.SIGPIPE
    assert child.stderr.read() == b""
    wait_until(lambda: all(
        job["state"] == "exited" for job in endpoint.listing() if job["kind"] == "process"))


def test_much_output_arrives_whole(dmx):
    dmx.run("new", "web", "-d")
    expected = "".join(f"{number}\n" for number in range(1, 500001))
    assert dmx.run("exec", "web", "--", "seq", "500000").out == expected


@pytest.mark.parametrize("server", ["agent"], indirect=True)
def test_a_timeout_holds_while_the_link_is_down(dmx, server, relay):
    dmx.use(relay.url, server.key)
    dmx.run("new", "default", "-d")
    script = "trap '' TERM; echo ready; sleep 1000"
    child = dmx.start("exec", "default", "--timeout", "4", "--", "sh", "-c", script)
    read_until(child.stdout, b"ready")
    relay.refuse()
    relay.cut()
    assert child.wait(PATIENCE) == 124


def test_output_that_a_child_writes_after_the_program_has_ended_arrives(endpoint, sandbox):
    script = "(sleep 0.5; echo late; echo later >&2) & echo early; exit 3"
    result = endpoint.sh(script, check=False)
    assert (result.stdout, result.returncode) == (b"early\nlate\n", 3)
    assert result.stderr.startswith(b"later\n") or result.stderr.endswith(b"later\n")


@not_on("agent", "bridge", "worker")
def test_it_names_the_child_that_it_waits_for_and_ctrl_c_leaves(dmx, sandbox):
    script = "sleep 1000 & until grep -qx sleep /proc/$!/comm; do sleep 0.05; done"
    child = dmx.start("exec", sandbox, "--", "sh", "-c", script)
    assert b"waiting for sleep (pid " in read_until(child.stderr, b"exec -d")
    child.send_signal(signal.SIGINT)
    assert child.wait(PATIENCE) == -signal.SIGINT


@not_on("agent", "bridge", "worker")
def test_a_timeout_holds_while_a_daemon_has_the_output_open(dmx, sandbox):
    fails(dmx, "exec", sandbox, "--timeout", "0.3", "--", "sh", "-c", "setsid sleep 1000 &",
          status=124)
