"""The real TUI in tmux, attached to a shell, with this machine's folder and the sandbox at hand."""

from support.waiting import wait_until

# An editor that the test works by typing shell commands, in which $1 is the file.
EDITOR = """#!/bin/sh
printf 'editing %s\\n' "$(cat "$1")"
while read -r command && [ "$command" != quit ]; do eval "$command"; done
"""


class Desk:
    def __init__(self, endpoint, tmux, **variables):
        self.endpoint, self.home = endpoint, endpoint.dmx.home
        self.drafts = endpoint.dmx.root / "drafts"
        self.drafts.mkdir()
        editor = endpoint.dmx.root / "editor"
        editor.write_text(EDITOR)
        editor.chmod(0o755)
        target = endpoint.new("shell")
        variables |= {"EDITOR": str(editor), "TMPDIR": str(self.drafts)}
        self.window = tmux.open(f"dunemux attach {target}", cols=120, rows=30, env=variables)
        self.window.wait_for("│$")

    def sh(self, script, *arguments):
        return self.endpoint.sh(script, *arguments, check=False).out

    def wait_remote(self, script, expected):
        wait_until(lambda: self.sh(script) == expected, self.window.screen)

    def browse(self, *names):
        self.window.prefix("f")
        for name in ("this machine: ", *names):
            self.window.wait_for(name)

    def select(self, name):
        """Filters the active side down to `name`, and stops typing."""
        self.window.type(f"/{name}\t")
