"""Turns a journal into cases and problems, in the project's own paths and symbols."""

import json
import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.evidence.causes import last_words, outside_cause, plain
from fidelity.evidence.suites.base import Case, Problem
from fidelity.evidence.suites.javascript.journal import Ended, Journal, Mishap
from fidelity.evidence.suites.javascript.probes import file_key, product_functions
from fidelity.model import limits
from fidelity.system.redaction import redact

SEE_FOR_YOURSELF = "Run the tests yourself to see the whole error, and fix it."
_FRAME = re.compile(r"(?P<url>file://)?(?<=[(/ ])(?P<file>/.*?)(?:\?.*)?:(?P<line>\d+):\d+\)?$")
# The runners count only their own `expect`. Testing Library's queries throw, as assertions do.
_UNCOUNTED = re.compile(r"\bassert|\.\s*expect\(|\.should\b|\bchai\b|\b(?:get|find)(?:All)?By")


def file_and_titles(case: Case) -> tuple[str, list[str]]:
    """What `Case.id` holds: the file that was run, and the titles down to the test's own."""
    file, titles, *_ = json.loads(case.id)
    return file, titles


class Reader:
    def __init__(self, index: CodeIndex, mirror: Path, foreign: Collection[str]) -> None:
        """`foreign` holds the test files that are left to other suites."""
        self._index, self._mirror, self._foreign = index, mirror, foreign

    def cases(self, journal: Journal) -> Iterator[Case]:
        namesakes: Counter[object] = Counter()
        for test in sorted(journal.ended.values(), key=lambda test: test.file):
            file = self._relative(test.file)
            if file in self._foreign:
                continue
            name = " ".join(filter(None, test.titles))
            path, line = self._definition(test, file, name)
            namesakes[identity := (file, test.titles, line)] += 1
            is_known = test.key in journal.closed
            yield Case(
                name=name,
                status=test.status,
                id=json.dumps([*identity, namesakes[identity]]),
                path=path,
                line=line,
                message=redact(self.shown(test.message))[: limits.KEPT_CHARACTERS],
                failed_at=self._failed_at(test, path, line),
                assertions=self._assertions(test, path),
                executed=self._refs(journal.entered[test.key]) if is_known else None,
            )

    def problems(self, journal: Journal) -> Iterator[Problem]:
        for mishap in journal.mishaps:
            if self._relative(mishap.file) not in self._foreign:
                yield self._problem(mishap)

    def shown(self, text: str) -> str:
        """Without colours, and without the mirror's path, which means nothing to its reader."""
        return plain(text).replace(f"{self._mirror.as_uri()}/", "").replace(f"{self._mirror}/", "")

    def _problem(self, mishap: Mishap) -> Problem:
        text, place = self.shown(mishap.message), self._relative(mishap.file) or "the run"
        if outside := outside_cause(text):
            return Problem(f"{place} could not run: {redact(outside.problem)}", outside.remedy)
        lines = text.strip().splitlines() or [""]
        said = next((line for line in lines if re.match(r"\s*\w*Error\b.*:", line)), lines[0])
        cause = f"{place} failed outside its tests: {last_words(said)}"
        return Problem(cause, SEE_FOR_YOURSELF)

    def _definition(self, test: Ended, file: str, name: str) -> tuple[str, int]:
        places = [(file, test.line)] if test.line else list(self._places(test.defined))
        # A file of tests may be loaded by the one that was run.
        in_tests = [place for place in places if self._is_test_code(place[0])]
        for path, line in [*(place for place in places if place[0] == file), *in_tests]:
            return path, line
        symbols = self._index.files[file].symbols if file in self._index.files else []
        return file, next((s.line for s in symbols if s.test and s.name == name), 0)

    def _failed_at(self, test: Ended, path: str, start: int) -> int:
        """The test's own line, where the stack has it, says more than that of a helper."""
        lines = [line for file, line in self._places(test.failed) if file == path]
        return min((line for line in lines if line > start), default=lines[0] if lines else 0)

    def _is_test_code(self, path: str) -> bool:
        return path in self._index.files and self._index.files[path].test

    def _assertions(self, test: Ended, path: str) -> int | None:
        """None where a count of 0 may only mean that the test asserts by other means."""
        if test.assertions != 0:
            return test.assertions
        text = self._index.listing.text(path)
        return 0 if "expect(" in text and not _UNCOUNTED.search(text) else None

    def _places(self, frames: Sequence[str]) -> Iterator[tuple[str, int]]:
        for frame in frames:
            if found := _FRAME.search(plain(frame)):
                file = unquote(found["file"]) if found["url"] else found["file"]
                yield self._relative(file), int(found["line"])

    def _relative(self, file: str) -> str:
        return os.path.relpath(file, self._mirror) if file else ""

    def _refs(self, ids: Collection[str]) -> frozenset[Ref]:
        return frozenset(self._ref_of[name] for name in ids if name in self._ref_of)

    @cached_property
    def _ref_of(self) -> dict[str, Ref]:
        return {
            f"{key}.{number}": Ref(path, number)
            for path, facts in self._index.files.items()
            for key in [file_key(path)]
            for number in product_functions(facts)
        }
