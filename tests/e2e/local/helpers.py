"""Local sandboxes, as their user and as the rest of the machine see them."""

import contextlib
import os
import secrets
import shutil
from pathlib import Path


class Sandboxes:
    def __init__(self, dmx):
        self.dmx = dmx

    def new(self, name, *flags, **options):
        return self.dmx.run("new", name, "-d", *flags, "--", "cat", **options)

    def sh(self, name, script, *arguments, **options):
        return self.dmx.run("exec", name, "--", "sh", "-c", script, "sh", *arguments, **options)

    def states(self):
        return {entry["name"]: entry["state"] for entry in self.dmx.json("ls")}

    def folder(self, name):
        return self.dmx.root / "data/dunemux/sandboxes" / name


def unique_seconds():
    """An argument for `sleep` by which its processes can be found."""
    return f"9{secrets.randbelow(10**8):08}"


def processes_with(argument):
    """The ids of this machine's live processes that have `argument` in their argv."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if os.fsencode(argument) in path.read_bytes().split(b"\0"):
                found.append(int(path.parent.name))
    return found


def path_of_only(folder, *programs, **scripts):
    """A PATH that holds just these of the system's programs, and these shell scripts."""
    folder.mkdir()
    for program in programs:
        (folder / program).symlink_to(shutil.which(program))
    for name, text in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    return {"PATH": str(folder)}
