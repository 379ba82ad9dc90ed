"""The real release 0.1.0, built from the history, leaves sandboxes running for this build."""

import contextlib
import os
import re
import signal
import subprocess
import urllib.request
from pathlib import Path

import pytest

from e2e.files.helpers import PIECE, describe, make_tree, noise, put
from e2e.share.links import HostedLink, RelayedLink
from e2e.worker.runtime import Worker
from support import installation
from support.agent import Agent
from support.sockets import free_port
from support.waiting import PATIENCE, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

COMMIT = "4b96a03"
SERVE = """
import http.server as h
server = h.ThreadingHTTPServer(("127.0.0.1", 8000), h.SimpleHTTPRequestHandler)
print("serving", flush=True)
server.serve_forever()
"""


@pytest.fixture(scope="module")
def release():
    """Its sources, built in `build`. DUNEMUX_RELEASE names a folder that is so already."""
    if "DUNEMUX_RELEASE" in os.environ:
        return Path(os.environ["DUNEMUX_RELEASE"])
    folder = installation.BUILD / f"release-{COMMIT}"
    if not (folder / "build/build.ninja").exists():
        folder.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "-C", installation.SOURCE, "archive", COMMIT])
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        subprocess.run(["meson", "setup", "-Dbuildtype=plain", "-Dtests=disabled",
                        "-Dviewer=disabled", "build"], cwd=folder, check=True)
    subprocess.run(["ninja", "-C", folder / "build"], check=True)
    return folder


@pytest.fixture
def before(release, dmx):
    """Within `with before():`, `dmx` and new tmux windows run the release."""
    @contextlib.contextmanager
    def using_the_release():
        program = release / "build/ui/cli/dunemux"
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(installation, "DUNEMUX", program)
            patch.setitem(dmx.env, "PATH", f"{program.parent}:{dmx.env['PATH']}")
            assert dmx.run("--version").out == "dunemux 0.1.0\n"
            yield

    return using_the_release


def start_jobs(dmx):
    dmx.run("new", "web/shell", "-d", "--", "env", "PS1=ready$ ", "bash", "--norc")
    dmx.run("send", "web/shell", "--enter", "seq 300; echo $((6 * 7))nd")
    dmx.run("wait", "web/shell", "--text", "^42nd")
    server = dmx.run("exec", "web", "-d", "--", "python3", "-c", SERVE).out.strip()
    dmx.run("rename", server, "http")
    dmx.run("wait", "web/http", "--text", "serving")


@pytest.fixture(params=["running", "restarted"])
def web(request, dmx, before):
    """The release made "web", with a note, a shell and a server. It may have restarted since."""
    with before():
        start_jobs(dmx)
        dmx.run("exec", "web", "--", "sh", "-c", "echo kept | tee note ~/note")
    if request.param == "restarted":
        dmx.run("stop", "web", "--yes")
        start_jobs(dmx)


def test_its_jobs_can_be_scripted(dmx, web):
    assert "\n1\n2\n3\n" in dmx.run("capture", "web/shell", "--history").out
    assert dmx.run("logs", "web/http").out == "serving\n"
    assert dmx.run("exec", "web", "-i", "--", "cat", "note", "-", input=b"in").out == "kept\nin"
    assert [8000] in [process["ports"] for process in dmx.json("ps", "web")]
    dmx.run("send", "web/shell", "--enter", "read -p 'Proceed? [y/n] ' status; exit $status")
    assert "Proceed" in dmx.run("wait", "web/shell", "--attention").out
    dmx.run("send", "web/shell", "--keys", "7", "Enter")
    assert dmx.run("wait", "web/shell", "--exit", check=False).returncode == 7
    dmx.run("signal", "web/http", "TERM")
    assert dmx.run("wait", "web/http", "--exit", check=False).returncode == 128 + signal.SIGTERM


