"""What `meson install` lays down works from any prefix, with nothing of the checkout."""

import re
import shutil
import subprocess

import pytest

from support.installation import AGENT, BUILD


@pytest.fixture
def prefix(dmx):
    staged = dmx.root / "staged"
    options = ["--no-rebuild", "--quiet", "--destdir", staged]
    subprocess.run(["meson", "install", "-C", BUILD, *options], check=True)
    [program] = staged.rglob("bin/dunemux")
    return program.parents[1].rename(dmx.root / "a prefix")


def run(dmx, prefix, *arguments):
    return subprocess.run([prefix / "bin/dunemux", *arguments], env=dmx.env, cwd=dmx.home,
                          check=True, capture_output=True, text=True).stdout


def test_a_sandbox_outlives_the_installation_that_started_it(dmx, prefix):
    run(dmx, prefix, "new", "web/shell")
    run(dmx, prefix, "worker", "init", "project")
    assert (dmx.home / "project/wrangler.jsonc").exists()
    shutil.rmtree(prefix)
    dmx.run("send", "web/shell", "--enter", "echo $((6 * 7))")
    dmx.run("wait", "web/shell", "--text", "^42")


def test_without_the_static_agent_no_project_is_begun(dmx, prefix):
    (prefix / "share/dunemux/dunemux-agent-x86_64").unlink()
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run(dmx, prefix, "worker", "init", "project")
    assert "dunemux-agent-x86_64 is not installed" in failure.value.stderr
    assert not (dmx.home / "project").exists()


def test_the_man_pages_render_cleanly_and_have_every_command_and_flag(dmx, prefix):
    def render(name):
        page = prefix / f"share/man/man1/{name}.1"
        result = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", page],
                                check=True, capture_output=True, text=True)
        assert result.stderr == ""
        return result.stdout

    manual = render("dunemux")
    for command in re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", dmx.run("--help").out, re.MULTILINE):
        assert f"\n   {command}" in manual
    assert "dunemux stop 'class-*@prod' --yes" in manual
    usage = subprocess.run([AGENT, "--help"], capture_output=True, text=True).stdout
    assert set(re.findall("--[a-z-]+", usage)) == set(re.findall("--[a-z-]+", render(AGENT.name)))


@pytest.mark.parametrize("shell, setup", [
    ("bash --norc", "source '{}/share/bash-completion/completions/dunemux.bash'"),
    ("zsh -f", "fpath+='{}/share/zsh/site-functions'; autoload compinit; compinit -uD"),
    ("fish --no-config", "set -a fish_complete_path '{}/share/fish/vendor_completions.d'"),
], ids=["bash", "zsh", "fish"])
def test_tab_completes_commands_flags_targets_and_paths(dmx, prefix, tmux, shell, setup):
    dmx.run("new", "website/my job", "-d")
    dmx.run("exec", "website", "--", "sh", "-c", "mkdir 'my data'; touch 'my data/result.csv'")
    (dmx.home / "notes.txt").touch()
    window = tmux.open(shell, cols=200)
    window.enter(f"{setup.format(prefix)}; echo loaded | tr a-z A-Z")
    window.wait_for("LOADED")
    window.type("dunemux att\t--read\twebsite/m\t")
    window.wait_for(r"dunemux attach --read-only website/my\ job")
    window.type("\x15dunemux cp not\t./not\twebs\t\t\twebsite@l\t")
    window.wait_for(r"cp notes.txt ./notes.txt website:my\ data/result.csv website@local:")
