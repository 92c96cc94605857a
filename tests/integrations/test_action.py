import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from programs import need

REPOSITORY = Path(__file__).parents[2]
ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
CODE = (
    "def shipping(weight):\n    return 5 + weight\n\n\n"
    "if __name__ == '__main__':\n    print(shipping(1))\n"
)
BRIEF = """
    deliverables:
      - key: a
        description: Implement shipping() in post.py
        checks: [{type: log_line, command: [python, post.py], pattern: "^%s$"}]
    """


@pytest.fixture
def pull_request(project, tmp_path):
    """Runs the action's check step in a shallow clone, as a self-hosted runner does.

    There, Python starts only if it is told where its library is.
    """
    base = (
        project.write({"brief.yaml": BRIEF % 6, "post.py": CODE}).commit().git("rev-parse", "HEAD")
    )
    python = tmp_path / "fidelity/bin/python"
    python.parent.mkdir(parents=True)
    guard = '[ "${LD_LIBRARY_PATH%%:*}" = /tools/x64/lib ] || exit 127'
    python.write_text(f'#!/bin/sh\n{guard}\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    (step,) = [step for step in ACTION["runs"]["steps"] if step.get("id") == "check"]

    def run(files, **given):
        project.write(files).commit()
        project.git("clone", "--depth=1", project.root.as_uri(), tmp_path / "checkout")
        inputs = {"PROJECT": ".", "SPECS": "brief.yaml\n", "BASE": base.strip(), "RUN": "true"}
        environment = os.environ | dict.fromkeys(step["env"], "") | inputs | given
        environment |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHON": "/tools/x64/bin/python",
            "GITHUB_ACTIONS": "true",
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
            "GITHUB_OUTPUT": str(tmp_path / "output"),
        }
        shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        subprocess.run(shell, cwd=tmp_path / "checkout", env=environment, check=True)
        outputs = dict(line.split("=", 1) for line in (tmp_path / "output").read_text().split())
        alerts = json.loads(Path(outputs["sarif"]).read_text())["runs"][0]["results"]
        rules = [alert["ruleId"] for alert in alerts]
        return outputs["passed"], rules, (tmp_path / "summary").read_text()

    return run


def test_a_sound_change_passes(pull_request):
    passed, rules, summary = pull_request({"README.md": "Hello"})
    assert (passed, rules) == ("true", [])
    assert "The gate is open" in summary
    assert "1 shown to work" in summary


def test_the_projects_commands_keep_their_own_library_path(pull_request):
    own = os.environ.get("LD_LIBRARY_PATH", "/own/lib")
    code = f"import os\nassert os.environ['LD_LIBRARY_PATH'] == {own!r}\n{CODE}"
    assert pull_request({"post.py": code}, LD_LIBRARY_PATH=own)[:2] == ("true", [])


def test_a_change_cannot_mend_its_own_check(pull_request):
    files = {"post.py": CODE.replace("5", "4"), "brief.yaml": BRIEF % 5}
    passed, rules, summary = pull_request(files, APPROVED_BY="a reviewer; $(false)")
    assert (passed, rules) == ("false", ["fails"])
    assert "never printed" in summary


@pytest.mark.parametrize(("by", "passed"), [("", "false"), ("a reviewer", "true")])
def test_an_unproven_change_needs_approval_whatever_its_settings_say(pull_request, by, passed):
    files = {"fidelity.toml": "gate.approval_over = 100"}
    assert pull_request(files, RUN="false", APPROVED_BY=by)[0] == passed


@pytest.mark.peers
def test_actionlint_accepts_the_action_and_the_documented_workflow(project):
    actionlint = need("actionlint", conda=["actionlint"])
    shellcheck = need("shellcheck", apt=["shellcheck"], conda=["shellcheck"])
    documented = (REPOSITORY / "docs/gate.md").read_text().split("```yaml\n")[1].partition("```")[0]
    # actionlint reads only the metadata of an action, so its steps are given as a workflow too.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    files = {
        "action.yml": (REPOSITORY / "action.yml").read_bytes(),
        ".github/workflows/documented.yml": documented.replace("OWNER/fidelity@main", "./"),
        ".github/workflows/steps.yml": yaml.safe_dump(steps),
    }
    project.write(files).commit()
    lint = [actionlint, "-shellcheck", shellcheck]
    done = subprocess.run(lint, cwd=project.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
