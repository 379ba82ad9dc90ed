"""How hard a run is. The defaults are the short form; `./dev soak` sets the variables."""

import os

SEED = int(os.environ.get("SOAK_SEED", 1))
# For each kind of endpoint, over terminals and transfers. Forwards, where they work, get more.
FAULTS = int(os.environ.get("SOAK_FAULTS", 6))
KILLS = int(os.environ.get("SOAK_KILLS", 12))
MINUTES = float(os.environ.get("SOAK_MINUTES", 0))

FAULTS_EACH = -(-FAULTS // 2)
