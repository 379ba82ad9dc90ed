"""Each folder includes only the folders that stand before it."""

import re

from support.installation import SOURCE

LAYERS = [
    "src/base", "src/proto", "src/term", "src/feed", "src/tree", "src/server", "src/agent",
    "src/search", "src/store", "src/loop", "src/net", "src/local", "src/backend", "src/client",
    "ui/command", "ui/tty", "ui/tui", "ui/cli",
]
RANK = {layer.split("/")[1]: rank for rank, layer in enumerate(LAYERS)}


def sources():
    for root in ("src", "ui"):
        for path in (SOURCE / root).rglob("*.[ch]"):
            if "node_modules" not in path.parts:
                yield path.relative_to(SOURCE), path.read_text()


def may_include(folder, included):
    if included == "agent":  # a program of its own, which no other links
        return folder == "agent"
    return RANK[included] <= RANK[folder]


def test_includes_follow_the_order_of_the_layers():
    includes = [
        (path, header)
        for path, text in sources()
        for header in re.findall(r'^#include "(.*/.*)"', text, re.MULTILINE)
    ]
    assert includes
    assert [
        f"{path} includes {header}"
        for path, header in includes
        if not may_include(path.parts[1], header.split("/")[0])
    ] == []


def test_the_pure_layers_do_no_input_or_output():
    system = re.compile(r"^#include <(unistd|fcntl|uv|sys/socket|libwebsockets)\.h>", re.MULTILINE)
    pure = [(path, text) for path, text in sources() if path.parts[1] in ("proto", "term", "feed")]
    assert pure
    assert [str(path) for path, text in pure if system.search(text)] == []
