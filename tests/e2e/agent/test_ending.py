"""When a process ends, and which ended jobs the agent keeps."""

import re

import pytest

from support.waiting import wait_until

AWAIT_GO = "until [ -e go ]; do sleep 0.02; done"


def start(client, script, /, **fields):
    return client.create("processes", argv=["sh", "-c", script], **fields)["id"]


def listed(client, collection="processes"):
    return [job["id"] for job in client.request("GET", collection).json()]


def execute(client, script):
    """Reads a process to its end and says so, as `exec` does."""
    job = start(client, script, client="me")
    stream = client.stream(job, "processes", client="me")
    stream.until_frame("exit")
    stream.send({"type": "leave"})
    stream.round_trip()
    return job


def run_unread(client, script="true", collection="processes"):
    job = client.create(collection, argv=["sh", "-c", script])["id"]
    client.wait_for_exit(job, collection)
    return job


def test_a_process_runs_until_its_output_closes_and_its_log_has_all(client, workspace):
    job = start(client, f"({AWAIT_GO}; echo late) & echo early; exit 3")
    stream = client.stream(job, "processes")
    assert re.fullmatch(r"sh \(pid \d+\)", stream.until_frame("writer")["message"])
    assert client.job(job, "processes")["state"] == "running"
    (workspace / "go").touch()
    assert client.wait_for_exit(job, "processes")["code"] == 3
    assert client.request("GET", f"processes/{job}/logs").output() == b"early\nlate\n"


@pytest.mark.parametrize("method, route", [("POST", "/kill"), ("DELETE", "")])
def test_a_signal_reaches_a_daemon_that_holds_the_output(client, method, route):
    job = start(client, "setsid sleep 4321 &")
    stream = client.stream(job, "processes")
    stream.until_frame("writer")
    assert client.request(method, f"processes/{job}{route}").status == 204
    stream.until_frame("exit")
    assert b"sleep 4321" not in client.run("ps", "-eo", "args=").output()


def test_a_daemon_with_its_output_elsewhere_delays_nothing(client):
    assert client.run("sh", "-c", "sleep 100 >log 2>&1 & echo up").output() == b"up\n"


@pytest.mark.parametrize("collection, kept", [("terminals", 25), ("processes", 64)])
def test_jobs_are_forgotten_in_the_order_in_which_they_ended(client, workspace, collection, kept):
    long = client.create(collection, argv=["sh", "-c", AWAIT_GO])["id"]
    short = [run_unread(client, collection=collection) for _ in range(kept + 1)]
    (workspace / "go").touch()
    wait_until(lambda: listed(client, collection) == [long] + short[2:])


def test_processes_that_were_read_in_full_go_first(client):
    unread = run_unread(client)
    read = [execute(client, "true") for _ in range(65)]
    wait_until(lambda: listed(client) == [unread] + read[2:])


def test_a_job_is_kept_whole_for_a_client_that_lost_its_link(client):
    owed = start(client, "echo result", client="away")
    client.wait_for_exit(owed, "processes")
    others = [run_unread(client) for _ in range(65)]
    wait_until(lambda: listed(client) == [owed] + others[1:])

    stream = client.stream(owed, "processes", client="away")
    stream.until_frame("exit")
    assert stream.output == b"result\n"
    stream.send({"type": "leave"})
    wait_until(lambda: listed(client) == others[1:])


def test_ended_jobs_share_one_budget_and_keep_their_status_and_last_words(client):
    script = "head -c 4000000 /dev/zero; seq 20000; exit 7"
    jobs = [run_unread(client, script) for _ in range(20)]
    last_words = b"".join(b"%d\n" % number for number in range(1, 20001))
    logs = [client.request("GET", f"processes/{job}/logs").output() for job in jobs]
    assert logs[0] == last_words[-64 * 1024:]
    assert logs[-1] == bytes(4000000) + last_words
    assert 24 << 20 < sum(map(len, logs)) <= 32 << 20
    assert {client.job(job, "processes")["exit"]["code"] for job in jobs} == {7}
