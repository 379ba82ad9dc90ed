"""Output kept as numbered chunks, with the cursors of the real server."""

import base64
import threading
import uuid
from collections import deque
from itertools import islice

MAX_CHUNKS = 10_000


def _encode(text):
    return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")


class CursorError(Exception):
    pass


class ByteLog:
    """Entries are (kind, value). The last one, once there, has the kind "exit"."""

    def __init__(self, capacity):
        self.changed = threading.Condition()
        self.count = 0  # entries ever added
        self.total = 0  # bytes ever added
        self.ended = False
        self._store = _encode(str(uuid.uuid4()))
        self._entries = deque()
        self._capacity, self._held = capacity, 0

    def append(self, kind, data):
        with self.changed:
            self._entries.append((kind, data))
            self.count += 1
            self.total += len(data)
            self._held += len(data)
            while self._held > self._capacity or len(self._entries) > MAX_CHUNKS:
                self._held -= len(self._entries.popleft()[1])
            self.changed.notify_all()

    def end(self, status):
        with self.changed:
            self._entries.append(("exit", status))
            self.count += 1
            self.ended = True
            self.changed.notify_all()

    def cursor(self, number):
        return _encode(f"v1.{self._store}.{number}")

    def number(self, cursor):
        if not cursor:
            return 0
        try:
            version, store, number = base64.urlsafe_b64decode(cursor + "===").decode().split(".")
            number = int(number)
        except ValueError:
            version = None
        if version != "v1":
            raise CursorError("Invalid byte log cursor")
        if store != self._store:
            raise CursorError("Byte log cursor belongs to another run or store")
        if number > self.count:
            raise CursorError("Byte log cursor is from the future")
        return number

    def read(self, after, follow=True):
        """Yields (kind, value, cursor) for what follows entry `after`, or a "truncated"."""
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.count > after or self.ended or not follow)
                dropped = self.count - len(self._entries)
                batch = list(islice(self._entries, max(0, after - dropped), None))
            if after < dropped:
                after = dropped
                yield "truncated", None, None
            for kind, value in batch:
                after += 1
                yield kind, value, self.cursor(after)
            if not batch:
                return
