"""lcov tracefiles, as geninfo(1) describes them, with the function records of lcov 1 and 2."""

import re

from fidelity.evidence.reports.coverage import Coverage, FileCoverage, FunctionRecord
from fidelity.evidence.reports.refusal import malformed

_LINE = r"(-?\d{1,18})"
_COUNT = r"(-?\d+(?:\.\d+)?(?:e\+?\d+)?)"
_FIELDS = {
    "DA": re.compile(rf"{_LINE},{_COUNT}(?:,.*)?"),
    "FN": re.compile(rf"{_LINE},(?:\d+,)?(.*)"),
    "FNDA": re.compile(rf"{_COUNT},(.*)"),
    "FNL": re.compile(rf"(\d+),{_LINE}(?:,\d+)?"),
    "FNA": re.compile(rf"(\d+),{_COUNT},(.*)"),
}


class _Record:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lines: set[int] = set()
        self._declared: list[tuple[str, int]] = []
        self._counted: dict[str, list[bool]] = {}
        self._leaders: dict[str, int] = {}
        self._functions: list[FunctionRecord] = []

    def add(self, kind: str, fields: re.Match[str]) -> None:
        if kind == "DA" and float(fields[2]) > 0:
            self._lines.add(int(fields[1]))
        elif kind == "FN":
            self._declared.append((fields[2], int(fields[1])))
        elif kind == "FNDA":
            self._counted.setdefault(fields[2], []).append(float(fields[1]) > 0)
        elif kind == "FNL":
            self._leaders[fields[1]] = int(fields[2])
        elif kind == "FNA" and fields[1] in self._leaders:
            line = self._leaders[fields[1]]
            self._functions.append(FunctionRecord(fields[3], line, float(fields[2]) > 0))

    def finish(self) -> FileCoverage:
        starts: dict[str, list[int]] = {}
        for name, line in self._declared:
            starts.setdefault(name, []).append(line)
        for name, lines in starts.items():
            # Namesakes are counted in the order declared; with a count missing, whose is unknown.
            counts = self._counted.get(name, [False] * len(lines))
            counts = [any(counts)] if len(lines) == 1 else counts
            if len(counts) == len(lines):
                self._functions += map(FunctionRecord, [name] * len(lines), lines, counts)
        functions = tuple(self._functions)
        return FileCoverage(path=self._path, lines=frozenset(self._lines), functions=functions)


def read(text: str) -> Coverage:
    files, record = [], None
    for number, line in enumerate(text.split("\n"), 1):
        kind, _, rest = line.strip().partition(":")
        if kind == "SF":
            if record:
                raise malformed("the lcov record before this one has no end_of_record", number)
            record = _Record(rest)
        elif kind == "end_of_record" and record:
            files.append(record.finish())
            record = None
        elif kind in _FIELDS:
            fields = _FIELDS[kind].fullmatch(rest)
            if not fields or not record:
                raise malformed(f"this {kind} record of lcov is malformed or has no file", number)
            record.add(kind, fields)
    if record or not files:
        raise malformed("the lcov report is cut short: it lacks its last end_of_record")
    return Coverage(files=tuple(files))
