"""The profiles of `go test -coverprofile`, as golang.org/x/tools/cover reads them."""

import re

from fidelity.evidence.reports.coverage import Coverage, FileCoverage
from fidelity.evidence.reports.refusal import malformed

_MODES = ("mode: set", "mode: count", "mode: atomic")
_BLOCK = re.compile(r"(.+):(\d{1,9})\.(\d{1,9}),\d+\.\d+ \d+ (\d{1,20})")


def read(text: str) -> Coverage:
    blocks: dict[str, set[tuple[int, int]]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if found := _BLOCK.fullmatch(line):
            ran = blocks.setdefault(found[1], set())
            if int(found[4]):
                ran.add((int(found[2]), int(found[3])))
        # Profiles that were joined with `cat` repeat the mode.
        elif line and line not in _MODES:
            raise malformed("this line of the Go cover profile is malformed or cut short", number)
    files = (FileCoverage(path=path, blocks=frozenset(ran)) for path, ran in blocks.items())
    return Coverage(files=tuple(files))
