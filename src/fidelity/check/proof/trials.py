"""Tests as they ran, each joined to its source."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from fidelity.check.match.cases import Cases
from fidelity.check.match.corpus import Corpus
from fidelity.check.proof.aims import Aims
from fidelity.check.proof.sources import Sources
from fidelity.code.linking import Ref
from fidelity.evidence.causes import outside_cause
from fidelity.evidence.suites.base import Case, Problem, Results, Status

_WRITE_IT = "Write that module, or mend the import."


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
        cases = Cases(corpus)
        self._sources = Sources(corpus.index, cases)
        self._asserts = cache(cases.asserts)
        self.problems = [
            replace(problem, remedy=_WRITE_IT)
            if self._lacks_its_own_module(problem.cause)
            else problem
            for one in results
            for problem in one.problems
        ]
        self.loaded = frozenset[str]().union(*(one.loaded for one in results))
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
            test = self._sources.of(case)
            asserts = self._asserts(test) if test else bool(case.assertions)
            trial = Trial(
                case=case, suite=suite, test=test, asserts=asserts, executed=case.executed
            )
            trials.append(trial)
        if (covered := results.covered) is None:
            return trials
        ran = [trial for trial in trials if trial.case.status is not Status.SKIPPED]
        skipped = [trial for trial in trials if trial.case.status is Status.SKIPPED]
        reached = [self._reached(trial, covered) for trial in ran]
        # What no test is seen to reach was still run by one, and here each of them is proof.
        rest = covered.difference(*reached) if all(trial.proves for trial in ran) else frozenset()
        # Reports call an expected failure skipped, though it ran.
        rest = rest.difference(*(self._reached(trial, covered) for trial in skipped))
        known = zip(ran, reached, strict=True)
        return skipped + [replace(t, executed=t.executed or own | rest) for t, own in known]

    def _reached(self, trial: Trial, covered: frozenset[Ref]) -> frozenset[Ref]:
        if trial.test:
            return covered & self.aims.reach(trial.test)
        return frozenset(() if trial.proves else self.aims.titled(trial.case.name, covered))

    def _lacks_its_own_module(self, message: str) -> bool:
        """One that was never written. Those that a build makes are the machine's fault."""
        found = re.search(r"No module named '([\w.]+)\.([A-Za-z]\w*)'", message)
        if not found or "pb2" in found[2]:
            return False
        package = f"/{found[1].replace('.', '/')}/"
        folders = {f"/{path}".rpartition("/")[0] + "/" for path in self.index.files}
        sources = (f"/{path}" for path in self.index.listing.roles)
        is_written = any(f"{package}{found[2]}" in path for path in sources)
        return not is_written and any(folder.endswith(package) for folder in folders)

    def _excused(self, case: Case) -> Case:
        """A test that failed for want of a package or a server says nothing about the code."""
        if case.status not in (Status.FAILED, Status.BROKEN):
            return case
        # A failed comparison may quote any message at all.
        compares = re.match(r"\W*(?:Assertion|assert\b|(?:Error: )?expect\()", case.message)
        is_ours = compares or self._lacks_its_own_module(case.message)
        if not is_ours and (cause := outside_cause(case.message)):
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
