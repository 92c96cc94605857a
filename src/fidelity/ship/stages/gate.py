"""The gate, after a check of these files if the ledger has none that could open it."""

from contextlib import closing, suppress
from pathlib import Path

from fidelity.brief.load import TYPED
from fidelity.check import gate as claims
from fidelity.check.gate import Verdict
from fidelity.check.request import Recording, Request
from fidelity.check.run import check
from fidelity.insight.adaptive import learned_policy
from fidelity.ledger import history
from fidelity.ledger.checks import checks_in
from fidelity.ledger.opening import open_store
from fidelity.model.basis import BasisGrade
from fidelity.model.clauses import sentence
from fidelity.model.errors import LedgerError, NoLedgerError, ShipError
from fidelity.model.gate import Why
from fidelity.model.scorecard import Withheld
from fidelity.model.shipping.shipment import Step, StepResult, StepStatus
from fidelity.model.shipping.standing import why_it_may_go
from fidelity.ship.gate import OF_READINESS, decide, why, with_readiness
from fidelity.ship.job import Job, passed
from fidelity.system.checkout import checkout_of


def gate(job: Job) -> StepResult:
    job.specs = job.request.specs or job.subject.settings.spec or _last_briefs(job)
    verdict, notes = _decided(job), []
    is_ready = not any(one.kind in OF_READINESS for one in verdict.objections)
    if job.request.specs or _wants_a_check(verdict):
        if not job.request.is_dry:
            # For an app that cannot go anyway, a check that runs nothing gives the other reasons.
            _check(job, runs=is_ready)
            verdict = _decided(job, verdict)
            notes.append(f"`fidelity check{' --run' * is_ready}` was run first.")
        elif is_ready:
            _confirm_a_brief(job)
            job.verdict = verdict
            summary = sentence(why_it_may_go(verdict.apps[0]))
            summary += " The claims would be judged after `fidelity check --run`."
            return StepResult(step=Step.GATE, status=StepStatus.PLANNED, summary=summary)
    job.verdict, job.scorecard = verdict, next(iter(verdict.scorecards), None)
    notes += verdict.warnings
    if verdict.is_open:
        return passed(Step.GATE, why(verdict), notes)
    first, *others = verdict.objections
    return StepResult(
        step=Step.GATE,
        status=StepStatus.FAILED,
        kind=first.kind,
        summary=first.problem,
        remedy=first.remedy,
        notes=(*(f"{one.problem} {one.remedy}" for one in others), *notes),
    )


def _decided(job: Job, earlier: Verdict | None = None) -> Verdict:
    """The app is audited again only if its files have changed since the `earlier` verdict."""
    subject, organisation = job.subject, job.request.organisation
    with closing(open_store(organisation)) as store:
        verdict = claims.decide(subject.root, store)
        if earlier and earlier.tree != verdict.tree:
            return decide(subject.root, store, app=subject.app.name, organisation=organisation)
        policy = subject.settings.readiness
        return with_readiness(verdict, subject.root, store, [subject.app], policy, organisation)


def _wants_a_check(verdict: Verdict) -> bool:
    kinds = {one.kind for one in verdict.objections}
    was_run = any(card.runtime_evidence for card in verdict.scorecards)
    lacks_proof = not was_run and not kinds.isdisjoint({Why.GAP, Why.NOTHING_CHECKED})
    return Why.NO_SCORECARD in kinds or lacks_proof


def _check(job: Job, *, runs: bool) -> None:
    job.say("Checking the claims")
    recording = Recording(organisation=job.request.organisation)
    request = Request(
        project=job.subject.root,
        specs=job.specs,
        run=runs,
        recording=recording,
        learn=learned_policy,
    )
    if problem := check(request, narrate=job.say).keeping.problem:
        raise LedgerError(problem)


def _confirm_a_brief(job: Job) -> None:
    """By a check that runs and records nothing. Raises FidelityError."""
    reading = check(Request(project=job.subject.root, specs=job.specs))
    if isinstance(reading, Withheld):
        raise ShipError(Why.WITHHELD, "the basis would be WITHHELD", reading.basis.note or "")


def _last_briefs(job: Job) -> tuple[Path, ...]:
    """Those that a person named for the project's latest check."""
    root = job.subject.root
    with suppress(NoLedgerError), closing(open_store(job.request.organisation)) as store:
        for entry in checks_in(store, {"project_id": checkout_of(root).identities[0]}):
            card = entry.record
            if card.basis is not BasisGrade.MEASURED or card.basis_source == TYPED:
                break
            paths = dict.fromkeys(e.record.path for e in history.deliverables_in(store, card))
            files = ((root / path).resolve() for path in paths)
            return tuple(file for file in files if file.is_file() and file.is_relative_to(root))
    return ()
