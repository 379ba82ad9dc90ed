"""A plain client of the agent's extensions."""

import json
from urllib.parse import quote, urlencode

from support.waiting import wait_until
from support.websocket import Closed
from support.wire import Wire

WINDOW = 256 * 1024


class Client(Wire):
    """A Wire that says it knows the extensions."""

    def _headers(self, headers):
        return super()._headers({"Dunemux-Client": "1", **(headers or {})})

    def stream(self, job, collection="terminals", acknowledges=True, **query):
        path = f"{collection}/{job}/connect?{urlencode({'stream': 1, **query})}"
        return Stream(self.upgrade(path), acknowledges)

    def script(self, script, **fields):
        return self.terminal("bash", "--norc", "-c", script, **fields)

    def job(self, job, collection="terminals"):
        return self.request("GET", f"{collection}/{job}").json()

    def wait_for_exit(self, job, collection="terminals"):
        return wait_until(lambda: self.job(job, collection).get("exit"), "the job to exit")

    def fs(self, method, route, path, body=None, **query):
        target = f"fs/{route}" + (f"?{urlencode(query)}" if query else "")
        return self.request(method, target, body, {"Dunemux-Path": quote(path)})


class Stream:
    """Keeps count as the protocol asks. A screen's bytes go to its frame, under "bytes"."""

    def __init__(self, websocket, acknowledges):
        self.websocket = websocket
        self.send = websocket.send
        self.acknowledges = acknowledges
        self.output, self.errors = bytearray(), bytearray()
        self.frames = []
        self.closed = None
        self.position = self._acknowledged = 0
        self._sink, self._screen = self.output, None
        self.ready = self.receive()

    def __del__(self):
        self.drop()

    def drop(self):
        self.websocket.socket.close()

    def acknowledge(self):
        self._acknowledged = self.position
        try:
            self.send({"type": "ack", "position": self.position, "window": WINDOW})
        except OSError:
            pass  # What is still on its way says how the connection ended.

    def receive(self):
        message = self.websocket.receive()
        if isinstance(message, Closed):
            self.closed = self.closed or message
        elif isinstance(message, bytes):
            self._take_bytes(message)
        else:
            message = self._take_frame(json.loads(message))
        if self.acknowledges and self.position - self._acknowledged >= 16 * 1024:
            self.acknowledge()
        return message

    def _take_bytes(self, data):
        if not self._screen:
            self._sink += data
            self.position += len(data)
            return
        self._screen["bytes"] += data
        if len(self._screen["bytes"]) == self._screen["byteLength"]:
            self.position, self._screen = self._screen["position"], None

    def _take_frame(self, frame):
        self.frames.append(frame)
        if frame["type"] in ("ready", "truncated"):
            self.position = frame["position"]
        elif frame["type"] in ("size", "skip"):
            self.position += frame.get("byteLength", 1)
        elif frame["type"] == "screen":
            frame["bytes"], self._screen = b"", frame
        elif frame["type"] == "source":
            self._sink = self.errors if frame["stderr"] else self.output
        return frame

    def all(self, kind):
        return [frame for frame in self.frames if frame["type"] == kind]

    def until(self, condition):
        while not (value := condition()):
            assert not self.closed, (self.closed, self.frames[-3:], bytes(self.output[-300:]))
            self.receive()
        return value

    def until_output(self, wanted):
        self.until(lambda: wanted in self.output)

    def until_frame(self, kind):
        return self.until(lambda: self.all(kind))[-1]

    def until_closed(self):
        return self.until(lambda: self.closed)

    def round_trip(self):
        """Returns once the agent has dealt with all that was sent: it answers nonsense in turn."""
        before = len(self.all("error"))
        self.send("nonsense")
        self.until(lambda: len(self.all("error")) > before)
