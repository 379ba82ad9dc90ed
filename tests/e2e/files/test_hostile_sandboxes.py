"""A sandbox controls its agent, so it can answer anything. None of that may get out."""

import hashlib
import json
from urllib.parse import quote

import pytest

from e2e.files.helpers import names, put
from support.serving import dispatch, serve_http
from support.sockets import Listener


def entry(name, kind="file", contents=b"", **fields):
    checksum = hashlib.sha256(contents).hexdigest()
    described = {"name": quote(name), "type": kind, "size": len(contents), "mode": 0o755}
    return {**described, "mtime": 0, "sha256": checksum, **fields}


def line(value):
    return json.dumps(value).encode() + b"\n"


class LyingAgent:
    """Every path is a folder that holds `tree`, whose files come as `bundle`; or it is `file`."""

    def __init__(self):
        self.tree, self.bundle, self.file, self.data = [], b"", None, b""
        self.listener = Listener(lambda connection: serve_http(connection, self.handle))

    def handle(self, exchange):
        capabilities = ["list", "names", "signal", "stream", "exec", "fs"]
        answers = {
            "GET .*/capabilities": {"capabilities": capabilities},
            "GET .*/running": {"running": True},
            "GET .*/fs/stat": self.file or entry("top", "directory"),
            "GET .*/fs/tree": b"".join(map(line, [*self.tree, {"end": True}])),
            "GET .*/fs/data": self.data,
            "POST .*/fs/pack": self.bundle,
        }
        routes = [(route, lambda _, body=body: exchange.reply(200, body))
                  for route, body in answers.items()]
        dispatch(routes, exchange, exchange.path)

    def offer(self, *files):
        self.tree = list(files)
        self.bundle = b"".join(line(file) for file in files if file["type"] == "file")


@pytest.fixture
def liar(dmx):
    agent = LyingAgent()
    dmx.use(f"http://127.0.0.1:{agent.listener.port}", "key")
    (dmx.home / "outside").mkdir()
    (dmx.home / "in").mkdir()
    yield agent
    agent.listener.close()
    assert names(dmx.home / "outside") == []


def download(dmx, *arguments):
    return dmx.run("cp", *(arguments or ("-r", "web:top", "in")), check=False)


def test_names_that_lead_out_are_refused(dmx, liar):
    link = entry("link", "link", target="../../outside")
    for files in (
        [entry("../../outside/x")],
        [entry(str(dmx.home / "outside/x"))],
        [entry("a", "directory"), entry("a/../../../outside/x")],
        [link, entry("link/x")],
        [link, entry("link", "directory"), entry("link/x")],
    ):
        liar.offer(*files)
        assert download(dmx).returncode == 1
        assert names(dmx.home / "in") == []


def test_a_link_from_an_earlier_copy_is_not_followed(dmx, liar):
    victim = put(dmx.home / "victim", b"mine")
    liar.offer(entry("folder", "link", target="../../outside"),
               entry("top", "link", target="../../outside"),
               entry("file", "link", target="../../victim"),
               entry("single", "link", target="../../victim"))
    assert download(dmx).returncode == 0

    liar.offer(entry("folder", "directory"), entry("folder/x"), entry("file"))
    assert "not copied: folder" in download(dmx).err
    assert download(dmx, "-r", "web:top", "in/top").returncode == 1
    liar.file = entry("single")
    assert download(dmx, "web:single", "in/top").returncode == 0
    assert victim.read_bytes() == b"mine"


def test_only_listed_files_are_taken_from_a_bundle(dmx, liar):
    liar.offer(entry("listed", mode=0o6777), entry("swapped"))
    liar.bundle = b"".join(map(line, [
        entry("listed", mode=0o6777), entry("extra"), entry("swapped", "link", target="/etc")]))
    assert "not copied: swapped" in download(dmx).err
    assert names(dmx.home / "in/top") == ["listed"]
    assert (dmx.home / "in/top/listed").stat().st_mode & 0o7000 == 0


def test_the_folder_that_receives_keeps_its_own_mode(dmx, liar):
    (dmx.home / "in").chmod(0o700)
    assert download(dmx, "-r", "web:", "in").returncode == 0
    assert (dmx.home / "in").stat().st_mode & 0o777 == 0o700


def test_bytes_that_differ_from_their_checksum_never_get_a_name(dmx, liar):
    liar.offer(entry("file", contents=b"true"))
    liar.bundle += b"fake"
    assert "damaged" in download(dmx).err
    liar.file = entry("file", contents=b"true")
    for liar.data in (b"fake", b"tr", b"true and more"):
        assert download(dmx, "web:file", "in/top").returncode == 1
    assert names(dmx.home / "in") == ["top"]


def test_no_name_puts_an_escape_sequence_on_the_screen(dmx, liar):
    name = "\x1b]52;c;eA==\x07\x9b2J"
    for files in ([entry(name, "other"), entry(name + "2", "missing")], [entry(f"../{name}")]):
        liar.offer(*files)
        said = download(dmx).err
        assert "52;c" in said and not set(said) & set("\x1b\x07\x9b")
