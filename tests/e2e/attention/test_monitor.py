"""Alerts with no client open, and the life of the monitor that raises them."""

import shutil
from pathlib import Path

import pytest

from e2e.attention.helpers import ASK_TWICE
from support.agent import Agent
from support.endpoint import not_on
from support.waiting import wait_until


def wait_for_no_monitor(dmx):
    wait_until(lambda: not dmx.monitor_pid(), "the monitor to end")


@not_on("bridge_0_12")
def test_each_question_alerts_once_and_the_monitor_ends_with_the_job(endpoint, dmx, alerts):
    target = endpoint.new("job", "sh", "-c", ASK_TWICE)
    for number in (1, 2):
        alerts.wait_for(f"/job: Remove file {number}? [y/N]")
        dmx.run("send", target, "--enter", "y")
    dmx.run("kill", target)
    wait_for_no_monitor(dmx)
    assert len(alerts.all()) == 2


def test_only_a_failure_that_nobody_waits_for_alerts(dmx, alerts):
    dmx.run("new", "web/good", "-d", "--", "head", "-n1")
    dmx.run("exec", "web", "--", "false", check=False)
    dmx.run("new", "web/bad", "-d", "--", "sh", "-c", "exit 3")
    dmx.run("send", "web/good", "--enter", "")
    wait_for_no_monitor(dmx)
    assert alerts.all() == ["web/bad: failed with status 3"]


@pytest.mark.parametrize("endpoint", ["bridge"], indirect=True)
def test_on_a_bridge_a_detached_process_that_fails_alerts(endpoint, dmx, alerts):
    endpoint.new("first", "true")
    assert endpoint.sh("exit 2", check=False).returncode == 2
    job = dmx.run("exec", endpoint.sandbox, "-d", "--", "sh", "-c", "exit 3").out.strip()
    wait_for_no_monitor(dmx)
    assert [alert.split("/")[-1] for alert in alerts.all()] == [f"{job[-8:]}: failed with status 3"]


def test_two_clients_and_the_monitor_give_one_alert(dmx, alerts, tmux):
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", f"read a; {ASK_TWICE}")
    walls = [tmux.open("dunemux watch") for _ in range(2)]
    for wall in walls:
        wall.wait_for("web/job")
    dmx.run("send", "web", "--enter", "")
    for wall in walls:
        wall.wait_for("1 waiting")
    alerts.wait_for("file 1")
    dmx.run("stop", "web", "--yes")
    wait_for_no_monitor(dmx)
    assert alerts.all() == ["web/job: Remove file 1? [y/N]"]


def test_the_desktop_s_notifier_gets_text_that_stays_text(dmx):
    notifier = dmx.root / "notify-send"
    notifier.write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" >{dmx.root}/n; mv {dmx.root}/n ~/told\n')
    notifier.chmod(0o755)
    dmx.env["PATH"] = f"{dmx.root}:{dmx.env['PATH']}"
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", r"printf '\033]9;<b>a & b\a'; cat")
    wait_until((dmx.home / "told").exists)
    assert (dmx.home / "told").read_text().splitlines()[-2:] == ["web/job", "&lt;b&gt;a &amp; b"]


def test_a_stored_key_is_handed_on_and_shows_nowhere(dmx, alerts, agent):
    unlocking = {"DUNEMUX_PASSPHRASE": "open sesame"}
    adding = ("endpoint", "add", "far", agent.url, "--key-stdin")
    dmx.run(*adding, input=agent.key.encode(), env=unlocking)
    dmx.run("new", "default@far/job", "-d", "--", "sh", "-c", ASK_TWICE, env=unlocking)
    alerts.wait_for("job: Remove file 1? [y/N]")
    for part in ("cmdline", "environ"):
        text = Path(f"/proc/{dmx.monitor_pid()}/{part}").read_bytes()
        assert agent.key.encode() not in text and b"sesame" not in text


def test_an_endpoint_that_watching_would_keep_awake_is_one_alert(dmx, alerts, bridge_0_12):
    dmx.run("new", "keeper/job", "-d", "--", "head", "-n1")  # so that one monitor sees both
    dmx.use(bridge_0_12.url, bridge_0_12.key)
    for name in ("one", "two"):
        dmx.run("new", f"{name}/job", "-d", "--", "cat")
    dmx.run("send", "keeper@local/job", "--enter", "")
    wait_for_no_monitor(dmx)
    [alert] = alerts.all()
    assert "cannot be watched" in alert and "awake" in alert


@pytest.mark.slow
def test_an_endpoint_that_stops_answering_is_one_alert(dmx, alerts, tmp_path):
    with Agent(tmp_path / "agent") as agent:
        dmx.use(agent.url, agent.key)
        dmx.run("new", "default", "-d", "--", "sh", "-c", ASK_TWICE)
        alerts.wait_for("file 1")
    alerts.wait_for(f"endpoint {agent.url} cannot be watched")
    assert len(alerts.all()) == 2


def test_none_starts_with_nowhere_to_send_alerts_or_when_switched_off(dmx):
    dmx.write_config("[attention]\ncommand = true\nbackground-alerts = off\n")
    dmx.run("new", "web", "-d")
    assert not dmx.monitor_pid()
    dmx.write_config("")
    dmx.run("new", "web", "-d")
    assert bool(dmx.monitor_pid()) == bool(shutil.which("notify-send", path=dmx.env["PATH"]))


def test_there_is_one_and_it_ends_with_its_runtime_folder(dmx, alerts, agent):
    dmx.use(agent.url, agent.key)
    dmx.run("new", "default", "-d")
    pid = dmx.monitor_pid()
    dmx.run("new", "default", "-d")
    assert f"kill {pid}" in dmx.run("monitor", check=False).err
    (dmx.root / "runtime/dunemux/monitor.socket").unlink()
    wait_for_no_monitor(dmx)


def test_by_hand_it_stays_and_watches_what_comes(dmx, alerts):
    monitor = dmx.start("monitor")
    # Until it has its lock, a look at the lock could take that from it.
    wait_until((dmx.root / "runtime/dunemux/monitor.socket").exists)
    wait_until(lambda: dmx.monitor_pid() == monitor.pid)
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", ASK_TWICE)
    alerts.wait_for("web/job: Remove file 1?")
    assert b'"target":"web' in monitor.stdout.readline()
