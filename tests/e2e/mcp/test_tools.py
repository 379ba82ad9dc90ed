"""What each tool does, with the official SDK as the client."""

import base64
import re
from functools import partial

from support.project import Project
from support.waiting import wait_until


def test_commands_files_and_sessions_work_on_every_endpoint(endpoint, connect):
    endpoint.new("first")
    text = partial(connect(endpoint.sandbox).text, sandbox=endpoint.sandbox)
    for content in ("", "old", "caf\u00e9\r\n\tend"):
        text("write_file", path="a/b c/d.txt", content=content)
        assert endpoint.sh("cat 'a/b c/d.txt'").out == content
    assert text("read_file", path="a/b c/d.txt") == content
    assert text("read_file", path="a").startswith("b c/\n")
    assert "no such file" in text("read_file", failed=True, path="missing")
    command = "echo *; echo oops >&2; exit 3"
    assert text("run_command", failed=True, command=command, cwd="a") == (
        "b c\n[stderr]\noops\n[exit status 3]\n"
    )

    text("start_session", session="ask", command="echo name:; read n; echo hi $n; read n")
    text("wait", session="ask", text="name:")
    text("type", session="ask", text="Ada", keys=["Enter"])
    assert "hi Ada" in text("wait", session="ask", text="hi A")
    assert "hi Ada" in text("read_screen", session="ask")
    assert "ask: running" in text("list_sessions")
    text("end_session", session="ask")
    assert "ask: running" not in text("list_sessions")


def test_results_are_bounded_and_say_what_was_cut(model):
    text = partial(model.text, sandbox="task-1")
    whole = "".join(f"{number}\n" for number in range(1, 200001))
    output = text("run_command", command="seq 200000")
    head, cut, tail = re.match(r"(.*)\n\[(\d+) bytes cut here\]\n([^[]*)", output, re.S).groups()
    assert len(output) < 25000 and whole.startswith(head) and whole.endswith(tail)
    assert len(head) + int(cut) + len(tail) == len(whole)

    content, pages, offset = "\u20ac" * 30000, [], "0"
    text("write_file", path="long", content=content)
    while offset:
        page, _, remark = text("read_file", path="long", offset=int(offset)).partition("\n[cut")
        pages.append(page)
        offset = re.sub(r".* offset |\]", "", remark)
    assert len(pages) == 3 and "".join(pages) == content

    assert text("run_command", command=r"printf 'a\033[2J\0\377'").startswith(r"a\x1b[2J\x00\xff")
    text("write_file", path="binary", content="a\0b")
    assert "do not write it back" in text("read_file", path="binary")


def test_a_replaced_file_keeps_its_mode(model):
    text = partial(model.text, sandbox="task-1")
    text("run_command", command="touch tool; chmod 750 tool")
    text("write_file", path="tool", content="new")
    assert text("run_command", command="stat -c %a tool").startswith("750\n")


def test_timeouts_end_a_command_and_a_wait(model):
    text = partial(model.text, sandbox="task-1")
    assert "timed out" in text("run_command", failed=True, command="sleep 600", timeout=0.2)
    text("start_session", session="slow", command="echo busy; read n; exit 4")
    text("wait", session="slow", text="busy")
    assert re.match(r"\[timed out.*\]\nbusy\n", text("wait", session="slow", timeout=0.1))
    text("type", session="slow", keys=["Enter"])
    assert "ended with status 4" in text("wait", session="slow")


def test_code_keeps_its_variables_and_charts_are_images(model):
    text = partial(model.text, sandbox="task-1")
    text("run_code", code="x = 20")
    assert text("run_code", code="print('hi'); x + 22") == "hi\n[result]\n42\n[done]\n"
    assert "ZeroDivisionError" in text("run_code", failed=True, code="1 / 0")
    code = "import matplotlib.pyplot as plt; plt.plot([1, x]); plt.show()"
    _, image = model.call("run_code", sandbox="task-1", code=code)["content"]
    assert image["mimeType"] == "image/png"
    assert base64.b64decode(image["data"]).startswith(b"\x89PNG")


def test_a_new_sandbox_has_the_profile_and_its_diff_leaves_the_project_alone(dmx, connect):
    project = Project(dmx)
    dmx.write_config(f"[profile.default]\ncopy = {project.top}\n")
    text = partial(connect("task-*").text, sandbox="task-2")
    assert "no sandbox" in text("run_command", failed=True, command="true")
    text("create_sandbox")
    text("write_file", path="src/b.txt", content="changed\n")
    assert "-b\n+changed\n" in text("diff")
    assert "files changed: 0" in text("diff", paths=["a.txt"])
    assert project.read("src/b.txt") == "b\n"


def test_the_wall_shows_every_call_and_the_record_keeps_it(dmx, model, tmux):
    wall = tmux.open("dunemux watch 'task-*'", cols=160, rows=50)
    text = partial(model.text, sandbox="task-1")
    text("write_file", path="notes.txt", content="remember this")
    text("run_command", command="echo $((6 * 7))nd")
    for shown in ("> write_file notes.txt", "remember this", "> run_command echo", "42nd"):
        wall.wait_for(shown)

    text("start_session", session="login", command="read word; echo got $word; read word")
    dmx.run("send", "task-1/login", "--enter", "from-the-user")
    text("wait", session="login", text="got from-the-user")

    model.close()
    assert dmx.run("wait", "task-1/mcp-calls", "--exit").returncode == 0
    dmx.run("stop", "task-1", "--yes")
    wait_until(lambda: "42nd" in dmx.run("capture", "task-1/mcp-calls").out, "the record")
