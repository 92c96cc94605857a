"""Takes an app through the nine stages. The first failure stops it."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from msgspec.structs import replace

from fidelity.ledger.opening import open_store
from fidelity.ledger.records import ScorecardRecord
from fidelity.model.clauses import sentence
from fidelity.model.errors import FidelityError, LedgerError, ShipError
from fidelity.model.shipping.shipment import Step, StepResult, StepStatus
from fidelity.ship import checkpoints
from fidelity.ship.job import Job
from fidelity.ship.proposing import plans_of, proposal_of
from fidelity.ship.request import Person, Request, Shipment
from fidelity.ship.resuming import recall, take_up
from fidelity.ship.stages.gate import gate
from fidelity.ship.stages.preparing import build, preflight, secrets
from fidelity.ship.stages.releasing import ci, deploy, monitor, push
from fidelity.ship.stages.smoke import smoke
from fidelity.ship.subject import subject_of

_STAGES: dict[Step, Callable[[Job], StepResult]] = dict(
    zip(Step, (gate, preflight, secrets, build, push, deploy, monitor, smoke, ci), strict=True)
)
_ONLY_LOOK = (Step.GATE, Step.PREFLIGHT, Step.SECRETS)
"""A dry run has these too, and a resumed run has them again."""


def ship(request: Request, person: Person) -> Shipment:
    """Raises FidelityError if it cannot begin. A stage's failure is in the result."""
    subject = subject_of(request)
    with ExitStack() as cleanup:
        folder = tempfile.TemporaryDirectory(prefix="fidelity-", ignore_cleanup_errors=True)
        job = Job(request, subject, person, Path(cleanup.enter_context(folder)).resolve(), cleanup)
        if not request.is_dry:
            cleanup.enter_context(job.journal.alone())
            recall(job)
        results, warnings = _stages(job)
        if not request.is_dry and (job.is_over or results[-1].status is StepStatus.PASSED):
            job.journal.forget()
    progress = job.progress
    return Shipment(
        id=progress.id,
        app=subject.app.name,
        name=subject.name,
        provider=subject.host,
        is_dry=request.is_dry,
        steps=tuple(results),
        proposal=job.proposal,
        commit=progress.commit,
        url=progress.service.url if progress.service else None,
        scorecard=job.measured,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _stages(job: Job) -> tuple[list[StepResult], list[str]]:
    results: list[StepResult] = []
    warnings = []
    for step in Step:
        if any(one.status.stops_the_run for one in results):
            result = StepResult(step=step, status=StepStatus.NOT_REACHED)
        else:
            job.booted = None
            result = job.cleaned(_attempted(job, step))
            is_new = not job.request.is_dry and not result.is_resumed
            if is_new and (problem := checkpoints.record(job, result)):
                warnings.append(job.clean(problem))
        results.append(result)
        job.person.show(result)
    return results, warnings


def _attempted(job: Job, step: Step) -> StepResult:
    try:
        if step in _ONLY_LOOK:
            return _STAGES[step](job)
        return _planned(job, step) if job.request.is_dry else _performed(job, step)
    except FidelityError as error:
        kind, output = (error.kind, error.output) if isinstance(error, ShipError) else ("error", "")
        return StepResult(
            step=step,
            status=StepStatus.FAILED,
            kind=kind,
            summary=sentence(str(error)),
            remedy=error.remedy,
            output=output,
        )


def _planned(job: Job, step: Step) -> StepResult:
    job.proposal = job.proposal or proposal_of(job)
    summary = f"It would {'; '.join(plans_of(job)[step])}."
    return StepResult(step=step, status=StepStatus.PLANNED, summary=summary)


def _performed(job: Job, step: Step) -> StepResult:
    if step is Step.BUILD:
        take_up(job)
    progress = job.progress
    if earlier := progress.done.get(step):
        if step is Step.SMOKE:
            _recall_the_score(job)
        return replace(earlier, is_resumed=True)
    if step is not Step.BUILD and job.proposal is None:
        job.proposal = proposal_of(job)
        if not job.person.agrees(job.proposal):
            summary = "This needs a yes."
            remedy = "Run it again, and answer yes at a terminal or give --yes."
            return StepResult(step=step, status=StepStatus.DECLINED, summary=summary, remedy=remedy)
    result = _STAGES[step](job)
    if result.status is StepStatus.PASSED:
        progress.done[step] = job.cleaned(result)
        progress.scorecard = job.measured.id if job.measured else None
        job.save()
    return result


def _recall_the_score(job: Job) -> None:
    if name := job.progress.scorecard:
        with suppress(LedgerError), closing(open_store(job.request.organisation)) as store:
            for entry in store.find(ScorecardRecord, {"id": name}):
                job.measured = entry.record
