"""Finds the source of a test from what its runner or report calls it."""

import re
from collections import defaultdict
from functools import cache, cached_property

from fidelity.check.match.cases import Cases
from fidelity.check.match.corpus import plain_name
from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.evidence.suites.base import Case

_LINES_OF_DECORATORS = 60
_PLACEHOLDER = r"%[sdifjoOp#$]|\$\{[^}]*\}|\$[\w.#]+"


class Sources:
    def __init__(self, index: CodeIndex, cases: Cases) -> None:
        self._index, self._cases = index, cases
        self._path = cache(self._project_path)

    def of(self, case: Case) -> Ref | None:
        path = case.path if case.path in self._index.files else self._path(case.path)
        symbol = self._index.symbol
        tests = self._cases.by_file.get(path or "", [])
        if case.line:
            around = [t for t in tests if symbol(t).line <= case.line <= symbol(t).end_line]
            below = [t for t in tests if 0 < symbol(t).line - case.line < _LINES_OF_DECORATORS]
            if found := around[-1:] or [t for t in below[:1] if symbol(t).name in case.name]:
                return found[0]
        bare = re.sub(r"\[.*\]$|\(.*\)$", "", case.name, flags=re.DOTALL)
        words = bare.split()
        for name in (" ".join(words[start:]) for start in range(len(words))):
            namesakes = self._by_name.get(plain_name(name), [])
            if namesakes := [test for test in namesakes if path in (None, test.path)]:
                return self._one_of(namesakes, words)
        fitting = [
            test
            for template, test in self._templates
            if path in (None, test.path) and template.search(case.name)
        ]
        return self._one_of(fitting, words) if fitting else None

    def _project_path(self, given: str) -> str | None:
        # A runner's paths need none of this, and the tests would wait for every format's reader.
        from fidelity.evidence.reports import project_path

        return project_path(self._index, given) if given else None

    def _one_of(self, namesakes: list[Ref], words: list[str]) -> Ref | None:
        """Told apart by their class, if they must be."""
        if len(namesakes) > 1:
            named = set(re.split(r"[\s.:]+", " ".join(words)))
            symbol = self._index.symbol
            namesakes = [
                t for t in namesakes if symbol(Ref(t.path, symbol(t).parent)).name in named
            ]
        return namesakes[0] if len(namesakes) == 1 else None

    @cached_property
    def _templates(self) -> list[tuple[re.Pattern[str], Ref]]:
        """Titles that a table fills in, such as `adds %d and $b`."""
        found = []
        for test in (test for own in self._cases.by_file.values() for test in own):
            parts = re.split(_PLACEHOLDER, self._index.symbol(test).name)
            if parts[1:] and "".join(parts).strip():
                # Each gap is taken as short as it can be, and only the last is ever retried.
                middle = "".join(f"(?>.*?{re.escape(part)})" for part in parts[1:-1])
                pattern = rf"(?s)(?:^| ){re.escape(parts[0])}{middle}.*{re.escape(parts[-1])}$"
                found.append((re.compile(pattern), test))
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[Ref]]:
        tests = defaultdict(list)
        for test in (test for own in self._cases.by_file.values() for test in own):
            tests[plain_name(self._index.symbol(test).name)].append(test)
        return tests
