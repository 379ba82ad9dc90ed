"""Names, signals, and the ends of sessions and processes."""

import fcntl
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.waiting import wait_until


def names(client):
    return [job.get("name") for job in client.request("GET", "terminals").json()]


def is_running(client, command):
    return client.run("pgrep", "-fx", command).output() != b""


def test_the_agent_announces_itself(client):
    announced = client.request("GET", "/v1/capabilities").json()["capabilities"]
    assert {"list", "names", "signal", "stream", "exec", "fs"} <= set(announced)
    listed = client.request("GET", "/v1/sandboxes").json()
    assert listed == {"sandboxes": [{"name": "default", "state": "running"}]}


def test_the_sandbox_has_every_id_and_cannot_be_removed(client):
    terminal = client.terminal()
    assert client.request("DELETE", "/v1/sandbox/box").json()["code"] == "not_removable"
    client.sandbox = "other"
    assert client.job(terminal)["status"] == "running"


def test_a_list_leaves_out_what_has_ended_only_if_asked(client):
    running, ended = client.terminal(), client.terminal("true")
    client.wait_for_exit(ended)
    for route, expected in ("terminals", [running, ended]), ("terminals?running=1", [running]):
        assert [job["id"] for job in client.request("GET", route).json()] == expected


def test_sessions_are_numbered_and_names_are_unique_among_the_running(client):
    first, done = client.terminal(), client.terminal("true", name="build")
    client.wait_for_exit(done)
    client.terminal(name="build")
    client.terminal()
    assert names(client) == ["1", None, "build", "2"]

    again = client.request("POST", "processes", {"argv": ["true"], "name": "build"})
    assert (again.status, again.json()["code"]) == (409, "conflict")
    for name, status in (("build", 409), ("a/b", 400), ("", 400), (7, 400), ("edit", 204)):
        assert client.request("POST", f"terminals/{first}/rename", {"name": name}).status == status
    client.terminal()
    assert names(client) == ["edit", None, "build", "2", "1"]


def test_a_snapshot_says_what_runs_in_front_and_where(client):
    terminal = client.terminal(cols=100, rows=30)
    socket = client.connect(terminal)
    socket.send(b"mkdir sub; cd sub; sleep 100\r")
    wait_until(lambda: client.job(terminal).get("foreground") == "sleep")
    job = client.job(terminal)
    assert (job["directory"], job["cols"], job["rows"]) == ("/workspace/sub", 100, 30)


def test_a_signal_reaches_the_foreground_job_and_not_the_shell(client):
    terminal = client.terminal()
    socket = client.connect(terminal)
    socket.send(b"sleep 100; echo status=$?\r")
    wait_until(lambda: client.job(terminal).get("foreground") == "sleep")
    assert client.request("POST", f"terminals/{terminal}/signal", {"signal": 10}).status == 204
    socket.until_output(b"status=138")


def test_a_pid_can_be_signalled_but_not_a_group_or_the_agent(client):
    process = client.create("processes", argv=["sleep", "100"])
    refused = [(0, 400), (-1, 400), (None, 400), (999999, 404), (1, 409)]
    for pid, status in [*refused, (process["pid"], 204)]:
        assert client.request("POST", "signal", {"pid": pid, "signal": 40}).status == status
    assert client.wait_for_exit(process["id"], "processes")["signal"] == 40


@pytest.mark.parametrize("collection", ["terminals", "processes"])
def test_deleting_a_job_ends_all_that_it_started(client, collection):
    deaf = "trap '' TERM HUP"
    script = f"({deaf}; exec setsid sleep 101) & ({deaf}; sleep 102 &); exec sleep 103"
    job = client.create(collection, argv=["sh", "-c", script])["id"]
    commands = [f"sleep {seconds}" for seconds in (101, 102, 103)]
    wait_until(lambda: all(is_running(client, command) for command in commands))
    stream = client.stream(job, collection)

    assert client.request("DELETE", f"{collection}/{job}").status == 204
    assert client.request("GET", f"{collection}/{job}").status == 404
    assert stream.until_frame("exit")["exit"]["signal"] in (1, 15)
    wait_until(lambda: not any(is_running(client, command) for command in commands))


