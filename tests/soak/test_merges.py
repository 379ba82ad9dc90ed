"""An `apply` or `sync` that is cut or killed leaves each file old or new, and can be finished."""

import ast
import contextlib
import inspect
import itertools
import os
import random
import signal
import time

import pytest

from soak import edits
from soak.plan import FAULTS, KILLS, SEED, on_kinds
from support.endpoint import KINDS
from support.project import LINES, Project, write
from support.waiting import PATIENCE

ATTEMPTS = 40


class Copy:
    """A project and its copy. A third folder gets every edit, and says what both should hold."""

    def __init__(self, endpoint):
        self.sandbox = endpoint.sandbox if endpoint.kind == "agent" else "try"
        self._project = Project(endpoint.dmx, {edits.SHARED: LINES}, self.sandbox)
        self._model = endpoint.dmx.root / "model"
        self._rounds = itertools.count()
        write(self._model, {edits.SHARED: LINES})
        self._project.copy()

    def _in_sandbox(self, *arguments):
        source = inspect.getsource(edits)
        return ast.literal_eval(self._project.sh('python3 -c "$@"', source, *arguments))

    def _target_of(self, command):
        return edits.describe(self._project.top) if command == "apply" else self._in_sandbox()

    def edit_and_merge(self, attempt):
        """`attempt(command)` runs one of the two, and returns whether that succeeded."""
        seed = f"{SEED}-{next(self._rounds)}"
        self._in_sandbox("sandbox", seed)
        edits.edit(self._project.top, "yours", seed)
        for side in edits.SIDES:
            edits.edit(self._model, side, seed)
        new = edits.describe(self._model)
        for command in ("apply", "sync"):
            self._merge(command, attempt, new)
        assert self._project.changes() == {}

    def _merge(self, command, attempt, new):
        old = self._target_of(command)
        for _ in range(ATTEMPTS):
            succeeded, now = attempt(command), self._target_of(command)
            if succeeded:
                assert now == new, command
                return
            for name in {*old, *now, *new}:
                assert now.get(name) in (old.get(name), new.get(name)), (command, name)
        pytest.fail(f"{ATTEMPTS} attempts at {command} failed")


# A local copy is read and written where it lies, over no link.
@on_kinds(short=["agent"], long=[kind for kind in KINDS if kind != "local"])
def test_merges_over_a_faulty_link_finish(dmx, endpoint, link):
    copy = Copy(endpoint)

    def attempt(command):
        with link.faulty(span=800_000):
            result = dmx.run(command, copy.sandbox, check=False)
        assert result.returncode in (0, 1) and "conflict" not in result.err, result.err
        return result.returncode == 0

    while link.count <= FAULTS // 10:
        copy.edit_and_merge(attempt)


def is_writing(dmx):
    [record] = dmx.root.glob("state/dunemux/copies/*/record.json")
    return "unfinishedMerge" in record.read_text()


@on_kinds(short=["local"], long=["local", "ssh"])
def test_merges_that_are_killed_finish(dmx, endpoint):
    copy, chance, durations, kills = Copy(endpoint), random.Random(SEED), {}, []

    def attempt(command):
        """The first of each is timed. Half of the kills wait until it has begun to write."""
        started = time.monotonic()
        client = dmx.start(command, copy.sandbox)
        if command in durations and chance.random() < 0.7:
            share = chance.random()
            if chance.random() < 0.5:
                share /= 2
                while client.poll() is None and not is_writing(dmx):
                    time.sleep(0.001)
            time.sleep(share * durations[command])
            # With the git that it runs, or leaving that to run on.
            with contextlib.suppress(ProcessLookupError):
                if client.returncode is None:
                    chance.choice([os.kill, os.killpg])(client.pid, signal.SIGKILL)
        errors = client.communicate(timeout=PATIENCE)[1]
        durations.setdefault(command, time.monotonic() - started)
        assert client.returncode in (0, -signal.SIGKILL), errors
        if client.returncode != 0:
            kills.append(is_writing(dmx))
        return client.returncode == 0

    while len(kills) < KILLS // 3:
        copy.edit_and_merge(attempt)
    print(f"seed {SEED}, {endpoint.kind}: {len(kills)} kills, {sum(kills)} of them while writing")
