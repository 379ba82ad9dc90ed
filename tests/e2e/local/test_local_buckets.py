"""Buckets in local sandboxes, with real FUSE and with rclone as a real S3 server."""

import signal
import subprocess
import tarfile
from pathlib import Path

import pytest

from support.s3_server import KEY_ID, RCLONE, SECRET, S3Server, needs_fuse
from support.sshd import Sshd
from support.waiting import wait_until

pytestmark = [pytest.mark.slow, needs_fuse]


def mounts_of(dmx):
    lines = Path("/proc/self/mounts").read_text().splitlines()
    return [line.split()[1] for line in lines if line.startswith(f"dunemux-bucket {dmx.root}/")]


@pytest.fixture
def s3(dmx, tmp_path):
    server = S3Server(tmp_path / "s3")
    server.start()
    dmx.env.update(AWS_ACCESS_KEY_ID=KEY_ID, AWS_SECRET_ACCESS_KEY=SECRET)
    dmx.env["PATH"] = f"{Path(RCLONE).parent}:{dmx.env['PATH']}"
    try:
        dmx.run("new", "web/main", "-d", "--", "cat")
        yield server
    finally:
        server.stop()
        dmx.run("stop", "*", "--yes", check=False)
        left = mounts_of(dmx)
        for path in left:
            subprocess.run(["fusermount3", "-uz", path])
    assert not left


def mount(dmx, s3, *words, source="s3://photos", path="/data", **options):
    return dmx.run("mount", "web", source, path, "--url", s3.url, *words, **options)


def sh(dmx, script, **options):
    return dmx.run("exec", "web", "--", "sh", "-c", script, **options)


def test_a_running_sandbox_gets_a_bucket_and_loses_no_write(dmx, s3):
    mount(dmx, s3)
    assert [job["name"] for job in dmx.json("ls", "web")] == ["main"]
    assert "/data=s3://photos" in dmx.run("info", "web").out
    assert sh(dmx, "cat /data/2026/a.txt; echo 1 >/data/b; echo 2 >>/data/b").out == (
        "from the bucket"
    )
    assert dmx.json("mount", "web") == [
        {"path": "/data", "bucket": "photos", "prefix": None, "url": s3.url, "readOnly": False}
    ]
    dmx.run("unmount", "web", "/data")
    assert (s3.files / "b").read_text() == "1\n2\n"
    assert sh(dmx, "ls /data").out == ""
    assert sh(dmx, "touch /data/c", check=False).returncode != 0
    assert dmx.json("mount", "web") == mounts_of(dmx) == []


def test_it_comes_back_at_each_start(dmx, s3):
    mount(dmx, s3)
    sh(dmx, "head -c 20000000 /dev/zero >/data/large")
    dmx.run("stop", "web", "--yes")
    assert (s3.files / "large").stat().st_size == 20_000_000
    assert mounts_of(dmx) == []
    assert sh(dmx, "cat /data/2026/a.txt").out == "from the bucket"


def test_a_read_only_prefix_shows_no_more(dmx, s3):
    (s3.files / "other").write_text("")
    mount(dmx, s3, "--read-only", source="s3://photos/2026/", path="/mnt/deep/data")
    assert sh(dmx, "ls /mnt/deep/data").out == "a.txt\n"
    assert "Read-only" in sh(dmx, "rm /mnt/deep/data/a.txt", check=False).err


def test_the_keys_are_in_no_file_argv_or_environment(dmx, s3):
    mount(dmx, s3)
    inside = sh(dmx, "cat /proc/mounts /proc/[0-9]*/environ /proc/[0-9]*/cmdline; true").out
    assert "dunemux-bucket /data" in inside and SECRET not in inside
    (record,) = dmx.root.glob("data/dunemux/sandboxes/web/buckets/*/process")
    rclone = Path("/proc", record.read_text().split()[0])
    files = [path for path in (dmx.root / "data").rglob("*") if path.is_file()]
    for path in [rclone / "cmdline", rclone / "environ", *files]:
        assert SECRET.encode() not in path.read_bytes(), path


def test_each_failure_is_named_and_changes_nothing(dmx, s3):
    def failure(**options):
        result = mount(dmx, s3, check=False, **options)
        assert result.returncode != 0
        return result.err

    assert "were refused" in failure(env={"AWS_SECRET_ACCESS_KEY": "wrong-secret-0123456"})
    assert "were refused" in failure(env={"AWS_ACCESS_KEY_ID": "wrong-key-id-0123456"})
    assert 'no bucket "fotos"' in failure(source="s3://fotos")
    sh(dmx, "mkdir full; touch full/file; ln -s /etc link")
    assert "not empty" in failure(path="/workspace/full")
    assert "no link" in failure(path="/workspace/link/data")
    s3.stop()
    assert "connection refused" in failure()
    assert dmx.json("mount", "web") == mounts_of(dmx) == []


