"""The smoke test. A deploy that fails it is undone, and one that stays has its score measured."""

from collections.abc import Sequence

from msgspec.structs import replace

from fidelity.code.tree import tree_at
from fidelity.ledger.records import StoredShipment
from fidelity.model.clauses import sentence
from fidelity.model.counting import counted
from fidelity.model.errors import FidelityError, ShipError
from fidelity.model.shipping.shipment import Step, StepResult, StepStatus
from fidelity.ship.job import Job, passed
from fidelity.ship.live.scoring import measure
from fidelity.ship.live.smoke import Smoke, smoke_test
from fidelity.ship.provider import DeployState
from fidelity.ship.stages.releasing import awaited, logs_of, release_of, service_of


def smoke(job: Job) -> StepResult:
    progress = job.progress
    if progress.smoke_failure is None:
        waived = [one.id for one in job.subject.audit.rules if one.waiver]
        url = service_of(job).url
        seen = smoke_test(url, job.blueprint, progress.probes, job.say, waived=waived)
        if seen.passed:
            job.booted = True
            doubts = [sentence(one.summary) for one in seen.findings if not one.passed]
            count = counted(sum(one.passed for one in seen.findings), "test")
            summary = f"The live service passed {count}."
            return passed(Step.SMOKE, summary, [*doubts, *_measure(job, seen)])
        first, *others = sorted(
            (one for one in seen.findings if not one.passed), key=lambda one: not one.is_required
        )
        stays = progress.previous is None or not job.request.rolls_back
        notes = [
            *(sentence(one.summary) for one in others),
            *(_measure(job, seen) if stays else ()),
        ]
        failure = StepResult(
            step=Step.SMOKE,
            status=StepStatus.FAILED,
            kind=first.name,
            summary=sentence(first.summary),
            notes=tuple(notes),
            output=logs_of(job),
        )
        progress.smoke_failure = job.cleaned(failure)
        job.save()
    failure = progress.smoke_failure
    job.booted = failure.kind != "health"
    try:
        undone = _rolled_back(job)
    except ShipError as error:
        remedy = f"{error.remedy} `fidelity ship` tries the rollback again; --start-over does not."
        said = f"The rollback failed, so it may still be live: {error.problem}."
        return replace(failure, summary=f"{failure.summary} {said}", remedy=remedy.strip())
    job.is_over = True
    remedy = "Mend that, and ship again."
    return replace(failure, summary=f"{failure.summary} {undone}", remedy=remedy)


def _measure(job: Job, seen: Smoke) -> Sequence[str]:
    """Of whatever stays live. Gives notes, since a fault in measuring stops nothing."""
    try:
        if tree_at(job.subject.root) != job.verdict.tree:
            problem = "the project's files are no longer those that were deployed"
            raise ShipError("changed", problem, "Commit them, and ship again.")
        measured = measure(
            job.subject.root,
            service_of(job).url,
            seen,
            service=job.subject.name,
            commit=release_of(job).commit,
            specs=job.specs,
            organisation=job.request.organisation,
            may_write=job.provider.is_on_this_machine or job.policy.live_writes,
            shipment=StoredShipment(job.progress.id, job.verdict.scorecards[0].series),
            secrets=job.hidden,
            folder=job.subject.app.folder,
            say=job.say,
        )
    except FidelityError as error:
        return [f"The deployed score was not measured: {error}. {error.remedy}".strip()]
    job.measured = measured.scorecard
    return measured.notes


def _rolled_back(job: Job) -> str:
    progress, service = job.progress, service_of(job)
    if not job.request.rolls_back:
        return "It is still live, as was asked."
    if progress.previous is None:
        return "There is no earlier deploy to roll back to, so it is still live."
    if progress.before_rollback is None:
        progress.before_rollback = frozenset(one.id for one in job.provider.deploys(service))
        job.save()
    begun = job.provider.roll_back(service, progress.previous, progress.before_rollback)
    if (ended := awaited(job, begun, "Rolling back")).state is not DeployState.LIVE:
        progress.before_rollback = None
        job.save()
        raise ShipError("rollback", f"it ended as {ended.status}")
    return f"It was rolled back to commit {progress.previous.commit[:8]}."
