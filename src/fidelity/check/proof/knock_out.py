"""Blanks a task's code in a copy of the project, to see whether its tests notice."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from fidelity.check.proof.attribution import Shown
from fidelity.check.proof.subjects import Subject
from fidelity.check.proof.trials import Trial, Trials
from fidelity.code.linking import Ref
from fidelity.evidence.scratch import copy_project
from fidelity.evidence.suites.base import Blankable, Results, Status, Suite, Workshop
from fidelity.model.counting import counted
from fidelity.model.errors import CannotRunError
from fidelity.model.evidence import KnockOut, Observation, Outcome

# The few tests that are about a function nearly always notice, and the rest need not be run.
_FIRST_TRY = 5


class KnockingOut:
    def __init__(
        self, trials: Trials, suites: Sequence[Suite], workshop: Workshop, seconds: float
    ) -> None:
        self._trials = trials
        self._suites = suites
        self._workshop = replace(workshop, progress=lambda _: None)
        self._deadline = time.monotonic() + seconds
        self._copy: Path | CannotRunError | None = None
        self._passes_in_the_copy: dict[tuple[int, str], bool] = {}

    def all(
        self, tasks: Mapping[int, tuple[Subject, Shown]], narrate: Callable[[str], None]
    ) -> dict[int, Observation]:
        """Those with the fewest tests go first: they are the quickest, and the least sure."""
        seen: dict[int, Observation] = {}
        ordered = sorted(tasks.items(), key=lambda item: len(item[1][1].trials))
        firsts = {at: self._best_first(*task)[:_FIRST_TRY] for at, task in ordered}
        for at, (subject, shown) in ordered:
            narrate(f"Knocking out: {len(seen):,} of {counted(len(tasks), 'task')}")
            try:
                self._rehearse(trial for trials in firsts.values() for trial in trials)
                seen[at] = self._one(subject, shown)
            except CannotRunError as error:
                seen[at] = _noted(shown.observation, KnockOut.UNDECIDED, error.problem)
        return seen

    def _one(self, subject: Subject, shown: Shown) -> Observation:
        trials, was_entered = self._best_first(subject, shown), False
        if not subject.functions or len(trials) < len(shown.trials):
            why = "only functions in Python and JavaScript, under tests that Fidelity ran, can be"
            return _noted(shown.observation, KnockOut.NOT_POSSIBLE, why)
        for batch in filter(None, (trials[:_FIRST_TRY], trials[_FIRST_TRY:])):
            self._rehearse(batch)
            if not all(self._passes_in_the_copy[_name(trial)] for trial in batch):
                raise CannotRunError("its tests do not pass in a copy of the project")
            for results, asked in self._rerun(batch, subject.functions):
                for case in results.cases:
                    if case.status in (Status.FAILED, Status.BROKEN):
                        said = f"`{case.name}` fails without it"
                        return _noted(shown.observation, KnockOut.NOTICED, said)
                if sum(case.status is Status.PASSED for case in results.cases) < asked:
                    self._time_left()
                    said = "its tests no longer run to their end without it"
                    return _noted(shown.observation, KnockOut.NOTICED, said)
                was_entered |= any(subject.functions & (c.executed or set()) for c in results.cases)
        if not was_entered:
            raise CannotRunError("its tests did not run the copy's code")
        tests = (
            f"its {len(trials):,} tests still pass"
            if trials[1:]
            else f"`{trials[0].label}` still passes"
        )
        summary = f"{tests} with its code blanked out, which proves nothing about it"
        remedy = "Have a test assert what the code returns or changes."
        data = shown.observation.data | {"knock_out": str(KnockOut.UNNOTICED)}
        return Observation(Outcome.INCONCLUSIVE, summary, remedy, data)

    def _best_first(self, subject: Subject, shown: Shown) -> list[Trial]:
        usable = [
            trial
            for trial in shown.trials
            if trial.suite < len(self._suites) and isinstance(self._suites[trial.suite], Blankable)
        ]
        return sorted(usable, key=lambda t: not self._trials.is_aimed_at(t, subject.functions))

    def _rehearse(self, trials: Iterable[Trial]) -> None:
        """A test that fails in the copy as it is would seem to notice anything."""
        fresh = {_name(t): t for t in trials if _name(t) not in self._passes_in_the_copy}
        for suite in {suite for suite, _ in fresh}:
            own = [trial for trial in fresh.values() if trial.suite == suite]
            ((results, _),) = self._rerun(own, frozenset())
            self._time_left()
            passed = {case.id for case in results.cases if case.status is Status.PASSED}
            self._passes_in_the_copy |= {_name(t): t.case.id in passed for t in own}

    def _rerun(self, trials: Sequence[Trial], blanked: frozenset[Ref]) -> list[tuple[Results, int]]:
        """For each suite, its results and how many tests it was asked for."""
        by_suite = defaultdict(list)
        for trial in trials:
            by_suite[trial.suite].append(trial.case)
        done = []
        for number, cases in by_suite.items():
            suite, files = self._suites[number], self._workshop.index.files
            assert isinstance(suite, Blankable)
            own = [ref for ref in blanked if files[ref.path].language == suite.language]
            workshop = replace(self._workshop, seconds=self._time_left())
            results = suite.rerun(workshop, self._the_copy, cases, own)
            done.append((results, len({case.id for case in cases})))
        return done

    def _the_copy(self) -> Path:
        if self._copy is None:
            root = self._workshop.index.root
            self._copy = self._workshop.scratch / "knock-out" / (root.resolve().name or "project")
            try:
                copy_project(root, self._copy)
            except CannotRunError as error:
                self._copy = error
        if isinstance(self._copy, CannotRunError):
            raise self._copy
        return self._copy

    def _time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise CannotRunError("the time in `tests.knock_out_budget` ran out")
        return left


def _name(trial: Trial) -> tuple[int, str]:
    return trial.suite, trial.case.id


def _noted(seen: Observation, result: KnockOut, why: str) -> Observation:
    note = why if result is KnockOut.NOTICED else f"not knocked out: {why}"
    return replace(
        seen, summary=f"{seen.summary}; {note}", data=seen.data | {"knock_out": str(result)}
    )
