"""The file and archive routes of the real bridge, with all that they get wrong."""

import codecs
import errno
import os
import re
import subprocess
import uuid
from pathlib import Path
from urllib.parse import unquote

from support.bridge.jobs import invalid
from support.serving import Failure

MIB = 1024 * 1024
TEXT_ENDINGS = (".txt", ".json", ".js", ".md", ".svg")
PACKED_ENDINGS = (".tar", ".gz")
NEVER_DECODED = re.compile("(%(?:2[3456BCF]|3[ABDF]|40))", re.IGNORECASE)


def decode_partly(text):
    """Decodes each run of escapes that is UTF-8, but for those of reserved characters."""

    def decode_run(run):
        pieces = NEVER_DECODED.split(run[0])
        try:
            pieces[::2] = [unquote(piece, errors="strict") for piece in pieces[::2]]
        except UnicodeDecodeError:
            return run[0]
        return "".join(pieces)

    return re.sub("(?:%[0-9A-Fa-f]{2})+", decode_run, text)


def resolve(route):
    path = os.path.normpath("/" + decode_partly(route))
    if not f"{path}/".startswith("/workspace/"):
        raise invalid("path must resolve to a location within /workspace", 403)
    return Path(path)


def write_failed(text, action="write"):
    return Failure(502, f"{action} failed: {text}", "workspace_archive_write_error")


def check_size(body):
    if len(body) > 32 * MIB:
        limit = f"{len(body)} bytes exceeds the {32 * MIB}-byte limit"
        raise Failure(413, f"payload too large: {limit}", "payload_too_large")
    if len(body) > 12 * MIB - 4096:
        raise write_failed(
            "OperationInterruptedError: Sandbox operation files.write was interrupted "
            "because the runtime changed"
        )


def upload(exchange, route):
    path = resolve(route)
    check_size(exchange.body)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(exchange.body)
    except OSError as error:
        text = "illegal operation on a directory" if path.is_dir() else error.strerror.lower()
        raise write_failed(
            f"FileSystemError: Failed to write file '{path}': "
            f"{errno.errorcode[error.errno]}: {text}, open '{path}'"
        ) from None
    exchange.reply(200, {"ok": True})


def taken_for_text(path, data):
    if path.name.endswith(TEXT_ENDINGS + PACKED_ENDINGS):
        return path.name.endswith(TEXT_ENDINGS)
    head = data[:4096]
    return head.startswith(codecs.BOM_UTF16_LE) or not re.search(rb"[\x00-\x06\x0e-\x1a]", head)


def download(exchange, route):
    path = resolve(route)
    if exchange.method == "HEAD":
        raise Failure(500, "Internal Server Error")
    if not path.is_file():
        return  # with no reply at all
    data = path.read_bytes()
    if taken_for_text(path, data):
        data = data.decode("utf-8-sig", errors="replace").encode()
    pieces = (data[start:start + MIB] for start in range(0, len(data), MIB))
    exchange.stream(pieces, {"content-type": "application/octet-stream"})


def persist(exchange):
    excluded = filter(None, exchange.query.get("excludes", "").split(","))
    tar = ["tar", "-C", "/workspace", *(f"--exclude=./{name}" for name in excluded), "-cf-", "."]
    archive = subprocess.run(tar, capture_output=True, check=True).stdout
    exchange.stream([archive], {"content-type": "application/octet-stream"})


def hydrate(exchange):
    if not exchange.body:
        raise invalid("Empty tar payload")
    check_size(exchange.body)
    Path(f"/tmp/sandbox-hydrate-{uuid.uuid4()}.tar").write_bytes(exchange.body)
    raise write_failed(
        "RPCTransportError: archive path must be a sandbox workspace temp tar path", "hydrate"
    )


ROUTES = [
    ("PUT /file/(.*)", upload),
    ("(?:GET|HEAD) /file/(.*)", download),
    ("POST /persist", persist),
    ("POST /hydrate", hydrate),
]
