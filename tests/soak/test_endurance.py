"""Programs that run for long, through faults and use of every kind, grow in nothing."""

import itertools
import json
import random
import re
import time
from pathlib import Path

import pytest

from soak.echo import ForwardedEcho
from soak.plan import MINUTES, SEED
from soak.recital import Recital
from support.waiting import wait_until

GROWTH_ALLOWED_KIB = 2048
ENDED_SESSIONS_KEPT = 25 + 512
STEPS_TO_FILL_A_BACKLOG = 7000
# Small, so that they are full before the first measure.
CONFIG = "[terminal]\nscrollback = 1000\nrewind = 1\n"
TICKER = "while :; do head -c 3000 /dev/urandom | base64; sleep 0.1; done"
TICKED = re.compile(r"[A-Za-z0-9+/]{76}")
# The key that opens each view, and something that it shows.
VIEWS = [("P", "dunemux-agent"), ("f", "cargo"), ("r", "q live"), ("w", "WATCHING")]


class Tui:
    """One pane prints without end. Each tour opens a second, works in it, and leaves it."""

    def __init__(self, endpoint, tmux):
        self._dmx, self._tours = endpoint.dmx, itertools.count()
        target = endpoint.new("ticker", "sh", "-c", TICKER)
        self._window = tmux.open(f"exec dunemux attach {target}", 160, 40)
        self._window.wait_for(target)
        self.pid = int(self._window.state("#{pane_pid}"))

    def tour(self):
        window, number = self._window, next(self._tours)
        window.prefix("%")
        window.enter(f"seq 3000; echo tour-$(({number}))-began")
        window.wait_for(f"tour-{number}-began")
        for key, text in VIEWS:
            window.prefix(key)
            window.wait_for(text)
            window.keys("q")
        window.prefix("u")
        window.enter(f"cargo\r\x15tour-{number}")
        window.enter(f"until mv tour-{number} last; do sleep 0.1; done 2>/dev/null; exit")
        wait_until(lambda: len(self._dmx.json("do", "list-panes")) == 1, window.screen)

    def wait_live(self):
        """After faults, the pane that prints may be waiting to reconnect, a socket short."""
        old = set(TICKED.findall(self._window.wait_for(TICKED)))
        self._window.wait_for(lambda screen: set(TICKED.findall(screen)) - old)


def resident_kib(pid):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def descriptors(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


@pytest.mark.parametrize("endpoint", ["local"], indirect=True)
def test_memory_and_descriptors_stay_flat(dmx, endpoint, link, tmux):
    chance, cargo = random.Random(SEED), dmx.home / "cargo"
    dmx.write_config(CONFIG)
    recital, echo, tui = Recital(endpoint), ForwardedEcho(endpoint), Tui(endpoint, tmux)
    run = json.loads((dmx.root / f"data/dunemux/sandboxes/{endpoint.sandbox}/run.json").read_text())
    pids = {
        "TUI": tui.pid,
        "attach --raw": recital.client.pid,
        "forward": echo.client.pid,
        "agent": run["agent"]["pid"],
    }

    def work_once():
        cargo.write_bytes(chance.randbytes(200_000))
        tui.tour()
        faults = link.count
        with link.faulty(span=100_000):
            while link.count < faults + (20 if MINUTES else 3):
                for _ in range(20):
                    recital.step()
                echo.check(chance.randbytes(30_000))
                dmx.run("cp", cargo, f"{endpoint.sandbox}:copy", check=False)
        wait_until(lambda: echo.check(b"calm"))

    def work_for(minutes):
        deadline = time.monotonic() + minutes * 60
        work_once()
        while time.monotonic() < deadline:
            work_once()
        tui.tour()
        tui.wait_live()
        sizes = {name: (resident_kib(pid), descriptors(pid)) for name, pid in pids.items()}
        print(f"after {link.count} faults, KiB and descriptors: {sizes}")
        return sizes

    for _ in range(ENDED_SESSIONS_KEPT if MINUTES else 0):
        dmx.run("new", endpoint.sandbox, "-d", "--size", "66x38", "--", "seq", "3000")
    for _ in range(STEPS_TO_FILL_A_BACKLOG if MINUTES else 0):
        recital.step()
    # The first third fills the ticker's backlog and histories.
    before, _, after = (work_for(MINUTES / 3) for _ in range(3))
    for name, pid in pids.items():
        (kib, open_files), (kib_after, _) = before[name], after[name]
        wait_until(lambda: descriptors(pid) <= open_files, f"the descriptors of {name}")
        assert not MINUTES or kib_after <= kib + GROWTH_ALLOWED_KIB, name
