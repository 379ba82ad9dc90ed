"""Runs a Python context's cells. host.py starts it, with a socket that only they two hold."""

import ast
import base64
import importlib
import io
import json
import linecache
import os
import signal
import socket
import sys
import threading
import traceback
import types
import warnings
from typing import Any, Dict, List, Optional

FORMATS = {
    "text/plain": "text",
    "text/html": "html",
    "text/markdown": "markdown",
    "text/latex": "latex",
    "image/svg+xml": "svg",
    "image/png": "png",
    "image/jpeg": "jpeg",
    "application/json": "json",
}
TABLE_ROWS, TABLE_COLUMNS = 60, 20

channel = socket.socket(fileno=int(sys.argv.pop()))
channel.set_inheritable(False)
incoming = channel.makefile("rb")
own_pid = os.getpid()
interruptible = interrupted = False


class WholeWriter(io.FileIO):
    """Python's own unbuffered streams drop the rest of a write that a signal cuts short."""

    def write(self, data: Any) -> int:
        whole = rest = memoryview(data).cast("B")
        while rest:
            rest = rest[super().write(rest):]
        return len(whole)


def write_whole(stream: Any) -> io.TextIOWrapper:
    writer = WholeWriter(stream.fileno(), "w", closefd=False)
    return io.TextIOWrapper(writer, stream.encoding, stream.errors, write_through=True)


def take_interrupt() -> None:
    global interrupted
    if interrupted and interruptible:
        interrupted = False
        raise KeyboardInterrupt


def on_interrupt(*_: object) -> None:
    global interrupted
    interrupted = True
    take_interrupt()


def emit(kind: str, **fields: Any) -> None:
    global interruptible
    # Only the main thread may use the socket.
    if os.getpid() != own_pid or threading.current_thread() is not threading.main_thread():
        print(fields.get("formats", {}).get("text", ""))
        return
    line = json.dumps({"type": kind, **fields}).encode() + b"\n"
    before, interruptible = interruptible, False
    channel.sendall(line)
    # The host answers once it has read all earlier output, which keeps the order.
    incoming.readline()
    interruptible = before
    take_interrupt()


def table_of(frame: Any) -> List[List[str]]:
    part = frame.iloc[:TABLE_ROWS, :TABLE_COLUMNS]
    rows = [[part.index.name or "", *part.columns], *map(list, part.itertuples())]
    if len(frame.columns) > TABLE_COLUMNS:
        rows = [row + ["..."] for row in rows]
    if len(frame) > TABLE_ROWS:
        rows.append([f"({len(frame) - TABLE_ROWS} more)"] + ["..."] * (len(rows[0]) - 1))
    return [[str(cell) for cell in row] for row in rows]


def publish(bundle: Dict[str, Any], value: Any = None) -> None:
    formats = {FORMATS[kind]: data for kind, data in bundle.items() if kind in FORMATS}
    for name in ("png", "jpeg"):
        if isinstance(formats.get(name), bytes):
            formats[name] = base64.b64encode(formats[name]).decode()
    if "json" in formats or isinstance(value, (dict, list)):
        try:
            formats["json"] = json.dumps(formats.pop("json", value), allow_nan=False)
        except (TypeError, ValueError):
            pass
    formats = {name: data for name, data in formats.items() if isinstance(data, str)}
    if isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ())):
        formats["table"] = table_of(value)
    emit("result", formats=formats)


def publish_figure(figure: Any) -> None:
    picture = io.BytesIO()
    try:
        figure.savefig(picture, format="png", bbox_inches="tight")
    finally:
        importlib.import_module("matplotlib.pyplot").close(figure)
    publish({"text/plain": repr(figure), "image/png": picture.getvalue()})


def publish_open_figures() -> None:
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot:
        for number in pyplot.get_fignums():
            publish_figure(pyplot.figure(number))


