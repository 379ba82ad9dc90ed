"""A server that lies costs one connection: never a crash, a hang, much memory, or the TUI."""

import itertools
import os
import random
import re

import pytest

from support.installation import sanitizer_environment
from support.rewriting import rewriting
from support.waiting import wait_until

JSON = {"content-type": "application/json"}
ESCAPE = "\x1b]0;hostile\x07\x9b2J"
MEMORY_CAP_MIB = 200  # with room for the sanitizers


def endless(first, piece):
    return lambda exchange: exchange.stream(itertools.chain([first], itertools.repeat(piece)), JSON)


def raw(text):
    return lambda exchange: exchange.socket.sendall(text)


def endless_headers(exchange):
    exchange.socket.sendall(b"HTTP/1.1 200 OK\r\n")
    while True:
        exchange.socket.sendall(b"X-More: headers\r\n" * 1000)


REPLIES = {
    "HTML for JSON": lambda exchange: exchange.reply(200, f"<html>{ESCAPE}</html>"),
    "an endless reply": endless(b"[", b"0," * 30_000),
    "endless headers": endless_headers,
    "deep nesting": lambda exchange: exchange.reply(200, b"[" * 1_000_000, JSON),
    "a wrong type": lambda exchange: exchange.reply(200, {"terminals": 7}),
    "a hostile error": lambda exchange: exchange.reply(500, {"error": ESCAPE * 10_000}),
    "a wrong length": raw(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n[]"),
    "an upgrade unasked": raw(b"HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\n\r\n\x81\x00"),
    "no HTTP": raw(ESCAPE.encode()),
}


def chunk(length):
    return {"type": "chunk", "cursor": "lie", "byteLength": length}


def sending(*messages):
    def lie(socket):
        for message in messages:
            socket.send(message)

    return lie


def endless_message(opcode, *before):
    def lie(socket):
        sending(*before)(socket)
        socket.socket.sendall(bytes([0x80 | opcode, 127]) + (1 << 62).to_bytes(8, "big"))
        while True:
            socket.socket.sendall(b"LIE " * 16_000)

    return lie


READY = {"type": "ready"}
SOCKETS = {
    "a byteLength too small": sending(READY, chunk(2), b"LIE LIE"),
    "a byteLength too large": sending(READY, chunk(99), b"LIE", chunk(3), b"LIE"),
    "an absurd byteLength": sending(READY, chunk(1 << 60), b"LIE"),
    "a byteLength of the wrong type": sending(READY, chunk("3"), b"LIE"),
    "bytes with no header": sending(READY, b"LIE"),
    "an absurd screen": sending(
        {**READY, "stream": 1, "position": 0, "input": 0, "cols": 80, "rows": 24},
        {"type": "screen", "position": 0, "cols": 1 << 20, "rows": -1, "byteLength": 1 << 50},
    ),
    "an endless text": endless_message(1, READY),
    "an endless chunk": endless_message(2, READY, chunk(3)),
    "a frame that is none": lambda socket: socket.socket.sendall(b"\xff" * 100),
}


def assert_printable(*outputs):
    for output in outputs:
        assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", output.decode()), output


def start_measured(dmx, *arguments):
    options = sanitizer_environment(dmx.root / "sanitizer")["ASAN_OPTIONS"]
    return dmx.start(*arguments, env={"ASAN_OPTIONS": f"{options}:quarantine_size_mb=1"})


def finish_measured(client):
    """Gives its status, output and errors, and checks its peak memory."""
    out, err = client.stdout.read(), client.stderr.read()
    _, status, usage = os.wait4(client.pid, 0)
    client.returncode = os.waitstatus_to_exitcode(status)
    assert usage.ru_maxrss >> 10 < MEMORY_CAP_MIB + baseline_mib()
    return client.returncode, out, err


def baseline_mib():
    """A child's peak starts from its parent's size."""
    with open("/proc/self/status") as status:
        return int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) >> 10


def lie_once_on_a_socket(bridge, lie):
    """The lie alone must end that connection: this side never closes it."""

    def handle(exchange):
        socket = exchange.upgrade()
        lie(socket)
        while socket.socket.recv(4096):
            pass

    bridge.intercept("/connect", handle)


@pytest.fixture
def web(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web/talk", "-d", "--", "sh", "-c", "printf truth; read _")


def test_a_lying_reply_is_a_clear_failure_and_no_more(dmx, bridge, web):
    for name, lie in REPLIES.items():
        bridge.intercept("GET .*/terminals$", lie)
        status, out, err = finish_measured(start_measured(dmx, "ls", "web"))
        assert (status, out) == (1, b"") and err.startswith(b"dunemux: "), name
        assert len(err) < 1000, name
        assert_printable(err)
    assert "talk" in dmx.run("ls", "web").out


@pytest.mark.parametrize("name", SOCKETS)
def test_a_lying_socket_costs_that_connection_and_none_of_it_is_shown(dmx, bridge, name):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web/talk", "-d", "--", "printf", "truth")
    lie_once_on_a_socket(bridge, SOCKETS[name])
    status, out, err = finish_measured(start_measured(dmx, "attach", "--raw", "web/talk"))
    assert_printable(err)
    # What is not even a WebSocket frame looks like a broken link, and is retried.
    if name != "a frame that is none":
        assert (status, out) == (125, b"") and err.startswith(b"dunemux: ")
        out = dmx.run("attach", "--raw", "web/talk").stdout
    assert out == b"truth"


def test_the_tui_outlasts_every_lie(dmx, bridge, web, tmux):
    window = tmux.open("dunemux attach web/talk", cols=120)
    window.wait_for("truth")
    lie_once_on_a_socket(bridge, SOCKETS["an endless chunk"])
    bridge.cut()
    assert "LIE" not in window.wait_for("more output than it announced")

    for name, lie in REPLIES.items():
        told = []
        bridge.intercept("POST .*/terminals$", lambda exchange: told.append(1) or lie(exchange))
        window.prefix("c")
        wait_until(lambda: told, lambda: f"{name}:\n{window.screen()}")
    window.prefix("c")
    window.wait_for(re.compile(r"workspace[#$]"))
    window.enter("echo $((6*7))x")
    window.wait_for("42x")
    assert window.state("#{pane_title}") != "hostile"


WRONG_VALUES = [None, True, -1, 1 << 62, 1e300, "", ESCAPE, "x" * 5000, [], [[]], {}, {"": {}}]


def places_in(value):
    """Every (container, key) in a JSON value."""
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


def garbled(value, chance):
    root = [value]
    places = list(places_in(root))
    for container, key in chance.sample(places, 1 + len(places) // 5):
        container[key] = chance.choice(WRONG_VALUES)
    return root[0]


def test_wrong_values_anywhere_in_a_reply_do_no_harm(dmx, worker):
    dmx.use(worker.url, worker.key)
    commands = ["new web -d -- cat", "snapshot save web base", "token create web", "expose web 80"]
    for command in [*commands, "exec web -- touch file"]:
        dmx.run(*command.split())
    commands += ["ls", "ls web", "ls web --json", "snapshot ls", "token ls", "expose web"]
    commands += ["cp web:file .", "signal web/1 CONT", "share web/1"]

    chance = random.Random(1)
    with rewriting(worker, lambda reply: garbled(reply, chance)) as liar:
        for command in commands * 3:
            env = {"DUNEMUX_ENDPOINT": f"http://127.0.0.1:{liar.port}"}
            result = dmx.run(*command.split(), env=env, check=False)
            assert result.returncode in (0, 1), (command, result.err)
            assert_printable(result.stdout, result.stderr)
