"""Which project a folder is, and where its git repository stands."""

import hashlib
import os
import re
from pathlib import Path

from msgspec import Struct

from fidelity.model.errors import GitError
from fidelity.system.git import git


class Checkout(Struct, frozen=True):
    identities: tuple[str, ...]
    """By its remote, which every clone shares, then by its path, which it had before it had one."""
    branch: str | None = None
    commit: str | None = None


def checkout_of(root: Path) -> Checkout:
    by_path = _identity(os.fsencode(root.resolve()))
    try:
        said = git(root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--show-prefix")
    except GitError:
        return Checkout((by_path,))
    commit, head, folder = said.decode(errors="replace").split("\n", 2)
    branch = head.removeprefix("refs/heads/") if head != "HEAD" else None
    try:
        remote = git(root, "config", "--get", "remote.origin.url").decode(errors="replace")
    except GitError:
        return Checkout((by_path,), branch, commit)
    by_remote = _identity(f"{_place(remote)}\n{folder}".encode())
    return Checkout((by_remote, by_path), branch, commit)


def _place(remote: str) -> str:
    """The same for a repository's HTTPS and SSH addresses."""
    bare = re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", remote.strip().lower())
    return re.sub(r":(?:\d+/)?", "/", bare, count=1).rstrip("/").removesuffix(".git")


def _identity(name: bytes) -> str:
    return hashlib.sha256(name).hexdigest()[:32]
