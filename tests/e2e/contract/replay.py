"""Plays the client's side of a recording against a server, and compares the replies.

Ids, cursors, times and chunk boundaries differ from run to run. Ids and cursors are learned as
they appear, and put in place of the recorded ones in later requests.
"""

import base64
import http.client
import json
import re
from pathlib import Path

from support.waiting import wait_until
from support.wire import Refused, TerminalSocket, Wire

TRANSCRIPTS = Path(__file__).parent / "transcripts"
VARYING = ("id", "pid", "cursor", "startedAt", "endedAt", "timestamp")
PROMPT = b"\x1b[?2004h"
COMMAND_OUTPUT = re.compile(rb"\x1b\[\?2004l(.*?)\x1b\[\?2004h", re.DOTALL)


def load(name):
    return [json.loads(line) for line in (TRANSCRIPTS / f"{name}.jsonl").read_text().splitlines()]


def body_of(entry):
    if "body_omitted" in entry:
        return bytes(entry["body_omitted"])
    if "body_base64" in entry:
        return base64.b64decode(entry["body_base64"])
    return entry.get("body", "").encode()


def shape(value):
    """A reply without the values that vary."""
    if isinstance(value, list):
        return [shape(item) for item in value]
    if isinstance(value, dict):
        return {key: "*" if key in VARYING else shape(item) for key, item in value.items()}
    return value


def log_shape(body):
    """Each stream's bytes, and the events that carry none."""
    streams, others = {}, []
    for line in filter(None, body.decode().splitlines()):
        event = json.loads(line.removeprefix("data: "))
        if "data" in event:
            streams.setdefault(event["type"], bytearray()).extend(base64.b64decode(event["data"]))
        else:
            others.append(shape(event))
    return streams, others


class Replay:
    def __init__(self, server):
        self.wire = Wire(server)
        self.learned = {}
        self._last_chunk = None

    def play(self, name, skip=(), after=None, edit=None):
        """`skip` has connection numbers; `after` maps one to a function to call once it is open.

        `edit` is a text and what replaces it, in the body of every request and reply.
        """
        entries = [entry for entry in load(name) if entry["conn"] not in skip]
        for entry in entries:
            if edit and "body" in entry:
                entry["body"] = entry["body"].replace(*edit)
        sockets, expected = {}, {}
        for index, entry in enumerate(entries):
            conn = entry["conn"]
            if entry["kind"] == "http-request":
                answer = next(e for e in entries[index + 1:] if e["conn"] == conn)
                sockets[conn], expected[conn] = self._request(entry, answer), b""
                (after or {}).get(conn, lambda _: None)(sockets[conn])
            elif entry["kind"] != "http-response" and sockets[conn]:
                if entry["dir"] == "c2s":
                    self._send(sockets[conn], entry)
                elif entry["kind"] == "binary":
                    expected[conn] += base64.b64decode(entry["data"])
                    self._expect_output(sockets[conn], expected[conn])
                else:
                    self._expect_frame(sockets[conn], entry)

    def _translate(self, text):
        return re.sub(r"[\w-]{24,}", lambda word: self.learned.get(word[0], word[0]), text)

    def _learn(self, recorded, actual):
        if isinstance(recorded, dict):
            for key in ("id", "cursor"):
                if key in recorded and key in actual:
                    self.learned.setdefault(recorded[key], actual[key])

    def _request(self, request, answer):
        path = self._translate(request["path"])
        headers = {"Authorization": None, **request["headers"]}
        for framing in ("Content-Length", "Transfer-Encoding"):
            headers.pop(framing, None)
        if headers.pop("Upgrade", None):
            try:
                socket = TerminalSocket(self.wire.upgrade(path, headers))
            except Refused as refusal:
                return self._compare(request, refusal.reply, answer)
            assert answer["status"] == 101, request
            return socket

        def ask():
            return self.wire.request(request["method"], path, body_of(request) or None, headers)

        try:
            reply = ask()
        except http.client.RemoteDisconnected:
            assert answer["kind"] == "close", request
            return None
        if request["method"] == "GET" and '"exited"' in answer.get("body", ""):
            reply = wait_until(lambda: b'"exited"' in (late := ask()).body and late, request)
        return self._compare(request, reply, answer)

    def _compare(self, request, reply, answer):
        assert reply.status == answer.get("status"), (request, reply)
        kind = answer["headers"].get("content-type")
        assert reply.headers.get("content-type") == kind, request
        recorded = body_of(answer)
        if kind == "application/json":
            assert shape(reply.json()) == shape(json.loads(recorded)), request
            self._learn(json.loads(recorded), reply.json())
        elif kind == "text/event-stream":
            assert log_shape(reply.body) == log_shape(recorded), request
            if first := re.match(rb"data: (.*)", recorded):
                self._learn(json.loads(first[1]), reply.events()[0])
        else:
            assert reply.body == recorded, request

    def _send(self, socket, entry):
        if entry["kind"] == "close":
            socket.websocket.close(entry["code"], entry["reason"])
        else:
            binary = entry["kind"] == "binary"
            socket.send(base64.b64decode(entry["data"]) if binary else entry["data"])

    def _expect_output(self, socket, expected):
        """Compares what commands printed: how bash redraws its prompt depends on timing."""
        socket.until(lambda: socket.output.count(PROMPT) >= expected.count(PROMPT))
        printed = COMMAND_OUTPUT.findall(expected)
        assert COMMAND_OUTPUT.findall(bytes(socket.output))[:len(printed)] == printed

    def _expect_frame(self, socket, entry):
        if entry["kind"] == "close":
            assert socket.until_closed() == (entry["code"], entry["reason"])
            return
        recorded = json.loads(entry["data"])
        if recorded["type"] == "chunk":
            self._last_chunk = recorded["cursor"]
            return
        actual = socket.until_frame(socket.until(socket.kinds)[0])
        socket.frames.remove(actual)
        assert shape(actual) == shape(recorded)
        self._learn(recorded, actual)
        if recorded["type"] == "exit":
            self.learned.setdefault(self._last_chunk, socket.cursor)
