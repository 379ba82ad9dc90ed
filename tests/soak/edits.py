"""Seeded edits to a project, which come out the same here and in a sandbox."""

import hashlib
import os
import random
import shutil
import sys

SIDES = ["yours", "sandbox"]
SHARED = "both.txt"
# A copy that broke off leaves these, until a later one finds them a day old.
TEMPORARY = ".dunemux-tmp-"


def edit(top, side, seed):
    """Each side changes a folder of its own, and its own line of a file that both change."""
    chance = random.Random(f"{side} {seed}")
    with open(f"{top}/{SHARED}") as file:
        lines = file.readlines()
    lines[10 * SIDES.index(side)] = f"{side} {seed}\n"
    with open(f"{top}/{SHARED}", "w") as file:
        file.writelines(lines)
    for _ in range(40):
        path = f"{top}/{side}/{chance.randrange(4)}/{chance.randrange(15)}"
        kind = chance.choice(["file"] * 4 + ["program", "link", "folder", "gone"])
        if os.path.isdir(path):
            shutil.rmtree(path)
        elif os.path.lexists(path):
            os.unlink(path)
        path += "/inner" if kind == "folder" else ""
        os.makedirs(os.path.dirname(path), exist_ok=True)
        if kind == "link":
            os.symlink(f"nowhere-{seed}", path)
        elif kind != "gone":
            with open(path, "wb") as file:
                file.write(chance.randbytes(chance.choice([0, 90, 3_000, 40_000])))
            os.chmod(path, 0o755 if kind == "program" else 0o644)


def describe(top):
    """By name: a link's target, or a file's checksum and whether it is a program."""
    found = {}
    for folder, folders, files in os.walk(top):
        folders[:] = set(folders) - {".git"}
        for path in (f"{folder}/{name}" for name in files if not name.startswith(TEMPORARY)):
            if os.path.islink(path):
                found[os.path.relpath(path, top)] = os.readlink(path)
                continue
            with open(path, "rb") as file:
                checksum = hashlib.sha256(file.read()).hexdigest()
            found[os.path.relpath(path, top)] = checksum + "*" * os.access(path, os.X_OK)
    return found


if __name__ == "__main__":
    if sys.argv[1:]:
        edit(".", *sys.argv[1:])
    print(describe("."))
