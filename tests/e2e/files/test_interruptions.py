"""Cut links, killed clients, cancels and full disks."""

import fcntl
import signal
import subprocess
import threading

import pytest

from e2e.files.conftest import tools_without
from e2e.files.helpers import MIB, PIECE, Box, names, noise, put
from support import container
from support.bridge.front import Bridge
from support.endpoint import sandbox_id
from support.installation import DUNEMUX
from support.relay import DOWN, UP, Relay
from support.waiting import PATIENCE, wait_until

SIZE = 3 * PIECE + 5


class Crossing:
    """A large file on its way, through a relay, to replace an old one."""

    def __init__(self, box, relay, direction):
        self.box, self.relay, self.direction = box, relay, direction
        near, far = (box.here, box.files) if direction == UP else (box.files, box.here)
        self.source = put(near / "new", noise(SIZE))
        self.target = put(far / "old", b"old")
        self.operands = ("new", box("old")) if direction == UP else (box("new"), "old")

    def start_and_break(self):
        """Starts the copy, and takes the link down once more than two pieces are over."""
        self.relay.cut_after(2 * PIECE + MIB, self.direction, websocket=False)
        child = self.box.dmx.start("cp", *self.operands)
        wait_until(lambda: self.relay.refused > 0)
        return child

    def assert_arrived(self):
        assert self.target.read_bytes() == self.source.read_bytes()


class BreakingRelay(Relay):
    """A planned cut takes the whole link down."""

    def _find_cut(self, data, direction, websocket):
        end = super()._find_cut(data, direction, websocket)
        if end is not None:
            self.refuse()
            self.cut()
        return end


@pytest.fixture(params=[UP, DOWN])
def crossing(request, dmx, server):
    with BreakingRelay(server.port) as relay:
        yield Crossing(Box(dmx, server, url=relay.url), relay, request.param)


def test_a_cut_link_resumes_by_itself(crossing):
    relay = crossing.relay
    child = crossing.start_and_break()
    assert crossing.target.read_bytes() == b"old"
    before = relay.passed[crossing.direction]
    relay.resume()
    assert child.wait(PATIENCE) == 0, child.stderr.read()
    crossing.assert_arrived()
    assert relay.passed[crossing.direction] - before < 2 * PIECE


@pytest.mark.parametrize("server", ["agent", "bridge"], indirect=True)
def test_a_killed_client_resumes_when_run_again(crossing):
    relay = crossing.relay
    child = crossing.start_and_break()
    if crossing.direction == DOWN:
        # The client finds the link down before it has written all that came.
        folder = crossing.target.parent
        wait_until(lambda: any(part.stat().st_size > PIECE + MIB
                               for part in folder.glob(".dunemux*")))
    child.kill()
    child.wait()
    assert crossing.target.read_bytes() == b"old"
    before = relay.passed[crossing.direction]
    relay.resume()
    crossing.box.cp(*crossing.operands)
    crossing.assert_arrived()
    assert relay.passed[crossing.direction] - before < 2 * PIECE
    assert [*crossing.target.parent.glob(".dunemux*")] == []


def test_a_download_clears_away_what_others_left_a_day_ago(agent_box):
    box = agent_box
    abandoned, recent, held = (put(box.here / f".dunemux-tmp-{digit * 32}") for digit in "012")
    recent.touch()
    put(box.files / "file")
    with held.open() as in_use:
        fcntl.flock(in_use, fcntl.LOCK_EX)
        box.cp(box("file"), ".")
    assert sorted(box.litter()) == [recent, held]


@pytest.mark.parametrize("server", ["agent"], indirect=True)
def test_what_is_left_of_another_version_is_not_built_on(crossing):
    child = crossing.start_and_break()
    child.kill()
    child.wait()
    crossing.relay.resume()
    put(crossing.source, noise(SIZE, seed=2))
    crossing.box.cp(*crossing.operands)
    crossing.assert_arrived()


@pytest.mark.parametrize("direction", [UP, DOWN])
def test_a_link_that_never_lasts_for_a_whole_piece_gets_a_file_through(dmx, agent, direction):
    with Relay(agent.port) as relay:
        crossing = Crossing(Box(dmx, agent, url=relay.url), relay, direction)
        put(crossing.source, noise(2 * MIB))
        for _ in range(100):
            relay.cut_after(MIB, direction, websocket=False)
        crossing.box.cp(*crossing.operands)
        crossing.assert_arrived()
        assert relay.cuts > 1


