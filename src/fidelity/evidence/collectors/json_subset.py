"""Finds the first place where JSON does not hold what was expected."""

from enum import Enum
from typing import Any, NamedTuple


class Absent(Enum):
    FIELD = "no such field"
    ITEM = "no such item"


class Difference(NamedTuple):
    path: tuple[str | int, ...]
    expected: Any
    found: Any

    @property
    def place(self) -> str:
        return "$" + "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in self.path)

    @property
    def name(self) -> str:
        """Of the nearest field."""
        return next((part for part in reversed(self.path) if isinstance(part, str)), "")


def first_difference(
    expected: Any, found: Any, path: tuple[str | int, ...] = ()
) -> Difference | None:
    """An object may have more fields. A list may have more items, unless `[]` is expected."""
    if isinstance(expected, dict) and isinstance(found, dict):
        differences = (
            first_difference(item, found.get(name, Absent.FIELD), (*path, name))
            for name, item in expected.items()
        )
        return next(filter(None, differences), None)
    if expected and isinstance(expected, list) and isinstance(found, list):
        return _first_missing_item(expected, found, path)
    is_same = expected == found and isinstance(expected, bool) == isinstance(found, bool)
    return None if is_same else Difference(path, expected, found)


def _first_missing_item(
    expected: list[Any], found: list[Any], path: tuple[str | int, ...]
) -> Difference | None:
    start = 0
    for item in expected:
        matches = (i for i in range(start, len(found)) if not first_difference(item, found[i]))
        if (match := next(matches, None)) is None:
            nearest = found[start] if start < len(found) else Absent.ITEM
            return first_difference(item, nearest, (*path, start))
        start = match + 1
    return None
