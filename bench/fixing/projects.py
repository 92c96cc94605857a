"""Lays out the projects that are fixed, each as a git repository with nothing uncommitted."""

import shutil
from pathlib import Path

from clones import clone_of

from fixing.commands import CommandError, call
from samples import Sample

_LOCKING = {
    "npm": "npm install --package-lock-only --ignore-scripts --no-audit",
    "pnpm": "pnpm install --lockfile-only --ignore-scripts",
    "yarn": "yarn install --ignore-scripts",
    "uv": "uv lock",
}


def lay_sample(sample: Sample, root: Path) -> Path:
    shutil.rmtree(root, ignore_errors=True)
    sample.write(root)
    if locking := _LOCKING.get(sample.manager):
        call(root, *locking.split())
    shutil.rmtree(root / "node_modules", ignore_errors=True)
    return commit_all(root)


def commit_all(root: Path) -> Path:
    call(root, "git", "init", "--quiet", "--initial-branch=main")
    call(root, "git", "-c", "core.autocrlf=false", "add", "--all")
    author = ("-c", "user.name=Sample", "-c", "user.email=sample@example.com")
    call(root, "git", *author, "commit", "--quiet", "--no-gpg-sign", "--message=Start")
    return root


def lay_public(clones: Path, name: str, commit: str, root: Path) -> Path:
    clone = clone_of(clones, name)
    if not clone.is_dir():
        raise CommandError(f"There is no clone of {name} at {clone}.")
    shutil.rmtree(root, ignore_errors=True)
    call(clones, "git", "clone", "--quiet", "--shared", "--no-checkout", clone, root)
    call(root, "git", "checkout", "--quiet", "-B", "main", commit)
    return root


def copy(project: Path, to: Path) -> Path:
    """With ignored files: a secret that a fix moved to .env is still on its owner's machine."""
    shutil.rmtree(to, ignore_errors=True)
    return shutil.copytree(project, to, symlinks=True)


def contents(project: Path) -> dict[str, bytes]:
    files = (file for file in project.rglob("*") if file.is_file())
    named = ((file.relative_to(project), file) for file in files)
    return {str(path): file.read_bytes() for path, file in named if path.parts[0] != ".git"}


def differences(before: dict[str, bytes], after: dict[str, bytes]) -> list[str]:
    return sorted(path for path in before | after if before.get(path) != after.get(path))
