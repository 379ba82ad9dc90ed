"""dunemux's commands, through the Worker."""

import itertools
import os
import re

import pytest

from e2e.cli.helpers import fails, read_until
from support.waiting import PATIENCE


@pytest.fixture
def cloud(dmx, worker):
    dmx.use(worker.url, worker.key)
    return dmx


def test_set_changes_a_size_and_refuses_the_rest_before_stopping(cloud, worker):
    cloud.write_config("[profile.default]\nwith = /usr/share\nmax-life = 2h\n")
    script = "echo a > f; echo written; cat"
    assert "does not take: with" in cloud.run("new", "web", "--", "sh", "-c", script).err
    cloud.run("wait", "web", "--text", "written")
    assert "only --instance" in fails(cloud, "set", "web", "--internet", "--yes")
    assert "--yes" in fails(cloud, "set", "web", "--instance", "lite")
    assert cloud.json("info", "web")["state"] == "running"
    cloud.run("set", "web", "--instance", "lite", "--record", "2M", "--yes")
    changed = cloud.json("info", "web")["settings"]
    assert changed.items() >= {"instance": "lite", "max-life": 7_200_000, "record": 2 << 20}.items()
    assert cloud.run("exec", "web", "--", "cat", "f").out == "a\n"


def test_a_project_has_one_sandbox(cloud):
    project = cloud.home / "app"
    project.mkdir()
    (project / "file").write_text("text")
    for flags in (["--yes"], []):
        assert cloud.run(".", *flags, cwd=project).out.startswith("app/")
    assert [(each["name"], each["folder"]) for each in cloud.json("ls")] == [("app", str(project))]
    assert cloud.run("exec", "app", "--", "cat", "file").out == "text"


def test_a_sandbox_is_made_as_asked_and_keeps_its_files_over_a_stop(cloud, worker):
    cloud.run("new", "web-1/job", "--instance", "standard-1", "--idle", "never", "--max-life", "2h",
              "--allow-host", "a.example,b.example")
    assert worker.client().listing()["web-1"].items() >= {
        "instance": "standard-1", "idle": 0, "maxLife": 7_200_000,
        "internet": False, "allowHosts": ["a.example", "b.example"],
    }.items()
    assert re.search("running +default on standard-1; up .*allowed hosts", cloud.run("ls").out)
    assert "with --allow-host a.example --a" in fails(cloud, "new", "web-1", "--internet")
    assert "with --max-life 120m" in fails(cloud, "new", "web-1", "--max-life", "1h")
    assert '"a b" is not' in fails(cloud, "new", "other", "--allow-host", "a b", status=2)
    assert "local sandboxes" in fails(cloud, "new", "other", "--dir", ".")
    assert "web-1" in fails(cloud, "exec", "web-2", "--", "true", status=125)

    cloud.run("send", "web-1/job", "--enter", "echo kept > file; echo $((6 * 7))")
    cloud.run("wait", "web-1/job", "--text", "^42")
    cloud.run("stop", "web-1")
    assert cloud.json("ls", "web-1") == []
    assert cloud.json("ls")[0].items() >= {"state": "stopped", "started": None}.items()
    fails(cloud, "ps", "web-1")
    assert worker.platform.running() == []
    assert cloud.run("cp", "web-1:file", "-").out == "kept\n"
    assert "--yes" in fails(cloud, "rm", "web-1")
    cloud.run("rm", "web-1", "--yes")
    assert cloud.json("ls") == []


def test_a_cold_start_shows_its_step(cloud, worker, tmux):
    worker.platform.may["start"].clear()
    window = tmux.open("dunemux new web -d")
    window.wait_for("starting its container")
    worker.platform.may["start"].set()
    window.wait_for("web/1")


@pytest.mark.parametrize("command", ["new web", "exec web -- true", "backup web web.tar"])
def test_what_was_lost_is_said_by_ls_and_by_the_command_that_starts_it(cloud, worker, command):
    cloud.run("new", "web")
    worker.lose("web")
    notice = worker.client("web").listed(lambda entry: "notice" in entry)["notice"]
    assert notice in cloud.run("ls").out
    assert notice in cloud.run(*command.split()).err


def test_a_long_list_is_read_to_its_last_page(cloud, worker):
    worker.client().call("GET", "/test/fill?count=10050")
    assert len({sandbox["name"] for sandbox in cloud.json("ls")}) == 10_050


def test_a_list_whose_pages_never_end_is_refused(dmx, bridge):
    pages = itertools.count(10**9)
    offered = ["list", "names", "signal", "stream", "exec", "fs", "lifecycle"]
    bridge.refuse("/capabilities", 200, {"capabilities": offered})
    bridge.intercept("/sandboxes", lambda exchange: exchange.reply(
        200, {"sandboxes": [], "next": str(next(pages))}), times=10**9)
    dmx.use(bridge.url, bridge.key)
    assert "that ends" in fails(dmx, "ls")


