import os
import subprocess
import sys
from pathlib import Path

import pytest

import programs

CHANGES_CI = """
from programs import need

def test_it(monkeypatch):
    monkeypatch.setenv("CI", {later!r})
    need("no-such-program")
"""


@pytest.mark.parametrize(
    ("first", "later", "outcome"), [("true", "", "1 failed"), ("", "true", "1 skipped")]
)
def test_a_missing_program_fails_only_a_run_that_was_started_in_ci(project, first, later, outcome):
    project.write({"test_it.py": CHANGES_CI.format(later=later)})
    variables = {
        "CI": first,
        "PYTHONPATH": str(Path(programs.__file__).parent),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        # A lock of its own, since another worker may hold the shared one for a whole install.
        "TMPDIR": str(project.root),
    }
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=project.root,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )
    assert outcome in done.stdout.splitlines()[-1]