class PyplotWatcher:
    """An import hook that finds nothing, but gives pyplot a backend whose show() publishes."""

    def find_spec(self, fullname: str, path: Any, target: Any = None) -> None:
        if fullname == "matplotlib.pyplot":
            backend = sys.modules["dunemux_figures"] = types.ModuleType("dunemux_figures")
            vars(backend).update(vars(importlib.import_module("matplotlib.backends.backend_agg")))
            vars(backend)["show"] = lambda *_, **__: publish_open_figures()
            sys.modules["matplotlib"].rcParams["backend"] = "module://dunemux_figures"


def plain_bundle(value: Any) -> Dict[str, Any]:
    bundle = {"text/plain": repr(value)}
    for kind, name in FORMATS.items():
        if hasattr(type(value), f"_repr_{name}_"):
            data = getattr(value, f"_repr_{name}_")()
            if data is not None:
                bundle[kind] = data[0] if isinstance(data, tuple) else data
    return bundle


def display(value: Any) -> None:
    if isinstance(value, getattr(sys.modules.get("matplotlib.figure"), "Figure", ())):
        publish_figure(value)
    elif value is not None:
        # IPython gives nothing if repr() raises, and the plain way then shows why.
        bundle = shell.display_formatter.format(value)[0] if shell else {}
        publish(bundle or plain_bundle(value), value)


def start_ipython() -> Any:
    try:
        shells = importlib.import_module("IPython.core.interactiveshell")
    except ImportError:
        return None
    config = importlib.import_module("traitlets.config").Config()
    config.HistoryManager.enabled = False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        ipython = shells.InteractiveShell.instance(config=config, user_module=main)
    ipython.display_pub.publish = lambda data, *_, **__: publish(data)
    ipython.displayhook.write_output_prompt = lambda: None
    ipython.displayhook.compute_format_data = lambda value: ({"value": value}, {})
    ipython.displayhook.write_format_data = lambda data, *_: display(data["value"])
    ipython.showtraceback = ipython.showsyntaxerror = lambda *_, **__: None
    ipython.enable_matplotlib = lambda *_: (None, "inline")
    ipython.ask_exit = sys.exit
    warnings.filterwarnings("ignore", "To exit: use")
    return ipython


def run_plain(code: str, count: int) -> None:
    name = f"<cell {count}>"
    linecache.cache[name] = (len(code), None, code.splitlines(True), name)
    tree = compile(code, name, "exec", ast.PyCF_ONLY_AST)
    assert isinstance(tree, ast.Module)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, name, "exec"), vars(main))
    if isinstance(last, ast.Expr):
        display(eval(compile(ast.Expression(last.value), name, "eval"), vars(main)))


def run(code: str, count: int) -> Optional[BaseException]:
    global interruptible, interrupted
    try:
        try:
            interrupted, interruptible = False, True
            emit("started")
            if shell:
                shell.run_cell(code, store_history=True).raise_error()
            else:
                run_plain(code, count)
        finally:
            publish_open_figures()
    except BaseException as error:
        return error
    finally:
        interruptible = False
    return None


def report(error: BaseException) -> None:
    described = traceback.TracebackException.from_exception(error)
    described.stack[:] = [
        frame
        for frame in described.stack
        if frame.filename != __file__ and "/IPython/" not in frame.filename
    ]
    lines = "".join(described.format()).splitlines()
    emit("error", name=type(error).__name__, message=str(error), traceback=lines)


signal.signal(signal.SIGINT, on_interrupt)
sys.stdout, sys.stderr = write_whole(sys.stdout), write_whole(sys.stderr)
sys.meta_path.insert(0, PyplotWatcher())
own_module = sys.modules["__main__"]  # or it would be freed
main = sys.modules["__main__"] = types.ModuleType("__main__")
vars(main)["display"] = display
shell = start_ipython()
sys.path[0] = ""
for request in map(json.loads, incoming):
    raised = run(request["code"], request["count"])
    if os.getpid() != own_pid:
        os._exit(0)
    if raised is not None and not (isinstance(raised, SystemExit) and not raised.code):
        report(raised)
    emit("done")
