"""Real programs in panes."""

import hashlib
import re

from e2e.tui.helpers import await_shell, open_shell
from support.waiting import wait_until


def test_shell_follows_the_size_of_the_window_and_of_its_pane(tmux):
    window = open_shell(tmux)
    window.enter("while sleep 0.1; do printf '\\033[H\\033[Jsize '; stty size; done")
    window.wait_for("size 22 80")
    window.resize(300, 80)
    window.wait_for("size 78 268")
    window.prefix("b", "C-]", '"')
    window.wait_for("size 39 300")
    window.resize(2, 2)
    window.resize(80, 24)
    window.wait_for("size 11 80")


def test_less_pages_and_gives_the_screen_back(tmux):
    window = open_shell(tmux)
    window.enter("seq -f 'row %g' 500 | less")
    window.wait_for("row 21\n")
    window.keys("G")
    window.wait_for("row 500")
    window.keys("q")
    window.wait_for(lambda screen: "ready-42" in screen and "row 500" not in screen)


def test_htop_redraws_at_a_new_size_and_takes_the_mouse(tmux):
    window = open_shell(tmux, cols=120, rows=30)
    window.enter("htop")
    window.wait_for(lambda screen: "F10Quit" in screen.splitlines()[28])
    window.resize(130, 40)
    screen = window.wait_for(lambda screen: "F10Quit" in screen.splitlines()[38])
    column = screen.splitlines()[38].index("Quit") + 1
    window.type(f"\x1b[<0;{column};39M\x1b[<0;{column};39m")
    window.wait_for("ready-42")


def test_split_starts_where_the_shell_has_just_gone(tmux):
    window = open_shell(tmux)
    window.enter("mkdir -p deep/er && cd deep/er && echo moved-$?")
    window.wait_for("moved-0")
    window.prefix('"')
    window.enter("echo in-$PWD")
    window.wait_for("in-/workspace/deep/er")


def test_ten_mebibyte_paste_arrives_whole_while_another_pane_answers(dmx, tmux):
    text = b"".join(b"%07d \x1dd paste\t" % number for number in range(620_000))[: 10 << 20]
    window = open_shell(tmux)
    window.prefix("%")
    await_shell(window, "right")
    window.enter(
        "clear; mkfifo go; stty raw -echo; echo wait$?ing; cat go; "
        f"head -c {len(text)} | sha256sum >sum"
    )
    window.wait_for("wait0ing")
    window.paste(text)
    window.prefix("o")
    window.enter("echo still-$((1 + 1)); : >go")
    window.wait_for("still-2")
    digest = hashlib.sha256(text).hexdigest()
    wait_until(lambda: digest in dmx.run("exec", "default", "--", "cat", "sum", check=False).out)


def test_copied_text_reaches_the_outer_clipboard_without_false_breaks(tmux):
    window = open_shell(tmux)
    window.enter("clear; printf 'start%0100d\\n' 7")
    window.wait_for(re.compile("0007\n"))
    window.prefix("/")
    window.enter("start")
    window.keys("V", "y")
    window.wait_for("Copied")
    wait_until(lambda: tmux.command("show-buffer", check=False).strip() == f"start{7:0100}")
