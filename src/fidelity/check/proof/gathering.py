"""Collects the evidence that deliverables lack."""

import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from fidelity.check.match.corpus import Corpus
from fidelity.check.proof.attribution import Shown
from fidelity.check.proof.checking import names_tests, run_checks
from fidelity.check.proof.dossier import Dossier
from fidelity.check.proof.freshness import Freshness
from fidelity.check.proof.testing import TestRun, warnings_about
from fidelity.check.request import Request
from fidelity.code.linking import Ref
from fidelity.evidence.scrubbing import scrubbed, secrets_in_the_environment
from fidelity.ledger.records import now
from fidelity.model.app import App
from fidelity.model.counting import agreeing, counted
from fidelity.model.evidence import (
    TESTS,
    Evidence,
    KnockOut,
    Observation,
    Outcome,
    Provenance,
    Purpose,
)
from fidelity.system.settings import Tests


class Gathering:
    def __init__(
        self,
        corpus: Corpus,
        dossiers: Sequence[Dossier],
        freshness: Freshness,
        settings: Tests,
        narrate: Callable[[str], None],
    ) -> None:
        self._corpus, self._dossiers, self._freshness = corpus, dossiers, freshness
        self._settings, self._narrate = settings, narrate
        self._whole_run: TestRun | None = None
        self._secrets = secrets_in_the_environment()
        self.warnings: list[str] = []

    def gather(self, request: Request, app: App | None) -> None:
        if request.reports:
            self._read(request.reports)
        if request.run:
            with tempfile.TemporaryDirectory(
                prefix="fidelity-", ignore_cleanup_errors=True
            ) as name:
                self._scratch = Path(name)
                self._test(request)
                run_checks(
                    self._corpus,
                    self._dossiers,
                    self._freshness,
                    request=request,
                    app=app,
                    all_tests=self._all_tests,
                    narrate=self._narrate,
                )
        said = (Observation(Outcome.NOT_RUN, warning) for warning in dict.fromkeys(self.warnings))
        self.warnings = [scrubbed(one, self._secrets).summary for one in said]

    def _read(self, files: Sequence[Path]) -> None:
        from fidelity.check.proof.handed_in import HandedIn

        reports = HandedIn(self._corpus, files)
        tested = {at: one for at, one in enumerate(self._dossiers) if one.subject}
        shown = {
            at: reports.attribution.of(d.subject, d.task.description) for at, d in tested.items()
        }
        self.warnings += warnings_about(reports.trials, shown.values(), self._functions)
        for at, dossier in tested.items():
            evidence = replace(self._evidence(dossier, shown[at]), provenance=reports.provenance)
            if reports.predates([*evidence.files, *evidence.test_files]):
                evidence = replace(evidence, stale=True, code="")
            earlier = dossier.evidence.get(dossier.tests_slot)
            if earlier and earlier.missed_a_knock_out and not earlier.stale:
                continue
            if _is_settled(evidence) or not _is_settled(earlier):
                dossier.evidence[dossier.tests_slot] = evidence

    def _test(self, request: Request) -> None:
        wanted = {at: d for at, d in enumerate(self._dossiers) if _lacks_tests(d, request)}
        if not wanted:
            return
        earlier = [dossier.evidence.get(dossier.tests_slot) for dossier in wanted.values()]
        known = [e.test_files for e in earlier if e and e.setting == self._freshness.setting]
        is_known = len(known) == len(earlier) and all(known) and not request.fresh
        is_known &= not any(e and e.observation.outcome is Outcome.NOT_RUN for e in earlier)
        run, shown = self._run(
            wanted, sorted({f for own in known for f in own}) if is_known else []
        )
        if is_known and not all(one.trials for one in shown.values()):
            run, shown = self._run(wanted, [])
        self.warnings += warnings_about(run.trials, shown.values(), self._functions)
        # Tests that once proved nothing are not believed again until they notice.
        doubted = [
            at
            for at, evidence in zip(wanted, earlier, strict=True)
            if request.knock_out or (evidence and evidence.missed_a_knock_out)
        ]
        if doubted:
            shown |= self._knocked_out(run, {at: shown[at] for at in doubted})
        unforeseen = run.trials.loaded - self._freshness.loading.by_any_test
        for at, dossier in wanted.items():
            dossier.evidence[dossier.tests_slot] = self._evidence(dossier, shown[at], unforeseen)

    @property
    def _functions(self) -> set[Ref]:
        return {ref for dossier in self._dossiers for ref in dossier.subject.functions}

    def _run(
        self, wanted: Mapping[int, Dossier], only: list[str]
    ) -> tuple[TestRun, dict[int, Shown]]:
        paths = {path for dossier in wanted.values() for path in dossier.subject.paths}
        if not only and any(map(names_tests, self._dossiers)):
            run = self._all_tests()
        else:
            run = TestRun(self._corpus, self._settings, self._scratch, self._narrate, paths, only)
        return run, {at: run.shown(d.subject, d.task.description) for at, d in wanted.items()}

    def _all_tests(self) -> TestRun:
        if self._whole_run is None:
            files = self._corpus.index.files
            paths = [path for path, facts in files.items() if any(s.test for s in facts.symbols)]
            self._whole_run = TestRun(
                self._corpus, self._settings, self._scratch, self._narrate, paths
            )
        return self._whole_run

    def _knocked_out(self, run: TestRun, shown: Mapping[int, Shown]) -> dict[int, Shown]:
        from fidelity.check.proof.knock_out import KnockingOut

        passing = {
            at: (subject, one)
            for at, one in shown.items()
            if one.observation.outcome is Outcome.PASSED
            and (subject := self._dossiers[at].subject).units
        }
        knocking = KnockingOut(
            run.trials, run.suites, run.workshop, self._settings.knock_out_budget
        )
        seen = knocking.all(passing, self._narrate)
        if left := [one for one in seen.values() if one.data["knock_out"] == KnockOut.UNDECIDED]:
            why = left[0].summary.rpartition("not knocked out: ")[2]
            were = agreeing(len(left), "was", "were")
            self.warnings.append(
                f"{len(left):,} of {counted(len(seen), 'task')} {were} not knocked out: {why}."
            )
        return {at: Shown(one, shown[at].trials) for at, one in seen.items()}

    def _evidence(self, dossier: Dossier, shown: Shown, loaded: Iterable[str] = ()) -> Evidence:
        ran = {ref.path for trial in shown.trials for ref in trial.executed or ()}
        tests = sorted({trial.path for trial in shown.trials} & self._corpus.index.files.keys())
        files = sorted(ran.union(dossier.subject.paths, tests, loaded))
        return Evidence(
            type=TESTS,
            purpose=Purpose.TESTS,
            check=dossier.tests_slot[1],
            observation=scrubbed(shown.observation, self._secrets),
            collected=now(),
            files=tuple(files),
            test_files=tuple(tests),
            setting=self._freshness.setting,
            code=self._freshness.of_tests(files),
        )


def _is_settled(evidence: Evidence | None) -> bool:
    return evidence is not None and evidence.outcome in (Outcome.PASSED, Outcome.FAILED)


def _lacks_tests(dossier: Dossier, request: Request) -> bool:
    if not dossier.subject:
        return False
    evidence = dossier.evidence.get(dossier.tests_slot)
    if (
        request.fresh
        or not evidence
        or evidence.stale
        or evidence.provenance is Provenance.REPORTED
    ):
        return True
    seen = evidence.observation
    was_knocked_out = evidence.knock_out not in (None, KnockOut.UNDECIDED)
    awaits_it = request.knock_out and bool(dossier.subject.units) and not was_knocked_out
    return seen.outcome is Outcome.NOT_RUN or (awaits_it and seen.outcome is Outcome.PASSED)
