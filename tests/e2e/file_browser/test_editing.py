"""Editing a sandbox's file in this machine's editor."""

import os
import re

from e2e.file_browser.desk import Desk
from support.endpoint import Endpoint, sandbox_id
from support.waiting import wait_until


def start_editing(desk):
    desk.sh("printf first >run.sh; chmod 755 run.sh")
    desk.browse("run.sh")
    desk.window.keys("Enter")
    desk.window.wait_for("editing first")


def test_each_save_is_uploaded_while_the_editor_runs(any_desk):
    desk, window = any_desk, any_desk.window
    start_editing(desk)
    window.enter('printf second >"$1"')
    desk.wait_remote("cat run.sh", "second")
    window.enter('printf third >"$1.new"; mv "$1.new" "$1"')
    window.enter("quit")
    window.wait_for("Saved run.sh")
    assert desk.sh("cat run.sh; stat -c ' %a' run.sh") == "third 755\n"
    wait_until(lambda: not any(desk.drafts.iterdir()), "the draft to go")


def make_conflict(desk):
    start_editing(desk)
    desk.sh("printf theirs >run.sh")
    desk.window.enter('printf mine >"$1"')
    desk.window.enter("quit")
    desk.window.wait_for("while you were editing it")
    assert desk.sh("cat run.sh") == "theirs"


def test_a_change_made_meanwhile_is_replaced_only_when_asked(desk):
    make_conflict(desk)
    desk.window.keys("r")
    desk.wait_remote("cat run.sh", "mine")


def test_a_change_made_during_the_upload_is_not_lost(dmx, tmux, bridge):
    desk = Desk(Endpoint("bridge", dmx, bridge), tmux)
    start_editing(desk)
    file = bridge.workspace(sandbox_id(desk.endpoint.sandbox)) / "run.sh"

    def change_it(exchange):
        file.write_text("theirs")
        bridge.route(exchange)

    bridge.intercept(r"PUT .*/0$", change_it)
    desk.window.enter('printf mine >"$1"')
    desk.window.enter("quit")
    desk.window.wait_for("while you were editing it")
    assert file.read_text() == "theirs"


def test_an_edit_that_is_not_uploaded_is_kept(desk):
    make_conflict(desk)
    desk.window.keys("Escape")
    desk.window.wait_for("Your version is in")
    assert [draft.read_text() for draft in desk.drafts.glob("*/run.sh")] == ["mine"]
    assert desk.sh("cat run.sh") == "theirs"


def test_ctrl_c_in_the_editor_leaves_dunemux_running(desk):
    start_editing(desk)
    desk.window.keys("C-c")
    desk.window.wait_for("run.sh is unchanged")


def test_leaving_in_the_middle_of_an_edit_says_where_it_is(desk):
    start_editing(desk)
    desk.window.enter("kill $PPID")
    desk.window.wait_for("Your edit may not have been uploaded")
    assert [draft.read_text() for draft in desk.drafts.glob("*/run.sh")] == ["first"]


def test_a_draft_outlives_an_editor_that_returns_early_and_is_still_uploaded(desk):
    start_editing(desk)
    desk.window.enter("quit")
    desk.window.wait_for("run.sh is unchanged")
    (draft,) = desk.drafts.glob("*/run.sh")
    for text in ("from the window", "once more"):
        draft.write_text(text)
        desk.wait_remote("cat run.sh", text)
    desk.window.keys("C-]", "d")
    # The file arrives a moment before the client learns that it has.
    if "Detach now?" in desk.window.wait_for(re.compile(r"Detach now\?|It is in")):
        desk.window.keys("y")
    desk.window.wait_for("It is in")
    assert draft.read_text() == "once more"


def test_a_draft_outlives_a_save_if_the_editor_left_a_process_behind(dmx, desk):
    start_editing(desk)
    gate = desk.drafts / "gate"
    os.mkfifo(gate)
    desk.window.enter(f'printf early >"$1"; cat {gate} >"$1.new" && mv "$1.new" "$1" &')
    desk.window.enter("quit")
    desk.window.wait_for("Saved run.sh")
    (draft,), (sent,) = desk.drafts.glob("*/run.sh"), desk.drafts.glob("*/.outbox/run.sh")
    sent.unlink()
    draft.touch()
    wait_until(sent.exists, "another look at the draft")
    dmx.run("do", "list-panes")
    assert "unchanged" not in desk.window.screen()
    gate.write_text("late")
    desk.wait_remote("cat run.sh", "late")