def test_files_go_both_ways(dmx, web):
    tree = make_tree(dmx.home / "tree")
    put(tree / "large", noise(PIECE + 1))
    for _ in range(2):
        dmx.run("cp", "-r", "tree", "web:")
    dmx.run("cp", "-r", "--gitignore", "web:tree", "back")
    assert describe(dmx.home / "back") == describe(tree)
    assert dmx.run("cp", "web:/home/sandbox/note", "-").out == "kept\n"


def test_a_port_is_forwarded_and_a_session_shared(dmx, web):
    port = free_port()
    assert str(port) in dmx.start("forward", "web", f"{port}:8000").stdout.readline().decode()
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/note", timeout=PATIENCE) as reply:
        assert reply.read() == b"kept\n"
    viewer = RelayedLink(dmx, "web/shell", "--write").watch()
    viewer.send(b"exit 4\r")
    assert viewer.until_frame("exit")["exit"]["code"] == 4


def test_the_tui_attaches_rewinds_and_watches(dmx, web, tmux):
    window = tmux.open("dunemux attach web/shell", cols=120)
    window.wait_for("42nd")
    window.enter("clear; echo $((7 * 8))th")
    window.wait_for(lambda screen: "56th" in screen and "42nd" not in screen)
    window.prefix("S")
    window.enter("42nd")
    window.wait_for(re.compile(r"web/shell.*42nd"))
    window.keys("Enter")
    window.wait_for(re.compile(r"300 *\n.*42nd"))
    tmux.open("dunemux watch", cols=120).wait_for(
        lambda screen: "56th" in screen and "serving" in screen)


def test_newer_commands_work(dmx, web):
    assert dmx.run("run", "web", "-c", "print(open('note').read(), end='')").out == "kept\n"
    assert {hit["target"] for hit in dmx.json("search", "web", "42nd")} == {"web/shell"}
    dmx.run("record", "web/shell", "--past", "past.cast")
    assert "42nd" in (dmx.home / "past.cast").read_text()
    dmx.run("set", "web", "--env", "COLOUR=green", "--allow-host", "sandboxes.test")
    assert dmx.run("exec", "web", "--", "printenv", "COLOUR").out == "green\n"
    dmx.run("exec", "web", "--", "getent", "hosts", "sandboxes.test")  # the gateway answers this


def test_what_needs_a_restart_says_so_and_then_works(dmx, before, tmux):
    put(dmx.home / "app/note", b"before\n")
    with before():
        dmx.run("new", "app", "-d", "--dir", "app")
    for command in (["diff", "app"], ["cp", "app:~/.bashrc", "-"], ["set", "app", "--record=9M"]):
        refused = dmx.run(*command, check=False)
        assert refused.returncode == 1 and "restart" in refused.err
    window = tmux.open("dunemux attach app", cols=160)
    window.wait_for("app:/workspace")
    window.prefix("v")
    window.wait_for("restart it")
    dmx.run("stop", "app")
    dmx.run("new", "app", "-d")
    dmx.run("exec", "app", "--", "sh", "-c", "echo after >/workspace/note")
    assert "-before\n+after\n" in dmx.run("diff", "app").out
    assert "PS1" in dmx.run("cp", "app:~/.bashrc", "-").out


@pytest.mark.parametrize("flag, setting", [
    ("--host-network", "host-network"), ("--no-isolation", "no-isolation"), ("--dir=.", "dir"),
])
def test_a_sandbox_keeps_its_settings_and_stops(dmx, before, flag, setting):
    put(dmx.home / "app/file")
    with before():
        dmx.run("new", "app/shell", "-d", flag, cwd=dmx.home / "app")
        dmx.run("exec", "app", "--", "sh", "-c", "echo kept >note")
    assert dmx.json("info", "app")["settings"][setting]
    dmx.run("stop", "app")
    assert [each["state"] for each in dmx.json("ls")] == ["stopped"]
    dmx.run("new", "app/shell", "-d", flag, cwd=dmx.home / "app")
    assert dmx.run("exec", "app", "--", "cat", "note").out == "kept\n"


