"""Nothing that a sandbox or a server says comes out of a command as a control sequence."""

import json
import random
import re

import h11
import pytest

from e2e.hostile.poison import assert_plain, poison, poisoned
from e2e.hostile.sandbox import furnish
from support.endpoint import not_on
from support.rewriting import rewriting
from support.serving import Exchange


def run_plainly(dmx, *arguments):
    result = dmx.run(*arguments, check=False)
    assert result.returncode in (0, 1, 124, 125), result.err
    assert_plain(result.stdout + result.stderr)
    return result.out + result.err


@not_on("agent")
def test_names_commands_and_output_from_a_sandbox(endpoint, dmx):
    box, target = endpoint.sandbox, furnish(endpoint)
    for arguments in (["ls", box], ["ls", box, "--json"], ["ps", box], ["ps", box, "--json"]):
        assert "bad" in run_plainly(dmx, *arguments)
    assert "bad" in run_plainly(dmx, "capture", target, "--history")
    assert_plain(re.sub(rb"\x1b\[[0-9;:]*m", b"", dmx.run("capture", target, "--ansi").stdout))
    # A named pipe is not copied, and so is named.
    assert "bad" in run_plainly(dmx, "cp", "-r", f"{box}:.", "copy")
    run_plainly(dmx, "backup", box, "backup.tar")
    run_plainly(dmx, "restore", box, "backup.tar")
    run_plainly(dmx, "kill", f"{box}/missing")
    run_plainly(dmx, "rm", box)


COMMANDS = [
    ["ls", "web"], ["ls", "web", "--json"], ["new", "web", "-d"], ["signal", "web/one", "CONT"],
    ["cp", "web:file", "."], ["ps", "web"], ["expose", "web", "8080", "--public"], ["doctor"],
]


@pytest.fixture
def web(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web/one", "-d")


@pytest.mark.parametrize("status", [200, 302, 401, 404, 500])
def test_error_pages_and_headers_from_a_server(dmx, bridge, web, status):
    text = poison(status)
    body = {"error": text, "code": text, "message": text} if status >= 404 else f"<title>{text}"
    headers = {"location": "/bad\x9b?7777h".encode(), "server": "bad\x9b?7777h".encode()}
    bridge.intercept("", lambda exchange: exchange.reply(status, body, headers), times=10**6)
    for arguments in COMMANDS:
        run_plainly(dmx, *arguments)


def fields_chosen_by(seed):
    """First only those that the client takes as they come, and then any."""
    if seed == 0:
        return lambda key: key in ("command", "cwd")
    return lambda key: random.Random(f"{seed}{key}").random() < 0.3


@pytest.mark.parametrize("seed", range(3))
def test_any_field_of_a_reply(dmx, bridge, web, monkeypatch, seed):
    send, changed = Exchange.send, []

    def send_poisoned(exchange, event):
        if isinstance(event, h11.Response):
            fields = [field for field in event.headers if field[0] != b"content-length"]
            event = h11.Response(status_code=event.status_code, headers=fields)
        elif isinstance(event, h11.Data) and event.data[:1] in (b"{", b"["):
            honest = json.loads(event.data)
            value = poisoned(honest, poison(seed), fields_chosen_by(seed))
            changed.append(value != honest)
            event = h11.Data(data=json.dumps(value).encode())
        send(exchange, event)

    monkeypatch.setattr(Exchange, "send", send_poisoned)
    for arguments in COMMANDS:
        run_plainly(dmx, *arguments)
    assert any(changed)


WORKER_SETUP = ["new web -d -- cat", "snapshot save web base", "token create web", "expose web 80"]
WORKER_COMMANDS = [
    *WORKER_SETUP, "ls", "ls --json", "ls web", "ps web", "snapshot ls", "snapshot ls --json",
    "token ls", "token ls --json", "expose web", "share web/1", "doctor",
]


def test_each_field_of_the_workers_replies(dmx, worker):
    dmx.use(worker.url, worker.key)
    for command in WORKER_SETUP:
        dmx.run(*command.split())
    seen, field = set(), None

    def is_chosen(key):
        seen.add(key)
        return key == field

    with rewriting(worker, lambda reply: poisoned(reply, poison(1), is_chosen)) as middle:
        dmx.use(f"http://127.0.0.1:{middle.port}", worker.key)
        shown = ""
        for command in WORKER_COMMANDS:
            field = ""
            seen.clear()
            run_plainly(dmx, *command.split())
            for field in sorted(filter(None, seen)):
                shown += run_plainly(dmx, *command.split())
    assert "bad" in shown
