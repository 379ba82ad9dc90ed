"""What a late client is shown. tmux plays the screens back, and is the judge of them."""

import pytest

from support.waiting import wait_until

MODES = (
    "#{cursor_x},#{cursor_y} alternate=#{alternate_on} cursor=#{cursor_flag} "
    "keys=#{keypad_cursor_flag}#{keypad_flag} mouse=#{mouse_button_flag}#{mouse_sgr_flag} "
    "region=#{scroll_region_upper}-#{scroll_region_lower}"
)


@pytest.fixture
def render(tmux, tmp_path):
    """Gives the lines, with their colours, and the modes that some bytes leave in a terminal."""
    tmux.command("start-server", ";", "set", "-g", "history-limit", "20000", ";", "new", "-d")

    def play(data):
        name = f"played{len(list(tmp_path.glob('played*')))}"
        (tmp_path / name).write_bytes(bytes(data) + b"\x1b]2;finished\x07")
        script = 'stty raw -echo; cat "$0"; exec sleep 1000'
        tmux.command(
            "new", "-d", "-s", name, "-x", "80", "-y", "24", "sh", "-c", script, tmp_path / name
        )
        wait_until(lambda: "finished" in tmux.command("display", "-pt", name, "#{pane_title}"))
        lines = tmux.command("capture-pane", "-peS-", "-t", name).splitlines()
        return lines, tmux.command("display", "-pt", name, MODES).strip()

    return play


def screen_of(client, terminal, **query):
    stream = client.stream(terminal, readonly=1, **query)
    stream.until_frame("live")
    return stream.all("screen")[0]


def test_after_50_mb_the_screen_modes_and_10000_lines_are_exact(client, render):
    tail = r"\e[?1h\e[?25l\e[?1002;1006h\e[1;31mred\e[m\e[2;9r\e[5;6H"
    flood = "yes $(printf '%070d' 0) | head -c 50000000"
    terminal = client.script(f"{flood}; echo; seq 1 11000; printf '{tail}'")
    client.wait_for_exit(terminal)
    lines, modes = render(screen_of(client, terminal)["bytes"])
    assert lines[:-1] == [str(number) for number in range(978, 11001)]
    assert lines[-1].startswith("\x1b[1m\x1b[31mred")
    assert modes == "5,4 alternate=0 cursor=0 keys=10 mouse=11 region=1-8"


def test_history_limits_the_scrollback_in_a_screen(client, render):
    terminal = client.script("seq 1 500", scrollback=100)
    client.wait_for_exit(terminal)
    for query, oldest in (({}, 378), ({"history": 5}, 473), ({"history": 0}, 478)):
        lines, _ = render(screen_of(client, terminal, **query)["bytes"])
        assert lines[0] == str(oldest)


def test_a_running_vim_is_restored_as_it_was(client, workspace, render):
    (workspace / "main.c").write_text("".join(f"int line{n} = {n};\n" for n in range(200)))
    terminal = client.terminal("vim", "--clean", "-n", "main.c", env={"LANG": "C.UTF-8"})
    typist = client.stream(terminal, view="raw")
    typist.until_output(b"line22")
    typist.send(":set number mouse=a\r100Goché ZZZ".encode())
    typist.until_output(b"ZZZ")

    screen = screen_of(client, terminal)
    typist.until(lambda: typist.position >= screen["position"])
    restored = render(screen["bytes"])
    assert restored == render(typist.output[:screen["position"]])
    assert "alternate=1" in restored[1] and any("ché" in line for line in restored[0])
