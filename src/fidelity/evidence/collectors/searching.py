"""Gives a brief's regular expression a time limit, since one can take for ever on a short line."""

import regex

from fidelity.model.errors import CannotRunError

_SECONDS_FOR_ONE_SEARCH = 5


def line_matching(pattern: str, text: str) -> tuple[int, str] | None:
    """The number and text of the first line where it matches."""
    try:
        found = regex.search(pattern, text, regex.MULTILINE, timeout=_SECONDS_FOR_ONE_SEARCH)
    except (TimeoutError, regex.error) as error:
        raise CannotRunError(
            f"the pattern could not be matched: {error}", "Simplify it."
        ) from error
    if not found:
        return None
    start = text.rfind("\n", 0, found.start()) + 1
    return text.count("\n", 0, start) + 1, text[start:].partition("\n")[0].strip()
