"""Earlier versions of Fidelity, from this repository's history, for the figures that were blind."""

import compileall
import subprocess
import sys
from pathlib import Path

from fidelity.model.errors import GitError
from fidelity.system.git import git

ROOT = Path(__file__).resolve().parents[1]
NO_HISTORY = "this copy lacks Fidelity's git history; use a clone that is not shallow"


def commits_that_added(*paths: str) -> list[str] | None:
    """None if the history is absent, cut short or squashed.

    Git would then name a later commit, whose code has been tuned on what the paths hold.
    """
    commits = []
    for path in paths:
        try:
            log = git(ROOT, "log", "--reverse", "--diff-filter=A", "--format=%H %P", "--", path)
        except GitError:
            return None
        commit, *parents = log.decode().partition("\n")[0].split() or [""]
        if not parents or commit in commits:
            return None
        commits.append(commit)
    return commits


def unpack(commit: str, folder: Path, *paths: str) -> dict[str, str]:
    """Its source and `paths`. Gives the variables under which Python imports that source."""
    folder.mkdir(parents=True, exist_ok=True)
    archive = git(ROOT, "archive", commit, "src", *paths)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
    compileall.compile_dir(folder / "src", quiet=1)
    variables = {"PYTHONPATH": str(folder / "src")}
    ask = [sys.executable, "-P", "-c", "import fidelity; print(fidelity.__file__)"]
    imported = subprocess.run(ask, env=variables, stdout=subprocess.PIPE, text=True).stdout
    if not Path(imported).is_relative_to(folder):
        sys.exit(f"PYTHONPATH does not bring in the source of {commit}, but {imported}")
    return variables
