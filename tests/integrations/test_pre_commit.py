import os
import subprocess
import sys
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]


@pytest.mark.peers
def test_the_hook_refuses_a_false_tick_and_takes_a_true_one(project, tmp_path):
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=REPOSITORY, text=True).strip()
    config = f"""
        repos:
          - repo: {REPOSITORY}
            rev: {head}
            hooks: [{{id: fidelity, args: [--spec, tasks.md]}}]
        """
    task = "- [x] T1 Implement `add_up` in main.py"
    stub = "def add_up(a):\n    pass\n\nprint(add_up([1]))"
    project.write({".pre-commit-config.yaml": config, "tasks.md": task, "main.py": stub})
    project.commit()

    def hook():
        command = [sys.executable, "-m", "pre_commit", "run"]
        environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "hooks")}
        return subprocess.run(
            command, cwd=project.root, env=environment, capture_output=True, text=True
        )

    refused = hook()
    assert refused.returncode == 1
    assert "1 of 1 claimed task is false" in refused.stdout
    project.write({"main.py": "def add_up(a):\n    return sum(a)\n\nprint(add_up([1]))"})
    project.git("add", "-A")
    assert hook().returncode == 0
