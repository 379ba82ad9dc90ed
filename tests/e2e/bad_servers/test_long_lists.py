"""Every list from a server has a cap: up to it all is shown, and past it the command says so."""

import pytest

AGENT = ["list", "names", "signal", "stream", "exec", "fs"]


def answer(bridge, pattern, body):
    bridge.intercept(pattern, lambda exchange: exchange.reply(200, body), times=100)


@pytest.mark.parametrize("route", ["terminals", "processes"])
def test_a_sandbox_lists_up_to_2000_jobs_of_each_kind(dmx, bridge, route):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web", "-d")
    running = {"status": "running", "state": "running", "command": ["sh"]}
    jobs = [{"id": f"{number:08x}-listed", **running} for number in range(2000)]
    answer(bridge, f"GET .*/{route}$", jobs)
    assert sum(job["id"].endswith("listed") for job in dmx.json("ls", "web")) == 2000
    jobs.append({"id": "one-more", **running})
    refused = dmx.run("ls", "web", check=False)
    assert refused.returncode == 1 and "more than 2000" in refused.err


@pytest.mark.parametrize(
    "capabilities, route, command",
    [
        (AGENT, "sandboxes", ["ls"]),
        (AGENT + ["lifecycle"], "sandboxes", ["ls"]),
        (AGENT + ["lifecycle"], "snapshots", ["snapshot", "ls"]),
        (AGENT + ["lifecycle"], "tokens", ["token", "ls"]),
    ],
)
def test_any_other_list_is_refused_past_100000(dmx, bridge, capabilities, route, command):
    dmx.use(bridge.url, bridge.key)
    answer(bridge, "/capabilities", {"capabilities": capabilities})
    answer(bridge, f"/v1/{route}", {route: [{}] * 100_001})
    refused = dmx.run(*command, check=False)
    assert refused.returncode == 1 and f"more than 100000 {route}" in refused.err
