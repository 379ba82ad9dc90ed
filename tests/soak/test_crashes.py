"""After kill -9 at any moment, or a full disk, every stored file opens and nothing is orphaned."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from e2e.local.helpers import Sandboxes, processes_with
from soak.plan import KILLS, SEED
from support.installation import DUNEMUX
from support.waiting import PATIENCE, wait_until


def changes(bridge):
    """Commands that write each kind of stored file, in an order in which they can succeed."""
    return [
        f"endpoint add prod {bridge.url} --key-stdin",
        "endpoint use prod",
        "new web@prod/one -d -- cat",
        "rename web@prod/one two",
        "kill web@prod/two",
        "endpoint rm prod",
        "new box@local -d -- cat",
        "snapshot save box@local base",
        "stop box@local --yes",
        "new fork@local -d --from base -- cat",
        "rm fork@local --yes",
        "-e local snapshot rm base",
    ]


def is_whole(path):
    try:
        return json.loads(path.read_text())["version"] >= 1
    except ValueError:
        return False


def assert_files_open(root):
    for path in root.glob("[ds]*/dunemux/**/*.json"):
        if path.parent.name == "records":  # which an agent that runs may be writing, in place
            wait_until(lambda: is_whole(path), path)
        elif "system" not in path.relative_to(root).parts:  # the copy of /etc
            assert is_whole(path), path


def assert_listings_work(run):
    for listing in ("endpoint ls", "-e local ls", "-e local snapshot ls"):
        result = run(listing)
        assert (result.returncode, result.stderr) == (0, b""), listing


@pytest.fixture
def run(dmx, bridge):
    dmx.env["DUNEMUX_PASSPHRASE"] = "open sesame"
    return lambda command: dmx.run(*command.split(), input=bridge.key.encode(), check=False)


def test_a_client_killed_at_any_moment_damages_and_orphans_nothing(dmx, bridge, run):
    chance, commands, durations = random.Random(SEED), changes(bridge), {}
    for command in commands:
        started = time.monotonic()
        assert run(command).returncode == 0, command
        durations[command] = time.monotonic() - started

    key_file = dmx.home / "key"
    key_file.write_text(bridge.key)
    for number in range(KILLS):
        command = commands[number % len(commands)]
        with open(key_file) as key:
            client = dmx.start(*command.split(), stdin=key)
        time.sleep(chance.uniform(0.2, 1) * durations[command])
        client.kill()
        client.wait()
        assert_files_open(dmx.root)
        # It may have been done already. Half a fork is refused, and removed by the next command.
        again = run(command)
        assert again.returncode in (0, 1) and "damaged" not in again.err, (command, again.err)

    run("rm *@local --yes")
    assert_listings_work(run)
    for name in ("box", "fork"):
        assert processes_with(str(Sandboxes(dmx).folder(name) / "home")) == []


def test_an_agent_killed_during_an_upload_leaves_the_old_file_or_the_new(dmx):
    chance, boxes = random.Random(SEED), Sandboxes(dmx)
    source, stored = dmx.home / "source", boxes.folder("box") / "workspace/file"
    boxes.new("box")
    source.write_bytes(chance.randbytes(5 << 20))
    started = time.monotonic()
    dmx.run("cp", source, "box:file")
    duration = time.monotonic() - started

    for _ in range(KILLS // 3):
        old, new = source.read_bytes(), chance.randbytes(5 << 20)
        source.write_bytes(new)
        agent = json.loads((boxes.folder("box") / "run.json").read_text())["agent"]["pid"]
        copy = dmx.start("cp", source, "box:file")
        time.sleep(chance.uniform(0.2, 1) * duration)
        os.kill(agent, signal.SIGKILL)
        status = copy.wait(PATIENCE)
        assert stored.read_bytes() in ([new] if status == 0 else [old, new]) and status in (0, 1)
        wait_until(lambda: not os.path.exists(f"/proc/{agent}/fd/0"))
        boxes.new("box")
        dmx.run("cp", source, "box:file")
        assert stored.read_bytes() == new


@pytest.fixture
def small_disk(dmx, bridge, run):
    """Puts the state and data on a small filesystem. Gives its root, and a `run` that sees it."""
    disk = dmx.root / "disk"
    disk.mkdir()
    mount = 'mount -t tmpfs -o size=64m small "$0" && echo && read _'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, disk]
    env = {**dmx.env, "XDG_STATE_HOME": f"{disk}/state", "XDG_DATA_HOME": f"{disk}/data"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        enter = [shutil.which("nsenter"), f"--target={holder.pid}", "--preserve-credentials"]

        def run_inside(command):
            argv = [*enter, "--user", "--mount", DUNEMUX, *command.split()]
            options = {"input": bridge.key.encode(), "capture_output": True, "timeout": PATIENCE}
            return subprocess.run(argv, env=env, start_new_session=True, **options)

        yield Path(f"/proc/{holder.pid}/root{disk}"), run_inside
        run_inside("rm *@local --yes")


def test_a_full_disk_is_named_and_damages_nothing(bridge, small_disk):
    disk, run = small_disk
    for command in changes(bridge):
        with open(disk / "filler", "wb", buffering=0) as filler:
            filler.write(bytes(65 << 20))
        result = run(command)
        assert result.returncode == 0 or b"No space left" in result.stderr, (command, result)
        assert_files_open(disk)
        (disk / "filler").unlink()
        if result.returncode != 0:
            assert run(command).returncode == 0, command
    assert_listings_work(run)
