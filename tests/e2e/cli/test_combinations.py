"""Every command, with seeded mixes of the flags and operands that its help names, ends cleanly."""

import os
import random
import re
import select
import signal
import subprocess

import pytest

from support.waiting import PATIENCE

SEED = int(os.environ.get("SOAK_SEED", 1))
MIXES_EACH = 5
# These would reach beyond the test's own folders and servers, or only print help.
LEFT_OUT = {"--no-isolation", "--host-network", "--internet", "--help", "--version"}


def values_for(url):
    """By their names in the help. Every address is the test's own, and no process has the pid."""
    files = ["headers", "headers", "absent", "folder", "", "-"]
    times = ["1", "0", "never", "-1", "99999999999d", ""]
    sandboxes = ["web", "web@prod", "web@local", "*", "absent@prod", "web@absent", ""]
    return {
        "NAME|URL": ["prod", "local", url, "absent", ""],
        "URL": [url, ""],
        "ADDR:PORT": ["127.0.0.1:0", "127.0.0.1:x"],
        "N": ["99999999", "x"],
        "SANDBOX": sandboxes,
        "PATTERN": sandboxes,
        "TARGET": ["web/done", "web/done@prod", "web@prod/done", "web/absent", "-", *sandboxes],
        "SOURCE": ["web:", "web@prod:", "web:absent", *files],
        "DEST": ["web:", "web@prod:copy", "copy", "-", ""],
        "FILE": [*files, "made"],
        "DIR": ["folder", "headers", "/workspace/absent"],
        "PATH": ["folder", "absent"],
        "TIME": times,
        "T": times,
        "PORT": ["8080", "0", "70000", "0:1"],
        "SIGNAL": ["INT", "0", "x"],
        "COMMAND": ["true", "false", ""],
        "COLSxROWS": ["1x1", "0x0", "99999x9"],
        "NAME[=VALUE]": ["A=b", "=", "A"],
        None: ["other", "other@prod", "bash", "(", "\udcff", "x" * 300, ""],
    }


def flags_in(help_text):
    flags = re.findall(r"^  (?:-., |    )(--[a-z-]+)(?: (\S+))?", help_text, re.MULTILINE)
    return [flag for flag in flags if flag[0] not in LEFT_OUT]


def mixes(dmx, url):
    chance, values, overview = random.Random(SEED), values_for(url), dmx.run("--help").out

    def value(name):
        return chance.choice(values.get(name) or values.get(re.split(r"\W", name)[0], values[None]))

    def some(flags):
        chosen = [flag for flag in flags if chance.random() < 1 / (1 + len(flags))]
        return [word for flag, name in chosen for word in ([flag, value(name)] if name else [flag])]

    for command in re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", overview, re.MULTILINE):
        help_text = dmx.run(*command.split(), "--help").out
        usage = help_text.splitlines()[0].split(command, 1)[1].replace("[LOCAL_PORT:]", "")
        words = [word.strip("[") for word in usage.split()]
        operands = [word for word in words if not re.search("FLAGS|--|ARGV", word)]
        for _ in range(MIXES_EACH):
            yield [*command.split(), *some(flags_in(overview)), *some(flags_in(help_text)),
                   *map(value, operands), *["--", "true"] * ("ARGV" in usage)]


@pytest.mark.parametrize("kind", ["bridge", "worker"])
def test_no_mix_crashes_or_fails_without_saying_why(dmx, request, kind):
    server = request.getfixturevalue(kind)
    (dmx.home / "folder").mkdir()
    dmx.write_config("[terminal]\nshell = true\n")
    tried = 0
    for arguments in mixes(dmx, server.url):
        if tried % MIXES_EACH == 0:
            (dmx.home / "headers").write_text("X-Gate: open\n")
            dmx.run("endpoint", "add", "prod", server.url, "--key-command", f"echo {server.key}",
                    check=False)
            for target in ("web/done", "web@prod/done"):
                dmx.run("new", target, check=False)
        child = dmx.start(*arguments, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT,
                          env={"SANDBOX_API_KEY": server.key})
        # These print nothing until something happens.
        follows = arguments[0] in ("events", "monitor") or {"net", "--follow"} <= set(arguments)
        assert follows or select.select([child.stdout], [], [], PATIENCE)[0], arguments
        if follows or arguments[0] in ("forward", "share"):
            child.send_signal(signal.SIGINT)  # they serve until then
        output = child.communicate(timeout=PATIENCE)[0]
        assert child.returncode >= 0 or child.returncode == -signal.SIGINT, arguments
        assert child.returncode <= 0 or output, arguments
        tried += 1
    assert tried > 30 * MIXES_EACH
