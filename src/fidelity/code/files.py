"""Sorts a project's files by role, and reads them within the limits."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fidelity.code.roles import Role, role_of
from fidelity.code.walking import OWN_DIST, UNLISTED, candidates, foreign_part, is_a_tools
from fidelity.model import limits
from fidelity.model.errors import ProjectError
from fidelity.model.scorecard import Skipped, SkipReason

# Control characters, line separators, direction overrides, and bytes that are not UTF-8.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_STRING = re.compile(
    rb"""(?<!\\)(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|[^`\\])*+`)"""
)
_BUILD_SETTINGS = ("package.json", "tsconfig.json", "pyproject.toml", "setup.py")
_BUILT = re.compile(r"\.(?:map|d\.ts|min\.js|html|css|whl|tar\.gz)$|bundle|/dist/assets/")
_READ_BYTES = 1 << 16


class Listing:
    """The project's files by role. Text is read on demand, once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._start = f"{root}/"
        self.roles: dict[str, Role] = {}
        self.skipped: dict[str, SkipReason] = {}
        self._texts: dict[str, str] = {}
        for path, status in candidates(root):
            self._admit(path, status)
            if len(self.roles) + len(self.skipped) > limits.PROJECT_FILES:
                raise ProjectError(
                    f"{root} holds over {limits.PROJECT_FILES:,} files",
                    "Check one project's folder, or list generated folders in .gitignore.",
                )
        self._skip_built_folders()
        self.roles = dict(sorted(self.roles.items()))

    def _skip_built_folders(self) -> None:
        """A `src/dist` is output if it lies beside a manifest or holds a build's files."""
        inside: dict[str, list[str]] = {}
        for path in [path for path in (*self.roles, *self.skipped) if "/dist/" in path]:
            if own := OWN_DIST.search(f"/{path}"):
                inside.setdefault(path[: own.end() - 1], []).append(path)
        for folder, paths in inside.items():
            beside = (folder.removesuffix("dist") + name for name in _BUILD_SETTINGS)
            if any(map(self.roles.__contains__, beside)) or any(map(_BUILT.search, paths)):
                for path in paths:
                    self.roles.pop(path, None)
                    self.skipped.pop(path, None)
                self.skipped[folder] = SkipReason.VENDORED

    def _admit(self, path: str, status: os.stat_result | None) -> None:
        folder = path[: path.rfind("/") + 1]
        if foreign := foreign_part(folder):
            self.skipped[foreign] = SkipReason.VENDORED
        elif not path.isprintable() and _UNSHOWABLE.search(path):
            self.skipped[path.encode("unicode_escape").decode()] = SkipReason.UNREADABLE
        elif path.endswith(UNLISTED):
            self.skipped[path.removesuffix(UNLISTED).rstrip("/") or "."] = SkipReason.UNREADABLE
        elif not is_a_tools(folder):
            role = role_of(path)
            try:
                reason = _reason_to_skip(status or os.lstat(self._start + path), role)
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
            data = _read(self._start + path).removeprefix(b"\xef\xbb\xbf")
        except OSError:
            self.skipped[path] = SkipReason.UNREADABLE
            return None
        if b"\0" in data:
            self.skipped[path] = SkipReason.BINARY
        elif self.roles[path] is Role.PARSED and b"\n" not in data and b"\r" in data:
            self.skipped[path] = SkipReason.UNREADABLE  # To the grammars it is all one line.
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

    @contextmanager
    def noting_texts(self) -> Iterator[dict[str, str]]:
        """Gives the texts that are read from now on, for as long as it is open."""
        earlier, self._texts = self._texts, {}
        try:
            yield self._texts
        finally:
            self._texts |= earlier

    def with_role(self, *roles: Role) -> list[str]:
        return [path for path, role in self.roles.items() if role in roles]

    def skips(self) -> tuple[Skipped, ...]:
        return tuple(Skipped(path, reason) for path, reason in sorted(self.skipped.items()))


def is_foreign(path: str) -> bool:
    """Whether a path is other people's code or build output, judged without reading it."""
    return ".min." in path or bool(foreign_part(path[: path.rfind("/") + 1]))


def _read(path: str) -> bytes:
    """In half the system calls that a file object makes."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        parts = []
        while part := os.read(descriptor, _READ_BYTES):
            parts.append(part)
        return b"".join(parts)
    finally:
        os.close(descriptor)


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
    if ".min." in path:
        return True
    fewest = len(data) / limits.MEAN_LINE_BYTES
    # The first quarter of ordinary code has lines enough for the whole.
    has_long_lines = len(data) > 5000 and all(
        data.count(b"\n", 0, end) + 1 < fewest for end in (len(data) // 4, len(data))
    )
    return has_long_lines and not _is_ordinary_but_for_one_string(data)


def _is_ordinary_but_for_one_string(data: bytes) -> bool:
    """Code that someone wrote may hold a banner or an image."""
    longest = max(_STRING.findall(data), key=len, default=b"")
    others = data.replace(longest, b"", 1).split(b"\n")
    return len(others) >= 10 and max(map(len, others)) <= limits.MEAN_LINE_BYTES
