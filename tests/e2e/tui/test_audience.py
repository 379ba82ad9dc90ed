"""The wall, broadcasting and sharing, with real shells."""

import re

from e2e.tui.helpers import await_outer_shell, detach, open_shell
from support.waiting import wait_until

SHELL = ("env", "PS1=$ ", "bash", "--norc", "--noprofile")


def test_teacher_watches_broadcasts_steps_in_and_hands_back(dmx, tmux):
    def size_of(name):
        dmx.run("send", name, "--enter", "clear; echo size $(stty size)")
        return dmx.run("capture", name).out

    for name in ("class-1", "class-2", "office"):
        dmx.run("new", name, "-d", "--size", "100x30", "--", *SHELL)
    window = tmux.open("dunemux watch 'class-*'")
    # The selection stays on whichever tile arrived first.
    window.wait_for(" of 2")
    window.keys("Up")
    assert "office" not in window.wait_for("1 of 2")

    window.prefix("B", "t", "y")
    window.enter("echo hello-$((20 + 22))")
    window.wait_for(lambda screen: screen.count("hello-42") == 2 and "BROADCASTING" in screen)
    window.prefix("B")
    window.wait_for("none missed")

    window.keys("T")
    window.wait_for(re.compile("TAKEN OVER.*hello-42", re.S))
    window.enter("echo mine-$(stty size)")
    window.wait_for("mine-21 80")
    window.prefix("d")
    await_outer_shell(window)
    wait_until(lambda: "size 30 100" in size_of("class-1"))


def test_handing_back_restores_the_size_on_a_bridge(dmx, tmux, bridge):
    dmx.use(bridge.url, bridge.key)
    report = "while sleep 0.1; do stty size >size.new; mv size.new size; done"
    dmx.run("new", "web", "-d", "--size", "100x30", "--", "sh", "-c", report)
    size = bridge.workspace("web") / "size"
    window = tmux.open("dunemux watch")
    window.wait_for("1 of 1")
    window.keys("Enter")
    window.wait_for("100x30")
    window.keys("T")
    wait_until(lambda: size.exists() and size.read_text() == "21 80\n")
    window.prefix("T")
    wait_until(lambda: size.read_text() == "30 100\n")


def test_link_opens_in_attach_and_is_revoked(tmux):
    teacher = open_shell(tmux)
    teacher.prefix("L", "w", "Enter")
    teacher.wait_for("Whoever has it can watch")
    teacher.keys("c")
    link = wait_until(lambda: tmux.command("show-buffer", check=False))
    student = tmux.open(f"dunemux attach '{link}'")
    student.wait_for("ready-42")
    teacher.wait_for("shared with 1")
    teacher.prefix("L", "r")
    teacher.wait_gone("shared with")
    student.wait_for("revoked")


def test_link_of_a_worker_is_its_own_and_outlasts_the_teacher(dmx, tmux, worker):
    dmx.use(worker.url, worker.key)
    teacher = open_shell(tmux, "dunemux new web", cols=160)
    teacher.prefix("L", "w")
    teacher.wait_for("Whoever has it can watch")
    teacher.keys("c")
    link = wait_until(lambda: tmux.command("show-buffer", check=False))
    assert link.startswith(worker.url)
    student = tmux.open(f"dunemux attach '{link}'")
    student.wait_for("ready-42")
    teacher.wait_for("shared with 1")
    teacher.prefix("L", "r")
    teacher.wait_for("The link is revoked")
    student.wait_for("revoked")

    teacher.prefix("L", "w")
    teacher.wait_for("Whoever has it can watch")
    teacher.keys("c")
    kept = wait_until(lambda: (copied := tmux.command("show-buffer")) != link and copied)
    detach(teacher)
    assert "still works" in teacher.screen()
    tmux.open(f"dunemux attach '{kept}'").wait_for("ready-42")


def test_presenting_sets_markers_in_a_running_recording(dmx, tmux):
    window = open_shell(tmux)
    window.prefix("C-r", "C-u")
    window.enter("talk.cast")
    window.wait_for("Recording; ")
    window.prefix("D", "C-]", "D", "C-]", "C-r")
    recording = dmx.home / "talk.cast"
    wait_until(lambda: recording.exists() and '"presentation ends"' in recording.read_text())
    assert '"presentation begins"' in recording.read_text()


def test_shown_keys_leave_out_a_password(tmux):
    window = open_shell(tmux)
    window.prefix("D", "C-]", "K")
    window.enter("clear; read -rsp 'Unlock? ' word; echo got-${#word}")
    window.wait_for("Unlock?\n")
    window.enter("ZQZQ")
    window.wait_for("got-4\n$\n")

    def shows_typing():
        """A key whose echo comes late is never shown, so on a busy machine it may take several."""
        screen = window.screen()
        assert "Z" not in screen and "Q" not in screen
        window.type("x")
        return "x" in screen.splitlines()[-1]

    wait_until(shows_typing)
