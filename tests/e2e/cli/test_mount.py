"""What needs no FUSE: wrong words, missing parts, and what a bridge is sent."""

import shutil

import pytest

from e2e.files.conftest import busybox_tools
from support.bridge.front import Bridge
from support.endpoint import sandbox_id

KEYS = {"AWS_ACCESS_KEY_ID": "test-key-id", "AWS_SECRET_ACCESS_KEY": "test-secret-key"}
URL = "http://127.0.0.1:1"  # never reached


def mount(dmx, *words, env=KEYS):
    return dmx.run("mount", "web", *words, "--url", URL, env=env, check=False)


@pytest.mark.parametrize(
    "words, cause",
    [
        (["photos", "/data"], "is not a bucket"),
        (["s3://", "/data"], "is not a bucket"),
        (["s3://photos/../other", "/data"], "is not a bucket"),
        (["s3://photos/a,url=x", "/data"], "is not a bucket"),
        (["s3://photos", "data"], "cannot be at"),
        (["s3://photos", "/"], "cannot be at"),
        (["s3://photos", "/data/../etc"], "cannot be at"),
        (["s3://photos"], "needs a bucket and a path"),
    ],
)
def test_wrong_words_are_refused(dmx, words, cause):
    result = mount(dmx, *words)
    assert result.returncode == 2 and cause in result.err


def test_a_key_in_the_url_is_refused_and_not_repeated(dmx):
    url = "http://id:hunter2@127.0.0.1:1"
    result = dmx.run("mount", "web", "s3://photos", "/data", "--url", url, check=False)
    assert "not the URL" in result.err and "hunter2" not in result.err


def test_a_local_failure_is_named_and_stores_nothing(dmx, tmp_path):
    dmx.run("new", "web", "-d", "--", "cat")
    no_tools = {**KEYS, "PATH": str(tmp_path)}
    assert "rclone is not installed" in mount(dmx, "s3://photos", "/data", env=no_tools).err
    assert "would overlap /workspace" in mount(dmx, "s3://photos", "/workspace").err
    assert "no bucket at /data" in dmx.run("unmount", "web", "/data", check=False).err
    assert dmx.json("mount", "web") == []


@pytest.fixture(params=["bridge", "bridge_0_12"])
def any_bridge(request, dmx):
    server = request.getfixturevalue(request.param)
    dmx.use(server.url, server.key)
    dmx.run("new", "web", "-d", "--", "cat")
    return server


def test_a_bridge_is_asked_for_its_proxy(dmx, any_bridge):
    assert mount(dmx, "s3://photos/a b", "/data", "--read-only").returncode == 0
    options = {
        "endpoint": URL,
        "prefix": "/a b",
        "readOnly": True,
        "credentialProxy": True,
        "credentials": {"accessKeyId": "test-key-id", "secretAccessKey": "test-secret-key"},
        "s3fsOptions": ["fsname=s3://photos/a%20b"],
    }
    body = {"bucket": "photos", "mountPath": "/data", "options": options}
    assert any_bridge.mount_requests == [(sandbox_id("web"), body)]


def test_a_bridges_bucket_comes_back_before_anything_runs(dmx, any_bridge):
    mount(dmx, "s3://photos", "/data")
    dmx.run("stop", "web", "--yes")
    refused = dmx.run("exec", "web", "--", "touch", "ran", check=False)
    assert "/data cannot be mounted again" in refused.err and "AWS_ACCESS_KEY_ID" in refused.err
    assert dmx.run("exec", "web", "--", "ls", env=KEYS).out == ""
    first, second = any_bridge.mount_requests
    assert first == second and dmx.json("mount", "web")[0]["url"] == URL
    assert "test-secret-key" not in (dmx.root / "state/dunemux/mounts.json").read_text()
    dmx.run("unmount", "web", "/data")
    dmx.run("exec", "web", "--", "true")


def test_a_removed_sandbox_takes_its_buckets_along(dmx, any_bridge):
    mount(dmx, "s3://photos", "/data")
    dmx.run("rm", "web", "--yes")
    dmx.run("new", "web", "-d", "--", "cat")
    assert dmx.json("mount", "web") == []


def test_a_bridge_without_the_export_is_told_what_to_add(dmx, any_bridge):
    any_bridge.exports_container_proxy = False
    assert "export { ContainerProxy }" in mount(dmx, "s3://photos", "/data").err
    assert len(any_bridge.mount_requests) == 1


def test_a_bridge_gets_no_keys_unless_all_is_well(dmx, any_bridge):
    assert "AWS_ACCESS_KEY_ID has no value" in mount(dmx, "s3://photos", "/data", env={}).err
    assert "backups would enter" in mount(dmx, "s3://photos", "/workspace/data").err
    any_bridge.knows_credential_proxy = False
    assert "has no credentialProxy" in mount(dmx, "s3://photos", "/data").err
    assert any_bridge.mount_requests == []


def test_a_bridges_buckets_are_read_from_its_table_of_mounts(dmx, tmp_path):
    tools = busybox_tools(tmp_path / "tools")
    script = '[ "$1" = /proc/mounts ] && set -- /opt/tools/mounts; exec /bin/cat "$@"'
    (tools / "sh").unlink()
    (tools / "cat").unlink()
    # BusyBox's own shell finds its tools without a PATH.
    (tools / "sh").symlink_to(shutil.which("dash"))
    (tools / "cat").write_text(f"#!/bin/sh\n{script}\n")
    (tools / "cat").chmod(0o755)
    (tools / "mounts").write_text(
        "proc /proc proc rw 0 0\ns3://\ns3://%ff /x y z\n"
        "s3://photos/a%20b /data fuse.s3fs ro,nosuid 0 0\n"
    )
    with Bridge(tmp_path / "bridge", tools=tools) as bridge:
        dmx.use(bridge.url, bridge.key)
        dmx.run("new", "web", "-d", "--", "cat")
        assert dmx.json("mount", "web") == [
            {"path": "/data", "bucket": "photos", "prefix": "/a b", "url": None, "readOnly": True}
        ]
        dmx.run("unmount", "web", "/data/")
        assert bridge.mount_requests == [(sandbox_id("web"), {"mountPath": "/data"})]
