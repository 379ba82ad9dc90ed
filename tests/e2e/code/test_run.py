"""run and context, with real interpreters."""

import base64
import json
import re
import signal
from pathlib import Path

import nbformat
import pytest

from e2e.cli.helpers import fails, only_on, read_until
from support.relay import UP, Relay
from support.waiting import PATIENCE

HIDE_IPYTHON = """
site=$(python3 -m site --user-site); mkdir -p "$site"; echo 'raise ImportError' >"$site/IPython.py"
"""
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


class Context:
    def __init__(self, dmx, sandbox, language):
        self.dmx, self.language = dmx, language
        self.words = ("run", sandbox, "--lang", language)

    def pick(self, python, javascript):
        return python if self.language == "python" else javascript

    def run(self, code, *flags, **options):
        return self.dmx.run(*self.words, *flags, "-c", code, **options)

    def json(self, code):
        return json.loads(self.run(code, "--json", check=False).stdout)

    def start(self, code):
        return self.dmx.start(*self.words, "-c", code)


def open_context(dmx, kind):
    """`kind` is a language, or "plain" for Python without IPython."""
    dmx.run("new", "box/keep", "-d", "--", "sleep", "1000")
    if kind == "plain":
        dmx.run("exec", "box", "--", "sh", "-c", HIDE_IPYTHON)
    return Context(dmx, "box", "python" if kind == "plain" else kind)


@pytest.fixture(params=["plain", "javascript"])
def context(request, dmx):
    return open_context(dmx, request.param)


def test_variables_last_on_every_endpoint(dmx, endpoint):
    endpoint.new("keep", "sleep", "1000")
    context = Context(dmx, endpoint.sandbox, "javascript")
    assert context.run("const x = 41; console.log('é')").out == "é\n"
    assert context.run("x + 1").out == "42\n"
    assert [job["name"] for job in endpoint.listing()] == ["keep", "javascript"]
    listed = dmx.json("context", "ls", endpoint.sandbox)
    assert [(item["name"], item["language"]) for item in listed] == [("javascript", "javascript")]
    dmx.run("context", "rm", f"{endpoint.sandbox}/javascript")
    assert dmx.json("context", "ls", endpoint.sandbox) == []


def test_json_has_output_results_and_the_error(context):
    reply = context.json(context.pick(
        "import sys; print('a\\0'); print('b', file=sys.stderr); {'k': [1]}",
        "console.log('a\\0'); console.error('b'); ({k: [1]})",
    ))
    assert (reply["stdout"], reply["stderr"], reply["error"]) == ("a\0\n", "b\n", None)
    assert [result["json"] for result in reply["results"]] == [{"k": [1]}]
    code = context.pick("raise TypeError('no \\ud800')", "throw new TypeError('no \\ud800')")
    error = context.json(code)["error"]
    assert (error["name"], error["message"][:3]) == ("TypeError", "no ")
    assert "cell" in "".join(error["traceback"]) and "kernel" not in "".join(error["traceback"])
    assert context.run(code, check=False).returncode == 1


def test_output_of_children_and_imitations_is_only_output(context):
    line = json.dumps({"type": "done"})
    script = json.dumps(f"echo '{line}'; cat; printf '\\377'")
    reply = context.json(context.pick(
        f"import os; os.system({script}); 7",
        f"require('child_process').execSync({script}, {{stdio: 'inherit'}}); 7",
    ))
    assert (reply["stdout"], reply["results"]) == (line + "\n\ufffd", [{"text": "7"}])


def test_output_streams_and_an_interrupt_keeps_the_variables(context):
    child = context.start(context.pick(
        "x = 5; print('going')\nwhile True: pass", "x = 5; console.log('going'); for (;;);"
    ))
    read_until(child.stdout, b"going")
    assert context.run("x = 6", "--timeout", "0.1s", check=False).returncode == 124
    child.send_signal(signal.SIGINT)
    assert child.wait(PATIENCE) == 130
    waiting = context.pick("import time; time.sleep(999)", "await new Promise(() => {})")
    assert context.run(waiting, "--timeout", "0.2s", check=False).returncode == 124
    assert context.run("x").out == "5\n"


def test_a_cell_whose_time_is_up_before_it_begins_leaves_the_context_sound(dmx):
    context = open_context(dmx, "javascript")
    kernel = context.run("x = 5; process.pid").out.strip()
    dmx.run("exec", "box", "--", "kill", "-STOP", kernel)
    late = context.run("x = 6; for (;;);", "--timeout", "0.01s", check=False)
    assert late.returncode == 124
    dmx.run("exec", "box", "--", "kill", "-CONT", kernel)
    assert context.run("x").out == "5\n"


def test_a_reader_that_goes_away_ends_the_cell(context):
    child = context.start(context.pick(
        "import time\nwhile True: print('y'); display(1); time.sleep(0.01)",
        "await new Promise(() => setInterval(console.log, 10, 'y'))",
    ))
    read_until(child.stdout, b"y")
    child.stdout.close()
    assert (child.wait(PATIENCE), child.stderr.read()) == (-signal.SIGPIPE, b"")
    assert context.json("7")["results"] == [{"text": "7"}]


