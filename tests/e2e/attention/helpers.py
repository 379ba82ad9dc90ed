"""Following `events`, and the alerts that a configured command gets."""

import json

from support.waiting import wait_until

ASK_TWICE = "for n in 1 2; do printf 'Remove file %s? [y/N] ' $n; read a; done; read a"


class Events:
    def __init__(self, dmx, *sandboxes):
        self._path = dmx.root / "events"
        with self._path.open("wb") as output:
            self.process = dmx.start("events", *sandboxes, stdout=output)
        self._passed = 0

    def all(self):
        return [json.loads(line) for line in self._path.read_text().split("\n")[:-1]]

    def next(self, **fields):
        """Waits for an event with these fields, after the one that was last returned."""

        def find():
            for index, event in enumerate(self.all()):
                if index >= self._passed and fields.items() <= event.items():
                    self._passed = index + 1
                    return event

        return wait_until(find, lambda: f"{fields} in {self.all()}")


class Alerts:
    def __init__(self, dmx):
        self._path = dmx.root / "alerts"
        self._path.touch()
        script = dmx.root / "alert"
        script.write_text(f'#!/bin/sh\nprintf "%s\\n" "$1" >>{self._path}\n')
        script.chmod(0o755)
        dmx.write_config(f"[attention]\ncommand = {script}\n")

    def all(self):
        return self._path.read_text().splitlines()

    def wait_for(self, text):
        wait_until(lambda: any(text in line for line in self.all()), self.all)
