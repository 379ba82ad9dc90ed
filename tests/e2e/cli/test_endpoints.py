"""Stored endpoints, their keys, and doctor."""

import json
import socket
import threading

import pytest

from e2e.cli.helpers import fails
from support.bare_terminal import BareTerminal
from support.waiting import PATIENCE

PASSPHRASE = {"DUNEMUX_PASSPHRASE": "open sesame"}


def add(dmx, server, *flags, name="prod"):
    command = f"echo {server.key}"
    return dmx.run("endpoint", "add", name, server.url, "--key-command", command, *flags)


def add_with_stored_key(dmx, server, *flags):
    return dmx.run("endpoint", "add", "prod", server.url, "--key-stdin", *flags,
                   input=f"Bearer {server.key}\r\n".encode(), env=PASSPHRASE)


def names(dmx):
    return [endpoint["name"] for endpoint in dmx.json("endpoint", "ls")]


def all_files(dmx):
    return b"".join(path.read_bytes() for path in dmx.root.rglob("*") if path.is_file())


@pytest.fixture
def closed_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def test_a_stored_key_works_and_is_in_no_file_or_log(dmx, server):
    log = dmx.root / "debug.log"
    add_with_stored_key(dmx, server, "--debug", log)
    created = dmx.run("new", "default@prod/job", "-d", "--debug", log, env=PASSPHRASE)
    assert created.out == "default@prod/job\n"
    assert "/terminals" in log.read_text()
    assert server.key.encode() not in all_files(dmx)
    assert dmx.json("endpoint", "ls")[1].items() >= {"url": server.url, "key": "stored"}.items()


def test_adding_starts_no_container(dmx, bridge):
    assert "createTerminal" in add(dmx, bridge).err
    assert bridge.starts == []


def test_the_passphrase_is_needed_only_with_the_key(dmx, agent):
    add_with_stored_key(dmx, agent)
    store = dmx.root / "state/dunemux/keys.json"
    before = store.read_bytes()
    assert dmx.json("ls") == []
    assert "DUNEMUX_PASSPHRASE" in fails(dmx, "-e", "prod", "ls")
    wrong = {"DUNEMUX_PASSPHRASE": "wrong", "SANDBOX_API_KEY": agent.key}
    assert "wrong passphrase" in fails(dmx, "-e", "prod", "ls", env=wrong)
    assert "wrong passphrase" in fails(
        dmx, "endpoint", "key", "prod", "--key-stdin", input=agent.key.encode(), env=wrong)
    assert store.read_bytes() == before
    dmx.run("endpoint", "rm", "prod")
    assert b"secrets" not in store.read_bytes()


def test_a_damaged_store_is_reported_and_kept(dmx, agent):
    add_with_stored_key(dmx, agent)
    store = dmx.root / "state/dunemux/keys.json"
    damaged = store.read_bytes()[:60]
    store.write_bytes(damaged)
    assert "damaged" in fails(dmx, "-e", "prod", "ls", env=PASSPHRASE)
    assert "damaged" in fails(dmx, "endpoint", "key", "prod", "--key-stdin",
                              input=agent.key.encode(), env=PASSPHRASE)
    assert store.read_bytes() == damaged


def test_on_a_terminal_secrets_are_asked_for_and_not_shown(dmx, agent, tmux):
    window = tmux.open(f"dunemux endpoint add prod {agent.url} && dunemux -e prod ls", cols=200)
    for question, answer in [
        ("Its key", agent.key), ("New passphrase", "sesame"), ("The same again", "sesame"),
        ("Passphrase for", "barley"), ("wrong passphrase for the key store\nPass", "sesame"),
    ]:
        window.wait_for(question)
        window.enter(answer)
    screen = window.wait_for("running")
    assert not any(secret in screen for secret in (agent.key, "sesame", "barley"))

    window.enter("clear; dunemux -e prod ls")
    window.wait_for(lambda screen: screen.startswith("Passphrase for"))
    window.keys("C-c")
    window.wait_for("cancelled")
    window.enter(": echo is back")
    window.wait_for("echo is back")


@pytest.mark.parametrize("pasted, stored", [
    ("Example.COM", "https://example.com"),
    (" <https://example.com:443/v1/>\n", "https://example.com"),
    ("wss://example.com/api/v1/sandbox/abc/terminals", "https://example.com/api"),
    ("example.com/v1/team/v1/openapi.json#top", "https://example.com/v1/team"),
    ("localhost:8787/", "http://localhost:8787"),
    ("HTTP://[::1]:8787/health", "http://[::1]:8787"),
])
def test_a_url_is_read_as_people_paste_it(dmx, pasted, stored):
    dmx.run("endpoint", "add", "prod", pasted, "--no-check")
    assert dmx.json("endpoint", "ls")[1]["url"] == stored


