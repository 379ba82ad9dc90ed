"""How each multiplexer is started: one pane at the full size, and the same scrollback.

Each is given a private home whose `work` folder holds the script `pane`.
"""

import functools
import shutil
import tempfile
from dataclasses import dataclass, field

from support.installation import AGENT, DUNEMUX


@dataclass
class Launch:
    argv: list
    measured: list  # the executables whose processes count
    env: dict = field(default_factory=dict)
    prefix: str = None  # for those that split and make tabs with tmux's keys
    one_pane_flag: str = None  # left out of argv where several panes are wanted
    calls: dict = None  # the argv of each command that a script would run on the pane


def bare(executable, home, history):
    return Launch([home / "work/pane"], [])


def tmux(executable, home, history):
    config = home / "tmux.conf"
    config.write_text(
        f"set -g history-limit {history}\n"
        "set -g status off\n"
        "set -as terminal-features ',*:RGB'\n"
        "set -g default-command 'exec ./further'\n"
    )
    argv = [executable, "-u", "-S", home / "socket", "-f", config, "new", "./pane"]
    client = [executable, "-S", home / "socket"]
    calls = {"send": [*client, "send", "x"], "capture": [*client, "capture-pane", "-p"],
             "exec": [*client, "run-shell", "true"]}
    return Launch(argv, [executable], prefix="\x02", calls=calls)


def zellij(executable, home, history):
    layout, config = home / "layout.kdl", home / "config.kdl"
    layout.write_text("layout { pane borderless=true; }\n")
    config.write_text(
        f'default_shell "{home}/work/pane"\n'
        f'default_layout "{layout}"\n'
        f"scroll_buffer_size {history}\n"
        "pane_frames false\n"
        "session_serialization false\n"
        "show_startup_tips false\n"
        "show_release_notes false\n"
    )
    env = {"ZELLIJ_SOCKET_DIR": str(home / "sockets")}
    return Launch([executable, "--config", config], [executable], env)


def screen(executable, home, history):
    config = home / "screenrc"
    # With its visual bell, screen would pause for a second at each bell.
    config.write_text(f"startup_message off\ndefscrollback {history}\ntruecolor on\nvbell off\n")
    (home / "sockets").mkdir(mode=0o700)
    env = {"SCREENDIR": str(home / "sockets")}
    return Launch([executable, "-U", "-c", config, "./pane"], [executable], env)


@functools.cache
def shared_folder():
    return tempfile.TemporaryDirectory(prefix="bench-")


def dunemux(executable, home, history):
    """In a new isolated sandbox. The client, the agent and bubblewrap all count."""
    config = home / "config"
    # Only a user's very first start copies /etc, so all homes share one copy.
    (home / ".local/share/dunemux").mkdir(parents=True)
    (home / ".local/share/dunemux/system").symlink_to(shared_folder().name)
    config.write_text(f"[terminal]\nscrollback = {history}\nshell = /workspace/further\n")
    argv = [executable, "--config", config, "new", "bench", "--no-sidebar"]
    argv += ["--dir", home / "work", "--", "/workspace/pane"]
    measured = [executable, AGENT, shutil.which("bwrap")]
    client = [executable, "--config", config]
    calls = {"send": [*client, "send", "bench", "x"], "capture": [*client, "capture", "bench"],
             "exec": [*client, "exec", "bench", "--", "true"]}
    return Launch(argv, measured, {"XDG_RUNTIME_DIR": str(home)}, "\x1d", "--no-sidebar", calls)


KINDS = {kind.__name__: kind for kind in (bare, tmux, zellij, screen, dunemux)}


@dataclass(frozen=True)
class Multiplexer:
    kind: str
    executable: str

    @classmethod
    def named(cls, word):
        """KIND or KIND=EXECUTABLE. None if it is not installed."""
        kind, _, executable = word.partition("=")
        known = {"bare": "/bin/sh", "dunemux": str(DUNEMUX)}
        executable = executable or known.get(kind) or shutil.which(kind)
        return cls(kind, executable) if executable else None

    def launch(self, home, history):
        return KINDS[self.kind](self.executable, home, history)
