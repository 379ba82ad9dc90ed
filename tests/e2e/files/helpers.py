"""A sandbox whose files a test can see from outside, and trees to copy into it."""

import os
import random
import stat
from pathlib import Path

from support.endpoint import sandbox_id

MIB = 1 << 20
PIECE = 4 * MIB
THEN = 1_600_000_000

NAMES = [
    b"two words",
    b"#hash?query",
    b"100%25 +plus&and=;,@$",
    b"'single' \"double\" `back` $(dollar) *",
    b"-rf",
    b"line\nbreak",
    b"ends in a newline\n",
    b"back\\nslash\\",
    "emoji \U0001f3dc e\u0301 \u00e9".encode(),
    b"latin-1 \xe9\xff",
    b"..dots",
    b".hidden",
    b"n" * 255,
]


class Box:
    """`files` is its /workspace, and `here` the folder that commands run in."""

    def __init__(self, dmx, server, name=None, url=None):
        name = name or ("default" if server.kind == "agent" else "web-1")
        self.dmx, self.server, self.name, self.here = dmx, server, name, dmx.home
        dmx.use(url or server.url, server.key)
        dmx.run("new", name, "-d", "--", "true")
        self.files = server.workspace(sandbox_id(name))

    def __call__(self, path=""):
        """As an operand of cp."""
        return os.fsencode(self.name) + b":" + os.fsencode(path)

    def cp(self, *arguments, **options):
        return self.dmx.run("cp", *arguments, **options)

    def refused(self, *arguments, status=1, **options):
        """Runs a cp that must fail, and returns what it said."""
        result = self.cp(*arguments, check=False, **options)
        assert result.returncode == status, result.err
        return result.err

    def sh(self, script, *arguments):
        return self.dmx.run("exec", self.name, "--", "sh", "-c", script, "sh", *arguments).stdout

    def litter(self):
        """Temporary files of ours, on either side."""
        folders = [self.here, self.files, self.files.parent / "tmp"]
        found = [path for folder in folders for path in folder.rglob("*dunemux-*")]
        # A 0.12 bridge cannot list jobs, so they are written down there.
        return [path for path in found if path.name != "dunemux-jobs"]


def noise(size, seed=1):
    return random.Random(seed).randbytes(size)


def put(path, contents=b"", mode=0o644, time=THEN):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)
    path.chmod(mode)
    os.utime(path, (time, time))
    return path


def make_tree(top):
    """One of everything that cp -r keeps."""
    put(top / "script", b"#!/bin/sh\n", 0o750)
    put(top / "empty")
    put(top / "deep/er/still/text.txt", b"\xef\xbb\xbfcaf\xe9\n", 0o600, THEN + 5)
    put(top / "locked/kept", b"read-only", 0o444)
    for name in NAMES:
        put(top / "names" / os.fsdecode(name), name)
        put(top / "folders" / os.fsdecode(name) / "inside", name)
    os.link(top / "script", top / "twin")
    (top / "hollow").mkdir()
    (top / "relative").symlink_to("deep/er")
    (top / "dangling").symlink_to("/no//\nwhere")
    (top / "locked").chmod(0o555)
    for number, (folder, _, _) in enumerate(os.walk(top)):
        os.utime(folder, (THEN, THEN + number))
    return top


def describe(top):
    """All that a copy must keep, by name."""
    found = {}
    for path in [top, *top.rglob("*")]:
        status = path.lstat()
        attributes = (stat.filemode(status.st_mode), int(status.st_mtime))
        name = str(path.relative_to(top))
        if path.is_symlink():
            found[name] = os.readlink(path)
        else:
            found[name] = (*attributes, path.read_bytes() if path.is_file() else None)
    return found


def names(top):
    return sorted(str(path.relative_to(top)) for path in Path(top).rglob("*"))
