"""The `fs` routes."""

import hashlib
import io
import json
import os
import random
import socket
import tarfile
import time
from urllib.parse import unquote_to_bytes

import pytest

from support.waiting import wait_until

UPLOAD = "0123456789abcdef" * 2
AWKWARD = [b"a b+c&d;e#f?g%41", b"new\nline", b"\xff\xfe", b"-dash", b"..dots"]


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def put(client, path, data, offset=0):
    return client.fs("PUT", "part", path, data, upload=UPLOAD, offset=offset)


def commit(client, path, data, **fields):
    body = {"size": len(data), "sha256": sha256(data), **fields}
    return client.fs("POST", "commit", path, body, upload=UPLOAD)


def listing(client, path):
    *entries, end = map(json.loads, client.fs("GET", "list", path).body.splitlines())
    assert end == {"end": True}
    return {unquote_to_bytes(entry["name"]): entry for entry in entries}


def test_any_name_survives_upload_listing_and_download(client, workspace):
    for name in AWKWARD:
        put(client, name, name)
        assert commit(client, name, name).status == 204
        assert client.fs("GET", "data", name).body == name
    assert set(os.listdir(bytes(workspace))) == set(listing(client, "")) == set(AWKWARD)


def test_an_upload_resumes_and_appears_only_when_whole(client, workspace):
    data = random.Random(6).randbytes(700000)
    (workspace / "file").write_bytes(b"old")
    put(client, "file", data[:300000] + b"junk")
    assert client.fs("GET", "part", "file", upload=UPLOAD).json() == {"size": 300004}
    assert put(client, "file", data[400000:], 400000).status == 409
    put(client, "file", data[300000:], 300000)
    assert (workspace / "file").read_bytes() == b"old"

    assert commit(client, "file", data, mode=0o4750, mtime=1500).status == 204
    status = (workspace / "file").stat()
    assert (status.st_mode & 0o7777, status.st_mtime) == (0o750, 1.5)
    assert (workspace / "file").read_bytes() == data
    assert os.listdir(workspace) == ["file"]


@pytest.mark.parametrize("claimed", [b"other", b"longer"])
def test_a_mismatch_leaves_the_old_file_and_no_litter(client, workspace, claimed):
    (workspace / "file").write_bytes(b"old")
    put(client, "file", b"wrong")
    assert commit(client, "file", claimed).json()["code"] == "checksum_mismatch"
    assert [(path.name, path.read_bytes()) for path in workspace.iterdir()] == [("file", b"old")]


def test_an_empty_upload_goes_through_a_link_and_keeps_the_mode(client, workspace):
    (workspace / "real").write_bytes(b"old")
    (workspace / "real").chmod(0o711)
    (workspace / "link").symlink_to("real")
    put(client, "link", b"")
    assert commit(client, "link", b"").status == 204
    assert (workspace / "link").is_symlink()
    assert ((workspace / "real").stat().st_mode & 0o777, (workspace / "real").stat().st_size) == (
        0o711, 0,
    )


def test_an_abandoned_upload_can_be_removed(client, workspace):
    put(client, "file", b"half")
    assert client.fs("DELETE", "part", "file", upload=UPLOAD).status == 204
    assert os.listdir(workspace) == []


def test_ranges_and_checksums(client, workspace):
    data = random.Random(7).randbytes(1_000_000)
    (workspace / "file").write_bytes(data)
    assert client.fs("GET", "data", "/workspace/file", offset=5, length=9).body == data[5:14]
    assert client.fs("GET", "data", "file", offset=2_000_000).body == b""
    assert client.fs("GET", "stat", "file", checksum=1).json()["sha256"] == sha256(data)
    start = client.fs("GET", "stat", "file", checksum=1, length=9).json()
    assert start["sha256"] == sha256(data[:9])


def test_a_listing_describes_links_and_runs_to_any_length(client, workspace):
    for number in range(1000):
        (workspace / str(number)).touch()
    (workspace / "up").symlink_to("..")
    (workspace / "dangling").symlink_to("no where")
    entries = listing(client, ".")
    assert len(entries) == 1002
    assert (entries[b"up"]["type"], entries[b"up"]["targetType"]) == ("link", "directory")
    assert (entries[b"dangling"]["target"], entries[b"dangling"]["targetType"]) == (
        "no%20where", "missing",
    )


def test_failures_have_a_status_and_name_the_file(client, workspace):
    os.mkfifo(workspace / "fifo")
    (workspace / "folder").mkdir()
    for reply, status, name in [
        (client.fs("GET", "stat", "gone"), 404, "/workspace/gone"),
        (client.fs("GET", "list", "fifo"), 404, "/workspace/fifo"),
        (client.fs("GET", "data", "fifo"), 400, "/workspace/fifo"),
        (client.fs("GET", "data", "folder"), 409, "/workspace/folder"),
        (client.request("GET", "file/workspace/gone"), 404, "/workspace/gone"),
        (put(client, "gone/file", bytes(3_000_000)), 404, "/workspace/gone/file"),
        (put(client, "folder", b"x"), 409, "/workspace/folder"),
        (put(client, "/usr/file", b"x"), 403, "/usr/file"),
        (client.fs("PUT", "part", "file", b"x", upload="../x"), 400, "upload"),
        (client.fs("GET", "stat", "nul\0"), 400, "Dunemux-Path"),
    ]:
        assert reply.status == status and name in reply.json()["error"], reply


def test_the_workspace_goes_out_and_comes_back_as_a_tar(client, workspace):
    data = random.Random(8).randbytes(6_000_000)
    (workspace / "kept").write_bytes(data)
    (workspace / "cache").mkdir()
    tar = client.request("POST", "persist?excludes=cache,other").body
    assert tarfile.open(fileobj=io.BytesIO(tar)).getnames() == [".", "./kept"]

    (workspace / "kept").unlink()
    assert client.request("POST", "hydrate", tar).json() == {"ok": True}
    assert (workspace / "kept").read_bytes() == data
    assert client.request("POST", "hydrate", b"").status == 400
    assert "tar failed" in client.request("POST", "hydrate", data).json()["error"]
    assert client.request("GET", "processes").json() == []


def test_an_upload_clears_away_those_abandoned_long_ago(client, workspace):
    for name, hours in ((".dunemux-tmp-old", 25), (".dunemux-tmp-recent", 23), ("mine", 99)):
        (workspace / name).touch()
        os.utime(workspace / name, (time.time() - hours * 3600,) * 2)
    put(client, "file", b"")
    commit(client, "file", b"")
    wait_until(lambda: set(os.listdir(workspace)) == {".dunemux-tmp-recent", "mine", "file"})


def test_a_stock_upload_that_is_cut_off_leaves_the_old_file(agent, workspace):
    (workspace / "file").write_bytes(b"old")
    with socket.create_connection(("127.0.0.1", agent.port)) as connection:
        connection.sendall(
            b"PUT /v1/sandbox/x/file/workspace/file HTTP/1.1\r\nHost: x\r\n"
            + f"Authorization: Bearer {agent.key}\r\nContent-Length: {9 << 20}\r\n\r\n".encode()
            + b"x" * (3 << 20)
        )
        wait_until(lambda: len(os.listdir(workspace)) == 2, "the upload to begin")
    wait_until(lambda: os.listdir(workspace) == ["file"], "its temporary file to go")
    assert (workspace / "file").read_bytes() == b"old"
