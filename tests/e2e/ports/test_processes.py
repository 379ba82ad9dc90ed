"""`dunemux ps`, `kill --pid` and `logs`, on an agent and on a bridge."""

import pytest

from e2e.ports.helpers import Service
from support.endpoint import not_on
from support.waiting import wait_until

# The agent is the same behind every endpoint that has one.
both_ways = not_on("agent", "bridge_0_12", "worker")


def processes(endpoint):
    return endpoint.dmx.json("ps", endpoint.sandbox)


def find(endpoint, command):
    return wait_until(
        lambda: next((row for row in processes(endpoint) if row["command"] == command), None)
    )


def test_the_tree_has_parents_memory_cpu_and_ports_and_none_of_our_helpers(endpoint):
    service = Service(endpoint)
    endpoint.new("busy", "sh", "-c", "sleep 777 & while :; do :; done")
    child = find(endpoint, "sleep 777")
    wait_until(lambda: any(r["cpu_percent"] > 0 and r["name"] == "sh" for r in processes(endpoint)))

    rows = processes(endpoint)
    at = [row["pid"] for row in rows].index(child["pid"])
    assert rows[at - 1]["pid"] == child["parent"] and rows[at - 1]["state"] == "R"
    (listener,) = (row for row in rows if row["ports"])
    assert (listener["name"], listener["ports"]) == ("python3", [service.port])
    assert 1 << 20 < listener["memory"] < 1 << 30
    assert not any("/proc/" in (row["command"] or "") for row in rows)


@both_ways
def test_a_hostile_name_stays_one_printable_line(endpoint):
    script = r"cp /bin/sleep $'a) R 1\n\e[2J'; exec -a $'\e]0;x\a\nP 1' ./a* 888"
    endpoint.new("odd", "bash", "-c", script)
    # Asleep: until then it may be in the middle of its exec, with no command line yet.
    [row] = wait_until(
        lambda: [r for r in processes(endpoint) if r["name"][:2] == "a)" and r["state"] == "S"]
    )
    assert row["command"].endswith("P 1 888")
    text = endpoint.dmx.run("ps", endpoint.sandbox).out
    assert "\x1b" not in text and len(text.splitlines()) == len(processes(endpoint))


@pytest.mark.parametrize(
    "endpoint, deaf_to, sent",
    [("local", "INT", ["INT", "TERM"]), ("bridge", "HUP", ["INT"])],
    indirect=["endpoint"],
)
def test_stopping_goes_no_further_than_it_must_and_names_its_target(endpoint, deaf_to, sent):
    endpoint.new("idle", "sleep", "1000")
    endpoint.new("job", "sh", "-c", f"trap '' {deaf_to}; exec sleep 999")
    pid = str(find(endpoint, "sleep 999")["pid"])
    result = endpoint.dmx.run("kill", endpoint.sandbox, "--pid", pid)
    assert result.err.splitlines() == [f"dunemux: sending {s} to sleep ({pid})" for s in sent]
    again = endpoint.dmx.run("kill", endpoint.sandbox, "--pid", pid, check=False)
    assert again.returncode == 1 and f"no process {pid}" in again.err


@both_ways
def test_logs_print_what_there_is_and_can_follow_to_the_end(endpoint):
    dmx = endpoint.dmx
    endpoint.new("idle", "sleep", "1000")
    script = r"mkfifo gate; printf 'one\377'; printf two >&2; read _ <gate; printf three; exit 5"
    target = dmx.run("exec", endpoint.sandbox, "-d", "--", "sh", "-c", script).out.strip()
    so_far = wait_until(lambda: (got := dmx.run("logs", target)).stderr and got.stdout and got)
    assert (so_far.stdout, so_far.stderr) == (b"one\xff", b"two")

    follower = dmx.start("logs", "-f", endpoint.sandbox)
    assert follower.stdout.read(1) == b"o"
    endpoint.sh("echo >gate")
    assert follower.communicate() == (b"ne\xffthree", b"two")
    assert follower.returncode == 0

    refused = dmx.run("logs", f"{endpoint.sandbox}/idle", check=False)
    assert refused.returncode == 2 and "capture" in refused.err


@both_ways
def test_logs_say_when_their_start_is_gone(endpoint):
    endpoint.new("idle", "sleep", "1000")
    command = ("sh", "-c", "head -c 6000000 /dev/zero; echo end")
    target = endpoint.dmx.run("exec", endpoint.sandbox, "-d", "--", *command).out.strip()
    wait_until(lambda: any(job["state"] == "exited" for job in endpoint.jobs().values()))
    result = endpoint.dmx.run("logs", target)
    dropped = endpoint.kind != "bridge_0_12"  # which keeps all output in a file
    assert result.stdout.endswith(b"end\n") and (len(result.stdout) < 6000000) == dropped
    assert result.err.startswith("dunemux: ") == dropped
