"""Help, mistakes and output rules, none of which needs a sandbox."""

import re

import pytest

from e2e.cli.helpers import fails
from support.installation import SOURCE
from support.waiting import PATIENCE


def listed_commands(dmx):
    return re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", dmx.run("--help").out, re.MULTILINE)


def test_version_is_one_line(dmx):
    assert re.fullmatch(r"dunemux \d+\.\d+\.\d+\n", dmx.run("--version").out)


def test_every_command_has_help_that_fits_and_is_in_the_manual(dmx):
    manual = "".join(page.read_text() for page in (SOURCE / "doc").glob("*.md"))
    commands = listed_commands(dmx)
    assert {"new", "attach", "ls", "exec", "endpoint add"} <= set(commands)
    for command in ["", *commands]:
        text = dmx.run(*command.split(), "--help").out
        assert text.startswith(f"Usage: dunemux {command}")
        assert max(map(len, text.splitlines())) <= 80, text
        assert f"`{command}" in manual or f"dunemux {command}" in manual
        for flag in re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", text, re.MULTILINE):
            assert flag in manual, (command, flag)


def test_help_is_also_a_command(dmx):
    assert dmx.run("help", "exec").out == dmx.run("exec", "-h").out
    assert "snapshot save" in dmx.run("help", "snapshot").out


@pytest.mark.parametrize("arguments, status, advice", [
    ("atach web", 2, "dunemux attach"),
    ("list", 2, "dunemux ls"),
    ("ls --jsno", 2, "--json"),
    ("new", 2, "dunemux new --help"),
    ("new Web", 2, "Web"),
    ("new web/", 2, "web/"),
    ("new web/build@local", 2, "dunemux new web@local/build"),
    ("new dmx2abc", 2, "dmx2"),
    ("new web --size 0x24", 2, "COLSxROWS"),
    ("new web --size 80", 2, "COLSxROWS"),
    ("new web --env NAME", 2, "NAME=VALUE"),
    ("new web --internet --host-network", 2, "cannot go together"),
    ("new web make", 2, "web -- make"),
    ("new web@locl", 1, '"local"'),
    ("-e prod new web", 1, "prod"),
    ("signal web BOGUS", 2, "TERM"),
    ("signal web -INT", 2, "dunemux signal TARGET INT"),
    ("signal -9 web", 2, "dunemux signal web 9"),
    ("kill -9 web", 2, "dunemux signal TARGET 9"),
    ("send-keys -t web ls", 2, "dunemux send"),
    ("attach -t web", 2, "dunemux attach TARGET"),
    ("ls web:src", 2, "dunemux exec web -- ls"),
    ("rm web:file", 2, "dunemux exec web -- rm"),
    ("rm web/build", 2, "dunemux kill web/build"),
    ("stop web/build", 2, "dunemux kill web/build"),
    ("signal web --pid x INT", 2, "--pid"),
    ("rename web a/b", 2, "a/b"),
    ("new web --image big", 1, "the dunemux Worker"),
    ("new web --idle soon", 2, "10m"),
    ("new web --allow-host https://example.com/", 2, "not a URL"),
    ("token ls", 1, "the dunemux Worker"),
    ("snapshot save web Bad", 2, "snapshot"),
    ("attach web", 1, "--raw"),
    ("", 1, "needs a terminal"),
    ("exec web", 125, "--"),
    ("exec web --timeout soon -- true", 125, "10m"),
    ("--bogus exec web -- true", 125, "--bogus"),
    ("attach --raw web/", 125, "web/"),
    ("attach --raw web", 125, "web"),
    ("rm * --yes", 1, "*"),
])
def test_a_mistake_is_explained_and_creates_nothing(dmx, arguments, status, advice):
    assert advice in fails(dmx, *arguments.split(), status=status)
    assert not list((dmx.root / "data").glob("*/*/*"))


def test_a_link_in_the_wrong_place_is_not_repeated(dmx):
    for command in ("ls", "rm", "capture"):
        assert "secret" not in fails(dmx, command, "http://127.0.0.1/share/#secret", status=2)


def test_words_are_never_echoed_as_escape_sequences(dmx):
    assert "\x1b" not in fails(dmx, "\x1b]0;title\x07", status=2)


def test_a_result_that_cannot_be_written_is_a_failure(dmx):
    with open("/dev/full", "wb") as full:
        child = dmx.start("ls", "--json", stdout=full)
    assert child.wait(PATIENCE) == 1
    assert b"standard output" in child.stderr.read()


def test_a_mistake_in_the_config_is_reported_and_not_fatal(dmx):
    path = dmx.write_config("[terminal]\r\nscrolback = 5\r\n")
    result = dmx.run("ls", "--json")
    assert result.out == "[]\n"
    assert f"{path}:2:" in result.err and "scrollback" in result.err


def test_the_manuals_example_configs_have_no_mistake(dmx):
    manual = "".join(page.read_text() for page in (SOURCE / "doc").glob("*.md"))
    # One that starts with [sandbox] is a project's file.
    examples = re.findall(r"```ini\n(?!\[sandbox])(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        assert dmx.run("ls", "--config", dmx.write_config(example)).err == "", example


def test_colour_needs_a_terminal_and_yields_to_no_color(dmx, tmux):
    coloured = tmux.open("dunemux nope")
    plain = tmux.open("dunemux nope", env={"NO_COLOR": "1"})
    coloured.wait_for("unknown command")
    plain.wait_for("unknown command")
    assert "\x1b[31m" in coloured.screen(colours=True)
    assert "\x1b[" not in plain.screen(colours=True)
