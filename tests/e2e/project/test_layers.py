"""Includes run one way: down the layers, and in no circle between any two folders."""

import graphlib
import re
from collections import defaultdict
from pathlib import PurePath

from support.installation import SOURCE

LAYERS = [
    "src/base", "src/proto", "src/term", "src/feed", "src/record", "src/tree", "src/server",
    "src/gateway", "src/search", "src/store", "src/loop", "src/net", "src/local", "src/remote",
    "src/linking", "src/agent", "src/backend",
    "src/client", "ui/command", "ui/tty", "ui/tui", "ui/cli",
]
RANK = {layer.split("/")[1]: rank for rank, layer in enumerate(LAYERS)}


def sources():
    for root in ("src", "ui"):
        for path in (SOURCE / root).rglob("*.[ch]"):
            if "node_modules" not in path.parts:
                yield path.relative_to(SOURCE), path.read_text()


def includes():
    """Pairs of a file and a header that it includes, both named as in an #include."""
    found = [
        (PurePath(*path.parts[1:]), PurePath(header))
        for path, text in sources()
        for header in re.findall(r'^#include "(.*/.*)"', text, re.MULTILINE)
    ]
    assert found
    return found


def forbidden(rule):
    return [f"{path} includes {header}" for path, header in includes() if rule(path, header)]


def test_includes_follow_the_order_of_the_layers():
    assert forbidden(lambda path, header: RANK[header.parts[0]] > RANK[path.parts[0]]) == []


def test_nothing_links_to_the_agent():
    assert forbidden(lambda path, header: header.parts[0] == "agent" != path.parts[0]) == []


def test_no_two_folders_include_each_other_however_far_round():
    uses = defaultdict(set)
    for path, header in includes():
        if path.parent != header.parent:
            uses[str(path.parent)].add(str(header.parent))
    order = list(graphlib.TopologicalSorter(uses).static_order())  # names the circle, if any
    assert order[0] == "base"


def test_the_core_of_the_tui_names_no_feature():
    def reaches_up(path, header):
        return header.is_relative_to("tui/features") and path.parts[:2] not in (
            ("tui", "features"), ("tui", "shell"))

    assert forbidden(reaches_up) == []


def test_nothing_above_the_backend_names_a_driver():
    def names_driver(path, header):
        return header.is_relative_to("backend/drivers") and path.parts[0] != "backend"

    assert forbidden(names_driver) == []


def test_the_pure_layers_do_no_input_or_output():
    system = re.compile(r"^#include <(unistd|fcntl|uv|sys/socket|libwebsockets)\.h>", re.MULTILINE)
    pure = [(path, text) for path, text in sources() if path.parts[1] in ("proto", "term", "feed")]
    assert pure
    assert [str(path) for path, text in pure if system.search(text)] == []


def test_no_tag_is_defined_twice():
    """ctags and gdb would pick either. Files X_linux.c and X_posix.c are never built together."""
    places = defaultdict(set)
    for path, text in sources():
        for tag in re.findall(r"^\s*(?:struct|union|enum) (\w+) \{", text, re.MULTILINE):
            places[tag].add(re.sub(r"_(linux|posix)\.c$", "", str(path)))
    assert "buffer" in places
    assert {tag: found for tag, found in places.items() if len(found) > 1} == {}
