"""Which release lines a range admits, be it written for npm, Poetry or pip."""

import re
from itertools import takewhile
from typing import NamedTuple

Line = tuple[int, ...]
"""(24,) for Node; (3, 13) for Python."""
_Version = tuple[int, ...]
_ENDLESS = (10**9,)
_TERM = r"(~=|~>|[<>!]=|={1,3}|[<>^~])?\s*v?((?:\d{1,6}|[xX*])(?:\.(?:\d{1,6}|[xX*]))*)[\w.+-]*"


class Range(NamedTuple):
    spans: tuple[tuple[_Version, _Version], ...]
    """From the first version admitted, up to the first that is not."""

    def admits(self, line: Line) -> bool:
        """Any release of it."""
        low, high = _full(line), _after(line)
        return any(max(low, first) < min(high, last) for first, last in self.spans)

    def floor(self, size: int) -> Line:
        return min(first for first, _ in self.spans)[:size]


def read_range(text: str) -> Range | None:
    """None if it is no range, or admits nothing."""
    spans = []
    for choice in re.split(r"\|\|?", text):
        choice = re.sub(r"(?<!\S)(\S+)\s+-\s+(\S+)", r">=\1 <=\2", choice)
        if re.sub(_TERM, "", choice).strip(", \t"):
            return None
        own: list[tuple[_Version, _Version]] = [((0, 0, 0), _ENDLESS)]
        for operator, version in re.findall(_TERM, choice):
            allowed = _spans(operator, numbers(version))
            own = [(max(a, c), min(b, d)) for a, b in own for c, d in allowed]
            own = [(first, last) for first, last in own if first < last]
        spans += own
    return Range(tuple(spans)) if spans else None


def numbers(version: str) -> _Version:
    """Up to the first part that is not a number."""
    found = re.match(r"\d{1,6}(?:\.\d{1,6}){0,2}", version)
    return tuple(map(int, found[0].split("."))) if found else ()


def _spans(operator: str, version: _Version) -> list[tuple[_Version, _Version]]:
    start, first, after = (0, 0, 0), _full(version), _after(version)
    zeros = len(list(takewhile(lambda part: part == 0, version)))
    known: dict[str, list[tuple[_Version, _Version]]] = {
        ">=": [(first, _ENDLESS)],
        ">": [(after, _ENDLESS)],
        "<": [(start, first)],
        "<=": [(start, after)],
        "!=": [(start, first), (after, _ENDLESS)],
        "^": [(first, _after(version[: zeros + 1]))],
        "~": [(first, _after(version[:2]))],
        "~>": [(first, _after(version[:2]))],
        "~=": [(first, _after(version[:-1]))],
    }
    return known.get(operator, [(first, after)])


def _full(version: _Version) -> _Version:
    return (*version, 0, 0, 0)[:3]


def _after(version: _Version) -> _Version:
    return _full((*version[:-1], version[-1] + 1)) if version else _ENDLESS
