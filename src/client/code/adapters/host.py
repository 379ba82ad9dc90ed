"""A Python context's session: it queues cells for kernel.py, draws them, and has a prompt.

doc/code.md describes the requests and events. host.cjs is the same for JavaScript.
"""

import codecs
import codeop
import contextlib
import importlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from typing import Any, Dict, List, Optional

CELL_BYTES = 16 << 20
HISTORY_BYTES = 64 << 20
GRACE_SECONDS = 3
PROMPT = ">>> "
FOLDER = os.path.dirname(__file__)

Event = Dict[str, Any]


def encode(event: Event) -> bytes:
    return json.dumps(event, ensure_ascii=False).encode(errors="replace") + b"\n"


class Cell:
    def __init__(self, code: str, timeout_ms: int = 0) -> None:
        self.code = code
        self.lines = [encode({"type": "cell", "code": code})]
        self.size = len(code)
        self.deadline = time.monotonic() + timeout_ms / 1000 if timeout_ms else None
        self.started = self.interrupted = self.timed_out = self.done = False

    def add(self, event: Event) -> None:
        if self.done:
            return
        line = encode(event)
        if event["type"] not in ("error", "done"):
            if self.size > CELL_BYTES:
                return
            self.size += len(line)
            if self.size > CELL_BYTES:
                event = {"type": "stderr", "text": "\n[the output past 16 MiB is left out]\n"}
                line = encode(event)
        self.lines.append(line)
        self.done = event["type"] == "done"
        changed.notify_all()
        draw(event)

    def finish(self, name: str = "", message: str = "") -> None:
        if name:
            lines = [f"{name}: {message}"]
            self.add({"type": "error", "name": name, "message": message, "traceback": lines})
        self.add({"type": "done", "timedOut": self.timed_out})


def show(text: str) -> None:
    global at_line_start
    at_line_start = text.endswith("\n") if text else at_line_start
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def show_lines(text: str) -> None:
    show(("" if at_line_start else "\n") + text + "\n")


def draw(event: Event) -> None:
    formats = event.get("formats", {})
    picture = formats.get("png") or formats.get("jpeg")
    if picture:
        show_lines(f"\033]1337;File=inline=1:{''.join(picture.split())}\a")
    elif formats:
        show_lines(formats.get("text", ""))
    elif event["type"] == "error":
        show_lines("\033[31m" + "\n".join(event["traceback"]) + "\033[m")
    else:
        show(event.get("text", ""))


def follow(cell: Cell, path: str) -> None:
    sent, done = 0, False
    with contextlib.suppress(OSError), open(path, "wb") as reply:
        os.unlink(path)
        while not done:
            with changed:
                changed.wait_for(lambda: len(cell.lines) > sent)
                lines, done = cell.lines[sent:], cell.done
            reply.writelines(lines)
            reply.flush()
            sent += len(lines)


def start_next() -> None:
    global running, count
    if running or not waiting:
        return
    running = waiting.pop(0)
    count += 1
    label = f"[{count}] "
    code = running.code.rstrip().replace("\n", "\n" + " " * len(label))
    show(f"\r\033[K\033[32m{label}\033[m\033[1m{code}\033[m\n")
    channel.sendall(encode({"code": running.code, "count": count}))


def submit(key: str, cell: Cell) -> None:
    cells[key] = cell
    waiting.append(cell)
    start_next()


def interrupt(cell: Cell) -> None:
    if cell in waiting:
        waiting.remove(cell)
        cell.finish("KeyboardInterrupt", "the cell had not started")
    elif cell is running:
        cell.interrupted = True
        cell.deadline = time.monotonic() + GRACE_SECONDS
        if cell.started:
            os.killpg(kernel.pid, signal.SIGINT)


def pass_deadline(cell: Cell) -> None:
    cell.deadline = None
    if cell.interrupted:
        cell.finish("StillRunning", "the cell did not stop, and later cells wait for it")
    else:
        cell.timed_out = True
        interrupt(cell)


def serve(name: str) -> None:
    path = os.path.join(FOLDER, name)
    with open(path + ".request") as file:
        request = json.load(file)
    os.unlink(path + ".request")
    key = request.get("id")
    if request["do"] == "run":
        if key not in cells:
            submit(key, Cell(request["code"], request["timeoutMs"]))
        reply = cells[key]
    else:
        reply = Cell("")
        if request["do"] == "history":
            reply.lines = [line for cell in cells.values() if cell.started for line in cell.lines]
        elif key in cells:
            interrupt(cells[key])
        reply.lines.append(encode({"type": "end"}))
        reply.done = True
    threading.Thread(target=follow, args=(reply, path + ".reply"), daemon=True).start()


