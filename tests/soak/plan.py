"""How hard a run is. The defaults are the short form; `./dev soak` sets the variables."""

import os

import pytest

SEED = int(os.environ.get("SOAK_SEED", 1))
# For each kind of endpoint, over terminals and transfers. Forwards, where they work, get more.
FAULTS = int(os.environ.get("SOAK_FAULTS", 6))
KILLS = int(os.environ.get("SOAK_KILLS", 12))
MINUTES = float(os.environ.get("SOAK_MINUTES", 0))

IS_LONG = "SOAK_FAULTS" in os.environ
FAULTS_EACH = -(-FAULTS // 2)


def on_kinds(short, long):
    """Runs a test on these kinds of endpoint, by the form of the run."""
    return pytest.mark.parametrize("endpoint", long if IS_LONG else short, indirect=True)
