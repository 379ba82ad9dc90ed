"""Our client's HTTP against code that we did not write. The frames are still the stand-in's."""

import random

from e2e.cli.helpers import read_until
from e2e.reconnect.test_edge import check_send_succeeds_only_for_what_arrived
from support.edge import Edge
from support.waiting import PATIENCE, wait_until

AWKWARD = "it's \"a\" $b \\n\n\t#?%+é"


def test_looking_starts_no_container(dmx, published):
    assert dmx.json("ls") == []
    assert "dunemux new" in dmx.run("attach", "typo", "--raw", check=False).err
    assert "HTTP 401" in dmx.run("new", "web", "-d", env={"SANDBOX_API_KEY": "no"}, check=False).err
    assert published.containers.starts == []

    dmx.run("new", "web-1/a", "-d")
    dmx.run("stop", "web-1", "--yes")
    starts = len(published.containers.starts)
    state = {"next": "stopped", "bridge_0_12": "unknown"}[published.generation]
    assert [sandbox["state"] for sandbox in dmx.json("ls")] == [state]
    assert dmx.json("ls", "web-1") == []
    assert len(published.containers.starts) == starts

    dmx.run("rm", "web-1", "--yes")
    assert dmx.json("ls") == []


def test_a_session_is_started_resumed_signalled_and_ended(dmx, published):
    script = 'trap "exit 7" USR1; echo "$A|$(stty size)"; read a; echo "<$a>"; sleep 1000'
    dmx.run("new", "web/a", "-d", "--size", "99x33", "--env", "A=b c", "--", "sh", "-c", script)
    child = dmx.start("attach", "web/a", "--raw")
    read_until(child.stdout, b"b c|33 99")
    child.stdin.write(b"typed\n")
    read_until(child.stdout, b"<typed>")
    published.containers.cut()
    dmx.run("signal", "web/a", "USR1")
    assert child.wait(PATIENCE) == 7

    dmx.run("new", "web/b", "-d")
    dmx.run("kill", "web/b")
    assert "b" not in [job["name"] for job in dmx.json("ls", "web")]


def test_behind_the_edge_send_succeeds_only_for_what_arrived(dmx, published):
    with Edge(published.port, round_trip=0.1) as edge:
        dmx.use(edge.url, published.containers.key)
        check_send_succeeds_only_for_what_arrived(dmx, edge)


def test_exec_keeps_arguments_bytes_and_status(dmx, published):
    dmx.run("new", "web", "-d")
    script = r'printf "%s\377\0" "$1"; printf "\376" >&2; exit 3'
    result = dmx.run("exec", "web", "--", "sh", "-c", script, "sh", AWKWARD, check=False)
    assert (result.stdout, result.stderr) == (AWKWARD.encode() + b"\xff\0", b"\xfe")
    assert result.returncode == 3
    assert "nosuch" in dmx.run("exec", "web", "--", "nosuch", check=False).err
    late = dmx.run("exec", "web", "--timeout", "0.2", "--", "sleep", "1000", check=False)
    assert late.returncode == 124


def test_a_file_makes_the_round_trip_under_its_own_name(dmx, published):
    contents = b"\xef\xbb\xbfcaf\xe9" + random.Random(1).randbytes(700_000)
    (dmx.home / "up").write_bytes(contents)
    dmx.run("new", "web", "-d")
    dmx.run("cp", "up", f"web:{AWKWARD}.txt")
    assert dmx.run("exec", "web", "--", "sh", "-c", "printf %s *").out == f"{AWKWARD}.txt"
    dmx.run("cp", f"web:{AWKWARD}.txt", "down")
    assert (dmx.home / "down").read_bytes() == contents


def test_commands_that_find_a_sandbox_stopped_start_one_container(dmx, published):
    for name in "ab":
        (dmx.home / name).write_text(name)
    dmx.run("new", "web", "-d")
    dmx.run("stop", "web", "--yes")
    containers = published.containers
    containers.starts.clear()
    containers.may_start.clear()
    commands = [("cp", "a", "b", "web:"), ("new", "web/x", "-d"), ("new", "web/y", "-d")]
    children = [dmx.start(*command) for command in commands]
    wait_until(lambda: containers.starting)
    dmx.run("ls")  # by now the others have had as long as a command takes
    containers.may_start.set()
    assert [child.wait(PATIENCE) for child in children] == [0, 0, 0]
    assert len(containers.starts) == 1
    assert dmx.run("exec", "web", "--", "cat", "a", "b").out == "ab"
    assert {"x", "y"} <= {job["name"] for job in dmx.json("ls", "web")}


def test_a_mount_reaches_the_sdk_with_its_credential_proxy(dmx, published):
    keys = {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret"}
    mount = ["mount", "web", "s3://photos/a", "/data", "--url", "http://127.0.0.1:1"]
    dmx.run("new", "web", "-d")
    dmx.run(*mount, env=keys)
    ((_, body),) = published.containers.mount_requests
    assert (body["bucket"], body["mountPath"]) == ("photos", "/data")
    assert body["options"]["credentialProxy"] is True and body["options"]["prefix"] == "/a"
    published.containers.exports_container_proxy = False
    assert "export { ContainerProxy }" in dmx.run(*mount, env=keys, check=False).err
