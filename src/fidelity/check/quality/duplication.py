"""The share of lines that repeat other lines. The first of several copies is not counted."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple

from fidelity.check.quality.scope import Scope, embedded_tests
from fidelity.code import clones
from fidelity.code.facts import FileFacts
from fidelity.model import limits
from fidelity.model.counting import counted
from fidelity.model.finding import Citation
from fidelity.model.location import Location
from fidelity.model.quality import Measure, Measured, NotMeasured


class _Copy(NamedTuple):
    path: str
    start: int
    """Among the file's lines that count."""
    length: int
    fingerprint: int


def measure(scope: Scope) -> Measure:
    if not scope.lines_in(scope.parsed):
        return scope.nothing_read()
    seen: set[int] = set()
    copies: list[_Copy] = []
    total = 0
    for path, facts in scope.parsed.items():
        prints, lines = _product_fingerprints(facts)
        total += lines
        copies += _copies(path, prints, seen)
    if not total:
        return NotMeasured("the code that was parsed holds only imports")
    repeated = sum(copy.length for copy in copies)
    worst = nlargest(limits.QUALITY_CITATIONS, copies, key=lambda copy: copy.length)
    originals = _first_places(scope.parsed.values(), {copy.fingerprint for copy in worst})
    return Measured(
        value=round(100 * repeated / total, 2),
        unit="% of lines repeated",
        share_read=scope.share(scope.parsed),
        summary=f"{counted(repeated, 'line')} in {counted(len(copies), 'block')}",
        worst=tuple(
            Citation(
                _place(scope.parsed[copy.path], copy.start),
                f"{counted(copy.length, 'line')} repeated from {originals[copy.fingerprint]}",
            )
            for copy in worst
        ),
    )


def _product_fingerprints(facts: FileFacts) -> tuple[Sequence[int], int]:
    """A file's fingerprints with those of its own tests made trivial, and how many others."""
    prints = clones.fingerprints(facts.shingles)
    tests = {line for lines in embedded_tests(facts) for line in lines}
    if not tests:
        return prints, len(prints)
    numbers = clones.line_numbers(facts.shingles)
    kept = [clones.TRIVIAL if n in tests else p for n, p in zip(numbers, prints, strict=True)]
    return kept, len(prints) - len(tests.intersection(numbers))


def _copies(path: str, prints: Sequence[int], seen: set[int]) -> Iterator[_Copy]:
    """Blocks of overlapping runs that were seen before. Adds this file's runs to `seen`."""
    start = end = 0
    for position, fingerprint in enumerate(prints):
        if fingerprint in seen:
            if position >= end:
                if end:
                    yield _Copy(path, start, end - start, prints[start])
                start = position
            end = position + clones.WINDOW
        elif fingerprint != clones.TRIVIAL:
            seen.add(fingerprint)
    if end:
        yield _Copy(path, start, end - start, prints[start])


def _first_places(files: Iterable[FileFacts], wanted: set[int]) -> dict[int, Location]:
    places: dict[int, Location] = {}
    for facts in files:
        if len(places) == len(wanted):
            break
        prints = clones.fingerprints(facts.shingles)
        for fingerprint in wanted.intersection(prints) - places.keys():
            places[fingerprint] = _place(facts, prints.index(fingerprint))
    return places


def _place(facts: FileFacts, position: int) -> Location:
    return Location(facts.path, clones.line_numbers(facts.shingles)[position])
