"""Copies in a remote sandbox, which goes on writing, loses its files, or lies."""

import contextlib
import json
import os

import pytest

from e2e.files.conftest import busybox  # noqa: F401
from support.endpoint import sandbox_id
from support.project import LINES, Project, contents_of, write
from support.rewriting import passing
from support.waiting import wait_until


class RemoteProject(Project):
    """Its requests pass through the test."""

    def __init__(self, dmx, server, stack):
        super().__init__(dmx, sandbox="default")
        self.requests, self.just_before_writing, self.lie = [], {}, lambda exchange, body: body
        self.files = server.workspace(sandbox_id("default"))
        front = stack.enter_context(passing(server, self.see, lambda *reply: self.lie(*reply)))
        dmx.use(f"http://127.0.0.1:{front.port}", server.key)
        self.copy()

    def see(self, exchange):
        self.requests.append(exchange.path)
        if exchange.path.endswith(("/replace", "/commit")) or b"fingerprint" in exchange.body:
            write(self.files, self.just_before_writing)
            self.just_before_writing = {}


@pytest.fixture
def remote(dmx, server):
    with contextlib.ExitStack() as stack:
        yield RemoteProject(dmx, server, stack)


on_the_agent = pytest.mark.parametrize("server", ["agent"], indirect=True)


def test_an_edit_that_comes_during_a_sync_is_merged_and_not_lost(remote):
    remote.write({"a.txt": LINES + "mine\n"})
    remote.just_before_writing = {"a.txt": "theirs\n" + LINES}
    assert "a.txt was edited just now" in remote.run("sync", check=False).err
    remote.run("sync")
    assert (remote.files / "a.txt").read_text() == f"theirs\n{LINES}mine\n"


def test_nothing_that_comes_meanwhile_is_deleted_or_replaced(remote):
    for mine, name in [
        ({"src/b.txt": None}, "src/b.txt"),
        ({"src/b.txt": "theirs", "new": "mine"}, "new"),
        ({"new": "theirs", "large": bytes(5 << 20)}, "large"),
    ]:
        remote.write(mine)
        remote.just_before_writing = {name: "theirs"}
        assert f"{name} was edited just now" in remote.run("sync", check=False).err
        assert (remote.files / name).read_text() == "theirs"


def test_a_deleted_folder_stays_for_a_file_that_comes_meanwhile(remote):
    remote.write({"src/b.txt": None})
    remote.just_before_writing = {"src/new": "theirs"}
    remote.run("sync")
    assert os.listdir(remote.files / "src") == ["new"]


@pytest.mark.parametrize("server", ["agent", "bridge", "busybox"], indirect=True)
def test_a_sync_carries_any_name_and_any_change_of_type(remote):
    odd = "-it's $(touch ran) `*`\n\\"
    (remote.top / "link").symlink_to("src")
    remote.write({f"{odd}/{odd}": "1"})
    remote.run("sync")
    remote.write({"a.txt": None, "a.txt/inner": "2", "link": None, f"{odd}/{odd}": None})
    (remote.top / odd).rmdir()
    remote.write({"link": "3", odd: "4"})
    remote.run("sync")
    assert contents_of(remote.files) == contents_of(remote.top) and remote.changes() == {}


def test_what_was_synced_and_then_undone_in_the_sandbox_is_a_change(remote):
    remote.changes()
    remote.write({"a.txt": "mine", "deep/new": "1", "src/b.txt": None})
    remote.run("sync")
    write(remote.files, {"a.txt": LINES, "deep/new": None, "src/b.txt": "b\n"})
    assert remote.changes() == {"a.txt": "modified", "deep/new": "deleted", "src/b.txt": "added"}


@pytest.mark.parametrize("server", ["bridge"], indirect=True)
def test_the_last_sync_is_not_undone_from_a_container_that_has_gone(remote, server):
    remote.write({"a.txt": "mine", "new": "1"})
    remote.run("sync")
    server.lose(sandbox_id("default"))
    assert remote.changes() == {}


@on_the_agent
def test_a_watched_save_is_sent_without_a_look_and_keeps_the_sandboxs_edits(remote):
    def save(text, expected):
        remote.write({"a.txt": LINES + text})
        wait_until(lambda: (remote.files / "a.txt").read_text() == expected, expected[-9:])

    remote.dmx.start("sync", "default", "--watch")
    save("1\n", LINES + "1\n")
    save("2\n", LINES + "2\n")
    remote.requests.clear()
    save("3\n", LINES + "3\n")
    assert {path.split("/")[-1] for path in remote.requests if "/fs/" in path} == {"replace"}
    write(remote.files, {"a.txt": f"theirs\n{LINES}3\n"})
    (remote.files / "a.txt").chmod(0o600)
    save("", "theirs\n" + LINES)
    assert (remote.files / "a.txt").stat().st_mode & 0o777 == 0o600


def listing(*entries):
    return "".join(json.dumps(line) + "\n" for line in (*entries, {"end": True})).encode()


def file(name, size=1):
    return {"name": name, "type": "file", "size": size, "mode": 0o644}


@on_the_agent
def test_an_agent_that_lies_changes_nothing_here(remote):
    remote.changes()
    write(remote.files, {"new": "theirs"})
    before = contents_of(remote.dmx.home)
    for route, lie, complaint in [
        ("tree", listing(file("../outside")), "leads out"),
        ("tree", listing(file("twice"), file("twice")), "twice"),
        ("tree", listing(file("unasked/name")), "unasked"),
        ("tree", listing(file("one", 5 << 30), file("two", 5 << 30)), "more than 8"),
        ("pack", listing(file("../outside", 0)), "leads out"),
        ("pack", listing({**file("new"), "sha256": "0" * 64}), "damaged"),
    ]:
        remote.lie = lambda exchange, body: lie if exchange.path.endswith(route) else body
        refused = remote.run("apply", check=False)
        assert refused.returncode == 1 and complaint in refused.err, lie
    assert contents_of(remote.dmx.home) == before
    remote.lie = lambda exchange, body: body
    assert remote.changes() == {"new": "added"}
