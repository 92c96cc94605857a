"""What the tests that ran show about one task."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from fidelity.check.proof.subjects import Subject, Unit
from fidelity.check.proof.trials import Trial, Trials
from fidelity.code.facts import CALLABLE
from fidelity.code.linking import Ref
from fidelity.evidence.suites.base import Status
from fidelity.model.counting import agreeing
from fidelity.model.evidence import Observation, Outcome

_LISTED = 20
_MEANT_TO_FAIL = re.compile(r"(?i)\b(?:must|should|to|they) fail\b|\bfailing\b")


class Shown(NamedTuple):
    observation: Observation
    trials: Sequence[Trial] = ()
    """Those that it rests on."""


class Attribution:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._index = trials.index

    def of(self, subject: Subject, description: str) -> Shown:
        if subject.tests:
            own = [trial for trial in self._trials.all if trial.test in subject.tests]
            shown = self._counted(own, "of its own")
            if shown.observation.tests_failed and _MEANT_TO_FAIL.search(description):
                return _open("its tests fail, as the task says that they may", "", own)
            return shown
        functions = subject.functions
        by_unit = [self._using(unit) for unit in subject.units]
        using = _distinct(trial for found in by_unit for own in found.values() for trial in own)
        failing = [trial for trial in self._trials.all if trial.target in functions]
        passing = [trial for trial in using if trial.proves]
        lacking = [ref for found in by_unit for ref in _lacking(found, failing)]
        if failing:
            # Tests that only pass through it must not outvote one that is about it.
            aimed = [trial for trial in passing if self._trials.is_aimed_at(trial, functions)]
            if not lacking or len(failing) >= len(aimed):
                return _failure(failing, aimed, "aimed at it")
        if not lacking:
            return _success(passing, "that execute it")
        return self._not_shown(lacking, using)

    def of_chosen(self, patterns: Sequence[str], subject: Subject) -> Shown:
        """A person has said which tests prove the task, so each of their failures counts."""
        trials = self._trials.all
        for pattern in patterns:
            if not any(_is_called(trial, pattern) for trial in trials):
                return self._not_run() or _open(
                    f"no test is called `{pattern}`", "Correct `tests`."
                )
        chosen = [t for t in trials if not patterns or any(_is_called(t, p) for p in patterns)]
        # A report may be of code that is not read, whose assertions cannot be counted.
        shown = self._counted(chosen, "that the check names", trusts_unknown=True)
        is_known = subject.functions and all(trial.executed is not None for trial in chosen)
        runs_it = any(subject.functions & (trial.executed or set()) for trial in shown.trials)
        if shown.observation.outcome is Outcome.PASSED and is_known and not runs_it:
            summary = f"the tests pass, and never execute {self._names(subject.functions)}"
            return _open(summary, "Name tests that do.", chosen)
        return shown

    def _counted(self, trials: list[Trial], which: str, *, trusts_unknown: bool = False) -> Shown:
        passed = [trial for trial in trials if trial.case.status is Status.PASSED]
        passing = [t for t in passed if t.asserts or (trusts_unknown and not t.test)]
        if failing := [trial for trial in trials if trial.case.status is Status.FAILED]:
            return _failure(failing, passing, which)
        if passing and not any(trial.case.status is Status.BROKEN for trial in trials):
            return _success(passing, which)
        why = "assert nothing" if passed else "were skipped, or not run"
        return self._not_run() or _open(f"the tests {which} {why}", "Mend them.", trials)

    def _using(self, unit: Unit) -> dict[Ref, list[Trial]]:
        executing = self._trials.executing
        found = {function: executing.get(function, []) for function in unit.functions}
        named_by = self._trials.aims.named_by
        for ref in unit.data:
            # Only by a test's own hand: a function that names it need not have come that far.
            found[ref] = [t for t in self._trials.all if t.test and ref in named_by(t.test)]
        return found

    def _not_shown(self, lacking: Sequence[Ref], using: Sequence[Trial]) -> Shown:
        names = self._names(lacking)
        near = _distinct(t for ref in lacking for t in self._trials.executing.get(ref, ()))
        write = f"Write a test that calls {names} and asserts the result."
        if idle := [trial for trial in near if trial.case.status is Status.PASSED]:
            summary = f"`{idle[0].label}` executes {names}, and asserts nothing that can fail"
            return _open(summary, "Have it assert the result.", using)
        if failed := [trial for trial in near if trial.case.status is Status.FAILED]:
            summary = f"only tests that fail elsewhere execute {names}, such as `{failed[0].label}`"
            return _open(summary, "Mend those, or write one for it.", using)
        if blocked := self._not_run():
            return Shown(blocked.observation, using)
        if self._trials.all and all(trial.executed is None for trial in self._trials.all):
            remedy = "Give a coverage report too: --report FILE."
            return _open("the tests ran, and nothing says what they executed", remedy)
        if not any(self._index.symbol(ref).kind in CALLABLE for ref in lacking):
            remedy = "Have a test use it by name, or give the task a check."
            return _open(f"{names} has no function for a test to execute", remedy, using)
        return _open(f"no test executes {names}", write, using)

    def _not_run(self) -> Shown | None:
        for problem in self._trials.problems[:1]:
            return Shown(Observation(Outcome.NOT_RUN, problem.cause, problem.remedy))
        return None

    def _names(self, refs: Iterable[Ref]) -> str:
        index = self._index
        names = [index.symbol(ref).name or str(index.location(ref)) for ref in sorted(refs)]
        more = f" and {len(names) - 2:,} more" if len(names) > 2 else ""
        return (", " if more else " or ").join(f"`{name}`" for name in names[:2]) + more


def _lacking(using: dict[Ref, list[Trial]], failing: Sequence[Trial]) -> list[Ref]:
    """Nothing if at least half of a unit is put to the test; else the rest of it."""
    aimed_at = {trial.target for trial in failing}
    rest = [
        ref for ref, own in using.items() if ref not in aimed_at and not any(t.proves for t in own)
    ]
    return rest if 2 * len(rest) > len(using) else []


def _success(passing: Sequence[Trial], which: str) -> Shown:
    lone = f"`{passing[0].label}` passes" + (", and executes it" if "execute" in which else "")
    summary = f"{len(passing):,} tests {which} pass" if len(passing) > 1 else lone
    seen = Observation(Outcome.PASSED, summary, "", _data(passing), tests_passed=len(passing))
    return Shown(seen, passing)


def _failure(failing: Sequence[Trial], passing: Sequence[Trial], which: str) -> Shown:
    first, trials = failing[0], [*failing, *passing]
    said = first.case.message.strip().partition("\n")[0]
    fail = agreeing(len(failing), "fails", "fail")
    tally = f"{len(failing):,} of {len(trials):,} tests {which} {fail}. " if len(trials) > 1 else ""
    summary = f"{tally}`{first.label}` fails" + (f": {said}" if said else "")
    remedy = "Make the failing tests pass, or take back the claim."
    seen = Observation(Outcome.FAILED, summary, remedy, _data(trials), len(passing), len(failing))
    return Shown(seen, trials)


def _open(summary: str, remedy: str, trials: Sequence[Trial] = ()) -> Shown:
    return Shown(Observation(Outcome.INCONCLUSIVE, summary, remedy, _data(trials)), trials)


def _data(trials: Sequence[Trial]) -> dict[str, object]:
    tests = [
        {
            "name": trial.case.name,
            "path": trial.path,
            "line": trial.case.failed_at or trial.case.line,
            "status": str(trial.case.status),
            "message": trial.case.message,
        }
        for trial in trials[:_LISTED]
    ]
    return {"tests": tests}


def _distinct(trials: Iterable[Trial]) -> list[Trial]:
    found = {id(trial): trial for trial in trials}.values()
    return sorted(found, key=lambda trial: (trial.path, trial.case.line, trial.case.name))


def _is_called(trial: Trial, pattern: str) -> bool:
    """By its name, its file or folder, or `file::name`; `*` stands for anything."""
    name = trial.case.name
    bare = re.sub(r"\[.*\]$", "", name)
    spellings = {name, bare, bare.rpartition(" ")[2], trial.path, trial.case.id}
    spellings |= {f"{trial.path}::{one.replace(' ', '::')}" for one in (name, bare)}
    within = trial.path.startswith(f"{pattern.rstrip('/')}/") or name.endswith(f" {pattern}")
    return within or pattern in spellings or any(fnmatchcase(one, pattern) for one in spellings)
