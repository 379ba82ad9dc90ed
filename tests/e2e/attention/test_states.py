"""`ls` tells which sessions of an agent wait for somebody, with nobody attached."""

from support.waiting import wait_until


def wait_for_state(dmx, state):
    def matching():
        [job] = dmx.json("ls", "web")
        return job["attention"] == state and job

    return wait_until(matching, lambda: dmx.json("ls", "web"))


def test_a_program_that_works_asks_and_stalls(dmx):
    dmx.write_config("[attention]\nquiet-after = 86400\n")
    script = "read a; printf 'Remove it? [y/N] '; read a; echo removing; read a"
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", script)
    wait_for_state(dmx, "working")

    dmx.run("send", "web", "--enter", "go")
    assert wait_for_state(dmx, "attention")["attention_reason"] == "Remove it? [y/N]"
    assert "attention" in dmx.run("ls", "web").out

    dmx.write_config("[attention]\nquiet-after = 1\n")
    dmx.run("send", "web", "--enter", "y")
    assert wait_for_state(dmx, "quiet")["attention_reason"] is None
    dmx.run("send", "web", "--enter", "")
    wait_for_state(dmx, "exited")


def test_a_notification_stands_until_somebody_types(dmx):
    dmx.run("new", "web/job", "-d", "--", "sh", "-c", r"printf '\033]9;tests failed\a'; cat")
    assert wait_for_state(dmx, "attention")["attention_reason"] == "tests failed"
    dmx.run("send", "web", "x")
    assert dmx.json("ls", "web")[0]["attention"] != "attention"


def test_on_a_bridge_it_is_unknown(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web/job", "-d")
    assert dmx.json("ls", "web")[0]["attention"] is None
