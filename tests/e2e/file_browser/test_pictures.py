"""Pictures between this machine and a sandbox: previewed, pasted and dropped."""

import os
import re
from pathlib import Path

import pytest

from e2e.file_browser.desk import Desk
from support.endpoint import Endpoint

SAMPLES = Path(__file__).parents[2] / "fuzz/seeds/pictures"


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif"])
def test_the_preview_shows_a_picture(desk, kind):
    desk.endpoint.dmx.run("cp", str(SAMPLES / kind), f"{desk.endpoint.sandbox}:a.{kind}")
    desk.browse(f"a.{kind}")
    desk.window.keys("p")
    desk.window.wait_for(re.compile("[▀▄]"))


def test_the_clipboards_picture_is_uploaded_and_its_path_typed(dmx, tmux):
    tool = dmx.root / "tools/wl-paste"
    tool.parent.mkdir()
    tool.write_text(f"#!/bin/sh\nexec cat {dmx.root}/clipboard\n")
    tool.chmod(0o755)
    desk = Desk(Endpoint("local", dmx, None), tmux, WAYLAND_DISPLAY="test",
                PATH=f"{tool.parent}{os.pathsep}{dmx.env['PATH']}")
    desk.window.prefix("i")
    desk.window.wait_for("holds no picture")

    picture = (SAMPLES / "png").read_bytes()
    (dmx.root / "clipboard").write_bytes(picture)
    desk.window.type("wc -c ")
    desk.window.prefix("i")
    desk.window.wait_for(re.compile(r"wc -c /workspace/pasted-\w+\.png"))
    desk.window.keys("Enter")
    desk.window.wait_for(f"{len(picture)} /workspace/pasted-")


def test_a_dropped_path_may_start_at_the_home(desk):
    (desk.home / "my shot.png").write_text("picture")
    desk.window.paste(rb"~/my\ shot.png")
    desk.window.wait_for("Upload?")
    desk.window.keys("u")
    desk.wait_remote("cat my*", "picture")