def hold(bridge, pattern):
    """Holds the next such request. Returns the events of its arrival and its release."""
    arrived, released = threading.Event(), threading.Event()

    def handler(exchange):
        arrived.set()
        released.wait(PATIENCE)

    bridge.intercept(pattern, handler)
    return arrived, released


@pytest.mark.parametrize("direction", [UP, DOWN])
def test_ctrl_c_leaves_the_old_file_and_nothing_else(dmx, bridge, direction):
    crossing = Crossing(Box(dmx, bridge), None, direction)
    arrived, released = hold(bridge, f"PUT .*/{PIECE}$" if direction == UP else r"GET .*\.gz$")
    child = dmx.start("cp", *crossing.operands)
    assert arrived.wait(PATIENCE) and crossing.box.litter() != []
    child.send_signal(signal.SIGINT)
    assert child.wait(PATIENCE) == -signal.SIGINT
    released.set()
    assert crossing.target.read_bytes() == b"old"
    assert crossing.box.litter() == []


def test_ctrl_c_is_heard_while_standard_input_is_silent(agent_box):
    child = agent_box.dmx.start("cp", "-", agent_box("piped"))
    child.stdin.write(noise(PIECE + 1))
    wait_until(agent_box.litter)
    child.send_signal(signal.SIGINT)
    assert child.wait(PATIENCE) == -signal.SIGINT
    assert names(agent_box.files) == []


def test_a_commit_whose_answer_is_lost_is_not_taken_for_a_failure(dmx, agent):
    with Relay(agent.port) as relay:
        box = Box(dmx, agent, url=relay.url)
        relay.cut_at(rb"HTTP/1.1 204", websocket=False)
        box.cp("-", box("piped"), input=b"once only")
        assert relay.cuts == 1 and (box.files / "piped").read_bytes() == b"once only"


def test_a_piece_that_is_altered_on_its_way_is_sent_again(dmx, bridge):
    def alter(exchange):
        exchange.body = b"X" + exchange.body[1:]
        bridge.route(exchange)

    box = Box(dmx, bridge)
    put(box.here / "file", b"sound")
    bridge.intercept("PUT ", alter)
    box.cp("file", box())
    assert (box.files / "file").read_bytes() == b"sound"

    put(box.here / "file", b"newer")
    bridge.intercept("PUT ", alter, times=100)
    assert "checksum" in box.refused("file", box())
    assert (box.files / "file").read_bytes() == b"sound" and box.litter() == []


@pytest.mark.parametrize(
    "answer, complaint",
    [("Bad gateway", "stopped during the copy"), ({"error": "interrupted"}, "interrupted")],
)
def test_a_sandbox_that_is_lost_during_a_copy_is_not_started_again(dmx, bridge, answer, complaint):
    def lose(exchange):
        bridge.lose(sandbox_id(box.name))
        exchange.reply(502, answer)

    box = Box(dmx, bridge)
    put(box.here / "file", noise(PIECE + 1))
    bridge.intercept(f"PUT .*/{PIECE}$", lose)
    assert complaint in box.refused("file", box())
    assert len(bridge.starts) == 1


SMALL_DISK = ["--size", str(MIB), "--tmpfs"]


@pytest.mark.parametrize("kind", ["agent", "bridge"])
def test_a_full_disk_in_the_sandbox_leaves_the_old_file(request, dmx, monkeypatch, kind):
    monkeypatch.setattr(container, "_ROOT", [*container._ROOT, *SMALL_DISK, "/small"])
    box = Box(dmx, request.getfixturevalue(kind))
    box.sh("printf old >/small/file")
    put(box.here / "tree/file", noise(2 * MIB))
    assert "No space left" in box.refused("tree/file", box("/small"))
    said = box.refused("-r", "tree/.", box("/small"))
    assert "No space left" in said and "not copied: file" in said
    assert box.sh("ls -A /small; cat /small/file") == b"file\nold"
    assert box.litter() == []


def test_a_full_disk_here_leaves_the_old_file(agent_box):
    box = agent_box
    put(box.files / "tree/file", noise(2 * MIB))
    small = box.here / "small"
    script = """cd "$1" && printf old >file
        "$0" cp "$2/file" .; "$0" cp -r "$2/." .; "$0" backup "${2%%:*}" file; ls -A; cat file"""
    result = subprocess.run(
        ["bwrap", "--dev-bind", "/", "/", *SMALL_DISK, small]
        + ["sh", "-c", script, DUNEMUX, small, box("tree")],
        env=box.dmx.env, capture_output=True, text=True, timeout=PATIENCE,
    )
    assert result.stderr.count("No space left") == 3
    assert result.stdout == "file\nold"