def test_a_background_job_does_not_delay_a_sessions_exit(client):
    terminal = client.script("trap '' HUP; sleep 100 & printf last; exit 3")
    socket = client.connect(terminal, cols=70, rows=20)
    assert socket.until_frame("exit")["exit"]["code"] == 3
    assert socket.output == b"last"


def test_the_last_output_of_a_short_program_is_never_lost(client):
    for _ in range(20):
        socket = client.connect(client.terminal("head", "-c", "100000", "/dev/zero"))
        socket.until_closed()
        assert len(socket.output) == 100000


def test_a_program_whose_file_hangs_delays_no_other(client, workspace):
    """Opening a file blocks while another process holds a lease on it."""
    program = workspace / "slow"
    program.write_text("#!/bin/sh\necho at last\n")
    program.chmod(0o755)
    with ThreadPoolExecutor() as pool, program.open() as leased:
        fcntl.fcntl(leased, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        slow = pool.submit(client.run, "./slow")
        wait_until(lambda: fcntl.fcntl(leased, fcntl.F_GETLEASE) != fcntl.F_WRLCK)
        assert client.run("echo", "quick").output() == b"quick\n"
        assert not slow.done()
    assert slow.result().output() == b"at last\n"


def test_orphans_are_reaped(client):
    client.run("sh", "-c", "(true &); (true &)")
    wait_until(lambda: b"Z" not in client.run("ps", "-eo", "state=").output())


def test_a_program_inherits_no_descriptor_and_no_signal_setting(client):
    client.terminal()
    assert client.run("sh", "-c", "ls /proc/$$/fd").output().split() == [b"0", b"1", b"2"]
    masks = client.run("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status").output().split()[1::2]
    assert [int(mask, 16) & 0x7FFFFFFF for mask in masks] == [0, 0]


def test_a_program_is_found_on_the_path_that_it_is_given(client, workspace):
    (workspace / "tools").mkdir()
    (workspace / "tools/mine").write_text("#!/bin/sh\necho found\n")
    (workspace / "tools/mine").chmod(0o755)
    assert client.run("mine", env={"PATH": "/nowhere:tools"}).output() == b"found\n"
    assert "not found" in client.request("POST", "terminals", {"argv": ["mine"]}).json()["error"]


@pytest.mark.parametrize(
    "field, value",
    [("env", {"A": 1}), ("env", {"A=B": "c"}), ("env", []), ("cwd", 3), ("timeout", -1),
     ("timeout", "soon"), ("client", ""), ("name", 1)],
)
def test_a_bad_field_is_named_and_starts_nothing(client, field, value):
    reply = client.request("POST", "processes", {"argv": ["true"], field: value})
    assert reply.status == 400 and field in reply.json()["error"]
    assert client.request("GET", "processes").json() == []


def test_activity_counts_work_and_not_watching(client):
    def activity():
        return client.request("GET", "/v1/activity").json()

    terminal = client.script("printf 12345; exec sleep 100")
    wait_until(lambda: activity()["bytes"] == 5)
    client.connect(terminal).until_output(b"12345")
    client.request("PUT", "file/workspace/file", b"abc")
    assert activity()["bytes"] == 8

    busy = client.script("sh -c 'while :; do :; done'; :")
    wait_until(lambda: activity()["cpuMs"] >= 100)
    for job in (busy, terminal):
        client.request("DELETE", f"terminals/{job}")
    wait_until(lambda: activity()["cpuMs"] >= 100)
    assert activity()["bytes"] >= 8


def test_sessions_that_trickle_on_their_own_lose_nothing(client):
    script = "for n in $(seq 120); do echo $n; read -t 0.02; done; head -c 300000 /dev/zero"
    sockets = [client.connect(client.script(script)) for _ in range(2)]
    for socket in sockets:
        socket.until_closed()
        assert socket.output == b"".join(b"%d\r\n" % n for n in range(1, 121)) + bytes(300000)


def test_a_flood_that_gives_way_to_typing_still_arrives_whole(client):
    typist = client.connect(client.terminal("cat"))
    flooded = client.connect(client.script("head -c 1000000 /dev/zero"))
    while not flooded.closed:
        typist.send(b"\r")
        flooded.receive()
    assert len(flooded.output) == 1000000