def test_cells_sent_at_once_run_in_turn_in_one_context(context):
    code = context.pick(
        "import time; m = globals().get('n', 0); time.sleep(0.05); n = m + 1; n",
        "m = globalThis.n ?? 0; await new Promise((go) => setTimeout(go, 50)); n = m + 1",
    )
    children = [context.start(code) for _ in range(4)]
    replies = sorted(child.communicate(timeout=PATIENCE) for child in children)
    assert replies == [(b"%d\n" % n, b"") for n in (1, 2, 3, 4)]


@only_on("bridge", "bridge_0_12")
def test_first_cells_sent_at_once_to_a_bridge_share_a_context(dmx, endpoint):
    endpoint.new("keep", "sleep", "1000")
    context = Context(dmx, endpoint.sandbox, "javascript")
    children = [context.start("n = (globalThis.n ?? 0) + 1") for _ in range(3)]
    assert sorted(int(child.communicate(timeout=PATIENCE)[0]) for child in children) == [1, 2, 3]
    assert "[3] n =" in dmx.run("capture", f"{endpoint.sandbox}/javascript").out


@only_on("local", "bridge", "bridge_0_12")
def test_a_cell_may_be_large(dmx, endpoint):
    endpoint.new("keep", "sleep", "1000")
    for text in ("'" * 3900, "x" * 500_000):
        code = f'"{text}".length'.encode()
        result = dmx.run("run", endpoint.sandbox, "--lang", "javascript", "-", input=code)
        assert result.out == f"{len(text)}\n"


@pytest.mark.slow
def test_a_loop_that_cannot_be_interrupted_is_reported_as_still_running(dmx):
    context = open_context(dmx, "javascript")
    context.run("1")
    stuck = context.run("await 0; for (;;);", "--timeout", "2s", check=False)
    assert stuck.returncode == 124 and "StillRunning" in stuck.err
    dmx.run("context", "rm", "box/javascript")
    assert context.run("2").out == "2\n"


def test_a_context_that_died_is_reported(context):
    died = context.run(context.pick("import os; os._exit(3)", "process.exit(3)"), check=False)
    assert died.returncode == 125 and "ended with status 3" in died.err
    assert "this is a new one" in context.run("1").err
    assert context.run("1").err == ""


def test_a_context_that_is_no_longer_listed_is_not_replaced_in_silence(dmx):
    dmx.run("new", "box", "-d", "--record", "off", "--", "cat")
    context = Context(dmx, "box", "javascript")
    assert context.run("1").err == ""
    dmx.run("stop", "box", "--yes")
    assert context.run("1").err.count("this is a new one") == 1


def test_a_long_cell_runs_and_a_flood_is_cut(dmx, context):
    text = "é" * 70000
    code = context.pick(f"len('{text}')", f"'{text}'.length")
    assert dmx.run(*context.words, "-", input=b"\xef\xbb\xbf" + code.encode()).out == "70000\n"
    flood = context.run(context.pick("print('x' * 17000000)", "console.log('x'.repeat(17e6))"))
    assert len(flood.out) < 17000000 and "left out" in flood.err


def test_signals_cut_no_output_short(dmx):
    code = ("import signal; signal.signal(signal.SIGALRM, lambda *_: None)\n"
            "signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001); print('x' * 5000000)")
    assert len(open_context(dmx, "plain").run(code).out) == 5000001


def test_the_pane_shows_every_cell_and_takes_more(dmx, context, tmp_path):
    target = f"box/{context.language}"
    context.run("total = 6000 + 7; total")
    dmx.run("send", target, "total * 2", "--enter")
    dmx.run("wait", target, "--text", "12014")
    assert "[1] total = 6000 + 7; total\n6007\n" in dmx.run("capture", target).out

    picture = context.pick(
        f"type('P', (), {{'_repr_png_': lambda _: {PNG!r}}})()", f"Buffer.from({list(PNG)})"
    )
    (tmp_path / "picture-1.png").write_text("mine")
    context.run(picture, "--out", tmp_path)
    assert [path.read_bytes() for path in sorted(tmp_path.iterdir())] == [b"mine", PNG]

    context.run(context.pick("print(1); nothing", "console.log(1); nothing"), check=False)
    notebook = nbformat.reads(dmx.run("context", "export", target).out, 4)
    nbformat.validate(notebook)
    assert notebook.cells[1].source == "total * 2"
    assert base64.b64decode(notebook.cells[2].outputs[0].data["image/png"]) == PNG
    assert [output.output_type for output in notebook.cells[3].outputs] == ["stream", "error"]