@pytest.mark.parametrize("name, url", [
    ("prod", "ftp://example.com"),
    ("prod", "https://a%2541.example"),
    ("prod", "https://"),
    ("prod", "https://me:hunter2@example.com"),
    ("prod", "https://example.com/?token=hunter2"),
    ("local", "https://example.com"),
    ("https://example.com", "prod"),
])
def test_a_bad_name_or_url_is_refused_and_not_repeated(dmx, name, url):
    assert "hunter2" not in fails(dmx, "endpoint", "add", name, url, "--no-check", status=2)


def test_a_key_goes_over_plain_http_only_if_allowed(dmx):
    adding = ["endpoint", "add", "lan", "http://sandboxes.invalid", "--no-check",
              "--key-command", "true"]
    assert "--allow-http" in fails(dmx, *adding)
    assert "--allow-http" in fails(
        dmx, "-e", "http://sandboxes.invalid", "ls", env={"SANDBOX_API_KEY": "key"})
    dmx.run(*adding, "--allow-http")


def test_a_failed_test_is_explained_and_stores_nothing(dmx, bridge, closed_port):
    def explanation(url, command=f"echo {bridge.key}"):
        return fails(dmx, "endpoint", "add", "prod", url, "--key-command", command)

    assert "refused the key" in explanation(bridge.url, "echo wrong")
    assert "--key-stdin" in fails(dmx, "endpoint", "add", "prod", bridge.url)
    assert "exited with 3: locked" in explanation(bridge.url, "echo locked >&2; exit 3")
    assert "refused" in explanation(f"127.0.0.1:{closed_port}")
    assert "bridge" in explanation(f"{bridge.url}/elsewhere")
    login = {"Location": f"{bridge.url}/cdn-cgi/access/login"}
    bridge.refuse("", 302, b"<html>Sign in</html>", login, times=10)
    assert "--header-file" in explanation(bridge.url)
    assert names(dmx) == ["local"]


def test_a_new_key_replaces_the_old_only_if_it_works(dmx, bridge):
    add(dmx, bridge)
    fails(dmx, "endpoint", "key", "prod", "--key-command", "echo wrong")
    dmx.run("-e", "prod", "ls")
    bridge.key = "rotated"
    assert "dunemux endpoint key prod" in fails(dmx, "-e", "prod", "ls")
    dmx.run("endpoint", "key", "prod", "--key-command", "printf 'rotated\\nnotes\\n'")
    dmx.run("-e", "prod", "ls")


def test_stored_headers_go_with_every_request_and_socket(dmx, bridge):
    headers = dmx.home / "headers"
    headers.write_text("# Access\r\nCF-Access-Client-Secret:  hush-hush \r\n", encoding="utf-16")
    add_with_stored_key(dmx, bridge, "--header-file", headers)
    headers.unlink()
    dmx.run("new", "web@prod/job", "-d", "--", "sh", "-c", "read line", env=PASSPHRASE)
    dmx.run("attach", "web@prod/job", "--raw", "--debug", dmx.root / "log", input=b"\n",
            env=PASSPHRASE)
    assert any("/connect" in target for _, target, _ in bridge.requests)
    assert {sent.get("cf-access-client-secret") for *_, sent in bridge.requests} == {"hush-hush"}
    assert b"hush-hush" not in all_files(dmx)


def test_a_header_file_is_for_the_chosen_endpoint_alone(dmx, bridge, agent):
    add(dmx, bridge)
    add(dmx, agent, name="other")
    headers = dmx.home / "headers"
    headers.write_text("X-Team: blue\n")
    dmx.run("ls", "--all", "-e", "other", "--header-file", headers)
    assert not any("x-team" in sent for *_, sent in bridge.requests)
    dmx.run("new", "web@prod", "-d", "-e", "other", "--header-file", headers)
    assert bridge.requests[-1][2]["x-team"] == "blue"
    headers.write_text("X-Team: blue\nhunter2\n")
    refusal = fails(dmx, "ls", "-e", "prod", "--header-file", headers, status=2)
    assert f"{headers}:2" in refusal and "hunter2" not in refusal


