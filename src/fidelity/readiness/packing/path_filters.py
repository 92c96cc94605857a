"""The `paths` and `paths-ignore` filters of a GitHub Actions workflow, which are not globs."""

import re
from collections.abc import Sequence

_PIECE = re.compile(
    r"\*\*/?|\*|(\[(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|[a-zA-Z\d])+\]|\\?.)([?+]?)", re.S
)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


def selects(patterns: Sequence[str], path: str) -> bool:
    """The last pattern that matches decides, and one that starts with `!` says no."""
    matching = (one for one in reversed(patterns) if _matches(one.removeprefix("!"), path))
    return not next(matching, "!").startswith("!")


def _matches(pattern: str, path: str) -> bool:
    """A piece at a time, since one expression with many wildcards could take for ever."""
    ends = {0}
    for found in _PIECE.finditer(pattern):
        piece = re.compile(_WILDCARDS.get(found[0]) or _one_of(found[1]) + found[2], re.S)
        longest = ((start, whole.end()) for start in ends if (whole := piece.match(path, start)))
        ends = {
            end
            for start, last in longest
            for end in range(start, last + 1)
            if piece.fullmatch(path, start, end)
        }
    return len(path) in ends


def _one_of(written: str) -> str:
    """A character, or a list of them in brackets."""
    if not written.endswith("]") or not written.startswith("["):
        return re.escape(written[-1])
    ranges = re.findall(r"(\w)(?:-(\w))?", written)
    return f"[{''.join(f'{min(a, b or a)}-{max(a, b or a)}' for a, b in ranges)}]"
