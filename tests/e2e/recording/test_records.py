"""What sessions have shown outlives their sandbox's stop, and can be read, played and searched."""

import json
import os
import shutil
import signal
import tarfile
from datetime import datetime, timezone
from pathlib import Path

import pytest

from e2e.recording.test_recording import output_of, read_cast
from support import container
from support.agent import Agent
from support.waiting import wait_until

ERASED = r"printf '\033[?1049hpassing thought'; read _; printf '\033[2J\033[Hlater'; exec cat"


def records_of(dmx, sandbox="web"):
    return dmx.root / "data/dunemux/sandboxes" / sandbox / "records"


def start(dmx, target, script, until, *flags):
    dmx.run("new", target, "-d", *flags, "--", "sh", "-c", script)
    dmx.run("wait", target, "--text", until)


def run_process(dmx, sandbox, name, script):
    target = dmx.run("exec", sandbox, "-d", "--", "sh", "-c", script).out.strip()
    dmx.run("wait", target, "--exit", check=False)
    dmx.run("rename", target, name)


def stop(dmx, sandbox="web"):
    dmx.run("stop", sandbox, "--yes")


def jobs(dmx, sandbox="web"):
    return {job["name"]: job for job in dmx.json("ls", sandbox)}


def check_the_night(dmx, sandbox):
    listed = jobs(dmx, sandbox)
    assert [listed[name]["exit_code"] for name in ("agent", "build")] == [None, 3]
    assert listed["agent"]["state"] == "exited" and listed["agent"]["from_record"]
    assert listed["agent"]["command"] == ["sh", "-c", "seq 500; exec cat"]
    history = dmx.run("capture", f"{sandbox}/agent", "--history").out
    assert history.split() == [str(number) for number in range(1, 501)]
    logs = dmx.run("logs", f"{sandbox}/build")
    assert (logs.out, logs.err) == ("out\n", "err\n")
    assert dmx.run("wait", f"{sandbox}/build", "--exit", check=False).returncode == 3
    cut_off = dmx.run("wait", f"{sandbox}/agent", "--exit", check=False)
    assert cut_off.returncode == 125 and "until its sandbox stopped" in cut_off.err
    dmx.run("record", f"{sandbox}/agent", "night.cast", "--past", "--force")
    assert "1\r\n2\r\n" in output_of(dmx.home / "night.cast")


@pytest.mark.parametrize("endpoint", ["local", "ssh", "worker"], indirect=True)
def test_output_names_and_exits_outlive_a_stop(dmx, endpoint):
    box = endpoint.sandbox
    start(dmx, f"{box}/first", "seq 500; exec cat", "^500")
    dmx.run("rename", f"{box}/first", "agent")
    run_process(dmx, box, "build", "echo out; echo err >&2; exit 3")
    dmx.run("snapshot", "save", box, "morning")
    stop(dmx, box)
    if endpoint.kind != "worker":
        check_the_night(dmx, box)
        assert dmx.json("ls")[0]["state"] == "stopped"
    dmx.run("new", f"{box}/next", "-d")
    check_the_night(dmx, box)

    dmx.run("new", "fork/only", "-d", "--from", "morning")
    assert list(jobs(dmx, "fork")) == ["only"]
    found = dmx.run("exec", "fork", "--", "sh", "-c",
                    "grep -rl 'seq 50[0]' /var/lib/dunemux /run/dunemux/records; true")
    assert found.out == ""


def test_a_crash_loses_only_what_was_not_yet_written(dmx):
    start(dmx, "web/agent", "echo before the crash; exec cat", "before")
    wait_until(lambda: any(b"before the crash\r\n" in path.read_bytes()
                           for path in records_of(dmx).glob("*.lz4")))
    run = json.loads((records_of(dmx).parent / "run.json").read_text())
    os.kill(run["agent"]["pid"], signal.SIGKILL)
    wait_until(lambda: dmx.json("ls")[0]["state"] == "stopped")
    assert dmx.run("capture", "web/agent").out == "before the crash\n"


def test_an_earlier_run_takes_no_name_or_number_from_a_new_one(dmx):
    start(dmx, "web", "echo old; exec cat", "old")
    old = jobs(dmx)["1"]["id"]
    stop(dmx)
    dmx.run("new", "web", "-d", "--", "echo", "new")
    dmx.run("wait", "web/1", "--exit")
    assert dmx.run("capture", "web").out == "new\n"
    assert dmx.run("capture", f"web/{old}").out == "old\n"


