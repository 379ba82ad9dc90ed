"""Three real coding agents against a scripted model: every prompt and turn's end is noticed, with
the right reason, and nothing else is.

With DUNEMUX_UPDATE_RECORDINGS=1 it also rewrites recordings/, which
tests/unit/client/test_attention.c replays on a manual clock to check the two seconds.
"""

import json
import os
import re
from pathlib import Path

import pytest

from e2e.attention import coding_agents
from e2e.attention.helpers import Events

pytestmark = pytest.mark.slow

DONE = "finished its turn"
CHOICE = "Which database should I use?"
UNSEEN = re.compile(r"\x1b\[[0-9;:]*m|\x1b\]0;.*?(\x07|\x1b\\)|\x1b\[\?2026[hl]")
ENTER = ("--keys", "Enter")


def turn(word, *questions):
    """Steps: what to `send`, and how the reason that must follow begins."""
    sends = [("--enter", f"Please do the {word} task, and tell me"), *[ENTER] * len(questions)]
    return list(zip(sends, [*questions, DONE]))


# The text that shows that it is ready, and the steps. The first of Claude's needs no key.
SCRIPTS = {
    "claude": ("Trust", [
        ((), "Trust this folder?"),
        (("--keys", "Down", "Enter"), DONE),
        *turn("SHELL", "Do you want to proceed? touch built.txt"),
        *turn("EDIT", "Do you want to create NOTES.md?"),
        *turn("ASK", CHOICE),
        *turn("PROSE"),
    ]),
    "codex": ("mock default", [
        *turn("SHELL", "Would you like to run the following command? touch built.txt"),
        *turn("EDIT", "Would you like to make the following edits?"),
        *turn("PROSE"),
    ]),
    "opencode": ("Claude Sonnet", [
        *turn("SHELL", "Permission required: touch built.txt"),
        *turn("EDIT", "Permission required: Edit NOTES.md"),
        *turn("ASK", CHOICE),
        *turn("PROSE"),
    ]),
}


def save_recording(name, cast, steps):
    """Adds each step's input, and a marker with its reason. Colours and the like go."""
    header, *events = map(json.loads, cast.read_text().splitlines())
    lines = [{key: header[key] for key in ("version", "width", "height")}]
    for index, (time, kind, text) in enumerate(events):
        for send, reason in steps.get(index, []):
            lines += [[time, "i", "\r"]] * bool(send)
            # Starting up may be too short for a turn, unless a script waits for it.
            lines += [[time, "m", "?" * ("Down" in send) + reason]]
        if text := re.sub(r"/tmp/dmx-\w{8}", "/home/user/source", UNSEEN.sub("", text)):
            lines.append([round(time, 2), kind, text])
    path = Path(__file__).parent / f"recordings/{name}.cast"
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines))


@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", SCRIPTS)
def test_every_prompt_and_turn_is_noticed_and_nothing_else(dmx, name):
    coding_agents.install()
    ready, script = SCRIPTS[name]
    target = coding_agents.start(dmx, name)
    cast = dmx.root / "run.cast"
    recorder = dmx.start("record", target, cast)
    events = Events(dmx, name)
    dmx.run("wait", target, "--text", ready)
    if script[0][0]:
        events.next(type="quiet", target=target)

    steps = {}
    for send, expected in script:
        recorded = cast.read_text().count("\n") - 1 if send else 0
        steps.setdefault(recorded, []).append((send, expected))
        if send:
            dmx.run("send", target, *send)
        reason = dmx.run("wait", target, "--attention", "--timeout", "45", check=False).out
        assert reason.startswith(expected), "\n" + dmx.run("capture", target).out
        assert events.next(type="attention", target=target)["reason"] == reason.strip()

    assert len([event for event in events.all() if event["type"] == "attention"]) == len(script)
    assert {"built.txt", "NOTES.md"} <= set(os.listdir(dmx.root / name))
    recorder.terminate()
    recorder.wait()
    if os.environ.get("DUNEMUX_UPDATE_RECORDINGS"):
        save_recording(name, cast, steps)
