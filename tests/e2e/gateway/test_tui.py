"""The network from the TUI: refusals, a stored secret, logins and forwards."""

import re
import shlex
import urllib.request

from e2e.gateway.small_world import ECHO_PORT
from e2e.gateway.world import API
from support.sockets import free_port
from support.waiting import wait_until

SERVE = """
import http.server, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(204)
        self.end_headers()
        print("called with", self.path)
server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
print(*sys.argv[2:])
server.serve_forever()
"""


def status_of(port, path):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"http://127.0.0.1:{port}{path}").status
    except OSError:
        return None


def test_a_refusal_shows_and_is_allowed_with_no_restart(world, dmx, tmux):
    world.dunemux("new", "box/shell", "-d", "--allow-host", API)
    window = tmux.open("dunemux attach box/shell", cols=200)
    window.wait_for("box:/workspace$")
    window.wait_for("allowed hosts only")
    dial = f"head -1 </dev/tcp/other.example/{ECHO_PORT}"
    window.enter(dial)
    window.wait_for(f"box was refused other.example:{ECHO_PORT}: ")
    window.wait_for(f"  refused other.example:{ECHO_PORT}  ")  # the status line's item
    window.prefix("A")
    window.wait_for("refused 1 time")
    # One that comes while the list is open does not take the place of the one that was shown.
    world.dial("evil.example", ECHO_PORT)
    window.keys("Enter")
    window.wait_for("box may now reach other.example")
    window.enter(dial)
    window.wait_for("hello")
    assert dmx.json("info", "box")["settings"]["allow-host"] == [API, f"other.example:{ECHO_PORT}"]


def test_the_passphrase_is_asked_for_when_a_start_needs_a_stored_secret(world, dmx, tmux):
    passphrase = {"DUNEMUX_PASSPHRASE": "sesame"}
    dmx.run("secret", "set", "KEY", input=b"real", env=passphrase)
    world.new("--secret", f"KEY@{API}", env=passphrase)
    dmx.run("stop", "box", "--yes")
    window = tmux.open(shlex.join([*world.enter, "dunemux", "new", "box"]))
    window.wait_for("Passphrase")
    window.enter("sesame")
    window.wait_for("box:/workspace$")
    window.enter("echo $KEY")
    window.wait_for("dunemux-secret-")


def test_a_login_that_waits_on_localhost_is_completed(dmx, tmux):
    port, opened, browser = free_port(), dmx.root / "opened", dmx.root / "browser"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" >{opened}\n')
    browser.chmod(0o755)
    url = f"https://id.example/auth?state={'s' * 90}&redirect_uri="
    url += f"http%3A%2F%2Flocalhost%3A{port}%2Fcb"
    dmx.run("new", "box/login", "-d", "--", "python3", "-uc", SERVE, str(port), "Open", url)
    window = tmux.open("dunemux attach box/login", env={"BROWSER": browser})
    window.wait_for("Open https://")
    window.prefix("O")
    window.wait_for(f"localhost:{port} then leads")
    assert status_of(port, "/early") is None and not opened.exists()
    window.keys("y")
    wait_until(lambda: opened.exists() and opened.read_text() == url)
    assert status_of(port, "/cb?code=7") == 204
    window.wait_for("called with /cb?code=7")


def test_forwards_come_back_with_the_layout_until_they_are_stopped(dmx, tmux):
    def leave():
        window.prefix("d")
        window.wait_gone("no network")
        wait_until(lambda: status_of(port, "/") is None)

    def come_back():
        window.enter("clear; dunemux")
        window.wait_for("no network")

    port = free_port()
    dmx.run("new", "box/web", "-d", "--", "python3", "-uc", SERVE, str(port), "serving")
    # A port that opens under the client's eyes would be offered, first in the menu.
    dmx.run("wait", "box/web", "--text", "serving")
    window = tmux.open("dunemux attach box/web")
    window.wait_for("serving")
    window.prefix("F")
    window.wait_for("by number")
    window.keys("Enter")
    window.wait_for("Which port")
    window.enter(str(port))
    window.wait_for(f"is at localhost:{port}")
    leave()

    come_back()
    wait_until(lambda: status_of(port, "/again") == 204)
    window.prefix("F")
    window.wait_for(re.compile(f"Stop localhost:{port}"))
    window.keys("Down", "Enter")
    window.wait_for("Stopped forwarding")
    leave()
    come_back()
    window.prefix("F")
    assert "Stop localhost" not in window.wait_for("by number")
