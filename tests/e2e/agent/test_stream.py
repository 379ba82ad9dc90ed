"""The extended stream: positions, input, sizes, holding back and queries."""

import hashlib
import http.client
import json
import random

import pytest

from support.waiting import PATIENCE, wait_until
from support.wire import Refused, Reply

# Asks for the cursor's position at each "?" typed, and shows all else that it reads in hex.
ASKER = r"""
stty raw -echo; printf ready
while IFS= read -rN1 key; do
    case $key in '?') printf '\e[6n<asked>';; .) printf '<done>';; *) printf '%02x' "'$key";; esac
done
"""
QUERY = b"\x1b[6n"


def flood(size):
    return f"head -c {size} /dev/zero"


def numbers(count):
    return b"".join(b"%d\r\n" % n for n in range(1, count + 1))


def test_a_first_connection_gets_ready_a_screen_and_live(client):
    stream = client.stream(client.script("read _", cols=90, rows=20))
    stream.until_frame("live")
    assert stream.ready == {
        "type": "ready", "stream": 1, "position": 0, "input": 0, "cols": 90, "rows": 20,
    }
    assert [frame["type"] for frame in stream.frames] == ["ready", "screen", "live"]
    assert stream.frames[1]["gap"] is False


def test_resuming_at_any_byte_loses_and_repeats_nothing(client):
    terminal = client.script("seq 1 100000", client="me")
    stream, output, rng = client.stream(terminal, client="me", view="raw"), b"", random.Random(3)
    while not stream.closed:
        keep = rng.randint(0, len(stream.output))
        output += stream.output[:keep]
        stream.drop()
        stream = client.stream(terminal, client="me", position=len(output))
        stream.until(lambda: len(stream.output) > 40000 or stream.closed)
    assert output + stream.output == numbers(100000)


def test_input_is_acknowledged_and_counted_across_connections(client):
    terminal = client.script("stty -echo; echo go; read line; echo \"<$line>\"")
    first = client.stream(terminal, client="me", view="raw")
    first.until_output(b"go")
    first.send(b"abc")
    assert first.until_frame("ack") == {"type": "ack", "input": 3}

    second = client.stream(terminal, client="me", position=first.position)
    assert second.ready["input"] == 3
    assert first.until_closed().code == 1001
    assert client.stream(terminal, client="other").ready["input"] == 0
    second.send(b"def\r")
    second.until_closed()
    assert b"<abcdef>" in second.output
    assert second.all("ack")[-1]["input"] == 7


def test_a_paste_within_the_window_arrives_whole_at_a_slow_reader(client, workspace):
    paste = random.Random(4).randbytes(3 << 20)
    script = (
        "stty raw -echo -iexten; mkfifo gate; echo go; read _ <gate;"
        f"head -c {len(paste)} | sha256sum"
    )
    stream = client.stream(client.script(script), client="me", view="raw")
    stream.until_output(b"go")

    def acknowledged():
        return max([0] + [frame["input"] for frame in stream.all("ack")])

    piece = 64 * 1024
    stream.send(paste[:8 * piece])
    stream.round_trip()
    assert acknowledged() == 0
    (workspace / "gate").write_text("\n")
    for offset in range(8 * piece, len(paste), piece):
        stream.until(lambda: offset + piece - acknowledged() <= 256 * 1024)
        stream.send(paste[offset:offset + piece])
    stream.until_output(hashlib.sha256(paste).hexdigest().encode())


def test_sizes_come_in_stream_order_and_the_last_typist_wins(client):
    terminal = client.script("stty -echo; echo go; while read _; do stty size; done")
    wide, narrow = (client.stream(terminal, client=name, view="raw") for name in "ab")
    wide.until_output(b"go")
    wide.send({"type": "resize", "cols": 120, "rows": 40})
    wide.until_frame("size")
    narrow.send({"type": "resize", "cols": 50, "rows": 5000})
    narrow.send(b"\r")
    wide.until_output(b"1000 50")
    wide.send(b"\r")
    wide.until_output(b"40 120\r\n")

    late = client.stream(terminal, view="raw")
    late.until_frame("live")
    assert (late.ready["cols"], late.ready["rows"]) == (80, 24)
    assert [frame["cols"] for frame in late.all("size")] == [120, 50, 120]
    assert late.position == wide.position == len(late.output) + 3


