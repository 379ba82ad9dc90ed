"""Snapshots of local sandboxes, by command and in the full-screen client."""

from e2e.cli.helpers import fails
from support.waiting import wait_until


def seed(dmx):
    dmx.run("new", "web", "-d")
    dmx.run("exec", "web", "--", "sh", "-c", "echo seed > file")


def test_a_snapshot_forks_and_outlives_its_sandbox(dmx):
    seed(dmx)
    dmx.run("snapshot", "save", "web", "ready")
    assert "ready" in fails(dmx, "snapshot", "save", "web", "ready")
    dmx.run("rm", "web", "--yes")
    [snapshot] = dmx.json("snapshot", "ls")
    assert snapshot.items() >= {"name": "ready", "sandbox": "web", "expires": None}.items()
    dmx.run("new", "fork", "--from", "ready")
    assert dmx.run("exec", "fork", "--", "cat", "file").out == "seed\n"

    dmx.run("snapshot", "rm", "ready")
    assert "ready" in fails(dmx, "new", "late", "--from", "ready")
    assert [sandbox["name"] for sandbox in dmx.json("ls")] == ["fork"]


def test_a_bridge_has_none_and_says_what_to_use(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    assert "backup" in fails(dmx, "snapshot", "ls")
    assert "--from" in fails(dmx, "new", "web", "--from", "ready")
    assert bridge.starts == []


def test_the_palette_saves_forks_and_removes(dmx, tmux):
    def answer(*steps):
        for question, text in steps:
            window.wait_for(question)
            window.type(text)

    def choose(action):
        window.prefix(":")
        window.enter(action)

    seed(dmx)
    window = tmux.open("dunemux attach web", cols=120)
    window.wait_for("web/1")
    choose("Save a snapshot")
    answer(("A name for", "ready\r"))
    wait_until(lambda: dmx.json("snapshot", "ls"))

    choose("Start a sandbox from a snapshot")
    answer(("of web,", "\r"), ("Start a new sandbox", "n"), ("Its name", "fork\r"))
    window.wait_for("fork/1")
    assert dmx.run("exec", "fork", "--", "cat", "file").out == "seed\n"

    choose("Start a sandbox from a snapshot")
    answer(("of web,", "\r"), ("Remove it", "x"), ("Remove this snapshot?", "y"))
    wait_until(lambda: dmx.json("snapshot", "ls") == [])
