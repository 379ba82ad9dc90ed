"""The process tree, and forwarding ports from the TUI."""

import re
import socket
import urllib.request

import pytest


def show_process(desk, command, name):
    desk.window.enter(command)
    desk.window.prefix("P")
    desk.window.wait_for(re.compile(rf"└ {name}"))
    desk.select(name.split()[0])


def test_any_process_can_be_signalled(desk):
    show_process(desk, "sleep 1000; echo status-$?", "sleep 1000")
    desk.window.keys("Enter")
    desk.window.wait_for(re.compile(r"To sleep \(\d+\)"))
    desk.window.keys("t", "q")
    desk.window.wait_for("status-143")


def test_stop_it_names_its_target_and_gets_past_ignored_signals(desk):
    show_process(desk, "(trap '' INT; exec sleep 1000); echo status-$?", "sleep 1000")
    desk.window.keys("x")
    desk.window.wait_for(re.compile(r"Stop sleep \(\d+\)\?"))
    desk.window.keys("y")
    desk.window.wait_for(re.compile(r"Stopped sleep \(\d+\)"))
    desk.window.keys("q")
    desk.window.wait_for("status-143")


def test_a_new_port_is_offered_forwarded_and_given_up(desk):
    window = desk.window
    # The prefix dismisses a notice, so the port opens after it.
    window.prefix("F")
    window.wait_for("by number")
    desk.endpoint.dmx.run("send", f"{desk.endpoint.sandbox}/shell", "--enter",
                          "echo hello >page; /usr/bin/python3 -m http.server --bind 127.0.0.1 0")
    window.wait_for("Forward port ")
    window.wait_for("forwards it")
    window.keys("Home", "Enter")
    port = int(re.search(r"is at localhost:(\d+)", window.wait_for("is at localhost:"))[1])
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{port}/page") as reply:
        assert reply.read() == b"hello\n"

    window.prefix("F")
    window.keys("End", "Enter")
    window.wait_for("Stopped forwarding")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_port_that_has_closed_leaves_the_menu(desk):
    window = desk.window
    window.enter("/usr/bin/python3 -m http.server --bind 127.0.0.1 0")
    window.prefix("F")
    window.wait_for("Forward port ")
    desk.endpoint.dmx.run("send", f"{desk.endpoint.sandbox}/shell", "--keys", "C-c")
    window.wait_gone("Forward port ")
    assert "by number" in window.screen()
