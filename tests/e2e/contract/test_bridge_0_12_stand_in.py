"""The stand-in for the 0.12 bridge against recordings of the real one."""

import base64
import re

from e2e.contract.replay import COMMAND_OUTPUT, PROMPT, Replay
from support.waiting import wait_until

PIDS = re.compile(rb"^( +\d+){3}", re.MULTILINE)


def exec_events(body):
    """Each stream's bytes, and the exit."""
    found = {}
    for name, data in re.findall(rb"event: (\w+)\ndata: (.*)\n\n", body):
        found[name] = found.get(name, b"") + (data if name == b"exit" else base64.b64decode(data))
    return found


def printed(output):
    return [PIDS.sub(b"", text) for text in COMMAND_OUTPUT.findall(bytes(output))]


class Replay012(Replay):
    """Where a recording waited by the clock, a cue waits on a condition.

    `cues` maps the start of a message to a function that sends it, or something as good.
    """

    def __init__(self, server):
        super().__init__(server)
        self.cues = {}
        self._ready = []

    def sh(self, script):
        reply = self.wire.request("POST", "exec", {"argv": ["sh", "-c", script]})
        return exec_events(reply.body).get(b"stdout", b"")

    def send_once(self, program, runs):
        def cue(socket, message):
            wait_until(lambda: (program in self.sh("cat /proc/[0-9]*/comm").split()) == runs)
            socket.send(message)

        return cue

    def _compare(self, request, reply, answer):
        if answer["headers"].get("content-type") != "text/event-stream":
            return super()._compare(request, reply, answer)
        assert exec_events(reply.body) == exec_events(answer["body"].encode()), request

    def _send(self, socket, entry):
        data = entry.get("data", "")
        data = base64.b64decode(data) if entry["kind"] == "binary" else data.encode()
        for start, cue in self.cues.items():
            if data.startswith(start):
                return cue(socket, data if entry["kind"] == "binary" else entry["data"])
        super()._send(socket, entry)

    def _expect_output(self, socket, expected):
        socket.until(lambda: socket.output.count(PROMPT) >= expected.count(PROMPT))
        assert socket in self._ready or not socket.frames, "the backlog comes before `ready`"
        assert printed(socket.output)[:len(printed(expected))] == printed(expected)

    def _expect_frame(self, socket, entry):
        super()._expect_frame(socket, entry)
        self._ready.append(socket)


def replay_on(bridge_0_12, sandbox="lqmkssww674rp7zeoyc3sjyyuy"):
    replay = Replay012(bridge_0_12)
    replay.wire.sandbox = sandbox
    return replay


def instead(message):
    return lambda socket, _: socket.send(message)


def test_exec_answers_as_recorded(bridge_0_12):
    # Left out: `timeout_ms` and `cwd`, which dunemux does not use.
    replay_on(bridge_0_12).play("0.12-exec", skip=(6, 7))


def test_refusals_are_as_recorded(bridge_0_12):
    # Left out: the routes and parameters that dunemux does not use.
    replay_on(bridge_0_12).play("0.12-sessions", skip=(1, 2, 3, 5, 6, 7, 9, 12))


def test_a_pty_has_no_controlling_terminal_and_replays_before_ready(bridge_0_12):
    replay_on(bridge_0_12).play("0.12-pty-basic")


def test_controls_are_ignored_and_ctrl_c_interrupts_nothing(bridge_0_12):
    replay = replay_on(bridge_0_12)

    def type_and_release(socket, message):
        socket.send(message)
        socket.until_output(b"rc=$?")
        replay.sh("touch /tmp/go")

    replay.cues = {
        b"sleep 3": instead(b"sh -c 'until [ -e /tmp/go ]; do sleep 0.2; done'\r"),
        b"\x03": replay.send_once(b"sleep", runs=True),
        b"echo rc": type_and_release,
    }
    replay.play("0.12-pty-controls")


def test_a_shell_s_exit_goes_unreported_as_recorded(bridge_0_12):
    replay = replay_on(bridge_0_12)
    replay.cues = {b'{"type":"resize"': replay.send_once(b"bash", runs=False)}
    replay.play("0.12-pty-shell-exit")


def test_the_wrapper_restores_signals_as_recorded(bridge_0_12):
    replay = replay_on(bridge_0_12, "2jxua4pwo6mvgbdhsojnxxjz4u")
    until_resized = b"sh -c 'trap \"echo WINCH; exit\" WINCH; while sleep 0.2; do :; done'\r"
    replay.cues = {
        b"sleep 3": instead(b"sleep 1000\r"),
        b"\x03": replay.send_once(b"sleep", runs=True),
        b"bash -c": instead(until_resized),
        b'{"type":"resize"': replay.send_once(b"sleep", runs=True),
    }
    replay.play("0.12-pty-wrapper")