def test_a_read_only_client_changes_nothing(client):
    terminal = client.script("read line; echo \"<$line>\"; stty size")
    watcher = client.stream(terminal, readonly=1, view="raw", cols=9, rows=9)
    for message in (b"no\r", {"type": "resize", "cols": 7, "rows": 7}, {"type": "terminate"}):
        watcher.send(message)
    watcher.round_trip()
    assert watcher.ready["readonly"] is True
    typist = client.stream(terminal)
    typist.send(b"yes\r")
    watcher.until_closed()
    assert watcher.output == b"yes\r\n<yes>\r\n24 80\r\n"


def test_viewers_are_counted_and_only_type(client):
    terminal = client.script("read line; stty size; read _")
    presenter = client.stream(terminal, view="raw")
    viewer = client.stream(terminal, viewer=1)
    assert presenter.until_frame("viewers")["count"] == 1
    for message in ({"type": "resize", "cols": 7, "rows": 7}, {"type": "terminate"}, b"\r"):
        viewer.send(message)
    presenter.until_output(b"24 80")
    viewer.until_frame("live")
    assert not viewer.all("viewers")
    viewer.drop()
    presenter.until(lambda: presenter.all("viewers")[-1]["count"] == 0)


def test_a_client_that_is_behind_holds_the_program_back_and_misses_nothing(client, workspace):
    size = 6_000_000
    terminal = client.script(f"{flood(size)}; touch finished", client="me")
    stream = client.stream(terminal, client="me", view="raw", acknowledges=False)
    stream.until(lambda: len(stream.output) > 64 * 1024)
    for _ in range(20):
        stream.round_trip()
    assert len(stream.output) <= 128 * 1024
    assert not (workspace / "finished").exists()

    stream.acknowledges = True
    stream.acknowledge()
    stream.until_closed()
    assert (len(stream.output), stream.all("screen")) == (size, [])


def test_a_read_only_client_holds_nothing_back_and_gets_a_marked_gap(client):
    terminal = client.script(f"read _; {flood(16_000_000)}; printf 'the end'")
    stalled = client.stream(terminal, readonly=1, view="raw", acknowledges=False)
    typist = client.stream(terminal, acknowledges=False)
    typist.send(b"\r")
    typist.send({"type": "leave"})
    client.wait_for_exit(terminal)
    stalled.until_closed()
    screen = stalled.all("screen")[-1]
    assert screen["gap"] is True and b"the end" in screen["bytes"]
    assert stalled.position == 16_000_000 + len(b"\r\nthe end")


def test_a_position_from_the_future_is_refused(client):
    stream = client.stream(client.script("read _"), position=99)
    assert stream.until_closed().code == 1011
    assert "cursor" in stream.ready["message"]


@pytest.mark.parametrize(
    "query", [{"position": "-1"}, {"history": "x"}, {"view": "3d"}, {"client": "x" * 65}]
)
def test_a_bad_parameter_is_named(client, query):
    with pytest.raises(Refused) as refusal:
        client.stream(client.script("read _"), **query)
    assert refusal.value.reply.status == 400
    assert next(iter(query)) in refusal.value.reply.json()["error"]


def test_frames_from_a_later_release_are_ignored(client):
    stream = client.stream(client.script("read _"))
    stream.send({"type": "hologram"})
    stream.send(b"\r")
    stream.until_closed()
    assert not stream.all("error")


def test_with_no_client_the_agent_answers(client, workspace):
    script = r"stty -echo; printf '\e[3;7H\e[6n'; read -rdR answer; printf %s ${answer#??} >answer"
    client.wait_for_exit(client.script(script))
    assert (workspace / "answer").read_text() == "3;7"


def test_colour_queries_get_the_colours_that_a_client_told(client):
    script = r"""stty -echo; read _; printf '\e]11;?\a'; read -rN23 a; echo "<${a#*;}>" """
    stream = client.stream(client.script(script), view="raw")
    stream.send({"type": "colors", "background": 0x123456})
    stream.send(b"\r")
    stream.until_output(b"<rgb:1212/3434/5656>")


def attach(client, terminal, kind):
    if kind == "stock":
        return client.connect(terminal)
    options = {"tui": {}, "raw": {"answers": 1}, "watcher": {"answers": 1, "readonly": 1}}
    return client.stream(terminal, view="raw", **options[kind])


