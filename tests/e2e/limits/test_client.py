"""What is just within a limit works. What is past it is refused, with its cause."""

import pytest


@pytest.fixture
def web(dmx, bridge):
    dmx.use(bridge.url, bridge.key)
    dmx.run("new", "web/1", "-d", "--", "cat")


def refusal(dmx, *arguments, **options):
    result = dmx.run(*arguments, check=False, **options)
    assert result.returncode != 0 and len(result.err) < 1000
    return result.err


def list_with_reply(dmx, bridge, body, headers=None):
    fields = {"content-type": "application/json", **(headers or {})}
    bridge.intercept("GET .*/terminals$", lambda exchange: exchange.reply(200, body, fields))
    return dmx.run("ls", "web", check=False)


def test_a_reply_has_16_mib_of_json(dmx, bridge, web):
    assert list_with_reply(dmx, bridge, b"[]".ljust(16 << 20)).returncode == 0
    assert "16 MiB" in list_with_reply(dmx, bridge, b"[]".ljust((16 << 20) + 1)).err


def test_a_reply_has_64_kib_of_headers(dmx, bridge, web):
    for kib, status in ((62, 0), (65, 1)):
        headers = {f"x-{number}": "x" * 1024 for number in range(kib)}
        assert list_with_reply(dmx, bridge, b"[]", headers).returncode == status


def test_a_key_has_2048_bytes(dmx, bridge):
    dmx.env["DUNEMUX_PASSPHRASE"] = "open sesame"
    add = ("endpoint", "add", "prod", bridge.url, "--key-stdin", "--no-check")
    assert "longer than 2048 bytes" in refusal(dmx, *add, input=b"k" * 2049)
    dmx.run(*add, input=b"k" * 2048)


def test_a_header_file_has_32_headers(dmx, web):
    lines, file = [f"X-{number}: x\n" for number in range(33)], dmx.home / "headers"
    file.write_text("".join(lines))
    assert "32 headers" in refusal(dmx, "ls", "web", "--header-file", file)
    file.write_text("".join(lines[1:]))
    dmx.run("attach", "--raw", "web/1", "--header-file", file, input=b"\x04")


def test_a_sockets_url_has_1900_bytes(dmx, bridge):
    url = f"ws://127.0.0.1:{bridge.port}/{'x' * 1900}"
    assert "longer than 1900 bytes" in refusal(dmx, "attach", "--raw", url)


def test_the_config_has_1_mib(dmx):
    dmx.write_config("\n" * (1 << 20))
    assert dmx.run("ls").err == ""
    path = dmx.write_config("\n" * ((1 << 20) + 1))
    assert str(path) in dmx.run("ls", check=False).err


def test_a_state_file_has_16_mib(dmx):
    path = dmx.root / "state/dunemux/endpoints.json"
    path.parent.mkdir()
    path.write_text('{"version": 1}'.ljust(16 << 20))
    dmx.run("endpoint", "ls")
    path.write_text('{"version": 1}'.ljust((16 << 20) + 1))
    assert str(path) in refusal(dmx, "endpoint", "ls")
