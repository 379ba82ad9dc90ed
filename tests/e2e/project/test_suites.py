"""No test is left out of the build."""

from support.installation import SOURCE

TESTS = SOURCE / "tests"


def test_meson_runs_every_pytest_suite():
    suites = {path.parent.name for path in TESTS.glob("e2e/*/test_*.py")}
    listed = (TESTS / "meson.build").read_text()
    assert "project" in suites
    assert sorted(suite for suite in suites if f"  '{suite}',\n" not in listed) == []
