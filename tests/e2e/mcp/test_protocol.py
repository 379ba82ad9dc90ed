"""What the SDK would never send, and how a server ends."""

import json
import random
import signal

import pytest

from support.waiting import wait_until


def line(method, id=None, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return json.dumps(message | ({} if id is None else {"id": id})).encode() + b"\n"


def command(id, text):
    arguments = {"sandbox": "task", "command": text}
    return line("tools/call", id, name="run_command", arguments=arguments)


def answers(dmx, lines):
    return [json.loads(it) for it in dmx.run("mcp", "task", input=lines).stdout.splitlines()]


def test_bad_lines_get_errors_and_every_call_is_answered_before_the_end(dmx):
    dmx.run("new", "task", "-d", "--", "true")
    lines = b"{oops\n[]\n\r\n" + line("unknown", "a") + line("notifications/initialized")
    lines += line("initialize", 0, protocolVersion="2024-11-05") + command(1, 7)
    *errors, hello, wrong, last = answers(dmx, lines + command(2, "echo hi").strip())
    assert [it["error"]["code"] for it in errors] == [-32700, -32600, -32601]
    assert hello["result"]["protocolVersion"] == "2024-11-05"
    assert "to be a string" in wrong["result"]["content"][0]["text"]
    assert last["result"]["content"][0]["text"] == "hi\n[exit status 0]\n"


def test_any_arguments_get_one_answer(dmx):
    chance = random.Random(1)
    values = [None, True, -1, 1e300, "", "\0", "task", [], [1], ["x"], {}]
    tools = answers(dmx, line("tools/list", 0))[0]["result"]["tools"]
    lines = b""
    for id in range(300):
        tool = chance.choice(tools)
        arguments = {name: chance.choice(values) for name in tool["inputSchema"]["properties"]}
        arguments = chance.choice([arguments] * 30 + values)
        lines += line("tools/call", id, name=tool["name"], arguments=arguments)
    assert sorted(it["id"] for it in answers(dmx, lines)) == list(range(300))


def test_a_message_past_the_limit_ends_the_server(dmx):
    result = dmx.run("mcp", "task", input=b" " * (9 << 20), check=False)
    assert result.returncode == 1 and "8 MiB" in result.err


@pytest.mark.parametrize("how", ["cancel", "signal"])
def test_a_command_that_is_given_up_is_ended(dmx, how):
    dmx.run("new", "task", "-d", "--", "true")
    server = dmx.start("mcp", "task")
    server.stdin.write(command(1, "echo begun$?; sleep 600") + command(2, "true"))
    assert json.loads(server.stdout.readline())["id"] == 2
    wait_until(
        lambda: "begun0" in dmx.run("capture", "task/mcp-calls", check=False).out, "live output"
    )
    if how == "cancel":
        server.stdin.write(line("notifications/cancelled", requestId=1))
        server.stdin.close()
    else:
        server.terminate()
    assert server.stdout.read() == b""
    assert server.wait() == (0 if how == "cancel" else -signal.SIGTERM)
    wait_until(lambda: all(it["state"] == "exited" for it in dmx.json("ls", "task")), "the ends")


def test_a_sandbox_that_the_user_stops_during_a_call_stays_stopped(dmx):
    dmx.run("new", "task", "-d", "--", "true")
    server = dmx.start("mcp", "task")
    server.stdin.write(command(1, "echo begun$?; sleep 600"))
    wait_until(
        lambda: "begun0" in dmx.run("capture", "task/mcp-calls", check=False).out, "live output"
    )
    dmx.run("stop", "task", "--yes")
    assert json.loads(server.stdout.readline())["result"]["isError"]
    server.stdin.close()
    assert server.wait() == 0
    assert dmx.json("ls")[0]["state"] == "stopped"
