"""The loops of doc/teaching.md, run as they are printed."""

import re
import subprocess

from support.installation import SOURCE

NUMBERS = [f"{number:02}" for number in range(1, 31)]


def run_loop(dmx, name):
    manual = (SOURCE / "doc/teaching.md").read_text()
    script = re.search(rf"```sh\n# {name}\n(.*?)```", manual, re.DOTALL)[1]
    subprocess.run(
        ["sh", "-ec", script], env=dmx.env, cwd=dmx.home, stdin=subprocess.DEVNULL, check=True
    )


def test_a_class_of_thirty_is_created_seeded_admitted_collected_and_removed(dmx, worker):
    dmx.use(worker.url, worker.key)
    (dmx.home / "exercise").mkdir()
    (dmx.home / "exercise/task.txt").write_text("sort this\n")
    for loop in ("create", "seed", "admit"):
        run_loop(dmx, loop)

    keys = dict(line.split() for line in (dmx.home / "keys.txt").read_text().splitlines())
    assert list(keys) == [f"class-{number}" for number in NUMBERS]
    student = {"SANDBOX_API_KEY": keys["class-07"]}
    answer = b"echo 42 >exercise/answer; exit\r"
    dmx.run("attach", "--raw", "class-07", input=answer, env=student)
    assert dmx.run("exec", "class-08", "--", "true", env=student, check=False).returncode == 125

    run_loop(dmx, "collect")
    handed_in = dmx.home / "handed-in"
    for number in NUMBERS:
        assert (handed_in / number / "exercise/task.txt").read_text() == "sort this\n"
    assert list(handed_in.glob("*/exercise/answer")) == [handed_in / "07/exercise/answer"]

    unconfirmed = dmx.run("rm", "class-*", check=False)
    assert unconfirmed.returncode != 0 and "class-30" in unconfirmed.err
    dmx.run("rm", "class-*", "--yes")
    assert [entry for entry in dmx.json("ls") if entry["name"].startswith("class-")] == []