def test_the_first_match_chooses_the_endpoint(dmx, agent):
    def chosen(*arguments, **env):
        return dmx.run("ls", *arguments, env=env).out.split()[1]

    for name in "abcde":
        add(dmx, agent, name=name)
    dmx.run("endpoint", "use", "a")
    assert chosen() == "a"
    config = dmx.write_config("[endpoints]\ndefault = b\n")
    assert chosen() == "b"
    assert f"{config}:2" in fails(dmx, "endpoint", "use", "a")
    assert chosen(DUNEMUX_ENDPOINT="c") == "c"
    assert chosen("-e", "d", DUNEMUX_ENDPOINT="c") == "d"
    assert chosen("*@e", "-e", "d", DUNEMUX_ENDPOINT="c") == "e"

    dmx.run("endpoint", "rm", "b")
    assert f"{config}:2" in fails(dmx, "ls")
    config.unlink()
    dmx.run("endpoint", "rm", "a")
    assert dmx.json("endpoint", "ls")[0].items() >= {"name": "local", "default": True}.items()


def test_doctor_tests_each_endpoint_and_says_how_to_mend_it(dmx, bridge):
    add(dmx, bridge)
    assert "prod: createTerminal" in dmx.run("doctor").out
    dmx.run("endpoint", "add", "stale", bridge.url, "--key-command", "echo old", "--no-check")
    result = dmx.run("doctor", check=False)
    assert result.returncode == 1
    assert result.out.count("FAIL") == 1 and "dunemux endpoint key stale" in result.out
    assert bridge.starts == []


def test_doctor_names_the_settings_that_tmux_lacks(dmx, tmux):
    window = tmux.open(cols=120, rows=50)
    tmux.command("set", "-s", "escape-time", "500")
    window.enter('dunemux doctor; echo "status $?"')
    screen = window.wait_for("status 0")
    assert "set -s escape-time 10" in screen and "set -s extended-keys on" in screen
    assert "set-clipboard" not in screen and "24-bit" in screen


@pytest.mark.parametrize("reply, verdict", [
    ("[?1u", "the kitty protocol"), ("[>4;1m", "modifyOtherKeys"), ("", "no extended keys")])
def test_doctor_asks_the_terminal_about_keys(dmx, reply, verdict):
    with BareTerminal(dmx, "doctor") as terminal:
        terminal.wait_for(b"\033[c")
        terminal.type(f"\033{reply}".encode() * bool(reply) + b"\033[?62c")
        terminal.wait_for(verdict.encode())


def test_doctor_fails_on_a_mistake_in_the_config_in_json_too(dmx):
    dmx.write_config("[terminal]\nscrolback = 5\n")
    result = dmx.run("doctor", "--json", check=False)
    [failure] = [finding for finding in json.loads(result.out) if finding["verdict"] == "failed"]
    assert (result.returncode, failure["section"]) == (1, "Files")
    assert "scrolback" in failure["text"]


def test_a_bridge_that_can_list_is_asked_to(dmx, bridge):
    bridge.refuse("/v1/capabilities", 200, {"capabilities": ["list"]}, times=9)
    listing = {"sandboxes": [{"name": "theirs", "state": "stopped"}]}
    bridge.refuse("/v1/sandboxes", 200, listing, times=9)
    dmx.use(bridge.url, bridge.key)
    assert [sandbox["name"] for sandbox in dmx.json("ls")] == ["theirs"]
    assert dmx.json("ls", "theirs") == []
    assert "theirs" in fails(dmx, "ls", "thiers")
    assert bridge.starts == []


def test_every_endpoint_is_asked_at_once_and_one_that_fails_is_named(dmx, bridge, bridge_0_12):
    for name, server in (("one", bridge), ("two", bridge_0_12)):
        dmx.run("endpoint", "add", name, server.url, "--key-command", f"echo {server.key}")
    dmx.run("new", "web@two", "-d")
    both_asked = threading.Barrier(2, timeout=PATIENCE)
    bridge.intercept("/capabilities", lambda exchange: (both_asked.wait(), exchange.reply(403, "")))
    bridge_0_12.intercept(
        "/capabilities", lambda exchange: (both_asked.wait(), bridge_0_12.route(exchange))
    )
    bridge.refuse("/openapi", 403)
    result = dmx.run("ls", "--all", check=False)
    assert (result.returncode, result.out.split()[:2]) == (1, ["web", "two"])
    assert "one is left out" in result.err


@pytest.mark.parametrize("config", ["", "[endpoints]\ndefault = gone\n"])
def test_access_flags_go_to_the_endpoint_that_a_target_names(dmx, bridge, config):
    add(dmx, bridge)
    dmx.write_config(config)
    (dmx.home / "headers").write_text("X-Gate: open\n")
    dmx.run("new", "web@prod", "-d", "--header-file", "headers")
    assert bridge.requests[-1][2]["x-gate"] == "open"
