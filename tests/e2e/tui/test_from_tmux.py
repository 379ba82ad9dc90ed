"""What doc/tmux.md tells people to write, taken from that page."""

import re

import pytest

from e2e.tui.helpers import await_shell, detach, open_shell
from support.installation import SOURCE
from support.waiting import wait_until

PAGE = (SOURCE / "doc/tmux.md").read_text()


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def run(window, line):
    window.prefix(":")
    window.enter(line)


def test_the_counterparts_of_the_usual_lines_work(dmx, tmux):
    rows = re.findall(r"^\| .* \| `(\[.*\])` \| `(.*)` \|$", PAGE, re.MULTILINE)
    dmx.write_config("".join(f"{section}\n{line}\n" for section, line in rows).encode())
    window = open_shell(tmux)
    window.wait_for(re.compile(r"/workspace  \d\d:\d\d.*\^A \? help"))
    assert "48;5;22m" in window.screen(colours=True)
    assert "38;2;255;135;0m" in window.screen(colours=True)
    assert window.state("#{mouse_any_flag}") == "0"
    window.enter("tr '\\0' ' ' </proc/$$/cmdline; printf '\\033]52;c;aGk=\\a'; echo")
    window.wait_for("bash --norc")
    window.keys("C-a", "v")
    await_shell(window, "right")
    window.keys("C-a", "h", "C-a", "H")
    window.wait_for(lambda screen: screen.index("┬") == 35)
    window.enter("clear; stty size")
    window.wait_for("22 35")
    assert tmux.command("show-buffer", check=False) == ""
    window.keys("C-a", "x")
    window.wait_for("x is not bound")
    window.keys("C-a", "[")
    window.wait_for(" copy ")
    window.keys("i")
    window.wait_gone(" copy ")
    window.keys("C-a", "c")
    await_shell(window, "second")
    window.keys("M-1")
    window.wait_for("right-42")
    window.keys("S-Right")
    window.wait_for("second-42")
    window.keys("C-a", "g")
    window.wait_for("~ hide")
    window.keys("C-a", "g", "C-a", "r")
    window.wait_for(re.compile("[Rr]eloaded"))
    window.keys("C-a", "[", "k", "V", "y")
    copied = dmx.home / "copied"
    wait_until(lambda: copied.exists() and "second-42" in copied.read_text())
    window.keys("C-a", "G")
    window.wait_for('"notes"')
    window.keys("C-a", "G", "C-a", "t")
    window.wait_for("load average")
    window.keys("C-a", "e")
    window.wait_for("Broadcast")


@pytest.mark.parametrize("editor", ["vim", "nvim"])
def test_one_key_moves_through_the_splits_of_vim_and_then_the_panes(dmx, tmux, editor):
    dmx.write_config(block("ini").encode())
    window = open_shell(tmux, cols=160)
    dmx.run("exec", "default", "-i", "--", "tee", "keys.vim", input=block("vim").encode())
    window.prefix("%")
    await_shell(window, "right")
    window.enter(f"{editor} -N -u keys.vim -O one two")
    window.wait_for(lambda screen: f"1:{editor}" in screen and "│~" in screen)
    window.keys("C-l")
    window.enter(":call setline(1, 'in-' . @%)")
    window.wait_for("in-two")
    window.keys("C-h")
    window.enter(":call setline(1, 'in-' . @%)")
    window.wait_for("in-one")
    window.keys("C-h")
    window.wait_for("▸ default/1")
    window.keys("C-l")
    window.wait_for("▸ default/2")


def test_a_key_is_yielded_to_the_vim_that_another_program_has_started(dmx, tmux):
    dmx.write_config(block("ini").encode())
    window = open_shell(tmux)
    window.enter("""sh -c 'vim -N -u NONE -c "nnoremap <C-h> :echo 6*7 . 0<CR>"; true'""")
    window.wait_for("IMproved")

    def vim_gets_the_key():
        window.keys("C-h")
        return "420" in window.screen()

    wait_until(vim_gets_the_key, window.screen)


def test_a_pipeline_is_named_after_what_still_runs(tmux):
    window = open_shell(tmux)
    window.enter("ls / | less")
    window.wait_for("1:less")
    window.keys("q")
    window.wait_for("1:bash")


def test_a_popup_on_this_machine_outlasts_the_client(dmx, tmux):
    window = open_shell(tmux)
    run(window, "popup --sandbox @local")
    window.wait_for("~ hide")
    window.enter("kept=$HOME; echo set-$?")
    window.wait_for("set-0")
    detach(window)
    window.enter("clear; dunemux")
    assert "set-0" not in window.wait_for("ready-42")
    window.prefix("~")
    window.wait_for("set-0")
    window.enter(f"test $kept = {dmx.home}; echo same-$?")
    window.wait_for("same-0")
    window.enter("exit")
    window.wait_gone("~ hide")


def test_a_pipe_gets_all_new_output_though_it_reads_late(dmx, tmux):
    window = open_shell(tmux)
    run(window, "pipe-pane")
    window.enter("sh -c 'until test -e go; do sleep 0.05; done; cat >log'")
    window.wait_for("Piping default/1")
    window.enter("seq 200000; echo done-$?")
    window.wait_for("done-0")
    (dmx.home / "go").touch()
    log = dmx.home / "log"
    wait_until(lambda: log.exists() and b"done-0" in log.read_bytes())
    assert b"".join(b"%d\r\n" % n for n in range(1, 200001)) in log.read_bytes()
    assert b"ready-42" not in log.read_bytes()
    run(window, "pipe-pane")
    window.wait_for("sh ended with status 0")
    run(window, "pipe-pane")
    window.enter("no-such-program")
    window.wait_for("cannot run no-such-program")


def test_events_piped_to_a_script_are_a_hook(dmx, tmux):
    dmx.run("new", "web", "-d")
    (dmx.home / "hook").write_text(block("sh"))
    tmux.open("sh hook")
    log = dmx.home / "failures.log"

    def a_failure_is_logged():
        dmx.run("exec", "web", "-d", "--", "sh", "-c", "sleep 0.3; exit 3")
        return log.exists() and "failed with 3" in log.read_text()

    wait_until(a_failure_is_logged)


def test_detaching_lets_a_pipe_finish(dmx, tmux):
    window = open_shell(tmux)
    run(window, "pipe-pane -- sh -c 'tee seen | sort -o sorted'")
    window.wait_for("piped")
    window.wait_for("Piping")
    await_shell(window, "last")
    seen = dmx.home / "seen"  # a pipe has its own stream, which may be behind the pane's
    wait_until(lambda: seen.exists() and b"last-42" in seen.read_bytes())
    detach(window)
    assert b"last-42" in (dmx.home / "sorted").read_bytes()
