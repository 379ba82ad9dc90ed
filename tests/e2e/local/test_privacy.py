"""What dunemux stores is closed to the other users of the machine."""

import stat

from support.waiting import PATIENCE


def open_to_others(folder):
    """What another user could open, were they let into `folder`."""
    for path in folder.iterdir():
        mode = path.lstat().st_mode
        if stat.S_ISDIR(mode) and mode & 0o077:
            yield from open_to_others(path)
        elif not stat.S_ISLNK(mode) and mode & 0o077:
            yield path


def test_nothing_that_is_stored_is_open_to_other_users(dmx, tmp_path):
    (tmp_path / "file").write_text("text")
    for command in (
        ["new", "box/1", "-d", "--copy", tmp_path, "--debug", "log"],
        ["checkpoint", "save", "box"],
        ["snapshot", "save", "box", "base"],
        ["backup", "box", "box.tar"],
        ["record", "box/1", "box.cast", "--past"],
        ["endpoint", "add", "far", "--command", "env"],
    ):
        assert dmx.start(*command, umask=0).wait(PATIENCE) == 0, command
    assert {"log", "box.tar", "box.cast"} <= {path.name for path in dmx.home.iterdir()}
    for folder in ("home", "config", "state", "data", "runtime"):
        assert list(open_to_others(dmx.root / folder)) == []
