"""`attach URL`, to sockets that speak each of the three dialects."""

import json
import re

import pytest

from e2e.cli.helpers import read_until
from support.relay import Relay
from support.waiting import PATIENCE, wait_until
from support.websocket import Closed
from support.wire import Wire

SCRIPT = "stty -echo; echo one; read a; echo two; read a; exit 6"


def attach(dmx, server, path, *options):
    url = f"ws://127.0.0.1:{server.port}{path}"
    return dmx.start("attach", url, "--raw", *options, env={"SANDBOX_API_KEY": "test-key"})


def terminal_path(bridge):
    return f"/v1/sandbox/box/terminals/{Wire(bridge).terminal('sh', '-c', SCRIPT)}/connect"


def converse_through_a_cut(dmx, bridge):
    with Relay(bridge.port) as relay:
        child = attach(dmx, relay, terminal_path(bridge), "--send-key")
        output = read_until(child.stdout, b"one\r\n")
        relay.cut_at(rb'"type":"chunk"[^}]*\}')
        child.stdin.write(b"\n")
        output += read_until(child.stdout, b"two\r\n")
        child.stdin.write(b"\n")
        assert child.wait(PATIENCE) == 6
    return output + child.stdout.read(), child.stderr.read()


def test_create_terminal_frames_resume(dmx, bridge):
    assert converse_through_a_cut(dmx, bridge)[0] == b"one\r\ntwo\r\n"


def test_a_route_that_drops_the_cursor_gets_a_marked_break(dmx, bridge):
    def drop_query(exchange):
        exchange.target = exchange.path
        bridge.route(exchange)

    bridge.intercept("/connect", drop_query, times=100)
    output, messages = converse_through_a_cut(dmx, bridge)
    assert output == b"one\r\none\r\ntwo\r\n"
    assert b"missing or repeated" in messages


def test_0_12_frames_work_with_and_without_a_backlog(dmx, bridge_0_12):
    path = "/v1/sandbox/box/pty?session=a&shell=cat"
    first = attach(dmx, bridge_0_12, path, "--send-key")
    first.stdin.write(b"early\n")
    read_until(first.stdout, b"early\r\nearly")
    second = attach(dmx, bridge_0_12, path, "--send-key")
    read_until(second.stdout, b"early\r\nearly")
    second.stdin.write(b"late\n")
    read_until(first.stdout, b"late")


@pytest.mark.parametrize("greeting", [b"hello ", b""])
def test_bare_bytes_work_and_a_normal_close_has_the_status(dmx, bridge, greeting):
    def bare(exchange):
        socket = exchange.upgrade()
        if greeting:
            socket.send(greeting)
        socket.send(socket.receive().upper())
        socket.close(1000, "Terminal closed with code 3")
        while not isinstance(socket.receive(), Closed):
            pass

    bridge.intercept("/sandboxes/", bare)
    child = attach(dmx, bridge, "/sandboxes/web/terminal/?session=a%20b#ignored")
    child.stdin.write(b"typed")
    assert (child.wait(PATIENCE), child.stdout.read()) == (3, greeting + b"TYPED")
    [(_, target, headers)] = bridge.requests
    assert target == "/sandboxes/web/terminal/?session=a%20b"
    assert "authorization" not in headers


def test_a_bare_socket_gets_its_headers_and_a_size_that_it_can_take(dmx, bridge, tmux):
    frames = []

    def bare(exchange):
        socket = exchange.upgrade()
        socket.send(b"hello")
        frames.append(json.loads(socket.receive()))

    bridge.intercept("/terminal", bare)
    (dmx.home / "headers").write_text("X-Gate: open\n")
    url = f"ws://127.0.0.1:{bridge.port}/terminal"
    window = tmux.open(f"dunemux attach {url} --raw --header-file headers", cols=600)
    wait_until(lambda: frames, window.screen)
    assert frames[0] == {"type": "resize", "cols": 500, "rows": 24}
    assert bridge.requests[0][2]["x-gate"] == "open"


@pytest.mark.parametrize(
    "path, options, message",
    [
        ("/v1/sandbox/box/terminals/x/connect?token=secret", [], b"--send-key"),
        ("/v1/sandbox/box/terminals/x/connect?token=secret", ["--send-key"], b"no terminal"),
        ("/elsewhere?token=secret", [], b"HTTP 200"),
        ("/a b?token=secret", [], b"percent-encode"),
    ],
)
def test_a_refusal_is_final_and_repeats_no_secret(dmx, bridge, path, options, message):
    child = attach(dmx, bridge, path, *options)
    assert child.wait(PATIENCE) == 125
    messages = child.stderr.read()
    assert message in messages and b"secret" not in messages


def test_a_first_connection_that_fails_is_not_retried(dmx, bridge):
    with Relay(bridge.port) as relay:
        relay.refuse()
        assert attach(dmx, relay, "/terminal").wait(PATIENCE) == 125


@pytest.mark.parametrize("options, heard", [([], b"y"), (["--write"], b"x")])
def test_a_share_link_types_only_if_it_may(dmx, options, heard):
    dmx.run("new", "web/a", "-d", "--", "sh", "-c", "stty raw -echo; echo ready; head -c1")
    sharing = dmx.start("share", "web/a", "--listen", "127.0.0.1:0", *options)
    link = re.search(rb"http\S+", read_until(sharing.stdout, b"\n"))[0].decode()
    assert "not whole" in dmx.run("attach", link[:-1], "--raw", check=False).err

    viewer = dmx.start("attach", link, "--raw")
    read_until(viewer.stdout, b"ready")
    viewer.stdin.write(b"x")
    if not options:
        dmx.run("attach", "web/a", "--raw", input=b"y")
    assert viewer.wait(PATIENCE) == 0
    assert viewer.stdout.read().endswith(heard)


@pytest.mark.parametrize("says_ready", [False, True])
def test_a_socket_that_answers_no_probe_gets_at_most_one_and_any_amount_of_input(
    dmx, bridge, says_ready
):
    paste = bytes(1 << 20)
    texts = []

    def silent(exchange):
        socket = exchange.upgrade()
        socket.send({"type": "ready"} if says_ready else b"hello")
        missing = len(paste)
        while missing:
            if isinstance(message := socket.receive(), str):
                texts.append(json.loads(message))
            else:
                missing -= len(message)
        socket.close(1000, "Terminal closed with code 3")
        socket.receive()

    bridge.intercept("/terminal", silent)
    child = attach(dmx, bridge, "/terminal")
    child.communicate(paste, timeout=PATIENCE)
    assert child.returncode == 3
    assert texts == [{"type": "resize", "cols": 0, "rows": 0}] * says_ready
