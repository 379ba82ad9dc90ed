"""Against rootless Podman, with an image of BusyBox alone."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.background import end_processes
from support.waiting import wait_until

pytestmark = pytest.mark.slow


class Podman:
    """As root it runs as the first user who has subordinate ids."""

    def __init__(self, root):
        self.root, self.program = root, root / "bin/podman"
        user = pwd.getpwuid(os.getuid())
        become = ""
        if user.pw_uid == 0:
            user = pwd.getpwnam(Path("/etc/subuid").read_text().split(":")[0])
            become = f"setpriv --reuid {user.pw_uid} --regid {user.pw_gid} --clear-groups"
        os.chown(root, user.pw_uid, user.pw_gid)
        self.program.parent.mkdir()
        self.program.write_text(
            f"#!/bin/sh\ncd /\nexec {become} env -i PATH=/usr/bin:/usr/sbin HOME={root} "
            f"XDG_RUNTIME_DIR={root} /usr/bin/podman --runtime runc --cgroup-manager cgroupfs "
            '--storage-driver vfs --events-backend none "$@"\n')
        self.program.chmod(0o755)

    def __call__(self, *arguments, **options):
        done = subprocess.run([self.program, *arguments], capture_output=True, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def make_image(self):
        image = self.root / "image"
        for folder in ("bin", "app", "tmp"):
            (image / folder).mkdir(parents=True)
        (image / "tmp").chmod(0o1777)
        shutil.copy("/bin/busybox", image / "bin")
        libraries = subprocess.run(["ldd", "/bin/busybox"], capture_output=True, text=True).stdout
        for library in (word for word in libraries.split() if word.startswith("/")):
            (image / library[1:]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(library, image / library[1:])
        tools = subprocess.check_output(["busybox", "--list"], text=True).split()
        for tool in set(tools) - {"busybox"}:
            (image / "bin" / tool).symlink_to("busybox")
        self("import", "-", "box", input=subprocess.check_output(["tar", "-cC", image, "."]))

    def start(self, name, *options):
        self("run", "-d", "--pull=never", "--network=none", "--stop-timeout=0", "--name", name,
             *options, "box", "/bin/busybox", "sleep", "1000")


@pytest.fixture(scope="module")
def engine():
    podman = Podman(Path(tempfile.mkdtemp(prefix="dmx-podman-")))
    podman.make_image()
    yield podman
    podman("rmi", "-af")
    podman("system", "migrate")  # ends its pause process
    shutil.rmtree(podman.root, ignore_errors=True)


@pytest.fixture
def podman(engine, dmx):
    dmx.env.update(PATH=f"{engine.program.parent}:{dmx.env['PATH']}", DUNEMUX_ENDPOINT="podman://")
    yield engine
    end_processes(dmx.root, "--connector")
    engine("rm", "-af", "--time=0")


def test_looking_lists_their_own_names_and_installs_nothing(dmx, podman):
    for name in ("eager_turing", "api.V2"):
        podman.start(name)
    before = podman("diff", "api.V2")
    assert [each["name"] for each in dmx.json("ls")] == ["api.V2", "eager_turing"]
    assert dmx.json("ls", "api.V2") == []
    dmx.run("ps", "api.V2", check=False)
    assert podman("diff", "api.V2") == before
    for words in (["new", "other", "-d"], ["stop", "api.V2", "--yes"], ["rm", "api.V2", "--yes"]):
        assert dmx.run(*words, check=False).returncode == 1
    assert sorted(podman("ps", "--format", "{{.Names}}").split()) == ["api.V2", "eager_turing"]


def test_a_shell_has_the_containers_user_variables_and_folder(dmx, podman):
    podman.start("web", "--user=1234", "--env=COLOUR=green", "--workdir=/app")
    dmx.run("new", "web/shell", "-d")
    dmx.run("send", "web/shell", "echo $(id -u) $COLOUR $PWD", "--enter")
    wait_until(lambda: "1234 green /app" in dmx.run("capture", "web/shell").out)


def test_any_bytes_arrive_whole(dmx, podman):
    podman.start("web", "--workdir=/app")
    data = b"\x10\x11" * 1000 + os.urandom(5_000_000)  # Podman's detach keys first
    (dmx.home / "file").write_bytes(data)
    dmx.run("cp", "file", "web:")
    assert dmx.run("exec", "web", "--", "cat", "/app/file").stdout == data


def test_a_read_only_root_and_a_noexec_home_are_passed_over(dmx, podman):
    podman.start("web", "--read-only", "--tmpfs=/home:noexec", "--env=HOME=/home")
    found = dmx.run("exec", "web", "--", "find", "/home", "/var/tmp", "-name", "dunemux-agent-*")
    assert found.out.startswith("/var/tmp/dunemux-0/")


def test_an_image_without_sh_is_named_as_the_cause(dmx, podman):
    podman.start("web", "--env=PATH=/nowhere")
    assert "it has no sh" in dmx.run("exec", "web", "--", "true", check=False).err


def test_a_restart_is_reported(dmx, podman):
    podman.start("web")
    client = dmx.start("exec", "web", "--", "sh", "-c", "echo up; sleep 1000")
    assert client.stdout.readline() == b"up\n"
    podman("restart", "--time=0", "web")
    assert b"restarted" in client.stderr.read()
    assert dmx.run("exec", "web", "--", "echo", "again").out == "again\n"
