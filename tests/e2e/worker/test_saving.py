"""Snapshots that nobody asked for, and what is said of those that are gone."""

import pytest

from support.waiting import wait_until

INTERVAL_MINUTES = 1 / 60


@pytest.fixture
def box(worker):
    worker.deploy(SNAPSHOT_MINUTES=INTERVAL_MINUTES)
    client = worker.client()
    client.start()
    return client


def await_snapshot_of(worker, name):
    wait_until(lambda: any(
        (folder / "workspace" / name).exists() for folder in [*worker.platform.snapshots.values()]
    ))


def let_intervals_pass(worker, count):
    """Another sandbox, which never stops changing, is the clock."""
    clock = worker.client("clock")
    clock.start()
    clock.terminal("sh", "-c", "while sleep 0.1; do echo; done")
    times = set()
    clock.listed(lambda entry: times.add(entry.get("savedAt")) or len(times) > count)
    clock.call("DELETE", expect=204)


def test_a_sandbox_in_use_is_saved_and_one_at_rest_is_not(worker, box):
    box.connect(box.terminal("sh", "-c", "touch first; exec sh")).until_output(b" ")
    await_snapshot_of(worker, "first")
    let_intervals_pass(worker, 3)
    settled = box.call("GET")["savedAt"]
    box.call("GET", "fs/stat")
    let_intervals_pass(worker, 3)
    assert box.call("GET")["savedAt"] == settled

    box.call("POST", "fs/mkdir", expect=204, headers={"Dunemux-Path": "second"})
    box.listed(lambda entry: entry["savedAt"] != settled)
    worker.lose("box")
    box.listed(lambda entry: entry["state"] == "stopped")
    assert box.sh("ls") == "first\nsecond\n"


@pytest.mark.parametrize("then", ["read _ < /run/pipe", "exit"], ids=["goes on", "ends"])
def test_a_write_that_prints_nothing_and_takes_no_time_is_saved(worker, box, then):
    script = f"mkfifo /run/pipe; read _ < /run/pipe; echo x > quiet; {then}"
    box.create("processes", argv=["sh", "-c", script])
    box.listed(lambda entry: "savedAt" in entry)
    let_intervals_pass(worker, 3)
    # From outside the agent's processes, so that this itself is not noticed.
    worker.platform.latest("box").exec({"Cmd": ["sh", "-c", "echo > /run/pipe"]}).communicate()
    await_snapshot_of(worker, "quiet")


def test_a_periodic_snapshot_that_fails_shows_and_is_retried(worker, box):
    worker.platform.failing["snapshot"] = "storage is down"
    box.sh("touch file")
    box.listed(lambda entry: "storage is down" in entry.get("notice", ""))
    worker.platform.failing.clear()
    assert box.listed(lambda entry: "notice" not in entry)["state"] == "running"
    await_snapshot_of(worker, "file")


def test_before_a_host_restart_the_files_are_saved(worker):
    client = worker.client()
    client.start(idle=8000)  # the alarm comes four times in that
    client.terminal("sh", "-c", "while sleep 0.1; do echo; done")
    client.sh("echo last > file")
    worker.platform.latest("box").announce_host_restart()
    entry = client.listed(lambda entry: entry["state"] == "stopped")
    assert entry["stoppedBy"] == "host-restart" and "files were saved" in entry["notice"]
    assert client.sh("cat file") == "last\n"


@pytest.mark.parametrize("minutes", [0, "15m"])
def test_an_interval_that_is_no_time_is_named(worker, minutes):
    worker.deploy(SNAPSHOT_MINUTES=minutes)
    assert "SNAPSHOT_MINUTES" in worker.client().start(501)["error"]


def test_a_restore_renews_a_snapshot(worker, box):
    saved = box.call("POST", "snapshots", {"name": "base"})
    worker.client("fork").start(**{"from": "base"})
    [renewed] = box.call("GET", "/v1/snapshots")["snapshots"]
    assert renewed["createdAt"] == saved["createdAt"] and renewed["expiresAt"] > saved["expiresAt"]


def test_an_old_snapshot_is_called_gone_only_when_the_platform_says_so(worker, box):
    box.sh("echo kept > file")
    box.stop()
    worker.deploy(DAYS_LATER=31)
    worker.platform.failing["start"] = "no capacity: a host for the snapshot was not found"
    refusal = box.start(502)
    assert refusal["code"] == "start_failed" and "remove" not in refusal["advice"]
    assert "notice" not in box.listing()["box"]
    worker.platform.failing.clear()
    assert box.sh("cat file") == "kept\n"
