"""Tab, in the program and in real shells."""

import pytest

from support.endpoint import not_on
from support.waiting import wait_until

# What starts each shell, and what then loads the script.
SHELLS = {
    "bash": ("bash --norc", "source <(dunemux completion bash)"),
    "zsh": ("zsh -f", "autoload -U compinit; compinit -uD; source <(dunemux completion zsh)"),
    "fish": ("fish -N", "set fish_autosuggestion_enabled 0; dunemux completion fish | source"),
}


def complete(dmx, *words):
    """On a busy machine, one press of Tab may give up."""
    return wait_until(lambda: dmx.run("completion", "bash", "--", *words).out.split())


def test_each_kind_of_word_is_known(dmx):
    dmx.run("new", "website", "-d")
    dmx.run("snapshot", "save", "website", "ready")
    assert complete(dmx, "stop", "w") == ["website"]
    assert complete(dmx, "endpoint", "u") == ["use"]
    assert complete(dmx, "ls", "-e", "") == ["local"]
    assert complete(dmx, "ls", "--endpoint=l") == ["--endpoint=local"]
    assert complete(dmx, "new", "copy", "--from", "") == ["ready"]
    assert complete(dmx, "snapshot", "rm", "") == ["ready"]
    assert complete(dmx, "signal", "website", "US") == ["USR1", "USR2"]


@not_on("agent")
def test_tab_wakes_nothing(endpoint, dmx):
    def offered(*words):
        return dmx.run("completion", "bash", "--", *words).out.split()

    target = endpoint.new("job")
    endpoint.sh("touch file")
    assert complete(dmx, "send", f"{endpoint.sandbox}/j") == [target]
    paths = [] if endpoint.kind == "bridge_0_12" else [f"{endpoint.sandbox}:file"]
    wait_until(lambda: offered("cp", f"{endpoint.sandbox}:f") == paths)
    dmx.run("stop", endpoint.sandbox, "--yes")
    assert offered("cp", f"{endpoint.sandbox}:") == []
    recorded = [target] if endpoint.kind in ("local", "ssh") else []
    wait_until(lambda: offered("capture", f"{endpoint.sandbox}/") == recorded)
    assert dmx.json("ls")[0]["state"] != "running"


@pytest.mark.parametrize("shell", SHELLS)
def test_a_shell_completes_names_and_quotes_them(dmx, tmux, shell):
    dmx.run("new", "web/server", "-d")  # no process's random id starts with an s
    dmx.run("exec", "web", "--", "touch", "two words", "cost$(up)")
    (dmx.home / "notes.txt").touch()
    start, load = SHELLS[shell]
    window = tmux.open(start)
    window.enter(f"{load}; printf 'load%s\\n' ed")
    window.wait_for("loaded")
    for typed, completed in [
        ("attach web@local/s", "attach web@local/server"),
        ("cp web:tw", r"cp web:two\ words"),
        ('cp "web:two w', 'cp "web:two words"'),
        ("cp web:co", r"cp web:cost\$\(up\)"),
        ("cp ~/no", "cp ~/notes.txt"),
    ]:
        window.type(f"dunemux {typed}\t")
        window.wait_for(completed)
        window.keys("C-u")
