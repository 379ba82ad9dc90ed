"""Stored endpoints, from inside the full-screen client."""

import tarfile

import pytest

from e2e.tui.helpers import await_outer_shell, await_shell, detach, open_shell
from support.bridge_0_12.front import Bridge012


def add_endpoint(window, url, key):
    window.prefix("e")
    window.keys("a")
    window.enter("prod")
    window.enter(url)
    window.keys("p")
    window.enter(key)


@pytest.fixture
def stored(dmx, bridge):
    """The bridge as `prod`, with its key under the passphrase "open sesame"."""
    dmx.run(
        "endpoint", "add", "prod", bridge.url, "--key-stdin",
        input=bridge.key.encode(), env={"DUNEMUX_PASSPHRASE": "open sesame"},
    )
    return bridge


def test_endpoint_is_tested_stored_and_used(dmx, tmux, bridge):
    window = open_shell(tmux)
    add_endpoint(window, bridge.url + "/v1/", "wrong")
    assert "Its URL" not in window.wait_for("Not added")
    window.keys("p")
    window.enter(f"Bearer {bridge.key}")
    window.wait_for("Choose one")
    window.enter("open sesame")
    window.enter("open sesame")
    assert bridge.key not in window.wait_for("Saved prod")
    assert not bridge.starts

    window.prefix("N")
    window.enter("web@prod")
    window.wait_for("web@prod/")
    await_shell(window, "remote")


def test_detach_can_back_up_a_billed_sandbox_and_stop_it(dmx, tmux, bridge):
    dmx.use(bridge.url, bridge.key)
    window = open_shell(tmux, "dunemux new web", cols=100)
    window.enter("echo kept >result")
    window.wait_for("kept awake by")
    await_shell(window, "written")
    window.prefix("d")
    window.wait_for("billed")
    window.keys("b")
    await_outer_shell(window)
    assert not bridge.running("web")
    [backup] = dmx.home.glob("web-*.tar")
    with tarfile.open(backup) as archive:
        assert archive.extractfile("./result").read() == b"kept\n"


def test_passphrase_is_asked_for_only_when_a_pane_needs_it(dmx, tmux, stored):
    dmx.run("new", "web@prod", "-d", env={"DUNEMUX_PASSPHRASE": "open sesame"})
    window = open_shell(tmux, cols=100)
    assert "Passphrase" not in window.wait_for("locked")
    window.prefix("N")
    window.enter("api@prod")
    window.wait_for("Passphrase")
    window.enter("a guess")
    window.wait_for("wrong")
    window.enter("open sesame")
    await_shell(window, "remote")
    detach(window)

    window.enter("dunemux")
    window.wait_for("Passphrase")
    window.keys("Escape")
    window.wait_for(lambda shown: "no passphrase was given" in shown and "Passphrase" not in shown)
    window.prefix("Enter")
    window.wait_for("Passphrase")
    window.enter("open sesame")
    window.wait_for("remote-42")


def test_watching_everything_asks_for_the_passphrase(dmx, tmux, stored):
    dmx.run("new", "web@prod/run", "-d", env={"DUNEMUX_PASSPHRASE": "open sesame"})
    window = tmux.open("dunemux watch")
    window.wait_for("Passphrase")
    window.enter("open sesame")
    window.wait_for("web@prod/run")


def test_restored_pane_waits_for_enter_where_looking_starts_a_container(dmx, tmux, tmp_path):
    with Bridge012(tmp_path / "bridge") as bridge:
        dmx.use(bridge.url, bridge.key)
        window = open_shell(tmux, "dunemux new web")
        window.prefix("d")
        window.wait_for("files are lost")
        window.keys("d")
        await_outer_shell(window)
        asked = len(bridge.requests)
        window.enter("clear; dunemux")
        window.wait_for("Enter connects")
        assert not [request for request in bridge.requests[asked:] if "/web" in str(request)]
        window.keys("Enter")
        window.wait_for("ready-42")


def test_a_pane_of_another_url_says_so_and_comes_back_with_its_own(dmx, tmux, agent, bridge):
    dmx.use(agent.url, agent.key)
    window = open_shell(tmux, "dunemux new default")
    window.prefix("d")
    await_outer_shell(window)
    window.enter(f"clear; dunemux -e {bridge.url}")
    window.wait_for("opened with another URL")
    window.wait_for(agent.url)
    window.prefix("d")
    await_outer_shell(window)
    window.enter("clear; dunemux")
    window.wait_for("ready-42")
