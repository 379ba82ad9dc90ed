"""--allow-host and --host-port, inside a network namespace that leads nowhere."""

import json
import os
import signal
import socket

import pytest

from e2e.gateway.small_world import DATAGRAM_PORT, ECHO_PORT, FAR, NAMES, PRIVATE, RESOLVER
from e2e.gateway.world import ANSWERED, API, REFUSED
from support.waiting import wait_until

GET = "import sys, urllib.request as web; print(web.urlopen(sys.argv[1]).read().decode())"
ECHO = f"{API}:{ECHO_PORT}"


def test_allowed_hosts_are_reached_with_no_proxy_variable(world):
    world.new("--allow-host", API, "--allow-host", f"*.Wild.example:{ECHO_PORT}")
    assert world.python(GET, f"http://{API}/") == "ok"
    fetch = f"fetch('https://{API}/').then(reply => reply.text()).then(console.log)"
    assert world.inside("node", "-e", fetch) == "ok"
    assert world.dial("a.b.wild.example", ECHO_PORT) == ANSWERED
    assert "proxy" not in world.inside("env").lower()
    # The file that SSL_CERT_FILE names also holds the authority's key.
    assert "KEY-----" not in world.inside("sh", "-c", 'cat "$SSL_CERT_FILE"')
    assert set(world.traffic()) == {
        (API, 80, True), (API, 443, True), ("a.b.wild.example", ECHO_PORT, True)
    }


def test_nothing_else_gets_out_and_each_refusal_is_counted(world):
    world.new("--allow-host", API, "--allow-host", "*.wild.example")
    refused = [("other.example", 443), (API, ECHO_PORT), (FAR, 80), ("wild.example", 80),
               (f"{API}.other.example", 80), ("notwild.example", 80)]
    for host, port in refused + refused[:1]:
        assert world.dial(host, port) == REFUSED, host
    world.python(f"""
import socket
question = bytes.fromhex("000101000001000000000000") + b"\\4leak\\7example\\0\\0\\20\\0\\1"
for host in ("{FAR}", "{API}", "{RESOLVER}", "127.0.0.1"):
    for port in (53, {DATAGRAM_PORT}):
        socket.socket(type=socket.SOCK_DGRAM).sendto(question, (host, port))
""")
    assert world.python(GET, f"http://{API}/") == "ok"
    assert {entry["name"] for entry in world.heard("dns")} == {API}
    assert world.heard("tcp") == world.heard("udp") == [] and len(world.heard("http")) == 1
    traffic = world.traffic()
    assert {key[:2] for key in traffic if not key[2]} == set(refused)
    assert traffic["other.example", 443, False]["count"] == 2


def test_a_name_leads_to_a_private_address_only_if_that_was_named(world):
    world.new("--allow-host", f"*:{ECHO_PORT}", "--host-port", "9", "--allow-host", f"{PRIVATE}:80")
    private = sorted(set(NAMES) - {"other.example"})
    for name in private:
        assert world.dial(name, ECHO_PORT) != ANSWERED
        assert NAMES[name] in world.traffic()[name, ECHO_PORT, False]["problem"]
    # A program's own resolver would read these as numbers, so it asks the gateway by hand.
    assert world.python(f"""
import socket
for label in (b"2130706433", b"0x7f000001", b"localhost"):
    asker = socket.socket(type=socket.SOCK_DGRAM)
    header = bytes.fromhex("000101000001000000000000")
    asker.sendto(header + bytes([len(label)]) + label + b"\\0\\0\\1\\0\\1", ("127.0.0.1", 53))
    try:
        socket.create_connection((socket.inet_ntoa(asker.recv(512)[-4:]), {ECHO_PORT})).recv(9)
    except ConnectionResetError:
        print("reset")
""").split() == ["reset"] * 3
    assert world.heard("tcp") == []

    world.dunemux("set", "box", "--allow-host", f"{PRIVATE}:{ECHO_PORT}")
    assert world.dial("lan.example", ECHO_PORT) == world.dial(PRIVATE, ECHO_PORT) == ANSWERED
    assert world.dial("loop.example", ECHO_PORT) != ANSWERED


