"""tmux as the user's terminal: keys in, the screen out."""

import re
import subprocess

from support.waiting import PATIENCE, wait_until

PROMPT = "outer$"
PREFIX = "C-]"

_CONFIG = """
set -g status off
set -g prefix None
set -g default-terminal tmux-256color
set -s escape-time 0
set -s set-clipboard on
"""


class Tmux:
    def __init__(self, dmx):
        self._dmx = dmx
        self._socket = dmx.root / "tmux.socket"
        self._config = dmx.root / "tmux.conf"
        self._config.write_text(_CONFIG)
        self._windows = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.command("kill-server", check=False)

    def command(self, *arguments, check=True, input=None):
        return subprocess.run(
            ["tmux", "-u", "-S", self._socket, "-f", self._config, *arguments],
            env=self._dmx.env,
            input=input,
            capture_output=True,
            check=check,
            timeout=PATIENCE,
        ).stdout.decode(errors="replace")

    def screens(self):
        """What every terminal shows."""
        return "\n".join(self.command("capture-pane", "-p", "-t", f"w{number}", check=False)
                         for number in range(1, self._windows + 1))

    def open(self, command=None, cols=80, rows=24, env=None):
        """A new terminal with a shell, into which `command` is typed."""
        self._windows += 1
        window = Window(self, f"w{self._windows}")
        variables = {**self._dmx.env, "COLORTERM": "truecolor", "PS1": f"{PROMPT} "}
        variables.update({"TERM": "tmux-256color", **(env or {})})
        settings = self._dmx.root / f"{window.name}.env"
        settings.write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        # Through a file, so that no key is in any argv.
        script = 'while IFS= read -r v; do export "$v"; done <"$0"; exec bash --norc --noprofile'
        self.command(
            "new-session", "-d", "-s", window.name, "-x", str(cols), "-y", str(rows),
            "-c", self._dmx.home, "sh", "-c", script, settings,
        )
        window.wait_for(PROMPT)
        if command:
            window.enter(command)
        return window


class Window:
    def __init__(self, tmux, name):
        self.tmux, self.name = tmux, name

    def keys(self, *names):
        """Presses keys, by their names in tmux."""
        self.tmux.command("send-keys", "-t", self.name, "--", *names)

    def prefix(self, *names):
        self.keys(PREFIX, *names)

    def type(self, text):
        self.send(text.encode())

    def send(self, data):
        self.tmux.command("send-keys", "-t", self.name, "-H", *(f"{byte:x}" for byte in data))

    def enter(self, text):
        self.type(text + "\r")

    def paste(self, data):
        self.tmux.command("load-buffer", "-b", "pasted", "-", input=data)
        self.tmux.command("paste-buffer", "-p", "-r", "-d", "-b", "pasted", "-t", self.name)

    def resize(self, cols, rows):
        self.tmux.command("resize-window", "-t", self.name, "-x", str(cols), "-y", str(rows))

    def screen(self, colours=False):
        return self.tmux.command("capture-pane", "-p", "-t", self.name, *["-e"] * colours)

    def state(self, template):
        """Expands a tmux format, such as #{alternate_on}."""
        return self.tmux.command("display-message", "-p", "-t", self.name, template).strip()

    def wait_for(self, wanted):
        """Returns the screen once it has a text or a compiled regex, or satisfies a function."""
        if isinstance(wanted, str):
            wanted = re.compile(re.escape(wanted))
        holds = wanted.search if isinstance(wanted, re.Pattern) else wanted
        return wait_until(
            lambda: holds(screen := self.screen()) and screen,
            lambda: f"{wanted} on this screen:\n{self.screen()}",
        )

    def wait_gone(self, text):
        return self.wait_for(lambda screen: text not in screen)
