"""Makes the recordings again: python3 record.py [NAME...]

Each program runs in bubblewrap, so that nothing of this machine shows. A recording has one step a
line, [COLS, ROWS, OUTPUT]: what the program wrote after one group of keys, or one resize.
"""

import fcntl
import json
import os
import pty
import select
import struct
import sys
import tempfile
import termios
from pathlib import Path

SAMPLE = "".join(
    f"/* step {n}: 日本語, été */\nstatic int step_{n}(int value)\n{{\n"
    f"\treturn value * {n} + puts(\"{'long line ' * (n % 4 * 4)}\");\n}}\n\n"
    for n in range(30)
)
EDITING = [
    "", "\x06", "\x05\x05\x05", "\x19", "/value\r", "o\tinserted 文字\x1b", "Vjj", "d",
    ":vsplit\r", "\x04", (60, 16), ":set number cursorline\r", (90, 26), "gg", ":qa!\r",
]

# A step is keys to type, or a size.
SESSIONS = {
    "vim": ("vim -u DEFAULTS -i NONE -n sample.c", EDITING),
    "neovim": ("nvim --clean -n -c 'set termguicolors' -c 'colorscheme desert' sample.c", EDITING),
    "htop": ("htop -d 600", ["", "t", "\x1bOB", "\x1bOQ", "\x1b[21~", (100, 30), "q"]),
    "less": (
        "less -N sample.c",
        ["", " ", "jjj", "kk", "/puts\r", (60, 16), "-S\r", "\x1bOC", "q"],
    ),
    "fzf": (
        "fzf --height 14 --border --multi --preview 'echo {}' <sample.c",
        ["", "step", "\x1b[A\t\t", " 日本", "\x15", "\r"],
    ),
    "fish": (
        "fish --no-config -C 'function fish_prompt; set_color green; echo -n \"~> \"; end'",
        ["", "echo 'été' 日本語", "\r", "seq 30\r", "set_color --\t", "\x03",
         "echo " + "word " * 20, "\x01\x1bf\x1bd", "\r", "\x0c", "exit\r"],
    ),
    # The cursor movements, the screen features, and the VT102's inserting and deleting.
    "vttest": (
        "vttest 24x80.80",
        ["", "1\r", *["\r"] * 6, "2\r", *["\r"] * 15, "8\r", *["\r"] * 7],
    ),
}

REPLIES = {b"\x1b[c": b"\x1b[?62;22c", b"\x1b[0c": b"\x1b[?62;22c", b"\x1b[6n": b"\x1b[1;1R"}


def start(command, folder):
    pid, master = pty.fork()
    if pid == 0:
        os.execvpe(
            "bwrap",
            ["bwrap", "--unshare-all", "--die-with-parent", "--hostname", "sandbox",
             "--uid", "1000", "--ro-bind", "/usr", "/usr", "--symlink", "usr/bin", "/bin",
             "--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64", "--proc", "/proc",
             "--ro-bind", "/etc/alternatives", "/etc/alternatives",
             "--dev", "/dev", "--tmpfs", "/tmp", "--bind", folder, "/workspace", "--as-pid-1",
             "--chdir", "/workspace", "sh", "-c", command],
            {"PATH": "/usr/bin", "HOME": "/tmp", "LANG": "C.UTF-8", "TERM": "xterm-256color"},
        )
    return pid, master


def read_until_quiet(master, patience):
    output = b""
    while select.select([master], [], [], 0.4 if output else patience)[0]:
        try:
            piece = os.read(master, 65536)
        except OSError:
            break
        os.write(master, b"".join(reply for query, reply in REPLIES.items() if query in piece))
        output += piece
    return output


def record(name, folder):
    command, steps = SESSIONS[name]
    pid, master = start(command, folder)
    cols, rows = 80, 24
    with open(Path(__file__).parent / "recordings" / f"{name}.jsonl", "w") as recording:
        for step in steps:
            if isinstance(step, tuple):
                cols, rows = step
            fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))
            if isinstance(step, str):
                os.write(master, step.encode())
            output = read_until_quiet(master, 3).decode()
            print(json.dumps([cols, rows, output], ensure_ascii=False), file=recording)
    os.kill(pid, 9)
    os.waitpid(pid, 0)


def main():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sample.c").write_text(SAMPLE)
        for name in sys.argv[1:] or SESSIONS:
            record(name, folder)


if __name__ == "__main__":
    main()
