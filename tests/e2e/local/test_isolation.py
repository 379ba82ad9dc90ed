"""What a sandbox sees of the machine that it runs on."""

import os
import socket
import subprocess

import pytest

from e2e.local.helpers import unique_seconds


def test_the_users_home_and_other_sandboxes_are_out_of_sight(dmx, boxes):
    boxes.new("one")
    boxes.new("two")
    boxes.sh("one", "touch /workspace/mine ~/mine /tmp/mine")
    search = "find / -name mine -o -name $1 -o \\( -path /usr -o -path /proc \\) -prune -false"
    assert boxes.sh("two", f"{search}; ls /home", dmx.root.name).out == "sandbox\n"


@pytest.mark.parametrize("flags", [(), ("--no-isolation",)], ids=["isolated", "bare"])
def test_neither_the_environment_nor_an_open_file_gets_in(dmx, boxes, flags):
    with open(dmx.home / "sesame", "w") as file:
        secrets = {"SANDBOX_API_KEY": "sesame", "ANYTHING": "sesame"}
        client = dmx.start("new", "box", "-d", *flags, env=secrets, pass_fds=[file.fileno()])
        assert client.wait() == 0
    # A descriptor that the agent closes meanwhile makes ls fail, after listing the others.
    seen = boxes.sh("box", "env; cat /proc/$PPID/environ; ls -l /proc/$PPID/fd", check=False).out
    assert "DUNEMUX_SANDBOX=box" in seen and " 0 -> " in seen and "sesame" not in seen


def test_only_its_own_processes_are_visible(boxes):
    seconds = unique_seconds()
    with subprocess.Popen(["sleep", seconds]) as outsider:
        try:
            boxes.new("box")
            seen = boxes.sh("box", "cat /proc/[0-9]*/cmdline", check=False).out
        finally:
            outsider.kill()
    assert "dunemux-agent" in seen and seconds not in seen


def test_etc_holds_no_secret_even_for_root(boxes):
    boxes.new("box")
    assert boxes.sh("box", "find /etc -type f ! -perm -o=r").out == ""
    names = boxes.sh("box", "ls /etc").out.split()
    assert "passwd" in names
    assert not {"shadow", "environment", "machine-id", "pip.conf"} & set(names)


def test_the_system_is_read_only_and_there_is_no_privilege(boxes):
    boxes.new("box")
    writable = "for path in / /usr /etc /etc/passwd /run/dunemux/* /tmp /var/tmp . ~; do"
    assert boxes.sh("box", f"{writable} [ ! -w $path ] || echo $path; done").out.split() == [
        "/run/dunemux/records",
        "/tmp",
        "/var/tmp",
        ".",
        "/home/sandbox",
    ]
    status = boxes.sh("box", "grep -E '^(CapEff|NoNewPrivs)' /proc/self/status").out
    assert status.split() == ["CapEff:", "0" * 16, "NoNewPrivs:", "1"]


@pytest.mark.parametrize("flags, reachable", [((), False), (("--host-network",), True)])
def test_this_machines_loopback_is_reachable_only_by_host_network(dmx, boxes, flags, reachable):
    with socket.create_server(("127.0.0.1", 0)) as server:
        boxes.new("box", *flags)
        dial = f": < /dev/tcp/localhost/{server.getsockname()[1]}"
        result = dmx.run("exec", "box", "--", "bash", "-c", dial, check=False)
    assert (result.returncode == 0) == reachable, result.err
    namespace = boxes.sh("box", "readlink /proc/self/ns/net").out.strip()
    assert (namespace == os.readlink("/proc/self/ns/net")) == reachable


def test_the_shell_knows_its_user_its_language_and_where_it_is(dmx, boxes):
    dmx.run("new", "box/shell", "-d")
    typed = b"echo $(id -un):$(id -gn):$(printf '\xc3\xa9' | wc -m); awk 'END{print 6*7}' /dev/null"
    screen = dmx.run("attach", "--raw", "box/shell", input=typed + b"; exit\n").out
    assert "box\x1b[m:\x1b[1;34m/workspace" in screen
    assert "sandbox:sandbox:1\r\n42" in screen
