"""Uploading and downloading from the prompts."""

from support.waiting import wait_until


def test_a_source_that_is_not_there_can_be_corrected(desk):
    (desk.home / "notes.txt").write_text("mine")
    desk.window.prefix("u")
    desk.window.enter(f"{desk.home}/notes.tx")
    desk.window.wait_for("No such file")
    desk.window.enter("t")
    desk.window.wait_for("Where in the sandbox?")
    desk.window.keys("Enter")
    desk.wait_remote("cat notes.txt", "mine")


def test_a_download_asks_only_before_it_replaces_a_file(desk):
    desk.sh("printf theirs >old.txt; printf fresh >new.txt")
    old, new = desk.home / "old.txt", desk.home / "new.txt"
    old.write_text("mine")
    for name, answer in (("new.txt", "Downloaded new.txt"), ("old.txt", "Replace what is there?")):
        desk.window.prefix("g")
        desk.window.enter(name)
        desk.window.enter(str(desk.home))
        desk.window.wait_for(answer)
    assert (old.read_text(), new.read_text()) == ("mine", "fresh")
    desk.window.keys("y")
    wait_until(lambda: old.read_text() == "theirs", desk.window.screen)
