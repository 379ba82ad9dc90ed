"""Certificates and names are verified, and a refusal says why."""

import subprocess

import pytest

from e2e.net.tls import Identity
from support.installation import DUNEMUX
from support.waiting import PATIENCE

FAULTS = {
    "it is for another name": lambda path, authority: Identity(path, "other.test", authority),
    "it has expired": lambda path, authority: Identity(path, "localhost", authority, (-2, -1)),
    "it is not valid yet": lambda path, authority: Identity(path, "localhost", authority, (1, 2)),
    "it is self-signed": lambda path, authority: Identity(path, "localhost"),
}


def test_a_private_authority_serves_http_and_websockets(front, authority, converse):
    converse("--ca-file", authority.path)
    assert b"Upgrade: websocket" in front.heard


def test_a_ca_file_adds_to_the_systems_bundle(dmx, front, authority, tmp_path):
    other = Identity(tmp_path / "other.pem", "other.test")
    for bundle, extra in [(authority, other), (other, authority)]:
        dmx.run("--ca-file", extra.path, "ls", env={"SSL_CERT_FILE": str(bundle.path)})


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_certificate_is_named_and_gets_no_key(dmx, front, authority, tmp_path, fault):
    front.identity = FAULTS[fault](tmp_path / "bad.pem", authority)
    result = dmx.run("--ca-file", authority.path, "ls", check=False)
    assert result.returncode == 1 and fault in result.err
    assert front.heard == b""


def test_an_unknown_authority_or_a_useless_ca_file_says_what_to_do(dmx, front, tmp_path):
    refused = dmx.run("ls", check=False).err
    assert "unknown authority" in refused and "--ca-file" in refused
    (tmp_path / "empty.pem").write_text("no certificate\n")
    assert "PEM" in dmx.run("--ca-file", tmp_path / "empty.pem", "ls", check=False).err
    assert "No such file" in dmx.run("--ca-file", tmp_path / "missing", "ls", check=False).err


def test_https_to_a_plain_server_points_at_the_scheme(dmx, agent):
    dmx.use(agent.url.replace("http:", "https:"), agent.key)
    assert "TLS" in dmx.run("ls", check=False).err


def test_a_name_that_does_not_resolve_is_a_dns_failure(dmx):
    """In a network namespace of its own, so that no resolver is asked."""
    dmx.use("https://nowhere.invalid", "key")
    command = ["unshare", "--map-root-user", "--net", DUNEMUX, "ls"]
    result = subprocess.run(command, env=dmx.env, capture_output=True, text=True, timeout=PATIENCE)
    assert "cannot find nowhere.invalid" in result.stderr and "DNS" in result.stderr
