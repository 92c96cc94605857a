"""Runs those of a brief's checks whose evidence is lacking."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from fidelity.check.match.corpus import Corpus
from fidelity.check.proof.attribution import Attribution
from fidelity.check.proof.dossier import Dossier
from fidelity.check.proof.freshness import Freshness
from fidelity.check.proof.testing import TestRun
from fidelity.check.proof.trials import Trials
from fidelity.check.request import Request
from fidelity.ledger.records import now
from fidelity.model.app import App
from fidelity.model.checks import SuiteResult
from fidelity.model.errors import CannotRunError
from fidelity.model.evidence import (
    Evidence,
    Observation,
    Outcome,
    Provenance,
    type_of,
)


def run_checks(
    corpus: Corpus,
    dossiers: Sequence[Dossier],
    freshness: Freshness,
    *,
    request: Request,
    app: App | None,
    all_tests: Callable[[], TestRun],
    narrate: Callable[[str], None],
) -> None:
    """A task's checks may build on one another, so they are run together or not at all."""
    wanted = [one for one in dossiers if request.fresh or _lacks_a_check(one)]
    asked = [(one, slot, check) for one in wanted for slot, check in one.checks.items()]
    if not asked:
        return
    from fidelity.evidence.collecting import observe
    from fidelity.evidence.collectors import suite_result
    from fidelity.evidence.collectors.scene import Scene

    if any(map(names_tests, wanted)):
        all_tests()  # Before the app takes a port that the tests may want.
    provenances: dict[int, Provenance] = {}

    def judge_tests(at: int, check: SuiteResult) -> Observation:
        dossier = asked[at][0]
        if check.command or check.report:
            results, provenances[at] = suite_result.collect(check, scene)
            attribution = Attribution(Trials(corpus, [results]))
        elif check.tests:
            attribution = all_tests().attribution
        elif dossier.subject:
            return dossier.evidence[dossier.tests_slot].observation
        else:
            problem = "the task's code is not known, so no test can be said to execute it"
            raise CannotRunError(problem, "Name the tests that prove it in `tests`.")
        return attribution.of_chosen(check.tests, dossier.subject).observation

    with ExitStack() as cleanup:
        scene = Scene(corpus.index.listing, cleanup, request.since)
        scene.briefs = frozenset(dossier.task.source.path for dossier in dossiers)
        seen = observe([check for *_, check in asked], app, scene, judge_tests, narrate)
    for at, (dossier, slot, check) in enumerate(asked):
        dossier.evidence[slot] = Evidence(
            type=type_of(check),
            purpose=slot[0],
            check=slot[1],
            observation=seen[at],
            provenance=provenances.get(at, Provenance.OBSERVED),
            collected=now(),
            code=freshness.of_check(type_of(check)),
        )


def _lacks_a_check(dossier: Dossier) -> bool:
    """One that failed is tried again: what it met may have been outside the code."""
    found = (dossier.evidence.get(slot) for slot in dossier.checks)
    is_bare = any(isinstance(c, SuiteResult) and not _chooses(c) for c in dossier.checks.values())
    return is_bare or any(not one or one.outcome is not Outcome.PASSED for one in found)


def _chooses(check: SuiteResult) -> bool:
    return bool(check.tests or check.command or check.report)


def names_tests(dossier: Dossier) -> bool:
    own = (check for check in dossier.checks.values() if isinstance(check, SuiteResult))
    return any(check.tests and not (check.command or check.report) for check in own)