def test_progress_shows_on_a_terminal_and_nowhere_else(dmx, bridge, tmux):
    box = Box(dmx, bridge)
    put(box.here / "data.bin", noise(2 * PIECE))
    arrived, released = hold(bridge, f"PUT .*/{PIECE}$")
    window = tmux.open(f"cd; dunemux cp data.bin {box.name}:; echo status $?; cat")
    assert arrived.wait(PATIENCE)
    window.wait_for("of 8.0 MiB")
    released.set()
    window.wait_for("status 0")
    assert box.cp("data.bin", box()).err == ""


class StallingRelay(Relay):
    """A planned cut holds that one connection instead, until `released`."""

    def __init__(self, port):
        super().__init__(port)
        self.stalled, self.released = threading.Event(), threading.Event()

    def _find_cut(self, data, direction, websocket):
        if super()._find_cut(data, direction, websocket) is not None:
            self.stalled.set()
            self.released.wait(PATIENCE)


@pytest.mark.parametrize("size, stalls_after", [(3 * MIB, 2 * MIB), (SIZE, PIECE + 2 * MIB)])
def test_of_overlapping_uploads_one_whole_version_wins(dmx, server, size, stalls_after):
    with StallingRelay(server.port) as relay:
        box = Box(dmx, server, url=relay.url)
        old, new = noise(size, 1), noise(size, 2)
        put(box.here / "app", old)
        relay.cut_after(stalls_after, UP, websocket=False)
        first = dmx.start("cp", "app", box())
        assert relay.stalled.wait(PATIENCE)
        put(box.here / "rebuilt", new).replace(box.here / "app")
        box.cp("app", box())
        with (box.files / "app").open("rb") as committed:
            relay.released.set()
            assert first.wait(PATIENCE) == 0, first.stderr.read()
            assert committed.read() == new
        assert (box.files / "app").read_bytes() in (old, new)
        assert box.litter() == []


def test_the_same_upload_several_times_at_once_succeeds_every_time(box):
    put(box.here / "tree/large", noise(SIZE))
    for number in range(50):
        put(box.here / f"tree/{number}", noise(50_000, number))
    copies = [box.dmx.start("cp", "-r", "tree/.", box()) for _ in range(3)]
    assert [(copy.wait(PATIENCE), copy.stderr.read()) for copy in copies] == [(0, b"")] * 3
    for source in (box.here / "tree").iterdir():
        assert (box.files / source.name).read_bytes() == source.read_bytes()


def tools_with_script(folder, name, script):
    tools = tools_without(folder, name)
    put(tools / name, f"#!/bin/sh\n{script}\n".encode()).chmod(0o755)
    return tools


def test_an_upload_starts_anew_if_another_takes_the_pieces_that_it_resumes_from(dmx, tmp_path):
    steal = 'if rm rival 2>/dev/null; then rm -r .dunemux-tmp-*/; exit 1; fi; exec busybox cat "$@"'
    tools = tools_with_script(tmp_path / "tools", "cat", steal)
    with Bridge(tmp_path / "bridge", tools=tools) as bridge:
        crossing = Crossing(Box(dmx, bridge), None, UP)
        arrived, released = hold(bridge, f"PUT .*/{2 * PIECE}$")
        first = dmx.start("cp", *crossing.operands)
        assert arrived.wait(PATIENCE)
        first.kill()
        first.wait()
        released.set()
        rival = put(crossing.box.files / "rival")
        crossing.box.cp(*crossing.operands)
        crossing.assert_arrived()
        assert not rival.exists()


def test_a_download_leaves_nothing_though_its_helper_misses_a_signal(dmx, tmp_path):
    """A shell's child does so if the signal comes before it has begun to run."""
    tools = tools_with_script(tmp_path / "tools", "sleep", 'trap "" TERM; exec busybox sleep "$@"')
    with Bridge(tmp_path / "bridge", tools=tools) as bridge:
        crossing = Crossing(Box(dmx, bridge), None, DOWN)
        crossing.box.cp(*crossing.operands)
        crossing.assert_arrived()
        assert crossing.box.litter() == []
