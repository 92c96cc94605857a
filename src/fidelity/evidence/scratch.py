"""A copy of a project to make changes in."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from fidelity.model import limits
from fidelity.model.errors import CannotRunError
from fidelity.system.home import home

_LEFT_OUT = frozenset(
    ".git .hg __pycache__ .mypy_cache .ruff_cache .pytest_cache .tox .nox".split()
)


def copy_project(root: Path, copy: Path) -> None:
    """Ignored files too, since tests may need them. Installed dependencies are linked to."""
    room, ours = limits.COPY_BYTES, (home().resolve(), copy.resolve())
    pending = [(root.resolve(), copy)]
    try:
        while pending:
            source, target = pending.pop()
            target.mkdir(parents=True, exist_ok=True)
            for entry in list(os.scandir(source)):
                path, twin = Path(entry.path), target / entry.name
                if entry.name in _LEFT_OUT or path in ours:
                    continue
                if entry.is_symlink():
                    twin.symlink_to(_within(path, root.resolve(), copy))
                elif entry.is_dir() and is_installed(path):
                    twin.symlink_to(path)
                elif entry.is_dir():
                    pending.append((path, twin))
                elif entry.is_file() and os.access(path, os.R_OK):
                    room -= entry.stat().st_size
                    if room < 0:
                        raise too_large_to_copy()
                    shutil.copy2(path, twin)
    except OSError as error:
        problem = f"the project could not be copied: {error.strerror}"
        raise CannotRunError(problem, "Free some space, or set TMPDIR.") from error


@contextmanager
def changed(copy: Path, contents: Mapping[str, bytes]) -> Iterator[None]:
    """Gives some of a copy's files other contents for a while."""
    before = {path: (copy / path).read_bytes() for path in contents}
    try:
        _write(copy, contents)
        yield
    finally:
        _write(copy, before)


def _write(copy: Path, contents: Mapping[str, bytes]) -> None:
    for path, content in contents.items():
        file = copy / path
        if not file.resolve().is_relative_to(copy.resolve()):
            raise CannotRunError(f"{path} lies in a folder that is linked to, not copied")
        file.chmod(file.stat().st_mode | 0o200)
        file.write_bytes(content)


def _within(link: Path, root: Path, copy: Path) -> Path:
    target = Path(os.path.realpath(link))
    return copy.absolute() / target.relative_to(root) if target.is_relative_to(root) else target


def too_large_to_copy() -> CannotRunError:
    problem = f"the project is over {limits.COPY_BYTES:,} bytes to copy"
    return CannotRunError(problem, "Move large data out of its folder.")


def is_installed(folder: Path) -> bool:
    marks = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
    return folder.name == "node_modules" or any(os.path.lexists(folder / mark) for mark in marks)