def forget_old_output(newest: Cell) -> None:
    global history_size
    history_size += newest.size
    for cell in cells.values():
        if history_size <= HISTORY_BYTES or cell is newest:
            break
        if cell.done and cell.size:
            history_size -= cell.size
            note = {"type": "stderr", "text": "[this output is no longer kept]\n"}
            cell.lines, cell.size = [cell.lines[0], encode(note), cell.lines[-1]], 0


def read_output() -> None:
    for fd, (kind, decoder) in list(outputs.items()):
        with contextlib.suppress(BlockingIOError):
            data = os.read(fd, 1 << 20)
            event = {"type": kind, "text": decoder.decode(data)}
            if not data:
                del outputs[fd]
            elif running:
                running.add(event)
            else:
                draw(event)


def read_event() -> None:
    global running
    line = incoming.readline()
    read_output()
    if not line:
        status = kernel.wait()
        show_lines(f"Python has ended, with status {status}.")
        leave(128 - status if status < 0 else status)
    event = json.loads(line)
    channel.sendall(b"\n")
    if not running:
        draw(event)
    elif event["type"] == "started":
        running.started = True
        if running.interrupted:
            interrupt(running)
    elif event["type"] == "done":
        running.finish()
        forget_old_output(running)
        running = None
        typed = editor.get_line_buffer() if editor else ""
        show(("\r\033[K" if at_line_start else "\n") + "\n")
        os.write(1, (PROMPT + ("" if typed.endswith("\n") else typed)).encode(errors="replace"))
        start_next()
    else:
        running.add(event)


def is_unfinished(code: str) -> bool:
    try:
        return codeop.compile_command(code) is None
    except (SyntaxError, ValueError):
        return False


def prompt() -> None:
    lines: List[str] = []
    wanted = ""  # at the start and after a cell, the main thread has written the prompt
    while True:
        try:
            lines.append(input("... " if lines else wanted))
        except EOFError:
            show_lines("This context stays until: dunemux context rm")
            time.sleep(0.2)
            continue
        code = "\n".join(lines)
        # The lines of a paste arrive together, and are one cell.
        if select.select([0], [], [], 0.02)[0] or is_unfinished(code):
            continue
        with changed:
            if code.strip():
                show(f"\033[{len(lines)}A\033[J")
                submit(f"typed-{len(cells)}", Cell(code))
            wanted = "" if running else PROMPT
        lines = []


def leave(status: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(kernel.pid, signal.SIGKILL)
    shutil.rmtree(FOLDER, ignore_errors=True)
    os._exit(status)


def main() -> None:
    requests = os.open(os.path.join(FOLDER, "requests"), os.O_RDWR)
    # Ctrl-C in the pane joins the requests, as an empty line.
    signal.signal(signal.SIGINT, lambda *_: os.write(requests, b"\n"))
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda received, _: leave(128 + received))
    os.write(1, PROMPT.encode())
    threading.Thread(target=prompt, daemon=True).start()
    while True:
        with changed:
            timed = [cell for cell in [running, *waiting] if cell and cell.deadline]
            delays = [max(0, (cell.deadline or 0) - time.monotonic()) for cell in timed]
        sources = [requests, channel.fileno(), *outputs]
        ready = select.select(sources, [], [], min(delays, default=None))[0]
        with changed:
            read_output()
            if channel.fileno() in ready:
                read_event()
            for name in os.read(requests, 1 << 16).splitlines() if requests in ready else []:
                if name:
                    with contextlib.suppress(OSError, ValueError):
                        serve(name.decode())
                elif running:
                    interrupt(running)
            for cell in timed:
                if cell.deadline and cell.deadline <= time.monotonic():
                    pass_deadline(cell)


changed = threading.Condition()  # guards all that follows
cells: Dict[str, Cell] = {}
waiting: List[Cell] = []
running: Optional[Cell] = None
count = history_size = 0
at_line_start = True
editor: Any = None
with contextlib.suppress(ImportError):
    editor = importlib.import_module("readline")

channel, kernel_end = socket.socketpair()
incoming = channel.makefile("rb")
kernel = subprocess.Popen(
    [sys.executable, "-u", os.path.join(FOLDER, "kernel.py"), str(kernel_end.fileno())],
    stdin=subprocess.DEVNULL,
    stdout=subprocess.PIPE,
    stderr=subprocess.PIPE,
    pass_fds=[kernel_end.fileno()],
    start_new_session=True,
)
kernel_end.close()
assert kernel.stdout and kernel.stderr
outputs = {
    pipe.fileno(): (kind, codecs.getincrementaldecoder("utf-8")("replace"))
    for kind, pipe in (("stdout", kernel.stdout), ("stderr", kernel.stderr))
}
for output in outputs:
    os.set_blocking(output, False)
main()
