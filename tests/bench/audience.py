"""What a crowd on a share link costs the presenter."""

import multiprocessing
import selectors
import subprocess

from bench import local, workloads
from bench.multiplexers import Multiplexer
from bench.processes import memory_mib
from bench.terminal import DONE, Pane
from e2e.share.links import Link

VIEWERS, STALLED = 200, 10
LESSON = f"{local.CAT_ON_ENTER.removesuffix('exec cat')} {local.ECHO_KEYS}"


def watch(url, joined):
    """Runs in a process of its own. The stalled viewers never read again."""
    viewers = [Link(url).watch() for _ in range(VIEWERS)]
    reading = selectors.DefaultSelector()
    for viewer in viewers[STALLED:]:
        reading.register(viewer.websocket.socket, selectors.EVENT_READ)
    joined.set()
    while True:
        for key, _ in reading.select():
            key.fileobj.recv(1 << 20)


def share(pane):
    relay = subprocess.Popen(
        [pane.launch.argv[0], "share", "bench"],
        env={"HOME": str(pane.home), **pane.launch.env}, stdout=subprocess.PIPE, text=True,
    )
    joined = multiprocessing.Event()
    multiprocessing.Process(target=watch, args=(relay.stdout.readline().strip(), joined)).start()
    if not joined.wait(120):
        raise TimeoutError("the viewers did not all join")
    return relay


def present(shared):
    """A flood fills the stalled viewers' sockets, and then the presenter types."""
    data = workloads.workload_file(workloads.plain, local.FLOOD_BYTES)
    with Pane(Multiplexer.named("dunemux"), LESSON, data=data) as pane:
        pane.settle()
        relay = share(pane) if shared else None
        pane.send("\r")
        pane.wait_for(DONE)
        pane.settle(5)
        figures = {f"echo, {unit}": value for unit, value in local.time_echoes(pane).items()}
        if relay:
            figures["relay's peak, MiB"] = memory_mib(relay.pid, "VmHWM")
        return figures


def audience():
    columns = {"alone": present(False), f"{VIEWERS} viewers": present(True)}
    table = {}
    for column, figures in columns.items():
        for row, figure in figures.items():
            table.setdefault(row, {})[column] = figure
    return table
