"""Starting, listing, stopping and resuming."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.endpoint import sandbox_id
from support.waiting import wait_until
from e2e.worker.runtime import Client

SHORT = 1000  # an idle limit that a test can outwait


def is_stopped(entry):
    return entry["state"] == "stopped"


def test_a_new_sandbox_has_no_network_a_key_of_its_own_and_a_day_to_live(worker, box):
    other = worker.client(sandbox_id("web-1"))
    entry = other.start(image="python", instance="standard-2", internet=True)
    assert (entry["name"], entry["state"], entry["maxLife"]) == ("web-1", "running", 86_400_000)
    first, second = worker.calls("start")
    assert (first["enableInternet"], first["instance"]) == (False, "standard-1")
    assert (second["enableInternet"], second["instance"]) == (True, "standard-2")
    assert "python" in second["image"] and "default" in first["image"]
    assert first["env"]["SANDBOX_API_KEY"] != second["env"]["SANDBOX_API_KEY"]
    assert worker.key not in str([first, second])
    worker.client(key=first["env"]["SANDBOX_API_KEY"]).call("GET", "terminals", expect=401)


def test_bad_settings_start_nothing_and_say_what_there_is(worker):
    client = worker.client()
    assert "default, python" in client.start(400, image="ruby")["advice"]
    assert "standard-4" in client.start(400, instance="huge")["advice"]
    for settings in (
        {"image": "constructor"},
        {"idle": -1},
        {"idle": "1h"},
        {"maxLife": 0},
        {"internet": "yes"},
        {"allowHosts": ["https://example.com"]},
        {"allowHosts": ["example.com"], "internet": True},
    ):
        client.start(400, **settings)
    client.call("PUT", body=b"[", expect=400)
    client.call("PUT", body=b" " * 100_000, expect=413)
    client.start(404, **{"from": "nothing"})
    assert (client.listing(), worker.platform.instances) == ({}, [])


def test_size_and_limits_may_change_between_runs_and_nothing_else_may(worker, box):
    assert "stop it first" in box.start(409, instance="lite")["advice"]
    box.start(instance="standard-1", internet=False)
    box.stop()
    box.start(409, image="python")
    box.start(409, internet=True)
    assert box.start(instance="lite", idle=0)["idle"] == 0
    assert worker.calls("start")[-1]["instance"] == "lite"


def test_looking_wakes_nothing_and_a_typo_creates_nothing(worker, box):
    terminal = box.terminal()
    box.stop()
    assert box.call("GET")["stoppedBy"] == "request"
    assert box.call("GET", "running") == {"running": False}
    assert box.call("GET", "terminals") == box.call("GET", "processes") == []
    box.call("GET", f"terminals/{terminal}", expect=404)
    assert box.call("GET", "fs/list", expect=409)["code"] == "stopped"
    worker.client("typo").call("POST", "terminals", {"argv": ["sh"]}, expect=404)
    assert (list(box.listing()), worker.platform.running()) == (["box"], [])
    box.call("GET", "fs/stat", headers={"Dunemux-Wake": "1"})
    assert worker.platform.running() == ["box"]


def test_files_survive_a_stop_and_not_a_removal(worker, box):
    box.sh("echo kept > file")
    box.stop()
    assert box.sh("cat file") == "kept\n"
    box.call("DELETE", expect=204)
    assert (box.listing(), worker.platform.running()) == ({}, [])
    box.start()
    assert box.sh("ls") == ""


def test_a_request_after_a_reply_with_no_body_is_answered(box):
    for number in range(5):
        box.call("POST", "fs/mkdir", expect=204, headers={"Dunemux-Path": str(number)})
        box.call("GET", "terminals")


def test_a_cold_start_shows_progress_and_two_at_once_start_one_container(worker):
    client = worker.client()
    worker.platform.may["start"].clear()
    with ThreadPoolExecutor() as pool:
        starts = [pool.submit(client.start) for _ in range(2)]
        assert client.listed(lambda entry: entry["state"] == "starting")["progress"]
        assert client.call("GET")["progress"] == "starting its container"
        worker.platform.may["start"].set()
        assert [start.result()["state"] for start in starts] == ["running"] * 2
    assert len(worker.platform.instances) == 1


def test_a_failed_start_says_why_and_gives_its_place_back(worker):
    worker.deploy(MAX_RUNNING=1)
    client = worker.client()
    worker.platform.failing["start"] = "no capacity in this region"
    assert "no capacity in this region" in client.start(502)["error"]
    assert client.listing() == {}
    worker.platform.failing.clear()
    client.start()
    assert worker.client("other").start(409)["code"] == "capacity_exceeded"
    assert list(client.listing()) == ["box"]
    client.stop()
    worker.client("other").start()
    client.start(409)
    assert client.listing()["box"]["state"] == "stopped"


def test_sessions_survive_a_deploy(worker, box):
    terminal = box.terminal("sh", "-c", "echo before; read _; echo after")
    first = box.connect(terminal)
    first.until_output(b"before")
    worker.deploy()
    first.until_closed()
    second = box.connect(terminal, cursor=first.cursor)
    second.send(b"\n")
    second.until_output(b"after")
    assert b"before" not in second.output
    assert len(worker.platform.instances) == 1
    assert worker.calls("setInactivityTimeout") == [6 * 60 * 60 * 1000] * 2


def test_a_deploy_in_the_middle_of_a_start_or_a_stop_leaves_neither_hanging(worker):
    client, platform = worker.client(), worker.platform
    for action, request, state in [
        ("start", lambda: client.start(idle=12 * SHORT), "starting"),
        ("snapshot", client.stop, "stopping"),
    ]:
        platform.may[action].clear()
        with ThreadPoolExecutor() as pool:
            interrupted = pool.submit(request)
            client.listed(lambda entry: entry["state"] == state and platform.instances)
            worker.deploy()
            assert interrupted.exception()
        platform.may[action].set()
        client.listed(lambda entry: entry["state"] != state)
    assert client.listed(is_stopped)["savedAt"]
    assert platform.running() == []


@pytest.mark.parametrize("unseen", [False, True], ids=["watched", "during a deploy"])
def test_a_dead_container_is_listed_as_stopped_with_what_was_lost(worker, unseen):
    box = worker.client()
    box.start(idle=12 * SHORT if unseen else 0)  # the alarm comes four times in that
    box.sh("echo old > file")
    box.call("POST", "snapshots", {"name": "point"})
    box.sh("echo new > file")
    if unseen:
        worker.halt()
    worker.lose("box")
    if unseen:
        worker.deploy()
    entry = box.listed(is_stopped)
    assert entry["stoppedBy"] == "failure"
    assert f"lost what changed after {entry['savedAt']}" in entry["notice"]
    assert re.search(r"newest snapshot was \d+ s old", entry["notice"])
    assert box.start()["notice"] == entry["notice"]
    assert box.sh("cat file") == "old\n"


def test_a_death_before_the_last_snapshot_is_a_loss_too(worker):
    client = worker.client()
    client.start(idle=12 * SHORT)
    worker.platform.may["snapshot"].clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(client.stop)
        wait_until(lambda: worker.platform.snapshot_attempts)
        worker.halt()
        worker.lose("box")
        worker.deploy()
    assert "lost all its files" in client.listed(is_stopped)["notice"]


def test_work_keeps_a_sandbox_awake_and_a_prompt_with_a_watcher_does_not(worker):
    scripts = {
        "printing": "while sleep 0.1; do echo; done",
        "computing": "while :; do :; done",
        "prompt": "echo kept > file; exec sh",
    }
    for name, script in scripts.items():
        client = worker.client(name)
        client.start(idle=5 * SHORT)
        watcher = client.connect(client.terminal("sh", "-c", script))
    wait_until(lambda: client.call("GET", "terminals") == [], "polling to let it stop")
    entry = client.listed(is_stopped)
    assert entry["stoppedBy"] == "idle"
    watcher.until_closed()
    assert worker.platform.running() == ["computing", "printing"]
    client.start(idle=0)
    assert client.sh("cat file") == "kept\n"


def test_its_longest_life_ends_even_a_busy_one(worker):
    client = worker.client()
    client.start(maxLife=3 * SHORT)
    # On a slow machine its life may be over before the session has begun.
    client.request("POST", "terminals", {"argv": ["sh", "-c", "while sleep 0.1; do echo; done"]})
    entry = client.listed(is_stopped)
    assert entry["stoppedBy"] == "max-life" and entry["savedAt"]


def test_a_failed_snapshot_postpones_the_stop_shows_and_is_retried(worker):
    client, platform = worker.client(), worker.platform
    platform.failing["snapshot"] = "storage is down"
    client.start(idle=SHORT)
    client.sh("echo kept > file")
    assert client.stop(502)["code"] == "snapshot_failed"
    attempts = platform.snapshot_attempts
    wait_until(lambda: platform.snapshot_attempts >= attempts + 2)
    assert "storage is down" in client.listing()["box"]["notice"]
    assert platform.running() == ["box"]
    platform.failing.clear()
    assert "notice" not in client.listed(is_stopped)
    client.start(idle=0)
    assert client.sh("cat file") == "kept\n"


def test_typing_during_an_idle_stop_calls_it_off(worker):
    client, platform = worker.client(), worker.platform
    client.start(idle=2 * SHORT)
    terminal = client.terminal("sh", "-c", "read _; echo late > file; echo done; cat")
    platform.may["snapshot"].clear()
    socket = client.connect(terminal)
    client.listed(lambda entry: entry["state"] == "stopping")
    socket.send(b"\n")
    socket.until_output(b"done")
    platform.may["snapshot"].set()
    client.listed(is_stopped)
    client.start(idle=0)
    assert client.sh("cat file") == "late\n"


def test_an_expired_snapshot_is_reported_and_never_replaced_by_an_empty_disk(worker, box):
    box.stop()
    worker.platform.snapshots.clear()
    refusal = box.start(410)
    assert refusal["code"] == "snapshot_expired" and "remove it first" in refusal["advice"]
    box.call("POST", "terminals", {"argv": ["sh"]}, expect=410)
    assert "expired" in box.listing()["box"]["notice"]
    assert worker.platform.running() == []


def test_a_named_snapshot_forks_outlives_its_sandbox_and_can_be_forgotten(worker):
    box, fork = worker.client(), worker.client("fork")
    box.start(image="python")
    box.sh("echo one > file")
    saved = box.call("POST", "snapshots", {"name": "base"})
    box.call("POST", "snapshots", {"name": "base"}, expect=409)
    box.call("POST", "snapshots", {"name": "../x"}, expect=400)
    box.call("DELETE", expect=204)
    assert box.call("GET", "/v1/snapshots") == {"snapshots": [saved]}
    fork.start(409, image="default", **{"from": "base"})
    assert fork.start(**{"from": "base"})["image"] == "python"
    box.call("DELETE", "/v1/snapshots/base", expect=204)
    box.call("DELETE", "/v1/snapshots/base", expect=404)
    assert fork.sh("cat file") == "one\n"


def test_ten_thousand_list_in_one_request_or_in_pages_and_none_wakes(worker):
    client = worker.client()
    client.call("GET", "/test/fill?count=10000")
    whole = client.call("GET", "/v1/sandboxes")
    names = [entry["name"] for entry in whole["sandboxes"]]
    assert len(names) == 10_000 and "next" not in whole
    paged, after = [], ""
    while after is not None:
        page = client.call("GET", f"/v1/sandboxes?limit=2500&after={after}")
        paged += [entry["name"] for entry in page["sandboxes"]]
        after = page.get("next")
    assert paged == names == sorted(names)
    assert not worker.platform.objects


def test_fifty_run_at_once_and_the_cap_holds_against_a_crowd(worker):
    def start(number):
        client = worker.client(sandbox_id(f"class-{number}"))
        status = client.request("PUT", f"/v1/sandbox/{client.sandbox}").status
        if status != 200:
            return status
        return client.sh("echo $DUNEMUX_SANDBOX") == f"class-{number}\n"

    with ThreadPoolExecutor(55) as pool:
        outcomes = list(pool.map(start, range(55)))
    assert (outcomes.count(True), outcomes.count(409)) == (50, 5)
    assert sorted(worker.client().listing()) == worker.platform.running()


def test_it_announces_all_that_its_agents_can_do(worker, agent):
    def capabilities(server):
        return set(Client(server, "box", None).call("GET", "/v1/capabilities")["capabilities"])

    assert capabilities(agent) - capabilities(worker) == {"activity"}


def test_a_file_larger_than_a_workers_memory_streams_both_ways(worker, box):
    size = 160 << 20
    pieces = (bytes(1 << 20) for _ in range(size >> 20))
    box.call("PUT", "file/workspace/large", pieces, headers={"Content-Length": str(size)})
    reply = box.request("GET", "file/workspace/large")
    assert len(reply.body) == int(reply.headers["content-length"]) == size
    assert worker.peak_memory() < size
    (worker.workspace("box") / "large").unlink()
