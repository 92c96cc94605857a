"""Slips of copying and pasting, which parsers refuse without naming them."""

import re

_SLIPS = {
    r"^\s*```": "Remove the ``` lines around it, which belong to Markdown.",
    "[\u00a0\u202f]": "Line {line} has a no-break space: type an ordinary one in its place.",
    r"\r(?!\n)": "Its lines end in a bare carriage return: save it with LF or CRLF.",
}


def remedy_for_a_slip(text: str, last_line: int | None) -> str | None:
    """For the first kind of slip in the lines that a parser had read when it stopped."""
    read = "".join(f"{line}\n" for line in text.split("\n")[:last_line])
    for pattern, remedy in _SLIPS.items():
        if found := re.search(pattern, read):
            return remedy.format(line=read.count("\n", 0, found.start()) + 1)
    return None
