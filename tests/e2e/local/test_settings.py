"""`set`, `info`, and the variables that jobs get."""

import pytest


def test_a_variable_holds_at_once_and_of_a_bare_name_only_the_name_is_stored(dmx, boxes):
    boxes.new("web")
    dmx.run("set", "web", "--env", "FIXED=one", "--env", "MINE", env={"MINE": "private"})
    assert boxes.sh("web", "echo $FIXED $MINE", env={"MINE": "later"}).out == "one later\n"
    assert "private" not in (boxes.folder("web") / "settings.json").read_text()
    assert dmx.json("info", "web")["settings"]["env"] == ["FIXED=***", "MINE"]
    assert "=one" not in dmx.run("info", "web").out
    assert dmx.run("exec", "web", "--env", "FIXED=own", "--", "printenv", "FIXED").out == "own\n"
    dmx.run("set", "web", "--unset", "env=FIXED")
    assert boxes.sh("web", "echo ${FIXED-gone}").out == "gone\n"


def test_a_restart_is_asked_for_and_loses_no_file(dmx, boxes, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    boxes.new("web")
    boxes.sh("web", "echo kept > note; echo too > ~/note")
    refused = dmx.run("set", "web", "--dir", project, check=False)
    assert "must restart" in refused.err and "--yes" in refused.err
    assert dmx.json("ls")[0]["folder"] is None
    dmx.run("set", "web", "--dir", project, "--yes")
    assert boxes.states() == {"web": "running"}
    assert dmx.json("ls")[0]["folder"] == str(project)

    project.rename(tmp_path / "moved")
    dmx.run("set", "web", "--dir", tmp_path / "moved", "--yes")
    boxes.sh("web", "touch new")
    assert (tmp_path / "moved/new").exists()
    dmx.run("set", "web", "--unset", "dir", "--yes")
    assert boxes.sh("web", "cat note ~/note").out == "kept\ntoo\n"


def test_a_restart_that_fails_says_that_the_change_was_made(dmx, boxes, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / ".git").symlink_to("elsewhere")
    boxes.new("web")
    failed = dmx.run("set", "web", "--dir", project, "--yes", check=False)
    assert "the change was made, but the restart failed" in failed.err and "a link" in failed.err
    assert dmx.json("ls")[0]["folder"] == str(project)


def test_a_refused_bucket_ends_no_session(dmx, boxes, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    boxes.new("web")
    dmx.run("new", "web/kept", "-d", "--", "cat")
    overlapping = ["--mount", "/tmp=s3://data"]
    failed = dmx.run("set", "web", "--dir", project, *overlapping, "--yes", check=False)
    assert "would overlap" in failed.err
    assert [job["state"] for job in dmx.json("ls", "web") if job["name"] == "kept"] == ["running"]
    assert boxes.states() == {"web": "running"}
    assert dmx.json("ls")[0]["folder"] is None


def test_a_stopped_sandbox_is_changed_without_a_question_and_stays_stopped(dmx, boxes):
    boxes.new("web", "--host-network")
    dmx.run("stop", "web", "--yes")
    dmx.run("set", "web", "--no-network")
    assert boxes.states() == {"web": "stopped"}
    assert dmx.json("info", "web")["settings"] == {}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "needs a setting"),
        (["--unset", "internt"], "did you mean: internet"),
        (["--unset", "env=ABSENT"], "has no --env ABSENT"),
        (["--from", "base"], "is fixed"),
        (["--image", "big"], "does not take --image"),
        (["--no-isolation", "--internet"], "cannot go together"),
    ],
)
def test_a_refused_change_changes_nothing(dmx, boxes, flags, cause):
    boxes.new("web")
    before = (boxes.folder("web") / "settings.json").read_text()
    result = dmx.run("set", "web", *flags, check=False)
    assert result.returncode != 0 and cause in result.err
    assert (boxes.folder("web") / "settings.json").read_text() == before


def test_an_env_file_reads_as_people_write_it(dmx, boxes, tmp_path):
    file = tmp_path / ".env"
    text = "\ufeff# note\r\nexport A = a b # why\r\nB=\"x\\n#y\"\r\nC='1\r\n$2'\r\n\r\nD=\r\nE=u#v"
    file.write_bytes(text.encode())
    boxes.new("web")
    show = ["exec", "web", "--env-file", file, "--", "printenv", "-0", *"ABCDE"]
    assert dmx.run(*show).out.split("\0") == ["a b", "x\n#y", "1\n$2", "", "u#v", ""]
    file.write_text("A=1\nHOME\n")
    assert 'line 2 has no "="' in dmx.run(*show, check=False).err