def test_backup_snapshots_and_rm_never_enter_it(dmx, s3):
    mount(dmx, s3, path="/workspace/data")
    sh(dmx, "touch own")
    dmx.run("backup", "web", "web.tar")
    with tarfile.open(dmx.home / "web.tar") as backup:
        assert {Path(name).name for name in backup.getnames()} - {""} == {"data", "own"}
    dmx.run("snapshot", "save", "web", "saved")
    assert not list((dmx.root / "data/dunemux/snapshots").rglob("a.txt"))
    dmx.run("rm", "web", "--yes")
    assert (s3.files / "2026/a.txt").exists()
    assert not (dmx.root / "data/dunemux/sandboxes/web").exists()


def test_diff_never_enters_it(dmx, s3):
    project = dmx.home / "project"
    project.mkdir()
    (project / "own").write_text("1\n")
    dmx.run("new", "copy", "-d", "--copy", project, "--", "cat")
    dmx.run("mount", "copy", "s3://photos", "/workspace/data", "--url", s3.url)
    dmx.run("exec", "copy", "--", "sh", "-c", f"cp {project}/data/2026/a.txt own")
    changes = dmx.run("diff", "copy").out
    assert "+from the bucket" in changes and "a.txt" not in changes


def test_one_that_is_in_use_stays(dmx, s3):
    mount(dmx, s3)
    dmx.run("new", "web/busy", "-d", "--", "sh", "-c", "cd /data; touch /tmp/in; cat")
    wait_until(lambda: sh(dmx, "test -e /tmp/in", check=False).returncode == 0)
    assert "/data is in use" in dmx.run("unmount", "web", "/data", check=False).err
    assert sh(dmx, "ls /data").out == "2026\n"


def test_what_was_not_written_is_named_kept_and_sent_later(dmx, s3):
    mount(dmx, s3)
    sh(dmx, "ls /data; mkfifo /tmp/go")
    script = "exec 3>/data/late; echo kept >&3; cat /tmp/go; cat"
    dmx.run("new", "web/writer", "-d", "--", "sh", "-c", script)
    sh(dmx, "echo >/tmp/go")
    s3.stop()
    stop = dmx.run("stop", "web", "--yes", check=False, timeout=120)
    assert stop.returncode != 0 and "s3://photos/late" in stop.err
    assert "s3://photos/late" in dmx.run("rm", "web", "--yes", check=False).err
    s3.start()
    sh(dmx, "true")
    dmx.run("stop", "web", "--yes")
    assert (s3.files / "late").read_text() == "kept\n"


def test_a_bucket_that_hangs_freezes_no_pane(dmx, s3):
    mount(dmx, s3)
    s3.process.send_signal(signal.SIGSTOP)
    dmx.run("new", "web/stuck", "-d", "--", "sh", "-c", "echo reading; cat /data/2026/a.txt")
    dmx.start("cp", "web:/data/2026/a.txt", dmx.home / "a.txt")
    dmx.start("exec", "web", "--cwd", "/data/2026", "--", "true")
    dmx.start("exec", "web", "--", "/data/2026/a.txt")
    wait_until(lambda: "reading" in dmx.run("capture", "web/stuck").out)
    dmx.run("send", "web/main", "still here")
    wait_until(lambda: "still here" in dmx.run("capture", "web/main").out)
    dmx.run("stop", "web", "--yes", timeout=120)


def test_stored_keys_serve_too(dmx, s3):
    passphrase = {"DUNEMUX_PASSPHRASE": "sesame"}
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        dmx.run("secret", "set", name, input=dmx.env.pop(name).encode(), env=passphrase)
    mount(dmx, s3, env=passphrase)
    dmx.run("stop", "web", "--yes")
    assert "AWS_ACCESS_KEY_ID" in sh(dmx, "ls /data", check=False).err
    assert sh(dmx, "ls /data", env=passphrase).out == "2026\n"


def test_an_ssh_host_is_lent_the_keys(dmx, s3):
    with Sshd(dmx, login=f"PATH={Path(RCLONE).parent}:$PATH") as host:
        far = {"DUNEMUX_ENDPOINT": host.url}
        dmx.run("new", "web", "-d", "--", "cat", env=far)
        try:
            mount(dmx, s3, env=far)
            dmx.run("stop", "web", "--yes", env=far)
            sh(dmx, "cp /data/2026/a.txt /data/b", env=far)
        finally:
            dmx.run("rm", "web", "--yes", env=far)
    assert (s3.files / "b").read_text() == "from the bucket"
