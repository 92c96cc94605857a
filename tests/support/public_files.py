"""Other projects' test files, read where they lie and never copied here."""

import os
import subprocess
from pathlib import Path

import pytest


def public_files(repository, folder):
    """By path. PUBLIC_REPOS names a folder with a clone of each, called `owner+name`."""
    clone = Path(os.environ.get("PUBLIC_REPOS", "."), repository.replace("/", "+"))
    clone = next((path for path in (clone / "repo", clone) if path.is_dir()), None)
    if clone is None:
        pytest.skip(f"NOT TESTED: PUBLIC_REPOS has no clone of {repository}")

    def git(*arguments):
        return subprocess.run(
            ["git", *arguments], cwd=clone, capture_output=True, check=True
        ).stdout

    names = git("ls-tree", "-rz", "--name-only", "HEAD", folder).decode().split("\0")[:-1]
    assert names, f"{repository} has nothing in {folder}"
    return {name: git("show", f"HEAD:{name}") for name in names}
