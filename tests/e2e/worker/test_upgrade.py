"""The storage that each released Worker wrote, under the present one. Add samples; never edit them.

A sample has each Durable Object's database as SQL, and in issued.json what its users were given.
"""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

from support.installation import AGENT
from e2e.files.helpers import put
from e2e.worker.instance import make_image
from e2e.worker.test_buckets import STAND_INS


def deploy_over(worker, release):
    samples = Path(__file__).parent / "samples" / release
    worker.halt()
    for dump in samples.glob("*/*.sql"):
        folder = worker.folder / "storage" / dump.parent.name
        folder.mkdir(exist_ok=True)
        with contextlib.closing(sqlite3.connect(folder / f"{dump.stem}.sqlite")) as database:
            database.executescript(dump.read_text())
    sample = json.loads((samples / "issued.json").read_text())
    for snapshot, note in sample["snapshots"].items():
        folder = worker.platform.snapshots[snapshot] = worker.folder / snapshot
        make_image(folder, AGENT)
        (folder / "bin/dunemux-agent").write_text("an agent that must be replaced")
        (folder / "workspace/note").write_text(note)
    worker.platform.images["default@2"] = AGENT
    worker.deploy()
    return sample


@pytest.fixture
def issued(worker):
    """"web" was stopped. "busy" was running, and its container has ended since."""
    return deploy_over(worker, "0.1.0")


def test_its_sandboxes_resume_as_they_were_made(worker, issued):
    web, busy = worker.client("web"), worker.client("busy")
    made = {"instance": "basic", "allowHosts": ["api.example.com"], "idle": 0, "state": "stopped"}
    assert web.listing()["web"].items() >= made.items()
    assert web.sh("cat note") == "web\n"
    assert [each["url"] for each in web.call("GET", "previews")["previews"]] == [issued["preview"]]
    assert "found dead" in busy.start()["notice"]
    assert busy.sh("cat note") == "busy\n"


def test_its_snapshots_fork(worker, issued):
    fork = worker.client("fork")
    listed = fork.call("GET", "/v1/snapshots")["snapshots"]
    assert [each["name"] for each in listed] == ["base", "point"]
    fork.start(**{"from": "base"})
    assert fork.sh("cat note") == "web\n"


def test_its_tokens_allow_what_they_did(worker, issued):
    holders = {kind: worker.client("new", token) for kind, token in issued["tokens"].items()}
    assert list(holders["reader"].listing()) == ["busy", "web"]
    holders["reader"].start(403)
    holders["link"].start(401)
    tokens = worker.client().call("GET", "/v1/tokens")["tokens"]
    assert [token["history"] for token in tokens if "session" in token] == [True]
    assert holders["link"].call("GET", "/share/session", expect=410)["code"] == "gone"
    holders["writer"].start(instance="standard-4", allowHosts=["api.example.com"])
    worker.client("other", issued["tokens"]["writer"]).start(internet=True)


def test_what_was_new_in_0_2_a_bucket_a_limited_token_and_a_link_with_a_start(worker):
    issued = deploy_over(worker, "0.2.0")
    for folder in worker.platform.snapshots.values():
        for name, script in STAND_INS.items():
            put(folder / "bin" / name, f"#!/bin/sh\n{script}\n".encode(), 0o755)
    worker.on_outbound = lambda exchange: exchange.reply(200, "fine")
    box = worker.client("box")
    assert box.start().items() >= {"instance": "standard-2", "record": 8 << 20}.items()
    assert box.sh("cat note; head -n 1 s3fs") == "box\nphotos:/2026\n"
    assert [mount["readOnly"] for mount in box.call("GET", "/v1/mounts/box")["mounts"]] == [True]

    tokens = box.call("GET", "/v1/tokens")["tokens"]
    assert [token["history"] for token in tokens if "session" in token] == [False]
    writer = worker.client("new", issued["tokens"]["writer"])
    writer.start(403, internet=True)
    writer.start(allowHosts=["api.example.com"])