def test_a_night_may_end_more_sessions_than_an_agent_otherwise_keeps(dmx):
    for number in range(30):
        dmx.run("new", f"web/task-{number}", "-d", "--", "echo", str(number))
    stop(dmx)
    run_process(dmx, "web", "morning", "true")
    assert dmx.run("capture", "web/task-0").out == "0\n"


def test_records_are_private_hold_no_keystrokes_and_go_when_told(dmx):
    start(dmx, "web/agent", "stty -echo; echo ready; read _; echo taken; exec cat", "ready")
    dmx.run("send", "web/agent", "--enter", "hunter2")
    dmx.run("wait", "web/agent", "--text", "taken")
    dmx.run("record", "web/agent", "past.cast", "--past")
    assert "hunter2" not in output_of(dmx.home / "past.cast")
    files = list(records_of(dmx).iterdir())
    assert len(files) == 2 and {path.stat().st_mode & 0o777 for path in files} == {0o600}
    assert not any(b"hunter2" in path.read_bytes() for path in files)
    dmx.run("backup", "web", "web.tar")
    with tarfile.open(dmx.home / "web.tar") as backup:
        assert not [name for name in backup.getnames() if name.endswith((".lz4", ".json"))]

    dmx.run("kill", "web/agent")
    wait_until(lambda: not list(records_of(dmx).iterdir()))
    start(dmx, "web/other", "echo up; exec cat", "up")
    start(dmx, "web/third", "echo up; exec cat", "up")
    stop(dmx)
    dmx.run("kill", "web/other")
    assert list(jobs(dmx)) == ["third"] and len(list(records_of(dmx).iterdir())) == 2
    dmx.run("rm", "web", "--yes")
    assert not records_of(dmx).parent.exists()


def test_with_records_off_nothing_is_written_and_the_past_comes_from_memory(dmx):
    start(dmx, "web/agent", "echo in memory; exec cat", "memory", "--record", "off")
    assert "in memory" in dmx.run("search", "web", "memory").out
    stop(dmx)
    assert jobs(dmx) == {} and not list(records_of(dmx).iterdir())


def test_a_flood_keeps_its_start_and_its_end_and_marks_the_gap(dmx):
    start(dmx, "web/night", "echo quiet night; exec cat", "quiet", "--record", "1M")
    start(dmx, "web/flood", "echo first; seq 400000; echo last; exec cat", "^last")
    run_process(dmx, "web", "job", "seq 400000")
    stop(dmx)
    assert sum(path.stat().st_size for path in records_of(dmx).glob("*.lz4")) <= 1 << 20
    assert dmx.run("capture", "web/night").out == "quiet night\n"
    history = dmx.run("capture", "web/flood", "--history").out
    assert "of output is left out here" in history and history.endswith("400000\nlast\n")
    dmx.run("record", "web/flood", "flood.cast", "--past")
    assert "first\r\n1\r\n" in output_of(dmx.home / "flood.cast")
    assert any(text.startswith("gap:") for _, code, text in read_cast(dmx.home / "flood.cast")[1:]
               if code == "m")
    logs = dmx.run("logs", "web/job")
    assert logs.out.startswith("1\n2\n") and logs.out.endswith("399999\n400000\n") and logs.err


def test_a_full_disk_stops_the_record_says_so_and_spares_the_session(dmx, tmp_path, monkeypatch):
    small = ["--size", str(1 << 20), "--tmpfs", "/small", "--setenv", "DUNEMUX_RECORDS", "/small/r"]
    monkeypatch.setattr(container, "_ROOT", [*container._ROOT, *small])
    with Agent(tmp_path) as agent:
        dmx.use(agent.url, agent.key)
        start(dmx, "default/agent", "echo ready; exec cat", "ready")
        dmx.run("search", "default/agent", "ready")
        dmx.run("exec", "default", "--", "sh", "-c", "cat /dev/zero >/small/filler; true")
        dmx.run("send", "default/agent", "--enter", "while full")
        wait_until(lambda: "No space left" in dmx.run("ls", "default").err)
        assert "while full" in dmx.run("capture", "default/agent").out

        dmx.run("exec", "default", "--", "rm", "/small/filler")
        dmx.run("send", "default/agent", "--enter", "room again")
        wait_until(lambda: jobs(dmx, "default")["agent"]["record_error"] is None)
        dmx.run("search", "default/agent", "room again")


