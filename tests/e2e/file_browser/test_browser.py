"""The file browser, the transfer queue and dropped files."""

import re

from support.waiting import wait_until

AWKWARD = "-a b#?%'.txt"


def test_marked_files_and_folders_are_copied_either_way(any_desk):
    desk, window = any_desk, any_desk.window
    (desk.home / "tree").mkdir()
    (desk.home / "tree/leaf").write_text("leaf")
    (desk.home / AWKWARD).write_text("up")
    (desk.home / "unmarked").write_text("stays")
    desk.sh("printf down >result")
    desk.browse("result", "unmarked")
    window.keys("Tab", "Space", "Space")
    window.wait_for("2 of 3 marked")
    window.keys("c")
    desk.wait_remote("cat tree/leaf ./-a*; ls unmarked 2>/dev/null", "leafup")
    window.wait_for(re.compile(r"tree/.*tree/"))

    window.keys("Tab")
    desk.select("result")
    window.keys("c")
    wait_until((desk.home / "result").exists, window.screen)
    assert (desk.home / "result").read_text() == "down"


def test_replacing_and_deleting_ask_first(desk):
    window = desk.window
    (desk.home / "notes").write_text("mine")
    desk.sh("printf theirs >notes")
    desk.browse(re.compile("notes.*notes"))
    window.keys("c")
    window.wait_for("This machine already has notes")
    window.keys("Enter", "d")
    window.wait_for("Delete from")
    window.keys("Enter")
    window.wait_gone("Delete from")
    assert (desk.home / "notes").read_text() == "mine"
    assert desk.sh("cat notes") == "theirs"

    window.keys("c")
    window.wait_for("Replace?")
    window.keys("y")
    wait_until(lambda: (desk.home / "notes").read_text() == "theirs", window.screen)
    window.keys("d", "y")
    desk.wait_remote("ls", "")


def test_folders_are_made_renamed_entered_and_left(any_desk):
    desk, window = any_desk, any_desk.window
    desk.sh("touch file")
    desk.browse("1 item ")
    window.type("mdraft\r")
    window.wait_for("draft/")
    window.type("r\x15final\r")
    window.wait_for("final/")
    window.keys("Enter")
    window.wait_for("/workspace/final")
    window.keys("Left")
    window.wait_for("final/")
    assert desk.sh("ls -F") == "file\nfinal/\n"


def test_names_and_previews_stay_text(desk):
    desk.sh(r"""printf 'one\033[2J\ttwo\n' >"$(printf 'a\033]2;x\007')"; printf 'PK\0\1' >zip""")
    desk.browse(r"a\x1b]2;x\x07")
    desk.window.keys("p")
    desk.window.wait_for(re.compile(r"one\\x1b\[2J +two"))
    desk.window.keys("Down")
    desk.window.wait_for("50 4b 00 01")


def test_a_failed_transfer_is_explained_and_can_be_retried(desk):
    window = desk.window
    window.prefix("g")
    window.type("missing\r\r")
    window.prefix("t")
    window.wait_for(re.compile(r"missing +failed: "))
    desk.sh("printf found >missing")
    window.keys("r")
    window.wait_for(re.compile(r"missing +done, 5 B"))
    window.keys("c")
    window.wait_for("nothing has been copied yet")


def test_a_dropped_file_is_uploaded_only_when_asked(desk):
    window = desk.window
    dropped = desk.home / "my shot.png"
    dropped.write_text("picture")
    window.paste(f"'{dropped}'".encode())
    window.wait_for("Upload?")
    window.keys("Enter")
    window.wait_for(f"$ '{dropped}'")
    assert desk.sh("ls") == ""

    window.type("\x15cat ")
    window.paste(dropped.as_uri().encode())
    window.wait_for("Upload?")
    window.keys("u")
    window.wait_for(r"cat /workspace/my\ shot.png")
    window.keys("Enter")
    window.wait_for("picture")


def test_going_up_from_a_typed_path_goes_up(desk):
    desk.sh("mkdir -p one/two/three")
    desk.browse("one/")
    desk.window.keys("o")
    desk.window.enter("./one/two/three/../")
    desk.window.wait_for(": /workspace/one/two ─")
    desk.window.keys("Left")
    desk.window.wait_for(": /workspace/one ─")
