"""Other ways to attach, and links that fail."""

from e2e.tui.helpers import await_shell, detach, open_shell
from support.endpoint import not_on
from support.tmux import PROMPT


@not_on("agent", "bridge_0_12", "worker")
def test_read_only_viewer_neither_types_nor_resizes(endpoint, tmux):
    target = endpoint.new("work")
    owner = open_shell(tmux, f"dunemux attach {target}", cols=120, rows=30)
    viewer = tmux.open(f"dunemux attach {target} --read-only")
    viewer.wait_for("ready-42")
    viewer.enter("echo intruder")
    viewer.wait_for("Read-only")
    detach(viewer)
    owner.enter("echo size-$(stty size)")
    assert "intruder" not in owner.wait_for("size-28 96")


def test_no_sidebar_is_the_bare_session(dmx, tmux):
    window = tmux.open("dunemux new box --no-sidebar -- sh -c 'stty size; exec cat'")
    window.wait_for(lambda screen: screen.strip() == "24 80")
    detach(window)
    assert "dunemux attach box@local/1" in window.screen()


def test_the_way_back_names_a_session_that_no_listing_has_shown_yet(dmx, tmux, bridge):
    def start(exchange):
        bridge.refuse("GET .*/terminals$", 503, times=1000)
        bridge.route(exchange)

    dmx.use(bridge.url, bridge.key)
    bridge.intercept("POST .*/terminals$", start)
    window = tmux.open("dunemux new web --no-sidebar -- sh -c 'echo started; exec cat'")
    window.wait_for(lambda screen: screen.strip() == "started")
    detach(window)
    assert "attach web/1" in window.screen()


def test_lost_container_is_reported_and_no_shell_replaces_it(dmx, tmux, bridge):
    dmx.use(bridge.url, bridge.key)
    window = open_shell(tmux, "dunemux new web")
    bridge.lose("web")
    window.wait_for("─ lost ─")
    window.enter("make")
    assert "ready-42" in window.wait_for("Not sent")
    assert not bridge.running("web")


def test_mistaken_config_is_named_and_the_screen_still_opens(dmx, tmux):
    dmx.write_config(b"\xef\xbb\xbf[Keys]\r\nPrefix = \"C-a\"  # as in screen\r\ndetatch = q\r\n")
    window = tmux.open("dunemux", cols=120)
    window.wait_for(lambda screen: "config:3:" in screen and '"detach"' in screen)
    await_shell(window)
    window.keys("C-a", "d")
    window.wait_for(lambda screen: screen.rstrip().endswith(PROMPT))
