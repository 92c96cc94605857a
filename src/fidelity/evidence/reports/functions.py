"""Decides from coverage which functions were entered, as opposed to merely defined."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from fidelity.code.facts import Symbol
from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.evidence.reports.bodies import Body, bodies_of
from fidelity.evidence.reports.coverage import Coverage, FileCoverage, FunctionRecord
from fidelity.evidence.reports.paths import is_absolute, normalised, project_path, shared_ending

_ANONYMOUS = re.compile(r"\(?anonymous_\d+\)?|")


def covered_functions(index: CodeIndex, coverages: Sequence[Coverage]) -> frozenset[Ref]:
    """The functions and methods whose bodies ran. Where coverage cannot tell, they did not."""
    reported: dict[str, list[FileCoverage]] = defaultdict(list)
    for coverage in coverages:
        for path, file in _placed(index, coverage):
            if path in index.files and (file.lines or file.blocks or file.functions):
                reported[path].append(file)
    return frozenset(
        ref
        for path, files in reported.items()
        for ref, body in bodies_of(index, path)
        if any(_ran(index.symbol(ref), body, file, path) for file in files)
    )


def _placed(index: CodeIndex, coverage: Coverage) -> Iterator[tuple[str, FileCoverage]]:
    """Leaves out a file that the project lacks and that only ends like one that it has.

    Its path starts deeper than the others do: /ci/shop/generated/util.py, beside /ci/shop/cart.py.
    """
    placed = []
    for file in coverage.files:
        if found := _place(index, normalised(file.path), coverage.sources):
            given, path = found
            start = tuple(given.split("/")[: -shared_ending(given, path) or None])
            placed.append((start, path, file))
    starts = {start for start, _, _ in placed}
    for start, path, file in placed:
        shallowest = 1 if is_absolute("/".join(start)) else 0
        if not any(start[:depth] in starts for depth in range(shallowest, len(start))):
            yield path, file


def _place(index: CodeIndex, given: str, sources: Sequence[str]) -> tuple[str, str] | None:
    joined = [] if is_absolute(given) else [normalised(f"{source}/{given}") for source in sources]
    for spellings in (joined, [given]):
        meant = {path: full for full in spellings if (path := project_path(index, full))}
        if meant:
            path, full = meant.popitem()
            return None if meant else (full, path)
    return None


def _ran(symbol: Symbol, body: Body, file: FileCoverage, path: str) -> bool:
    if file.blocks:
        return any(body.start <= block < body.end for block in file.blocks)
    # coverage.py derives its function records from lines, so importing "runs" `def f(): ...`.
    records = () if path.endswith(".py") else file.functions
    heading = [record for record in records if symbol.line <= record.line <= body.start[0]]
    if named := [record.ran for record in heading if _names(record, symbol.name)]:
        return any(named)
    anonymous = {record.ran for record in heading if _ANONYMOUS.fullmatch(record.name)}
    if len(anonymous) == 1:
        return anonymous.pop()
    return not file.lines.isdisjoint(body.own_lines)


def _names(record: FunctionRecord, name: str) -> bool:
    if record.name.startswith(("_R", "_ZN")):
        # Rust's two manglings both give each name after its length.
        return bool(name) and re.search(rf"{len(name)}_?{re.escape(name)}", record.name) is not None
    return re.split(r"[ .:]", record.name)[-1] == name
