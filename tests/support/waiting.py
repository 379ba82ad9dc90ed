"""Waiting on conditions."""

import time

# Only a failing test waits this long, so it can be generous.
PATIENCE = 60.0


def wait_until(condition, describe=None, timeout=PATIENCE):
    """Returns the first true value of `condition()`. `describe` is text, or gives text."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() > deadline:
            detail = describe() if callable(describe) else describe
            raise AssertionError(f"gave up after {timeout:g} s: {detail or condition}")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value
