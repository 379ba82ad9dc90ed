"""What copies ask of the disk, as a preloaded library sees it: syncs and reads."""

import os
import subprocess
import time

import pytest

from e2e.files.helpers import PIECE, Box, noise, put
from support.installation import AGENT
from support.waiting import PATIENCE, wait_until

SPY = r"""
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void note(const char *call, int fd)
{
    char link[32], path[4096] = "";
    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    readlink(link, path, sizeof(path) - 1);
    int log = open(getenv("SPY_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600);
    dprintf(log, "%s %s\n", call, path);
    close(log);
    while (strstr(path, "/hangs") && access(path, F_OK) == 0)
        usleep(10000);
}

int fsync(int fd) { note("fsync", fd); return 0; }
int syncfs(int fd) { note("syncfs", fd); return 0; }
ssize_t pread(int fd, void *to, size_t size, off_t at)
{
    note("read", fd);
    return syscall(SYS_pread64, fd, to, size, at);
}
ssize_t pread64(int fd, void *to, size_t size, off64_t at) { return pread(fd, to, size, at); }
int renameat(int from, const char *name, int to, const char *new_name)
{
    note("rename", to);
    return syscall(SYS_renameat2, from, name, to, new_name, 0);
}
"""


@pytest.fixture(scope="module")
def spy_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("spy") / "spy.so"
    command = ["cc", "-shared", "-fPIC", "-w", "-xc", "-", "-o", library]
    subprocess.run(command, input=SPY.encode(), check=True)
    return library


class Watched:
    """A bare agent and a client, both with the library."""

    def __init__(self, dmx, folder, library):
        self.dmx, self.log = dmx, folder / "calls"
        self.here, self.files = dmx.home / "here", folder / "workspace"
        self.here.mkdir()
        self.files.mkdir()
        sanitizer = dmx.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        self.env = {"LD_PRELOAD": str(library), "SPY_LOG": str(self.log), "ASAN_OPTIONS": sanitizer}

    def calls(self, *arguments):
        """Runs dunemux, and gives its calls and the agent's on the files of either side."""
        self.log.write_text("")
        self.dmx.run(*arguments, env=self.env, cwd=self.here)
        calls = [line.split(" ", 1) for line in self.log.read_text().splitlines()]
        return [call for call, path in calls if path.startswith((str(self.here), str(self.files)))]

    def writes(self, *arguments):
        return [call for call in self.calls(*arguments) if call != "read"]


@pytest.fixture
def watched(dmx, tmp_path, spy_library):
    watched, key = Watched(dmx, tmp_path, spy_library), "k" * 32
    command = [AGENT, "--workspace", watched.files, "--listen", "127.0.0.1:0"]
    env = {**dmx.env, **watched.env, "SANDBOX_API_KEY": key}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as agent:
        dmx.use(f"http://{agent.stdout.readline().split()[-1]}", key)
        yield watched
        agent.kill()


def test_what_is_reported_as_copied_is_on_disk(watched):
    for name in ("a", "b/c"):
        put(watched.here / "tree" / name, b"small")
    put(watched.here / "tree/large", noise(PIECE + 1))
    one_file, tree = ["fsync", "rename", "fsync"], ["rename"] * 3 + ["syncfs"]
    assert watched.writes("cp", "-r", "tree", "default:") == tree
    assert watched.writes("cp", "-r", "default:tree", "back") == tree
    assert watched.writes("backup", "default", "saved.tar") == one_file
    assert watched.writes("cp", "-r", "tree/a", "default:") == one_file
    assert watched.writes("cp", "default:a", ".") == one_file
    watched.dmx.run("exec", "default", "--", "rm", "-r", "tree")
    assert watched.writes("restore", "default", "saved.tar") == tree


def wait_until_stamped(*paths):
    wait_until(lambda: all(int(time.time()) > path.stat().st_ctime + 3 for path in paths))


def rewrite_unnoticed(path, contents):
    """Changes neither its size nor its time."""
    put(path, contents, time=path.stat().st_mtime)


def test_unchanged_files_are_not_read_again(watched):
    here, there = (put(top / "file", b"same") for top in (watched.here, watched.files))
    wait_until_stamped(here, there)
    assert "read" in watched.calls("cp", "-r", ".", "default:")
    assert watched.calls("cp", "-r", ".", "default:") == ["syncfs"]
    rewrite_unnoticed(there, b"edit")
    watched.calls("cp", "-r", ".", "default:")
    assert there.read_bytes() == b"same"


def test_a_bridge_is_not_asked_again_for_checksums_of_unchanged_files(dmx, bridge):
    box = Box(dmx, bridge)
    here, there = (put(top / "tree/file", b"same") for top in (box.here, box.files))
    wait_until_stamped(here, there)
    box.cp("-r", "tree", box())
    # A list of files to be checksummed would go up as a file.
    uploads = []
    bridge.intercept("PUT ", lambda put: (uploads.append(1), bridge.route(put)), times=100)
    box.cp("-r", "tree/.", box("tree"))
    assert uploads == []
    rewrite_unnoticed(here, b"edit")
    wait_until_stamped(here)
    box.cp("-r", "tree/.", box("tree"))
    assert there.read_bytes() == b"edit"


def test_a_file_that_hangs_holds_up_nothing_else(watched):
    hangs = put(watched.files / "hangs", b"late")
    put(watched.files / "other", b"prompt")
    copy = watched.dmx.start("cp", "default:hangs", "-")
    wait_until(lambda: watched.log.exists() and watched.log.read_text().count("/hangs") == 2)
    assert watched.dmx.run("exec", "default", "--", "echo", "alive").stdout == b"alive\n"
    assert watched.dmx.run("cp", "default:other", "-").stdout == b"prompt"
    os.unlink(hangs)
    assert (copy.stdout.read(), copy.wait(PATIENCE)) == (b"late", 0)