def test_a_snapshot_forks(cloud):
    cloud.run("new", "web")
    cloud.run("exec", "web", "--", "sh", "-c", "echo seed > file")
    cloud.run("snapshot", "save", "web", "ready")
    [snapshot] = cloud.json("snapshot", "ls")
    assert snapshot["sandbox"] == "web" and snapshot["created"] < snapshot["expires"]
    cloud.run("new", "fork", "--from", "ready")
    assert cloud.run("exec", "fork", "--", "cat", "file").out == "seed\n"
    cloud.run("snapshot", "rm", "ready")
    assert "ready" in fails(cloud, "new", "late", "--from", "ready")


def test_a_token_is_limited_listed_and_revoked(cloud):
    for name in ("class-1", "other"):
        cloud.run("new", name, "--", "sh", "-c", "echo hello; sleep 1000")
    log = cloud.root / "log"
    secret = cloud.run("token", "create", "class-*", "--expires", "1h", "--debug", log).out.strip()
    holder = {"SANDBOX_API_KEY": secret}
    assert secret not in log.read_text() + cloud.run("token", "ls").out
    assert [line.split()[0] for line in cloud.run("ls", env=holder).out.splitlines()] == ["class-1"]
    cloud.run("wait", "class-1", "--text", "hello", env=holder)
    assert cloud.run("capture", "class-1", env=holder).out == "hello\n"
    fails(cloud, "kill", "class-1", env=holder)
    assert "--write" in fails(cloud, "send", "class-1", "typed", env=holder)

    [token] = cloud.json("token", "ls")
    assert token.items() >= {"pattern": "class-*", "write": False, "session": None}.items()
    assert secret not in fails(cloud, "token", "rm", secret, status=2)
    cloud.run("token", "rm", token["id"])
    assert "401" in fails(cloud, "ls", env=holder)


def test_a_token_allows_a_size_and_a_network_only_if_it_was_created_with_them(cloud):
    def holder(*flags):
        return {"SANDBOX_API_KEY": cloud.run("token", "create", "*", "--write", *flags).out.strip()}

    more = ["--instance", "standard-2", "--allow-host", "a.example", "--allow-host", "b.example"]
    assert "created with --internet" in fails(cloud, "new", "web", "--internet", env=holder())
    cloud.run("new", "web", *more, env=holder(*more))
    cloud.run("new", "online", "--internet", env=holder("--internet"))
    allowed = [(t["instance"], t["internet"], t["allow_hosts"]) for t in cloud.json("token", "ls")]
    assert allowed == [
        ("standard-1", False, []),
        ("standard-2", False, ["a.example", "b.example"]),
        ("standard-1", True, []),
    ]
    assert "standard-2, hosts a.example b.example" in cloud.run("token", "ls").out
    assert "add --write" in fails(cloud, "token", "create", "*", "--internet")


def test_a_link_outlives_the_command_until_it_is_revoked(cloud, worker):
    cloud.run("new", "web/demo", "--", "sh", "-c", "echo hello; sleep 1000")
    link = cloud.run("share", "web/demo").out
    assert link.startswith(f"{worker.url}/share/#")
    viewer = cloud.start("attach", "-", "--raw", env={"SANDBOX_API_KEY": ""})
    viewer.stdin.write(link.encode())
    read_until(viewer.stdout, b"hello")
    read_until(viewer.stderr, b"input is not sent")
    [token] = cloud.json("token", "ls")
    assert token["session"] == "demo"
    cloud.run("token", "rm", token["id"])
    assert viewer.wait(PATIENCE) == 125


def test_a_port_is_exposed_privately_unless_asked(cloud):
    cloud.run("new", "web")
    url = cloud.run("expose", "web", "8000").out.strip()
    cloud.run("expose", "web", "9000", "--public")
    listed = cloud.json("expose", "web")
    assert [(entry["port"], entry["public"]) for entry in listed] == [(8000, False), (9000, True)]
    assert listed[0]["url"] == url
    cloud.run("unexpose", "web", "8000")
    assert len(cloud.json("expose", "web")) == 1


def test_init_again_replaces_our_files_and_keeps_the_users(dmx):
    assert "wrangler secret put" in dmx.run("worker", "init", "a project").out
    project = dmx.home / "a project"
    written = {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}
    (project / "Dockerfile").write_text("FROM mine\n")
    (project / "dunemux/index.ts").write_text("old")
    (project / "dunemux/obsolete.ts").write_text("old")
    assert "Dockerfile" in dmx.run("worker", "init", project).err
    written[project / "Dockerfile"] = b"FROM mine\n"
    assert written == {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}
    assert os.access(project / "dunemux/agent/dunemux-agent", os.X_OK)


def test_init_leaves_a_folder_that_is_not_ours(dmx):
    (dmx.home / "dunemux").mkdir()
    (dmx.home / "dunemux/notes").write_text("mine")
    assert "in the way" in fails(dmx, "worker", "init", ".")
    assert [path.name for path in dmx.home.rglob("*")] == ["dunemux", "notes"]
