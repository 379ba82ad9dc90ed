"""What a container is like when its first job starts, and which agent it runs."""

import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from support.endpoint import sandbox_id
from support.installation import AGENT
from support.waiting import wait_until
from e2e.worker.instance import NAME_SERVER

LOOK_UP = "getent hosts name.invalid || echo failed"


@pytest.mark.parametrize("name", ["web-1", "a" * 62 + "-", "z" * 128], ids=len)
def test_every_name_starts_and_is_a_host_name_that_resolves(worker, name):
    client = worker.client(sandbox_id(name))
    client.start()
    host = name[:63].rstrip("-")
    # This is the call that `python3 -m http.server` dies of under Cloudflare's own host name.
    script = "hostname; python3 -Sc 'import socket; socket.getfqdn()' && getent hosts $(hostname)"
    assert client.sh(script).split() == [host, "127.0.0.1", host]


def test_with_no_network_a_look_up_asks_no_server_but_in_a_fork_with_one_it_does(worker, box):
    @contextlib.contextmanager
    def name_server(sandbox):
        with worker.platform.latest(sandbox).socket(socket.SOCK_DGRAM) as silent:
            silent.bind((NAME_SERVER, 53))
            silent.setblocking(False)
            yield lambda: wait_for_query(silent)

    def wait_for_query(silent):
        with contextlib.suppress(BlockingIOError):
            return silent.recv(512)

    with name_server("box") as query:
        assert box.sh(LOOK_UP) == "failed\n" and not query()
    box.call("POST", "snapshots", {"name": "base"})
    fork = worker.client("fork")
    fork.start(allowHosts=["example.com"], **{"from": "base"})
    with name_server("fork") as query:
        fork.terminal("sh", "-c", LOOK_UP)
        assert b"invalid" in wait_until(query)
    assert fork.sh("hostname") == "fork\n"


def test_the_first_job_finds_the_certificate_for_its_allowed_hosts(worker):
    client, platform = worker.client(), worker.platform
    for starts in (1, 2):  # the second has the first one's certificate in its snapshot
        platform.may["certificate"].clear()
        with ThreadPoolExecutor() as pool:
            start = pool.submit(client.start, allowHosts=["example.com"])
            wait_until(lambda: len(platform.instances) == starts)
            instance = platform.latest("box")
            wait_until(lambda: "hostname" in str(instance.commands) and "*" in str(instance.egress))
            job = pool.submit(client.sh, 'cat "$NODE_EXTRA_CA_CERTS"')
            assert not wait([start, job], timeout=0.5).done
            platform.may["certificate"].set()
            assert job.result() == instance.certificate
        client.stop()


def deploy_agent(worker, script):
    """Deploys an image whose agent is `script`, followed by the real one as data."""
    reference = f"default@{len(worker.platform.images)}"
    agent = worker.platform.images[reference] = worker.folder / reference
    agent.write_bytes(f"#!/bin/sh\n{script}\n".encode() + AGENT.read_bytes())
    agent.chmod(0o755)
    worker.deploy()


NEWER_AGENT = 'tail -n +3 "$0" >/run/a; chmod +x /run/a; AGENT=newer exec /run/a "$@"'


def test_a_deploys_agent_takes_over_at_the_next_start_and_the_files_stay(worker, box):
    box.sh("echo work > file; echo home > ~/file; echo tool > /usr/local/bin/file")
    box.call("POST", "snapshots", {"name": "base"})
    deploy_agent(worker, NEWER_AGENT)
    assert box.sh("echo $AGENT") == "\n"
    box.stop()
    assert "notice" not in box.start()
    assert box.sh("echo $AGENT; cat file ~/file /usr/local/bin/file") == "newer\nwork\nhome\ntool\n"
    assert worker.platform.running() == ["box"]

    starts = len(worker.platform.instances)
    box.stop()
    assert box.sh("echo $AGENT") == "newer\n"
    assert len(worker.platform.instances) == starts + 1

    fork = worker.client("fork")
    fork.start(**{"from": "base"})
    assert fork.sh("echo $AGENT; cat file") == "newer\nwork\n"


@pytest.mark.parametrize(
    "script",
    ["exit 1", f"[ ! -e /workspace/file ] || exit 1; {NEWER_AGENT}"],
    ids=["anywhere", "in the sandbox"],
)
def test_an_agent_that_does_not_run_leaves_a_sandbox_its_own_and_a_notice(worker, box, script):
    box.sh("echo work > file")
    box.stop()
    deploy_agent(worker, script)
    assert "could not be updated" in box.start()["notice"]
    assert box.sh("echo $AGENT; cat file") == "\nwork\n"
    box.stop()
    deploy_agent(worker, NEWER_AGENT)
    assert "notice" not in box.start()
    assert box.sh("echo $AGENT; cat file") == "newer\nwork\n"


def test_a_deploy_while_the_agent_is_fetched_does_not_leave_the_images_empty_disk(worker):
    client, platform = worker.client(), worker.platform
    client.start(idle=12_000)  # the alarm comes four times in that
    client.sh("echo work > file")
    client.stop()
    deploy_agent(worker, f"until [ -e /usr/local/bin/go ]; do sleep 0.1; done; {NEWER_AGENT}")
    with ThreadPoolExecutor() as pool:
        interrupted = pool.submit(client.start)
        wait_until(lambda: len(platform.instances) == 2)
        deploy_agent(worker, NEWER_AGENT)
        assert interrupted.exception()
    assert client.sh("echo $AGENT; cat file") == "newer\nwork\n"
