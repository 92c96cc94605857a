"""Finds a project's paths: from git where there is one, else by a walk that honours .gitignore."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fidelity.model import limits
from fidelity.model.errors import GitError
from fidelity.system.git import git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

UNLISTED = "//"
"""Ends the path of a folder that could not be listed."""

# Other people's code and build output, which agents commit more often than they should.
# These search a path with a slash put before it, which lets them skip from slash to slash.
_FOREIGN_FOLDER = re.compile(
    r"/(?:node_modules|bower_components|site-packages|\.?venv|\.tox|\.next|\.nuxt"
    r"|\.svelte-kit|\.terraform|third_party|htmlcov|lcov-report|playwright-report|storybook-static"
    r"|target/(?:debug|release|classes)"
    r"|(?:static|assets|public|js|css)/(?:[^/]+/)*vendor|(?<=^/)vendor|dist)(?=/)"
)
# Here `dist` may be a package of the project's own, about distances or distributions.
OWN_DIST = re.compile(r"/(?:src|internal|pkg|cmd|src/(?:main|test)/java/[\w/]+)/dist(?=/)")
_TOOL_FOLDER = re.compile(r"/(?:\.git|\.hg|__pycache__|\.\w+_cache|\.hypothesis)/")
_STARS = re.compile(r"(?<!\\)\*{2,}")


@lru_cache(maxsize=256)
def foreign_part(folder: str) -> str:
    own = {found.end() for found in OWN_DIST.finditer(f"/{folder}")} if "dist/" in folder else ()
    ends = (found.end() for found in _FOREIGN_FOLDER.finditer(f"/{folder}"))
    return next((folder[: end - 1] for end in ends if end not in own), "")


@lru_cache(maxsize=256)
def is_a_tools(folder: str) -> bool:
    return _TOOL_FOLDER.search(f"/{folder}") is not None


def candidates(root: Path) -> Iterator[tuple[str, os.stat_result | None]]:
    """Git's own list where there is one, since it also knows tracked files that a rule ignores.

    A path comes with its status, if that had to be looked up.
    """
    try:
        listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except GitError:
        listed = b""
    if not listed:
        yield from zip(_walk(root), repeat(None))
        return

    start = f"{root}/"

    @cache
    def is_linked(folder: str) -> bool:
        if not folder:
            return False
        return is_linked(folder.rpartition("/")[0]) or _is(stat.S_IFLNK, _status(start + folder))

    for path in dict.fromkeys(os.fsdecode(listed).split("\0")[:-1]):
        if foreign_part(path[: path.rfind("/") + 1]):
            yield path, None
        elif is_linked(path.rpartition("/")[0]):
            continue  # Still tracked, but its folder has become a link.
        elif _is(stat.S_IFDIR, status := _status(start + path)):
            # A nested repository is listed as its folder alone.
            inside = [f"{path.rstrip('/')}/{name}" for name in _walk(root / path)]
            yield from zip(inside or [path], repeat(None))
        else:
            yield path, status


def _status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _is(file_type: int, status: os.stat_result | None) -> bool:
    return status is not None and stat.S_IFMT(status.st_mode) == file_type


def _walk(root: Path) -> Iterator[str]:
    start = f"{root}/"
    pending: list[tuple[str, list[_IgnoreFile]]] = [("", [])]
    while pending:
        folder, rules = pending.pop()
        try:
            with os.scandir(start + folder[:-1]) as scan:
                entries = {entry.name: entry for entry in scan}
            if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
                rules = [_IgnoreFile(root, folder), *rules]
        except OSError:
            yield folder + UNLISTED
            continue
        for name in sorted(entries):
            is_folder = entries[name].is_dir(follow_symlinks=False)
            path = f"{folder}{name}/" if is_folder else folder + name
            if name == ".git" or (rules and _is_ignored(path, rules)):
                continue
            if is_folder and not foreign_part(path) and not is_a_tools(path):
                pending.append((path, rules))
            else:
                yield path


class _IgnoreFile:
    """One .gitignore. As in git, it is asked about each folder before the files inside."""

    def __init__(self, root: Path, folder: str) -> None:
        self._folder = folder
        text = (root / folder / ".gitignore").read_text(encoding="utf-8-sig", errors="replace")
        lines = text.splitlines()
        # Apart, or `!*/` would lose to an earlier `*` for the folder that it lets back in.
        self._files = _spec(line for line in lines if not line.rstrip().endswith("/"))
        self._folders = _spec(re.sub(r"/\s*$", "", line) for line in lines)

    def verdict(self, path: str) -> bool | None:
        spec = self._folders if path.endswith("/") else self._files
        return spec.check_file(path.removeprefix(self._folder).rstrip("/")).include


def _spec(lines: Iterable[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in filter(None, lines):
        # Each star becomes a loop of a regular expression, so a row of them would never finish.
        names = ["**" if _STARS.fullmatch(n) else _STARS.sub("*", n) for n in line.split("/")]
        if any(name.count("*") > limits.IGNORE_WILDCARDS for name in names):
            continue
        try:
            patterns += GitIgnoreSpec.from_lines(["/".join(names)]).patterns
        except (ValueError, re.error):
            continue  # Git too lets an invalid pattern match nothing.
    return GitIgnoreSpec(patterns)


def _is_ignored(path: str, rules: list[_IgnoreFile]) -> bool:
    for file in rules:
        if (verdict := file.verdict(path)) is not None:
            return verdict
    return False
