"""Copied text reaches the clipboard where the outer terminal ignores OSC 52."""

import pytest

from support.waiting import wait_until

TEXT = "naïve $(text)"


@pytest.fixture
def tools(dmx):
    """Makes stand-ins for the desktop's clipboard tools, which keep what they are given."""
    folder = dmx.root / "tools"
    folder.mkdir()

    def make(name, status=0):
        (folder / name).write_text(f'#!/bin/sh\n{{ echo "$*"; cat; }} >"$0.got"\nexit {status}\n')
        (folder / name).chmod(0o755)
        return folder / f"{name}.got"

    dmx.env["PATH"] = f"{folder}:{dmx.env['PATH']}"
    return make


def copy_text(dmx, tmux, **variables):
    dmx.run("new", "box", "-d", "--", "sh", "-c", 'echo "$0"; exec cat', TEXT)
    window = tmux.open("dunemux attach box", env=variables)
    tmux.command("set-option", "-s", "set-clipboard", "off")
    window.wait_for(TEXT)
    window.prefix("[", "g", "Y")
    window.wait_for("Copied")


def wait_received(record, expected):
    wait_until(lambda: record.exists() and record.read_text() == expected, f"{record} to fill")


def test_an_enclosing_tmux_gets_it_as_a_buffer(dmx, tmux):
    copy_text(dmx, tmux)
    wait_until(lambda: tmux.command("show-buffer", check=False) == TEXT, "tmux's buffer")


def test_wayland_comes_first(dmx, tools, tmux):
    wayland, x11 = tools("wl-copy"), tools("xclip")
    copy_text(dmx, tmux, WAYLAND_DISPLAY="none", DISPLAY="none")
    wait_received(wayland, f"\n{TEXT}")
    assert not x11.exists()


def test_a_tool_that_fails_gives_way_to_the_next(dmx, tools, tmux):
    wayland, _, last = tools("wl-copy"), tools("xclip", status=1), tools("xsel")
    copy_text(dmx, tmux, DISPLAY="none")
    wait_received(last, f"--clipboard --input\n{TEXT}")
    assert not wayland.exists()
