"""What a trivial cell on a warm local context costs, beside `exec true`."""

import statistics
import time

from support.installation import Installation

RUNS = 100


def milliseconds(dmx, *arguments):
    start = time.perf_counter()
    dmx.run(*arguments)
    return 1000 * (time.perf_counter() - start)


def cells():
    table = {}
    with Installation() as dmx:
        dmx.run("new", "box", "-d", "--", "cat")
        for language in ("python", "javascript"):
            commands = ("exec", "box", "--", "true"), ("run", "box", "--lang", language, "-c", "1")
            dmx.run(*commands[1])
            rounds = [[milliseconds(dmx, *command) for command in commands] for _ in range(RUNS)]
            plain, cell = map(statistics.median, zip(*rounds))
            table[f"{language}, ms"] = {"exec true": plain, "cell": cell, "more": cell - plain}
    return table
