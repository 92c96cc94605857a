"""The files that a check's `paths` mean."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase


def within(paths: Iterable[str], places: Sequence[str]) -> list[str]:
    """A place is a file, a folder or a glob."""
    names = [place.replace("\\", "/").removeprefix("./").rstrip("/") for place in places]
    globs = [glob for name in names for glob in (name, name.replace("**/", ""))]
    return [
        path
        for path in paths
        if any(name in ("", ".", path) or path.startswith(f"{name}/") for name in names)
        or any(fnmatchcase(path, glob) for glob in globs)
    ]
