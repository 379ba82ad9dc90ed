"""new, ls, signal, rename and kill, on every kind of endpoint."""

from e2e.cli.helpers import fails, only_on
from support.endpoint import not_on
from support.waiting import wait_until


def wait_for_exit(endpoint, name):
    return wait_until(lambda: (job := endpoint.jobs()[name])["state"] == "exited" and job)


def wait_for_file(endpoint, name):
    script = 'until [ -s "$1" ]; do sleep 0.05; done; cat "$1"'
    return endpoint.sh(script, name).out


def test_new_prints_a_target_that_ls_describes(endpoint, dmx):
    printed = dmx.run("new", f"{endpoint.sandbox}/job", "--", "sleep", "1000")
    assert (printed.out, printed.err) == (f"{endpoint.sandbox}/job\n", "")
    where = endpoint.server.url if endpoint.server else "local"
    state = "unknown" if endpoint.kind == "bridge_0_12" else "running"
    [sandbox] = dmx.json("ls")
    assert sandbox.items() >= {"name": endpoint.sandbox, "endpoint": where, "state": state}.items()

    [job] = dmx.json("ls", endpoint.sandbox)
    assert job["pid"] > 0 and len(job["id"]) >= 8
    assert job.items() >= {
        "kind": "session", "name": "job", "command": ["sleep", "1000"],
        "state": "running", "exit_code": None, "signal": None,
    }.items()
    assert dmx.run("ls", endpoint.sandbox).out.split()[:3] == ["job", "session", job["id"][:8]]
    assert "job" in fails(dmx, "new", f"{endpoint.sandbox}/job", "-d")


@not_on("agent", "worker")
def test_new_passes_folder_variables_and_size(endpoint, dmx):
    endpoint.new("first")
    endpoint.sh("mkdir 'a b'")
    script = 'echo "$PWD|$A|$B|$(stty size)" > /workspace/seen'
    dmx.run("new", endpoint.sandbox, "-d", "--cwd", "a b", "--env", "A=x=$y", "--env", "B=",
            "--size", "132x43", "--", "sh", "-c", script)
    assert wait_for_file(endpoint, "seen") == "/workspace/a b|x=$y||43 132\n"


@not_on("agent")
def test_a_job_is_found_by_name_or_id_and_renamed_and_killed(endpoint, dmx):
    endpoint.new("one", "sleep", "1000")
    endpoint.new("two", "sleep", "1000")
    assert "one" in fails(dmx, "kill", endpoint.sandbox, status=2)
    assert "/two" in fails(dmx, "kill", f"{endpoint.sandbox}/tow")

    dmx.run("rename", f"{endpoint.sandbox}/{endpoint.jobs()['one']['id'][:8]}", "é 1")
    dmx.run("kill", f"{endpoint.sandbox}/é 1")
    wait_until(lambda: ["two"] == [
        name for name, job in endpoint.jobs().items() if job["state"] == "running"])


@not_on("agent")
def test_a_signal_ends_a_job_and_ls_says_which(endpoint, dmx):
    target = endpoint.new("job", "sh", "-c", "echo up > up; exec sleep 1000")
    wait_for_file(endpoint, "up")
    dmx.run("signal", target, "sigusr1")
    job = wait_for_exit(endpoint, "job")
    assert (job["exit_code"], job["signal"]) == (138, 10)


@not_on("agent", "worker")
def test_any_process_is_signalled_by_pid(endpoint, dmx):
    endpoint.new("job", "sh", "-c", "sleep 1000 & echo $! > pid; wait $!; exit $(($? - 100))")
    dmx.run("signal", endpoint.sandbox, "--pid", wait_for_file(endpoint, "pid").strip(), "-9")
    assert wait_for_exit(endpoint, "job")["exit_code"] == 37


@only_on("local")
def test_a_command_line_is_never_listed_as_escape_sequences(endpoint, dmx):
    hostile = "\x1b]0;title\x07\x9b2J\x7f\n"
    endpoint.new("job", "sh", "-c", "sleep 1000", hostile)
    for flags in ([], ["--json"]):
        listing = dmx.run("ls", endpoint.sandbox, *flags).out
        assert listing.replace("\n", "").isprintable()
    assert endpoint.jobs()["job"]["command"][-1] == hostile


# An agent on its own answers for any name.
@not_on("agent", "bridge_0_12", "worker")
def test_a_mistyped_sandbox_gets_a_suggestion_and_is_not_created(endpoint, dmx):
    endpoint.new("job")
    typo = endpoint.sandbox[1] + endpoint.sandbox[0] + endpoint.sandbox[2:]
    for status, arguments in [
        (1, ["ls", typo]),
        (1, ["kill", typo]),
        (1, ["stop", typo, "--yes"]),
        (125, ["exec", typo, "--", "true"]),
        (125, ["attach", typo, "--raw"]),
    ]:
        assert endpoint.sandbox in fails(dmx, *arguments, status=status)
    assert [sandbox["name"] for sandbox in dmx.json("ls")] == [endpoint.sandbox]
    if endpoint.kind == "bridge":
        assert len(endpoint.server.starts) == 1
