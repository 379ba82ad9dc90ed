"""A client that we did not write, against our agent."""

import json
import subprocess
from pathlib import Path

from support.relay import Relay
from support.waiting import PATIENCE
from support.wire import Wire

SCRIPT = "read word; stty size; for i in $(seq 2000); do echo é$i; done; exit 5"


def test_cloudflare_s_add_on_types_resizes_and_resumes(node_modules, agent):
    terminal = Wire(agent).terminal("sh", "-c", SCRIPT)
    with Relay(agent.port) as relay:
        relay.cut_at(rb'"type":"chunk"[^}]*\}')
        relay.cut_after(6000)
        url = f"ws://127.0.0.1:{relay.port}/v1/sandbox/box/terminals/{terminal}/connect"
        command = ["node", Path(__file__).parent / "xterm_addon.mjs", url, agent.key]
        seen = json.loads(subprocess.check_output(command, timeout=PATIENCE))

    assert seen["lines"] == ["go", "17 61", *(f"é{i}" for i in range(1, 2001)), ""]
    assert (seen["connections"], seen["errors"]) == (3, ["Session exited with code 5"])
