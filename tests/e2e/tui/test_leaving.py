"""Every way out gives the terminal back, and leaves the sessions running."""

import os
import signal

import pytest

from e2e.tui.helpers import await_outer_shell, await_shell, client_pid, detach, open_shell, panes_of
from support.waiting import wait_until


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_signal_restores_the_terminal(dmx, tmux, number):
    window = open_shell(tmux)
    os.kill(client_pid(window), number)
    await_outer_shell(window)
    assert [job["state"] for job in dmx.json("ls", "default")] == ["running"]


def test_signals_that_a_parent_blocked_still_arrive(tmux):
    window = open_shell(tmux, "env --block-signal dunemux")
    window.enter("while sleep 0.1; do stty size; done")
    window.resize(300, 80)
    window.wait_for("78 268")
    os.kill(client_pid(window), signal.SIGTERM)
    await_outer_shell(window)


def test_suspend_gives_the_shell_back_until_fg(tmux):
    window = open_shell(tmux)
    window.prefix("C-z")
    await_outer_shell(window)
    window.enter("fg")
    window.wait_for("ready-42")
    await_shell(window, "again")


def test_leaving_the_last_shell_ends_the_client(tmux):
    window = open_shell(tmux)
    window.enter("exit")
    await_outer_shell(window)
    assert "default/1 has ended" in window.screen()


def test_new_that_contradicts_a_sandbox_fails_in_the_shell(dmx, tmux):
    dmx.run("new", "box", "-d")
    window = tmux.open("dunemux new box --host-network; echo status-$?")
    assert "dunemux: " in window.wait_for("status-1")
    await_outer_shell(window)


def test_layout_outlasts_kill_9_and_restoring_wakes_nothing(dmx, tmux):
    window = open_shell(tmux)
    window.prefix('"')
    window.wait_for("default/2")
    await_shell(window, "below")
    before = panes_of(window.screen())
    layout = dmx.root / "state/dunemux/layout.json"
    wait_until(lambda: layout.exists() and layout.read_text().count('"session"') == 2)
    os.kill(client_pid(window), signal.SIGKILL)

    window = tmux.open("dunemux")
    window.wait_for(lambda screen: panes_of(screen)[:2] == before[:2] and "below-42" in screen)
    detach(window)
    dmx.run("stop", "default", "--yes")
    window.enter("dunemux")
    window.wait_for(lambda screen: screen.count("Enter run it again") == 2 and "below-42" in screen)
    assert dmx.json("ls")[0]["state"] == "stopped"


def test_two_clients_changing_the_layout_leave_one_that_opens(tmux):
    windows = [open_shell(tmux), tmux.open("dunemux")]
    windows[1].wait_for("ready-42")
    for _ in range(3):
        for window in windows:
            window.prefix("c")
    for window in windows:
        # The tabs start in any order, and one that is still starting is not saved.
        window.wait_for(lambda screen: all(f" {tab}:bash " in screen for tab in (2, 3, 4)))
        detach(window)
    screen = tmux.open("dunemux").wait_for(" 4:")
    assert "layout.json" not in screen