def test_ipython_gives_magics_tables_and_charts(dmx):
    context = open_context(dmx, "python")
    context.run("%matplotlib inline\nimport pandas; df = pandas.DataFrame({'a': [1, 2]})")
    [table] = context.json("df")["results"]
    assert table["table"] == [["", "a"], ["0", "1"], ["1", "2"]] and "<table" in table["html"]
    charts = [result for result in context.json("df.plot()")["results"] if "png" in result]
    assert [base64.b64decode(chart["png"])[:4] for chart in charts] == [b"\x89PNG"]
    twice = "from matplotlib import pyplot\nfor y in 1, 2: pyplot.plot([0, y]); pyplot.show()"
    assert ["png" in result for result in context.json(twice)["results"]] == [True, True]
    unprintable = "type('B', (), {'__repr__': lambda _: 1 / 0})()"
    assert context.json(unprintable)["error"]["name"] == "ZeroDivisionError"
    assert context.run("exit()").err == ""
    assert context.run("!echo hi").out.strip() == "hi"


def test_javascript_imports_and_leaves_text_alone(dmx):
    context = open_context(dmx, "javascript")
    dmx.run("exec", "box", "--", "sh", "-c", "echo 'export default 1; export const b = 2' >m.mjs")
    code = "let n = 0; import a, {b as c} from './m.mjs'; a + c + (await import('./m.mjs')).b"
    assert [context.run(code).out for _ in range(2)] == ["5\n"] * 2
    assert context.run("{a}").out == "{ a: 1 }\n"
    assert context.run("console.log(`\nimport a from 'b'`)").out == "\nimport a from 'b'\n"


def test_typescript_runs_with_the_projects_compiler(dmx, tmp_path):
    compiler = Path(__file__).parents[2] / "node_modules/typescript"
    dmx.run("new", "box", "-d", "--with", compiler.resolve(), "--", "cat")
    link = 'mkdir node_modules && ln -s "$0" node_modules/typescript'
    dmx.run("exec", "box", "--", "sh", "-c", link, compiler.resolve())
    (tmp_path / "a.ts").write_text('import {sep} from "path"\r\nenum E {A = 2}; let n: E = E.A')
    dmx.run("run", "box", tmp_path / "a.ts")
    assert Context(dmx, "box", "typescript").run("sep + (n as number)").out == "'/2'\n"


def test_a_terminal_gets_a_table_and_no_escape_sequence(dmx, tmux):
    context = open_context(dmx, "javascript")
    window = tmux.open()
    context.run("rows = [{city: 'Oslo', n: '\\x1b]2;bad\\x07'}]; console.log(rows[0].n)")
    window.enter("dunemux run box --lang js -c 'console.log(rows[0].n); rows'")
    window.wait_for("Oslo  \\x1b]2;bad")
    assert window.state("#{pane_title}") != "bad"


def test_a_terminal_gets_a_picture(dmx, tmux):
    open_context(dmx, "javascript").run(f"dot = Buffer.from({list(PNG)})")
    window = tmux.open()
    window.enter("dunemux run box --lang js -c dot; echo status $?")
    window.wait_for("status 0")
    assert "Buffer" not in window.screen() and re.search(r"\x1b\[[34]8;", window.screen(True))


def test_bad_requests_name_their_cause(dmx):
    context = open_context(dmx, "javascript")
    context.run("1", "--context", "mine")
    assert "runs javascript" in fails(
        dmx, "run", "box", "--context", "mine", "--lang", "python", "-c", "1", status=125)
    assert "--context" in fails(dmx, "run", "box", "--context", "keep", "-c", "1", status=125)
    assert "UTF-8" in fails(dmx, "run", "box", "-", input=b"'\xff'", status=125)
    assert "context ls" in fails(dmx, "context", "rm", "box/keep")


def test_a_missing_interpreter_is_named(dmx):
    dmx.run("new", "box/keep", "-d", "--", "sleep", "1000")
    dmx.run("exec", "box", "--", "/bin/ln", "-s", "/bin/sh", "/bin/sleep", ".")
    dmx.run("set", "box", "--env", "PATH=/workspace")
    assert "has no python3" in fails(dmx, "run", "box", "-c", "1", status=125)
    assert "dunemux-unlisted" not in dmx.run("ps", "box").out


@only_on("agent", "bridge")
def test_a_cut_link_loses_no_result_and_runs_no_cell_twice(dmx, endpoint):
    endpoint.new("keep", "sleep", "1000")
    context = Context(dmx, endpoint.sandbox, "javascript")
    context.run("n = 0")
    with Relay(endpoint.server.port) as relay:
        dmx.use(f"http://127.0.0.1:{relay.port}", endpoint.server.key)
        relay.cut_at(b"DUNEMUX_REQUEST.*", UP, websocket=False)
        child = context.start(
            "console.log(++n); while (!require('fs').existsSync('go')); console.log(n)")
        first = read_until(child.stdout, b"\n")
        assert relay.cuts == 1
        relay.cut()
        endpoint.sh("touch go")
        assert first + child.communicate(timeout=PATIENCE)[0] == b"1\n1\n"
        assert context.run("n").out == "1\n"