def test_its_snapshots_backups_and_recordings_open(dmx, before, tmux):
    tree = make_tree(dmx.home / "tree")
    with before():
        start_jobs(dmx)
        dmx.run("cp", "-r", "tree", "web:")
        dmx.run("snapshot", "save", "web", "base")
        dmx.run("backup", "web", "web.tar")
        cast = dmx.home / "web.cast"
        recorder = dmx.start("record", "web/shell", cast)
        wait_until(lambda: cast.exists() and "42nd" in cast.read_text())
        recorder.send_signal(signal.SIGINT)
        recorder.wait(PATIENCE)
    dmx.run("new", "forked", "-d", "--from", "base")
    dmx.run("new", "restored", "-d")
    dmx.run("restore", "restored", "web.tar")
    for name in ("forked", "restored"):
        dmx.run("cp", "-r", f"{name}:tree", name)
        assert describe(dmx.home / name) == describe(tree)
    tmux.open("dunemux play web.cast", rows=30).wait_for("42nd")


def test_its_layout_comes_back_with_the_sessions(dmx, before, tmux):
    with before():
        start_jobs(dmx)
        window = tmux.open("dunemux attach web/shell", cols=140)
        window.wait_for("42nd")
        window.prefix("%")
        window.wait_for("web/1")
        window.enter("echo $((7 * 8))th")
        window.wait_for("56th")
        window.prefix("d")
        window.wait_gone("56th")
    tmux.open("dunemux", cols=140).wait_for(lambda screen: "42nd" in screen and "56th" in screen)


def test_its_stored_keys_open_a_machine_that_runs_its_agent(dmx, before, release, tmp_path):
    class ReleasedAgent(Agent):
        program = release / "build/src/agent/dunemux-agent"

    dmx.env["DUNEMUX_PASSPHRASE"] = "sample"
    with ReleasedAgent(tmp_path / "agent") as agent:
        with before():
            dmx.run("endpoint", "add", "box", agent.url, "--key-stdin", input=agent.key.encode())
            dmx.run("endpoint", "add", "twin", agent.url, "--key-command", f"echo {agent.key}")
            dmx.run("endpoint", "use", "box")
            dmx.run("new", "default/old", "-d", "--", "cat")
        for sandbox in ("default", "default@twin"):
            assert [job["name"] for job in dmx.json("ls", sandbox)] == ["old"]


def test_its_worker_serves_this_client_and_is_replaced_in_use(dmx, before, release, worker):
    def use(word):
        dmx.run("send", "web/shell", "--enter", f"echo {word} | tr a-z A-Z | tee note")
        dmx.run("wait", "web/shell", "--text", word.upper())
        dmx.run("cp", "-r", "tree", f"web:{word}")
        dmx.run("cp", "-r", f"web:{word}", word)
        assert describe(dmx.home / word) == describe(tree)
        HostedLink(dmx, "web/shell").watch().until_output(word.upper().encode())

    tree = make_tree(dmx.home / "tree")
    worker.entry = release / "src/worker/index.ts"
    worker.platform.images["default@1"] = release / "build/src/agent/dunemux-agent"
    worker.deploy()
    dmx.use(worker.url, worker.key)
    with before():
        dmx.run("new", "web/shell", "-d")
    use("old")
    worker.entry = Worker.entry
    worker.platform.images["default@2"] = installation.AGENT
    worker.deploy()
    use("new")
    dmx.run("stop", "web", "--yes")
    assert dmx.run("exec", "web", "--", "cat", "note").out == "NEW\n"