def test_host_port_opens_that_port_of_the_loopback_alone(world):
    world.new("--host-port", str(ECHO_PORT))
    assert world.dial("localhost", ECHO_PORT) == ANSWERED
    assert world.dial("localhost", 80) == REFUSED
    assert world.heard("tcp") == [{"kind": "tcp", "address": "127.0.0.1"}]
    assert world.python(f"""
import socket
connection = socket.create_connection(("localhost", {ECHO_PORT}))
connection.shutdown(socket.SHUT_WR)
print(connection.makefile().read())
""") == "hello\nbye"


def test_rules_change_with_no_restart_and_a_removed_one_cuts_its_connections(world, dmx):
    world.new()
    assert not world.process("gateway").exists() and world.traffic() == {}
    agent = world.process("agent")
    world.dunemux("set", "box", "--allow-host", ECHO)
    reader = dmx.start("exec", "box", "--", "bash", "-c", f"cat </dev/tcp/{API}/{ECHO_PORT}")
    assert reader.stdout.readline() == b"hello\n"
    world.dunemux("set", "box", "--allow-host", "other.example")
    assert world.python(GET, "http://other.example/") == "ok" and reader.poll() is None

    world.dunemux("set", "box", "--no-network")
    assert reader.wait() == 1 and b"reset" in reader.stderr.read()
    assert world.dial(API, ECHO_PORT) == world.dial("other.example", 80) == REFUSED
    assert world.process("agent") == agent


def test_a_port_that_is_taken_inside_changes_nothing(world, dmx):
    world.new("--allow-host", API)
    listen = "import socket; s = socket.create_server(('', 7000)); print(flush=True); s.accept()"
    dmx.start("exec", "box", "--", "python3", "-c", listen).stdout.readline()
    refused = world.dunemux("set", "box", "--host-port", "7000", "--allow-host", ECHO, check=False)
    assert refused.returncode != 0 and "port 7000" in refused.stderr
    assert world.dial(API, ECHO_PORT) == REFUSED


def test_a_refused_bucket_leaves_the_rules_as_they_were(world):
    world.new("--allow-host", API)
    refused = world.dunemux("set", "box", "--allow-host", ECHO, "--mount", "/tmp=s3://data",
                            check=False)
    assert "would overlap" in refused.stderr
    assert world.dial(API, ECHO_PORT) == REFUSED


def test_the_gateway_ends_with_its_sandbox_and_without_it_nothing_gets_out(world, dmx):
    def ended(process):
        try:
            return (process / "stat").read_text().split()[2] == "Z"
        except (FileNotFoundError, ProcessLookupError):
            return True

    world.new("--allow-host", ECHO)
    gateway = world.process("gateway")
    os.kill(int(world.process("agent").name), signal.SIGKILL)
    wait_until(lambda: ended(gateway))
    assert "is stopped" in dmx.run("net", "box", check=False).err

    world.new()
    os.kill(int(world.process("gateway").name), signal.SIGKILL)
    wait_until(lambda: ended(world.process("gateway")))
    assert world.dial(API, ECHO_PORT) != ANSWERED
    assert "does not answer" in dmx.run("net", "box", check=False).err
    dmx.run("rm", "box", "--yes")
    assert not (dmx.root / "data/dunemux/sandboxes/box").exists()


def test_floods_of_names_and_connections_are_bounded_and_pass(world):
    world.new("--allow-host", ECHO)
    assert world.python(f"""
import resource, socket
resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))
for number in range(2100):
    socket.socket().connect_ex((f"n{{number}}.example", 443))
held = []
try:
    while len(held) < 1100:
        held.append(socket.create_connection(("{API}", {ECHO_PORT})))
        held[-1].recv(6)
except ConnectionResetError:
    print(sum(each.send(b"") == 0 for each in held[:1024]))
""") == "1024"
    traffic = world.traffic()
    assert len(traffic) == 1024 and "too many" in traffic[API, ECHO_PORT, False]["problem"]
    wait_until(lambda: world.dial(API, ECHO_PORT) == ANSWERED)


