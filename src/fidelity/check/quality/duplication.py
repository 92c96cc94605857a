"""The share of lines that repeat other lines. The first of several copies is not counted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain, compress
from typing import NamedTuple

from fidelity.check.quality.scope import Scope, embedded_tests
from fidelity.code import clones
from fidelity.code.extraction import extractor_version
from fidelity.code.facts import FileFacts
from fidelity.model import limits
from fidelity.model.counting import counted
from fidelity.model.finding import Citation
from fidelity.model.location import Location
from fidelity.model.quality import Measure, Measured, NotMeasured
from fidelity.system.cache import Cache

_Run = tuple[int, int]
"""A position among a file's lines that count, and the fingerprint of the run that starts there."""


class _Copy(NamedTuple):
    path: str
    start: int
    """Among the file's lines that count."""
    length: int
    fingerprint: int


def measure(scope: Scope) -> Measure:
    if not scope.lines_in(scope.parsed):
        return scope.nothing_read()
    product = {path: _product_fingerprints(facts) for path, facts in scope.parsed.items()}
    if not (total := sum(lines for _, lines in product.values())):
        return NotMeasured("the code that was parsed holds only imports")
    shared = _shared_runs(scope, {path: prints for path, (prints, _) in product.items()})
    copies = [copy for path, runs in _repeats(shared) for copy in _copies(path, runs)]
    repeated = sum(copy.length for copy in copies)
    worst = nlargest(limits.QUALITY_CITATIONS, copies, key=lambda copy: copy.length)
    originals = _first_places(scope, shared, {copy.fingerprint for copy in worst})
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


def _shared_runs(scope: Scope, prints: Mapping[str, Sequence[int]]) -> dict[str, list[_Run]]:
    """Each file's runs that stand more than once in the project.

    Only a run that did so last time, or that stands in a changed file, can be one.
    """
    cache = Cache(scope.root, "repeats", extractor_version(), tuple[str, list[_Run]])
    stored, digests = cache.load(), {path: facts.digest for path, facts in scope.parsed.items()}
    same = [path for path in prints if path in stored and stored[path][0] == digests[path]]
    new = set[int]().union(*(prints[path] for path in prints.keys() - same if same))
    new.discard(clones.TRIVIAL)
    known = {path: stored[path][1] for path in same if new.isdisjoint(prints[path])}
    counts = Counter(chain.from_iterable(prints[path] for path in prints.keys() - known.keys()))
    counts.update([fingerprint for runs in known.values() for _, fingerprint in runs])
    shared = {fingerprint for fingerprint, count in counts.items() if count > 1} - {clones.TRIVIAL}
    found = {
        path: [run for run in known[path] if run[1] in shared]
        if path in known
        else list(compress(enumerate(own), map(shared.__contains__, own)))
        for path, own in prints.items()
    }
    if (now := {path: (digests[path], runs) for path, runs in found.items()}) != stored:
        cache.save(now)
    return found


def _repeats(shared: Mapping[str, list[_Run]]) -> Iterator[tuple[str, list[_Run]]]:
    """Each file's runs that were seen before."""
    seen: set[int] = set()
    for path, runs in shared.items():
        repeats = []
        for run in runs:
            if run[1] in seen:
                repeats.append(run)
            seen.add(run[1])
        yield path, repeats


def _copies(path: str, repeats: Iterable[_Run]) -> Iterator[_Copy]:
    """Blocks of runs that overlap."""
    start = end = first = 0
    for position, fingerprint in repeats:
        if position >= end:
            if end:
                yield _Copy(path, start, end - start, first)
            start, first = position, fingerprint
        end = position + clones.WINDOW
    if end:
        yield _Copy(path, start, end - start, first)


def _first_places(
    scope: Scope, shared: Mapping[str, list[_Run]], wanted: set[int]
) -> dict[int, Location]:
    places: dict[int, Location] = {}
    for path, runs in shared.items():
        for position, fingerprint in runs:
            if fingerprint in wanted and fingerprint not in places:
                places[fingerprint] = _place(scope.parsed[path], position)
    return places


def _place(facts: FileFacts, position: int) -> Location:
    return Location(facts.path, clones.line_numbers(facts.shingles)[position])
