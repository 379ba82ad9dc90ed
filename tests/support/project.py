"""A user's project with a git repository, and a sandbox that holds a copy of it."""

import os
import subprocess

LINES = "".join(f"line {number}\n" for number in range(1, 41))


def write(top, files):
    """Each value is text, bytes, or None to delete."""
    for name, contents in files.items():
        path = top / name
        if contents is None:
            path.unlink()
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)


def contents_of(top):
    """All that git would record of the files below `top`."""
    found = {}
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        for name in set(files + folders) - {".git"}:
            path = top / folder / name
            if path.is_symlink():
                found[str(path.relative_to(top))] = ("link", os.readlink(path))
            elif path.is_file():
                kind = "program" if path.stat().st_mode & 0o100 else "file"
                found[str(path.relative_to(top))] = (kind, path.read_bytes())
    return found


class Project:
    def __init__(self, dmx, files=None, sandbox="try"):
        self.dmx, self.sandbox = dmx, sandbox
        self.top = dmx.home / "app"
        identity = "[user]\nname = Tester\nemail = tester@example.com\n"
        write(dmx.home, {".gitconfig": identity + "[gc]\nauto = 0\n"})
        usual = {".gitignore": ".env\nbuild/\n*.log\n", "a.txt": LINES, "src/b.txt": "b\n"}
        self.write(files or usual)
        self.git("init", "-q", "-b", "main")
        self.commit()

    def git(self, *arguments, cwd=None, check=True, input=None):
        result = subprocess.run(
            ["git", "-c", "protocol.file.allow=always", *arguments],
            cwd=cwd or self.top, env=self.dmx.env, capture_output=True, input=input,
        )
        assert not check or result.returncode == 0, result.stderr
        return result.stdout.decode(errors="surrogateescape").strip()

    def commit(self, cwd=None):
        self.git("add", "-A", cwd=cwd)
        self.git("commit", "-q", "--allow-empty", "-m", "work", cwd=cwd)

    def write(self, files):
        write(self.top, files)

    def read(self, name):
        return (self.top / name).read_text()

    def copy(self, *flags, source=None, **options):
        """Leaves no monitor, whose checkpoints would come between those that a test takes."""
        folder = source or self.top
        result = self.run("new", "-d", "--copy", folder, *flags, "--", "true", **options)
        self.dmx.end_monitor()
        return result

    def run(self, command, *arguments, **options):
        return self.dmx.run(*command.split(), self.sandbox, *arguments, **options)

    def sh(self, script, *arguments):
        return self.run("exec", "--", "sh", "-ec", script, "sh", *arguments).out

    def changes(self, *arguments):
        listed = self.dmx.json("diff", self.sandbox, *arguments)
        return {item["path"]: item["change"] for item in listed}

    @property
    def workspace(self):
        """Of a local sandbox."""
        return self.dmx.root / "data/dunemux/sandboxes" / self.sandbox / "workspace"