@pytest.mark.parametrize(
    "kinds, answerer",
    [
        (["tui"], None),
        (["tui", "tui", "watcher"], None),
        (["raw"], 0),
        (["stock"], 0),
        (["tui", "raw", "raw"], 1),
        (["tui", "watcher", "stock", "raw"], 2),
        (["stock", "raw", "tui"], 0),
        (["raw", "stock", "stock"], 0),
    ],
)
def test_a_query_gets_exactly_one_answer(client, kinds, answerer):
    terminal = client.script(ASKER)
    attached = [attach(client, terminal, kind) for kind in kinds]
    typist = attached[0]
    typist.until_output(b"ready")
    typist.send(b"?")
    for one in attached:
        one.until_output(b"<asked>")
    for index, (kind, one) in enumerate(zip(kinds, attached)):
        assert (QUERY in one.output) == (kind == "tui" or index == answerer), index

    typist.send(b".")
    typist.until_output(b"<done>")
    assert typist.output.count(b"\x1b[1;6R".hex().encode()) == (1 if answerer is None else 0)


def test_the_client_that_typed_last_takes_over_the_queries(client):
    terminal = client.script(ASKER)
    first, second = attach(client, terminal, "raw"), attach(client, terminal, "stock")
    second.until_output(b"ready")
    second.send(b"?")
    for one in (first, second):
        one.until_output(b"<asked>")
    assert QUERY in second.output and QUERY not in first.output
    assert first.all("skip") == [{"type": "skip", "byteLength": len(QUERY)}]


@pytest.mark.parametrize("kind", ["raw", "stock"])
def test_a_replayed_query_reaches_no_client_that_would_answer(client, workspace, kind):
    terminal = client.script(r"printf 'a\e[6nb'; touch asked; sleep 100")
    wait_until((workspace / "asked").exists)
    client.stream(terminal, view="raw").until_output(b"b")
    late = attach(client, terminal, kind)
    late.until_output(b"b")
    assert late.output.startswith(b"ab")


def test_exec_carries_stdin_and_both_outputs_exactly(client):
    data = random.Random(5).randbytes(9 << 20)
    argv = ["sh", "-c", "cat; echo done >&2; exit 4"]
    process = client.create("processes", argv=argv, stdin=True, client="me")["id"]
    stream = client.stream(process, "processes", client="me")
    piece = 128 * 1024
    for offset in range(0, len(data), piece):
        stream.send(data[offset:offset + piece])
        stream.until(lambda: len(stream.output) >= offset)
    stream.send({"type": "eof"})
    assert stream.until_frame("exit")["exit"]["code"] == 4
    assert stream.output == data and stream.errors == b"done\n"


def test_a_process_nobody_waited_for_says_what_was_lost(client):
    process = client.create("processes", argv=["head", "-c", "9000000", "/dev/zero"])["id"]
    client.wait_for_exit(process, "processes")
    stream = client.stream(process, "processes")
    stream.until_closed()
    (gap,) = stream.all("truncated")
    assert gap["position"] + len(stream.output) == 9000000


def test_a_followed_log_misses_nothing_of_a_flood(agent, client):
    script = "trap 'exec head -c 12000000 /dev/zero' USR1; echo go; while :; do sleep 1; done"
    process = client.create("processes", argv=["sh", "-c", script])["id"]
    connection = http.client.HTTPConnection("127.0.0.1", agent.port, timeout=PATIENCE)
    path = f"/v1/sandbox/box/processes/{process}/logs?follow=true"
    connection.request("GET", path, headers={"Authorization": f"Bearer {agent.key}"})
    response = connection.getresponse()
    assert b"stdout" in response.readline()
    client.request("POST", f"processes/{process}/kill", {"signal": 10})
    assert len(Reply(200, {}, response.read()).output()) == 12000000
    connection.close()


def test_the_past_is_a_recording(client):
    process = client.create("processes", argv=["echo", "hi"])["id"]
    client.wait_for_exit(process, "processes")
    lines = client.request("GET", f"processes/{process}/past").body.splitlines()
    header, *events = map(json.loads, lines)
    assert header["version"] == 2
    assert "".join(text for _, _, text in events) == "\x1b[20hhi\n"
    old = client.request("GET", f"terminals/{client.terminal()}/past?before=3600000")
    assert json.loads(old.body)["width"] == 80


def test_output_is_compressed_only_for_a_client_that_asks(client):
    terminal = client.script(flood(100_000))
    client.wait_for_exit(terminal)
    plain, packed = (client.stream(terminal, view="raw", **query) for query in ({}, {"lz4": 1}))
    for stream in (plain, packed):
        stream.until_closed()
    assert "lz4" not in plain.ready and len(plain.output) == 100_000
    assert packed.ready["lz4"] is True and packed.output[0] == 1 and len(packed.output) < 1000