def test_the_machines_proxy_carries_it_and_serves_no_other_host(world):
    log, config = world.folder / "proxy.log", world.folder / "proxy.conf"
    config.write_text(f'Port 3128\nListen 127.0.0.1\nBasicAuth me pw\nLogFile "{log}"\n')
    world.start("tinyproxy", "-d", "-c", config)
    wait_until(lambda: world.run("bash", "-c", ": </dev/tcp/127.0.0.1/3128", check=False)
               .returncode == 0)
    proxy = "http://me:p%77@127.0.0.1:3128"
    world.new("--allow-host", f"{API},{ECHO},lan.example,direct.example", "--secret", f"KEY@{API}",
              env={"http_proxy": proxy, "HTTPS_PROXY": proxy, "no_proxy": "a.b, .direct.example",
                   "KEY": "k"})
    for url in (f"http://{API}/plain", f"https://{API}/", "http://direct.example/"):
        assert world.python(GET, url) == "ok"
    assert world.inside("bash", "-c", f"head -1 </dev/tcp/{API}/{ECHO_PORT}") == "hello"
    assert world.dial("lan.example", 443) == world.dial("lan.example", 80) == "ConnectionResetError"
    send = f"exec 3<>/dev/tcp/{API}/80; printf \"$0\" >&3; head -1 <&3"
    for request in (f"GET http://other.example/ HTTP/1.1\r\nHost: {API}\r\n\r\n",
                    "GET / HTTP/1.1\r\nHost: other.example\r\n\r\n",
                    f"CONNECT other.example:443 HTTP/1.1\r\nHost: {API}\r\n\r\n"):
        assert "403" in world.inside("bash", "-c", send, request)

    asked = [line.split("): ")[1] for line in log.read_text().splitlines() if "Request (" in line]
    assert asked == [f"GET http://{API}/plain HTTP/1.1", f"CONNECT {API}:443 HTTP/1.1",
                     f"CONNECT {ECHO} HTTP/1.1"]
    assert "3128" not in world.inside("env")


def test_net_follows(world, dmx):
    world.new("--allow-host", API)
    follower = dmx.start("net", "box", "-f", "--json")
    world.dial("other.example", 22)
    item = json.loads(follower.stdout.readline())
    assert [item[key] for key in ("host", "port", "allowed", "count")] == [
        "other.example", 22, False, 1
    ]
    assert dmx.run("net", "box").out.split()[:4] == ["other.example", "22", "refused", "1"]


def test_a_large_exchange_arrives_whole(dmx):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port, data = server.getsockname()[1], os.urandom(8 << 20)
        dmx.run("new", "box", "-d", "--host-port", str(port), "--", "cat")
        script = f"exec 3<>/dev/tcp/127.0.0.1/{port}; head -c {len(data)} <&3 >f; cat f >&3"
        client = dmx.start("exec", "box", "--", "bash", "-c", script)
        with server.accept()[0] as connection, connection.makefile("rb") as reader:
            connection.sendall(data)
            assert reader.read() == data
        assert client.wait() == 0


@pytest.mark.parametrize("flags, cause", [
    (["--allow-host", "https://a.example"], "URL"),
    (["--allow-host", "a.example:0"], "no port"),
    (["--host-port", "http"], "1 to 65535"),
    (["--secret", "KEY"], "@, and a host"),
    (["--secret", "KEY@*.com"], "strangers"),
    (["--allow-host", "a.example", "--host-network"], "cannot go together"),
    (["--host-port", "80", "--no-isolation"], "cannot go together"),
])
def test_mistakes_are_named_and_nothing_starts(dmx, flags, cause):
    result = dmx.run("new", "box", "-d", *flags, check=False)
    assert result.returncode == 2 and cause in result.err
    assert dmx.json("ls") == []
