"""Lists a project's files, honouring .gitignore, and reads them within the limits."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fidelity.code.roles import Role, role_of
from fidelity.model import limits
from fidelity.model.errors import GitError, ProjectError
from fidelity.model.scorecard import Skipped, SkipReason
from fidelity.system.git import git

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Other people's code and build output, which agents commit more often than they should.
_FOREIGN_FOLDER = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|site-packages|\.?venv|\.tox|\.next|\.nuxt"
    r"|\.svelte-kit|\.terraform|third_party|htmlcov|lcov-report|target/(?:debug|release|classes)"
    r"|(?:static|assets|public|js|css)/(?:[^/]+/)*vendor|^vendor|dist)(?=/)"
)
_TOOL_FOLDER = re.compile(r"(?:^|/)(?:\.git|\.hg|__pycache__|\.\w+_cache|\.hypothesis)/")


class Listing:
    """The project's files by role. Text is read on demand, once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.roles: dict[str, Role] = {}
        self.skipped: dict[str, SkipReason] = {}
        self._texts: dict[str, str] = {}
        for count, path in enumerate(_candidates(root)):
            if count >= limits.PROJECT_FILES:
                raise ProjectError(
                    f"{root} holds over {limits.PROJECT_FILES:,} files",
                    "Check one project's folder, or list generated folders in .gitignore.",
                )
            self._admit(path)
        self.roles = dict(sorted(self.roles.items()))

    def _admit(self, path: str) -> None:
        if foreign := _FOREIGN_FOLDER.search(path):
            self.skipped[path[: foreign.end()]] = SkipReason.VENDORED
        elif not path.isprintable():
            self.skipped[ascii(path)] = SkipReason.UNREADABLE
        elif not _TOOL_FOLDER.search(path):
            role = role_of(path)
            try:
                reason = _reason_to_skip(os.lstat(f"{self.root}/{path}"), role)
            except (FileNotFoundError, NotADirectoryError):
                return  # Deleted, though git still tracks it.
            except OSError:
                reason = SkipReason.UNREADABLE
            if reason:
                self.skipped[path.rstrip("/")] = reason
            else:
                self.roles[path] = role

    def source(self, path: str) -> bytes | None:
        """A listed file's bytes; None if it turns out to be one to skip, which is recorded."""
        try:
            data = Path(self.root, path).read_bytes().removeprefix(b"\xef\xbb\xbf")
        except OSError:
            self.skipped[path] = SkipReason.UNREADABLE
            return None
        if b"\0" in data:
            self.skipped[path] = SkipReason.BINARY
        elif self.roles[path] in (Role.PARSED, Role.STYLE) and _is_minified(path, data):
            self.skipped[path] = SkipReason.MINIFIED
        else:
            return data
        return None

    def text(self, path: str) -> str:
        """A file's text; empty if it is not listed or is skipped."""
        if path not in self._texts:
            data = self.source(path) if path in self.roles else None
            self._texts[path] = data.decode(errors="replace") if data else ""
        return self._texts[path]

    def with_role(self, *roles: Role) -> list[str]:
        return [path for path, role in self.roles.items() if role in roles]

    def skips(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(path, reason) for path, reason in sorted(self.skipped.items()))


def _reason_to_skip(status: os.stat_result, role: Role) -> SkipReason | None:
    if stat.S_ISLNK(status.st_mode):
        return SkipReason.SYMLINK
    if stat.S_ISDIR(status.st_mode):
        return SkipReason.SUBMODULE
    if not stat.S_ISREG(status.st_mode):
        return SkipReason.UNREADABLE
    if role is Role.BINARY:
        return SkipReason.BINARY
    return SkipReason.TOO_LARGE if status.st_size > limits.FILE_BYTES else None


def _is_minified(path: str, data: bytes) -> bool:
    mean_line = len(data) / (data.count(b"\n") + 1)
    return ".min." in path or (len(data) > 5000 and mean_line > limits.MEAN_LINE_BYTES)


def _candidates(root: Path) -> Iterator[str]:
    """Git's own list where there is one, since it also knows tracked files that a rule ignores."""
    try:
        listed = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except GitError:
        listed = b""
    if not listed:
        yield from _walk(root)
        return
    for path in dict.fromkeys(os.fsdecode(listed).split("\0")[:-1]):
        # A nested repository is listed as its folder alone.
        nested = "." not in path[-5:] and not (root / path).is_symlink() and (root / path).is_dir()
        inside = list(_walk(root / path)) if nested else []
        yield from [f"{path.rstrip('/')}/{name}" for name in inside] or [path]


def _walk(root: Path) -> Iterator[str]:
    pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
    while pending:
        folder, rules = pending.pop()
        try:
            with os.scandir(root / folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
            if any(entry.name == ".gitignore" and entry.is_file() for entry in entries):
                rules = [(folder, _ignore_rules(root / folder / ".gitignore")), *rules]
        except OSError:
            yield f"{folder}*"
            continue
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            if entry.name == ".git" or _is_ignored(path, rules):
                continue
            if is_folder and not _FOREIGN_FOLDER.search(path) and not _TOOL_FOLDER.search(path):
                pending.append((path, rules))
            else:
                yield path


def _ignore_rules(file: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in file.read_text(encoding="utf-8-sig", errors="replace").splitlines():
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except (ValueError, re.error):
            continue  # Git too lets an invalid pattern match nothing.
    return GitIgnoreSpec(patterns)


def _is_ignored(path: str, rules: "list[tuple[str, GitIgnoreSpec]]") -> bool:
    for folder, spec in rules:
        if (verdict := spec.check_file(path.removeprefix(folder)).include) is not None:
            return verdict
    return False
