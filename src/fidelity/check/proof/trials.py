"""Tests as they ran, each joined to its source."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from msgspec import Struct
from msgspec.structs import replace

from fidelity.check.match.cases import Cases
from fidelity.check.match.corpus import Corpus, plain_name
from fidelity.check.proof.aims import Aims
from fidelity.code.linking import Ref
from fidelity.evidence.causes import outside_cause
from fidelity.evidence.reports import project_path
from fidelity.evidence.suites.base import Case, Problem, Results, Status

_LINES_OF_DECORATORS = 60


class Trial(Struct, frozen=True, kw_only=True):
    case: Case
    suite: int
    """Which of the results it is from."""
    test: Ref | None
    asserts: bool
    executed: frozenset[Ref] | None
    target: Ref | None = None
    """For a test that failed, the function that it is aimed at."""

    @property
    def proves(self) -> bool:
        return self.case.status is Status.PASSED and self.asserts

    @property
    def path(self) -> str:
        return self.test.path if self.test else self.case.path

    @property
    def label(self) -> str:
        return self.case.name if len(self.case.name) < 80 else f"...{self.case.name[-77:]}"


class Trials:
    def __init__(self, corpus: Corpus, results: Sequence[Results]) -> None:
        self.index = corpus.index
        self.aims = Aims(corpus.index)
        self._cases = Cases(corpus)
        self._asserts = cache(self._cases.asserts)
        self._path = cache(lambda given: project_path(self.index, given) if given else None)
        self.problems = [problem for one in results for problem in one.problems]
        trials = [trial for at, one in enumerate(results) for trial in self._trials(at, one)]
        self.all = self._with_targets(trials)
        self.executing: dict[Ref, list[Trial]] = defaultdict(list)
        for trial in self.all:
            for function in trial.executed or ():
                self.executing[function].append(trial)

    def is_aimed_at(self, trial: Trial, functions: frozenset[Ref]) -> bool:
        direct = self.aims.direct(trial.test, trial.executed) if trial.test else {}
        return not functions.isdisjoint(direct) or bool(
            self.aims.titled(trial.case.name, functions)
        )

    def _trials(self, suite: int, results: Results) -> list[Trial]:
        trials = []
        for case in map(self._excused, results.cases):
            test = self._source_of(case)
            asserts = self._asserts(test) if test else bool(case.assertions)
            trial = Trial(
                case=case, suite=suite, test=test, asserts=asserts, executed=case.executed
            )
            trials.append(trial)
        if (covered := results.covered) is None:
            return trials
        ran = [trial for trial in trials if trial.case.status is not Status.SKIPPED]
        reached = [covered & self.aims.reach(t.test) if t.test else frozenset() for t in ran]
        # What no test is seen to reach was still run by one, and here each of them is proof.
        rest = covered.difference(*reached) if all(trial.proves for trial in ran) else frozenset()
        skipped = [trial for trial in trials if trial.case.status is Status.SKIPPED]
        known = zip(ran, reached, strict=True)
        return skipped + [replace(t, executed=t.executed or own | rest) for t, own in known]

    def _excused(self, case: Case) -> Case:
        """A test that failed for want of a package or a server says nothing about the code."""
        if case.status not in (Status.FAILED, Status.BROKEN):
            return case
        # A failed comparison may quote any message at all.
        compares = re.match(r"\W*(?:Assertion|assert\b|(?:Error: )?expect\()", case.message)
        if not compares and (cause := outside_cause(case.message)):
            self.problems.append(Problem(f"a test could not run: {cause.problem}", cause.remedy))
            return replace(case, status=Status.BROKEN)
        if case.status is Status.BROKEN:
            said = case.message.strip().partition("\n")[0]
            self.problems.append(Problem(f"a test's set-up failed: {said}", "Mend that."))
        return case

    def _with_targets(self, trials: list[Trial]) -> list[Trial]:
        if not any(trial.case.status is Status.FAILED for trial in trials):
            return trials
        passing = {t.test: t.executed for t in trials if t.proves and t.test}
        sound = {ref for test, ran in passing.items() for ref in self.aims.direct(test, ran)}
        return [
            replace(
                t, target=self.aims.target(t.test, t.case.name, t.case.failed_at, t.executed, sound)
            )
            if t.case.status is Status.FAILED
            else t
            for t in trials
        ]

    def _source_of(self, case: Case) -> Ref | None:
        path = case.path if case.path in self.index.files else self._path(case.path)
        symbol = self.index.symbol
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
        return None

    def _one_of(self, namesakes: list[Ref], words: list[str]) -> Ref | None:
        """Told apart by their class, if they must be."""
        if len(namesakes) > 1:
            named = set(re.split(r"[\s.:]+", " ".join(words)))
            symbol = self.index.symbol
            namesakes = [
                t for t in namesakes if symbol(Ref(t.path, symbol(t).parent)).name in named
            ]
        return namesakes[0] if len(namesakes) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[Ref]]:
        tests = defaultdict(list)
        for test in (test for own in self._cases.by_file.values() for test in own):
            tests[plain_name(self.index.symbol(test).name)].append(test)
        return tests