def test_what_a_sandbox_plants_among_its_records_is_not_followed(dmx):
    start(dmx, "other/secret", "echo private; exec cat", "private")
    start(dmx, "web/agent", "echo own; exec cat", "own")
    stop(dmx, "*")
    own = jobs(dmx)["agent"]["id"]
    for path in records_of(dmx, "other").iterdir():
        (records_of(dmx) / path.name).symlink_to(path)
        if path.suffix == ".lz4":
            (records_of(dmx) / f"{own}.999999999999990.lz4").symlink_to(path)
    os.mkfifo(records_of(dmx) / "pipe.json")
    os.mkfifo(records_of(dmx) / f"{own}.999999999999991.lz4")
    (records_of(dmx) / f"{own}.999999999999992.lz4").write_bytes(b"\x04\x22\x4d\x18nonsense")
    with open(records_of(dmx) / f"{own}.999999999999993.lz4", "wb") as sparse:
        sparse.truncate(1 << 40)
    assert list(jobs(dmx)) == ["agent"]
    assert dmx.run("capture", "web/agent", "--history").out == "own\n"


def test_a_newer_record_is_reported_and_left_alone(dmx):
    start(dmx, "web/agent", "echo up; exec cat", "up")
    stop(dmx)
    (description,) = records_of(dmx).glob("*.json")
    description.write_text('{"version": 2}')
    assert "newer dunemux" in dmx.run("ls", "web", check=False).err
    start(dmx, "web/next", "echo up; exec cat", "up")
    assert "newer dunemux" in jobs(dmx)["next"]["record_error"]
    assert description.read_text() == '{"version": 2}'


@pytest.mark.parametrize("sample", sorted((Path(__file__).parent / "samples").iterdir()),
                         ids=lambda sample: sample.name)
def test_records_of_every_version_are_read(dmx, sample):
    """Add a sample for each new version; never edit one."""
    dmx.run("new", "web", "-d", "--record", "off")
    stop(dmx)
    shutil.copytree(sample, records_of(dmx), dirs_exist_ok=True)
    check_the_night(dmx, "web")
    dmx.run("new", "web/next", "-d")
    check_the_night(dmx, "web")


@pytest.fixture
def erased(dmx):
    start(dmx, "web/agent", ERASED, "passing")
    dmx.run("send", "web/agent", "--enter", "")
    dmx.run("wait", "web/agent", "--text", "later")


def test_search_finds_what_was_erased_with_its_time(dmx, erased):
    stop(dmx)
    (hit,) = dmx.json("search", "w*", "--regex", "pass.ng")
    assert (hit["target"], hit["line"]) == ("web/agent", "passing thought")
    shown = datetime.fromisoformat(hit["time"].replace("Z", "+00:00"))
    assert 0 <= (datetime.now(timezone.utc) - shown).total_seconds() < 600
    missing = dmx.run("search", "web/agent", "Passing", check=False)
    assert (missing.returncode, missing.out) == (1, "")


def test_play_takes_a_target(dmx, tmux, erased):
    stop(dmx)
    assert "later" in tmux.open("dunemux play web/agent").wait_for("The end")


def test_the_panes_search_offers_the_record_of_a_stopped_session(dmx, tmux, erased):
    stop(dmx)
    window = tmux.open("dunemux attach web/agent", cols=120)
    window.wait_for("run it again")
    window.prefix("/")
    window.type("passing th")
    window.wait_for("Enter searches the past")
    window.keys("Enter")
    window.wait_for("web/agent  passing thought")
    window.keys("Enter")
    window.wait_for(lambda screen: "passing thought" in screen and "paused" in screen.lower())


def test_a_restored_pane_shows_its_last_screen_and_runs_the_command_again(dmx, tmux):
    start(dmx, "web/agent", "echo x >>runs; echo run $(wc -l <runs); exec cat", "run 1")
    window = tmux.open("dunemux attach web/agent; echo left", cols=120)
    window.wait_for("run 1")
    window.prefix("d")
    window.wait_for("left")
    stop(dmx)
    window = tmux.open("dunemux", cols=120)
    assert "run 1" in window.wait_for("Enter run it again")
    assert dmx.json("ls")[0]["state"] == "stopped"
    window.keys("Enter")
    window.wait_for("run 2")
    assert jobs(dmx)["agent"]["state"] == "running"
    stop(dmx)
    window.wait_for("run it again")
