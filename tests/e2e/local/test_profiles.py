"""Profiles, `setup`, and `dunemux PATH`."""

import pytest


def settings(dmx, name):
    return dmx.json("info", name)["settings"]


def test_later_wins_and_a_sandbox_that_exists_keeps_its_own(dmx, boxes):
    (dmx.home / "My Tools").mkdir()
    dmx.write_config(
        '[profile.default]\nwith = "~/My Tools"\nenv = A=default, B=default\nwritable-git = on\n'
        "image = big\n[Profile.My_Work]\nenv = 'B=two words'\nwritable_git = no\n"
    )
    created = boxes.new("box", "--profile", "my_work")
    assert len([line for line in created.err.splitlines() if "image" in line]) == 1
    assert boxes.sh("box", "echo $A $B").out == "default two words\n"
    assert settings(dmx, "box") == {"with": [f"{dmx.home}/My Tools"], "env": ["A=***", "B=***"]}

    boxes.new("bare", "--no-isolation")
    assert "with" not in settings(dmx, "bare")
    dmx.write_config("[profile.default]\nhost-network = on\n[profile.big]\nimage = big\n")
    boxes.new("box")
    assert "host-network" not in settings(dmx, "box")
    assert "does not take --image" in boxes.new("other", "--profile", "big", check=False).err
    assert "one of: default, big" in boxes.new("other", "--profile", "bog", check=False).err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wiht = ~/a", "did you mean: with"),
        ("with = ~/My Tools", "in quotes"),
        ("env = A=two words", "where this variable's value ends"),
        ("internet = maybe", "on or off"),
        ("env-file = ~/absent", "absent"),
    ],
)
def test_a_mistaken_line_is_named_and_left_out_whole(dmx, boxes, line, cause):
    dmx.write_config(f"[profile.default]\n{line}\n")
    told = boxes.new("box").err
    assert "config:2: " in told and cause in told
    assert settings(dmx, "box") == {}


def test_setup_proposes_tools_and_withholds_credentials(dmx, boxes):
    files = {
        ".zshrc": 'export TOKEN="$(pass show token)"\nbindkey -e\n',
        ".bashrc": "export GITHUB_TOKEN=ghp_0123456789abcdef\n",
        ".config/fish/conf.d/work.fish": "set -x API_KEY abcd1234efgh\n",
        ".config/nvim/init.lua": "vim.o.number = true\n",
        ".cargo/bin/cargo": "",
        ".cargo/credentials.toml": "",
        ".ssh/id_rsa": "",
        "opt/go 1/bin/go": "",
        "opt/go 1/lib/x": "",
    }
    for name, text in files.items():
        (dmx.home / name).parent.mkdir(parents=True, exist_ok=True)
        (dmx.home / name).write_text(text)
    config = dmx.write_config("# mine\n[ui]\nmouse = off")
    path = f"{dmx.home}/opt/go 1/bin:{dmx.home}/.cargo/bin:{dmx.home}:/usr/bin:/bin"
    env = {"PATH": path, "SHELL": "/bin/sh"}
    assert "--yes" in dmx.run("setup", env=env, check=False).err
    assert "profile" not in config.read_text()

    told = dmx.run("setup", "--yes", env=env).err
    assert ".bashrc is left out" in told and "fish is left out" in told
    assert config.read_text() == (
        "# mine\n[ui]\nmouse = off\n[profile.default]\nwith = ~/.cargo/bin\nwith = ~/.config/nvim\n"
        'with = ~/.zshrc\nwith = "~/opt/go 1"\nenv = SHELL=/bin/sh\n'
    )
    assert "nothing to add" in dmx.run("setup", "--yes", env=env).err
    boxes.new("box")
    assert boxes.sh("box", "ls ~/.cargo; ls ~/.config/nvim/").out == "bin\ninit.lua\n"


def test_a_sandboxs_shell_variable_chooses_its_shell(dmx):
    dmx.write_config("[profile.default]\nenv = SHELL=/bin/sh\n")
    dmx.run("new", "box", "-d")
    assert dmx.json("ls", "box")[0]["command"] == ["/bin/sh"]


def test_a_path_opens_the_same_sandbox_each_time(dmx, boxes):
    one, two = dmx.home / "a/My App", dmx.home / "b/my_app"
    for folder in (one, two):
        folder.mkdir(parents=True)
    assert "--yes" in dmx.run(".", cwd=one, check=False).err
    assert dmx.run("--yes", ".", cwd=one).out.startswith("my-app/")
    assert dmx.run("b/my_app", "--yes").out.startswith("my-app-2/")
    assert dmx.run(f"{one}/").out.startswith("my-app/")
    assert [entry["folder"] for entry in dmx.json("ls")] == [str(one), str(two)]
    assert settings(dmx, "my-app") == {"copy": str(one)}
    assert boxes.sh("my-app", "touch private; pwd").out == f"{one}\n" and not any(one.iterdir())
    assert "all of your home" in dmx.run(".", "--yes", check=False).err
    assert "dunemux attach web/1" in dmx.run("web/1", check=False).err
