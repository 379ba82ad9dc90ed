"""A model gets the sandboxes that it was given, and no more."""

from functools import partial

from support.waiting import wait_until

LOOKING = {"list_sandboxes", "list_sessions", "read_file", "read_screen", "wait", "diff"}
SAMPLES = {"command": "touch x", "code": "1", "path": "x", "content": "x", "session": "first"}


def test_every_tool_refuses_what_was_not_given(dmx, model):
    dmx.run("new", "tusk-1/first", "-d", "--", "true")
    tools = [tool for tool in model.ask("listTools")["tools"] if tool["name"] != "list_sandboxes"]
    assert len(tools) == 12
    for tool in tools:
        arguments = {name: SAMPLES.get(name) for name in tool["inputSchema"]["required"]}
        for name in ("tusk-1", "new", "@", "@local", "task-1@other", "task-*", "task-1/x", ""):
            model.text(tool["name"], failed=True, **{**arguments, "sandbox": name})
    assert [job["name"] for job in dmx.json("ls", "tusk-1")] == ["first"]
    assert [sandbox["name"] for sandbox in dmx.json("ls")] == ["task-1", "tusk-1"]
    assert "tusk" not in model.text("list_sandboxes")
    assert "task-1: running, no network" in model.text("list_sandboxes")


def test_no_machine_is_given_even_by_a_star(dmx, connect):
    for machine in ("@", "@local"):
        result = dmx.run("mcp", machine, check=False)
        assert result.returncode == 2 and "only sandboxes" in result.err
    assert "not among" in connect("*").text("run_command", failed=True, sandbox="@", command="true")


def test_a_sandbox_with_no_isolation_is_neither_used_nor_made(dmx, connect):
    dmx.run("new", "task-bare", "-d", "--no-isolation", "--", "true")
    dmx.write_config("[profile.default]\nno-isolation = on\n")
    text = connect("task-*").text
    assert "no-isolation" in text("run_command", failed=True, sandbox="task-bare", command="true")
    assert "no-isolation" in text("create_sandbox", failed=True, sandbox="task-new")
    assert "task-bare" not in text("list_sandboxes")
    assert len(dmx.json("ls")) == 1


def test_no_setting_or_file_of_the_host_is_within_reach(dmx, model):
    assert "takes no" in model.text("create_sandbox", failed=True, sandbox="task-2", internet=True)
    private = dmx.home / "private.txt"
    private.write_text("mine")
    model.text("read_file", failed=True, sandbox="task-1", path=str(private))
    model.call("write_file", sandbox="task-1", path=str(private), content="theirs")
    assert private.read_text() == "mine"


def test_read_only_looks_and_starts_nothing(dmx, connect):
    dmx.run("new", "task-1/first", "-d", "--", "sh", "-c", "echo kept >f; echo shown; exec cat")
    model = connect("task-*", "--read-only")
    text = partial(model.text, sandbox="task-1")
    assert {tool["name"] for tool in model.ask("listTools")["tools"]} == LOOKING
    assert model.call("run_command", sandbox="task-1", command="true") == {"refused": -32602}
    assert "shown" in text("wait", session="first", text="shown")
    assert text("read_file", path="f") == "kept\n"
    assert [job["name"] for job in dmx.json("ls", "task-1")] == ["first"]

    dmx.run("stop", "task-1", "--yes")
    assert "stopped" in text("read_file", failed=True, path="f")
    assert "shown" in text("read_screen", session="first")
    assert "task-1: stopped" in model.text("list_sandboxes")
    assert connect("task-1").text("read_file", sandbox="task-1", path="f") == "kept\n"


def test_the_session_that_shows_its_calls_is_not_the_models(dmx, model):
    refusal = partial(model.text, failed=True, sandbox="task-1", session="mcp-calls")
    assert "the user's" in refusal("start_session")
    wait_until(lambda: len(dmx.json("ls", "task-1")) == 2, "that session")
    assert "the user's" in refusal("type", text="x")
    assert "the user's" in refusal("end_session")
