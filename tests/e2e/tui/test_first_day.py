"""What a new user does in their first minutes, on this machine and on a bridge."""

import fcntl
import os
import re

from e2e.tui.helpers import LIVE, await_shell, detach, open_shell, panes_of
from support.endpoint import not_on
from support.relay import Relay


def edit_upload_signal_and_return(dmx, window, sandbox, cut):
    payload = os.urandom(300_000)
    (dmx.home / "data set.bin").write_bytes(payload)

    window.enter("vim -u NONE -N -n notes.txt")
    window.wait_for('"notes.txt"')
    window.type("ifirst line\rsecond")
    window.wait_for("second")
    cut()
    window.type(" line")
    window.wait_for("second line")

    window.prefix("%")
    window.wait_for(f"{sandbox}/2")
    await_shell(window, "beside")
    window.enter("sh -c 'echo slee$0; exec sleep 1000' ping; echo status-$?")
    window.wait_for("sleeping")

    window.prefix("u")
    window.type("data\t")
    window.wait_for("data set.bin")
    window.keys("Enter")
    window.wait_for("Where in the sandbox?")
    window.keys("Enter")
    window.wait_for("Uploaded data set.bin")
    assert dmx.run("exec", sandbox, "--", "cat", "data set.bin").stdout == payload
    cut()

    window.prefix("k")
    window.wait_for("Send a signal")
    window.keys("t")
    window.wait_for("status-143")
    before = panes_of(window.wait_for(lambda screen: "$\n" in screen.split("status-143")[1]))

    detach(window)
    joined = ("capture-pane", "-p", "-J", "-t")
    [way_back] = re.findall("To come back.*?: (.*)", window.tmux.command(*joined, window.name))
    window.enter(f"clear; unset DUNEMUX_ENDPOINT; {way_back}")
    window.wait_for(lambda screen: panes_of(screen)[1:] == before[1:])

    window.prefix("Left")
    window.wait_for(LIVE)
    window.type("\x1b:wq\r")
    window.wait_gone("~")
    assert dmx.run("exec", sandbox, "--", "cat", "notes.txt").out == "first line\nsecond line\n"


def test_on_this_machine(dmx, tmux):
    window = open_shell(tmux)
    window.wait_for("no network")
    edit_upload_signal_and_return(dmx, window, "default", cut=lambda: None)


def test_on_a_bridge_with_the_link_cut_twice(dmx, tmux, bridge):
    with Relay(bridge.port) as relay:
        dmx.use(f"http://127.0.0.1:{relay.port}", bridge.key)
        window = open_shell(tmux, "dunemux new web")

        def cut():
            relay.refuse()
            relay.cut()
            window.wait_for("Reconnecting")
            relay.resume()
            window.wait_gone("econnecting")

        edit_upload_signal_and_return(dmx, window, "web", cut)


@not_on("agent", "bridge_0_12", "worker")
def test_download_completes_remote_names_and_asks_before_replacing(endpoint, dmx, tmux):
    target = endpoint.new("work")
    endpoint.sh("mkdir out && echo new >'out/report #1.txt'")
    local = dmx.home / "report #1.txt"
    local.write_text("old")
    window = open_shell(tmux, f"dunemux attach {target}")
    window.prefix("g")
    window.type("ou\t")
    window.wait_for("out/")
    window.type("r\t")
    window.wait_for("out/report #1.txt")
    window.keys("Enter", "Enter")
    window.wait_for("Replace what is there?")
    assert local.read_text() == "old"
    window.keys("y")
    window.wait_for("Downloaded report #1.txt")
    assert local.read_text() == "new\n"


def test_a_pane_that_is_split_off_waits_for_the_sandbox_to_be_created(dmx, tmux):
    folder = dmx.root / "data/dunemux/sandboxes/web"
    folder.mkdir(parents=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        window = tmux.open("dunemux new web", cols=160)
        window.wait_for("cancel")
        window.prefix("%")
        window.wait_for(lambda screen: screen.count("cancel") == 2)
    window.wait_for(lambda screen: screen.count("web:/workspace$") == 2)