def test_a_config_with_every_setting_and_binding_of_its_manual_is_taken(dmx, release, tmux):
    values = {"shell": "sh -l", "questions": "'your move|^ok$'", "command": "true"}
    settings = re.findall(r"(?m)^\| `(\w+)` \| `([a-z-]+)` \| (?:`(.+?)` \|)?",
                          (release / "doc/config.md").read_text())
    lines = [f"[{section}]\n{name} = {usual or values[name]}" for section, name, usual in settings]
    pages = (release / "doc/keys.md").read_text().split("## In copy mode")
    for section, page in zip(("keys", "keys.copy"), pages):
        lines.append(f"[{section}]")
        for keys, action in re.findall(r"(?m)^\|(.*?) \| .* \| `([a-z0-9-]+)` \|$", page):
            named = [f"'{key}'" for key in re.findall(r"`(.+?)`", keys.replace("\\|", "|"))]
            lines.append(f"{action} = {' '.join(named) or 'none'}")
    assert len(settings) == 16 and len(lines) > 150
    lines += ["[keys.direct]", "focus-left = M-Left"]
    dmx.write_config("\n".join([*lines, "no-such-action = x"]))
    assert "no-such-action" in dmx.run("doctor", check=False).out
    dmx.write_config("\n".join(lines))
    checks = [check for check in dmx.json("doctor") if check["section"] == "Files"]
    assert {check["verdict"] for check in checks} == {"ok"}, checks
    dmx.run("new", "web/shell", "-d")
    window = tmux.open("dunemux attach web/shell", cols=120)
    window.wait_for("web/shell")
    window.prefix("%")
    window.wait_for("web/1")


def test_its_commands_and_flags_are_all_there(dmx, before):
    def flags(command):
        text = dmx.run(*command.split(), "--help").out
        return set(re.findall(r"(?m)(?:^ +|, )(--?[a-zA-Z][a-z-]*)", text))

    with before():
        commands = re.findall(r"(?m)^  ([a-z]+(?: [a-z]+)?)  ", dmx.run("--help").out)
        released = {command: flags(command) for command in ["", *commands]}
    assert len(commands) > 25 and "--detach" in released["new"]
    assert {name: gone for name, had in released.items() if (gone := had - flags(name))} == {}


def test_its_json_fields_and_exit_codes_stay(dmx, before):
    def listings():
        commands = ("ls", "ls web", "snapshot ls", "endpoint ls")
        return [item for command in commands for item in dmx.json(*command.split())]

    def fields(*command):
        return {name for item in dmx.json(*command) for name in item}

    def statuses():
        commands = (
            "ls absent", "ls --nonsense", "nonsense", "new Web", "new web -d --host-network",
            "stop none-*", "rm web", "capture web/absent", "cp web:absent .", "send web/done x",
            "exec absent -- true", "exec web --nonsense", "exec web -- absent", "exec web -- /etc",
            "exec web -- false", "exec web --timeout 0.1 -- sleep 60", "wait web/done --exit",
            "wait web/done --text absent", "wait web/absent --exit", "attach web/done --raw",
            "wait web/shell --text absent --timeout 0.1", "wait web/shell --text (",
        )
        return {each: dmx.run(*each.split(), check=False).returncode for each in commands}

    with before():
        dmx.run("new", "web/shell", "-d")
        dmx.run("new", "web/done", "-d", "--", "sh", "-c", "exit 3")
        dmx.run("wait", "web/done", "--exit", check=False)
        dmx.run("snapshot", "save", "web", "base")
        dmx.run("endpoint", "add", "far", "127.0.0.1:1", "--no-check", "--key-command", "true")
        wait_until(lambda: dmx.json("ls", "web")[0]["attention"] == "quiet")
        released = listings()
    for old, new in zip(released, listings(), strict=True):
        assert old.items() <= new.items()
    dmx.run("endpoint", "rm", "far")
    with before():
        in_ps, in_doctor, codes = fields("ps", "web"), fields("doctor"), statuses()
    assert in_ps <= fields("ps", "web") and in_doctor <= fields("doctor")
    assert statuses() == codes
