"""Measures the deployed score at a service that has just been deployed, and records it."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from fidelity.check.as_records import deliverable_records, scorecard_record
from fidelity.check.asks.reading import read_task
from fidelity.check.plan_lock import Locks
from fidelity.check.regrading import with_its_scores
from fidelity.check.request import Recording, Request, When
from fidelity.check.run import check
from fidelity.code.files import Listing
from fidelity.code.tree import digests_of, tree_of
from fidelity.evidence.scrubbing import scrubbed, secrets_in_the_environment
from fidelity.insight.adaptive import learned_policy
from fidelity.ledger.opening import open_store
from fidelity.ledger.records import (
    DeliverableRecord,
    Record,
    ScorecardRecord,
    StoredDeployment,
    StoredOutage,
    StoredShipment,
)
from fidelity.ledger.store import Access, Store
from fidelity.model.brief import TaskType
from fidelity.model.deliverable import Deliverable
from fidelity.model.errors import LedgerError
from fidelity.model.evidence import Observation, Outcome
from fidelity.model.finding import FOUND, Finding
from fidelity.model.scorecard import Scorecard
from fidelity.ship.live import deployments
from fidelity.ship.live.checking import LiveChecks, lies_in
from fidelity.ship.live.findings import Smoke
from fidelity.ship.live.revising import SMOKE_TEST, refuted
from fidelity.system.checkout import checkout_of

_SERVED = (TaskType.ENDPOINT, TaskType.UI, TaskType.FULL_STACK)


class Measured(Struct, frozen=True, kw_only=True):
    scorecard: ScorecardRecord
    """As the ledger has it."""
    notes: tuple[str, ...]


def measure(
    project: Path,
    url: str,
    smoke: Smoke,
    *,
    service: str,
    commit: str,
    specs: Sequence[Path],
    organisation: str | None,
    may_write: bool,
    say: Callable[[str], None],
    folder: str = "",
    shipment: StoredShipment | None = None,
    secrets: Collection[str] = (),
) -> Measured:
    """The project's files must be those that were deployed. Raises FidelityError.

    `folder` is the app's, from the project's. Tasks whose code lies outside do not need it.
    """
    listing, checkout = Listing(project), checkout_of(project)
    tree = tree_of(digests_of(listing))
    live = LiveChecks(
        url, say, may_write=may_write, is_down=smoke.is_down, secrets=secrets, folder=folder
    )
    recording = Recording(when=When.NEVER, organisation=organisation)
    reading = check(
        Request(
            project=project,
            specs=tuple(specs),
            elsewhere=live,
            recording=recording,
            learn=learned_policy,
        )
    )
    card = scorecard_record(reading, Locks(reading.plan), checkout, tree, recording)
    card = replace(card, commit=commit or card.commit, warnings=(*card.warnings, *live.notes))
    seen = _observation_of(smoke, secrets)
    sighting = deployments.sighting(card, SMOKE_TEST, seen)
    parts: list[Record] = []
    data: dict[str, Any] = {}
    deliverables: Sequence[Deliverable] = ()
    if isinstance(reading, Scorecard):
        deliverables, (parts, data) = (
            reading.deliverables,
            deliverable_records(reading, card, listing),
        )
    tasks = [part for part in parts if isinstance(part, DeliverableRecord)]
    for at, one in enumerate(deliverables):
        is_asked = (one.task.source, one.task.key) in live.asking_the_service
        tasks[at] = replace(tasks[at], needs_service=is_asked or _runs_in(folder, one))
        if smoke.is_down and tasks[at].needs_service:
            tasks[at] = refuted(tasks[at], card, sighting.record.id, seen.summary)
        elif tasks[at].needs_service and (fault := _broken_route(one, smoke)):
            reason = _scrubbed(Observation(Outcome.FAILED, fault), secrets).summary
            tasks[at] = refuted(tasks[at], card, sighting.record.id, reason)
    since = sighting.record.collected
    outage = StoredOutage(target=SMOKE_TEST, type=SMOKE_TEST, summary=seen.summary, since=since)
    deployment = StoredDeployment(
        service=service,
        url=url,
        when_up=card.deployed,
        outages=(outage,) if smoke.is_down else (),
        shipment=shipment,
    )
    card = replace(card, deployment=deployment)
    card = with_its_scores(card, tasks) if smoke.is_down or smoke.broken_paths else card
    parts = [*tasks, *(p for p in parts if not isinstance(p, DeliverableRecord)), sighting.record]
    with closing(open_store(organisation, Access.CREATE)) as store:
        card = replace(card, series=deployments.series_of(store, checkout.identities, service, url))
        stored = _store(store, card, parts, data | {sighting.record.id: sighting.data})
    notes = [*live.notes]
    if (stored.deployed or 0) < (card.deployed or 0):
        notes.append("The ledger's service took less of the evidence: that needs an `observe` key.")
    return Measured(scorecard=stored, notes=tuple(notes))


def _store(
    store: Store, card: ScorecardRecord, parts: Sequence[Record], data: dict[str, Any]
) -> ScorecardRecord:
    """The health watch may add to the series at the same moment."""
    while True:
        card = replace(card, previous_scorecard=deployments.last_in(store, card.series))
        try:
            return deployments.store_with_its_incident(store, card, parts, data).scorecard
        except LedgerError:
            if stored := store.find(ScorecardRecord, {"id": card.id}):
                return stored[0].record  # Only the reply was lost.
            if deployments.last_in(store, card.series) == card.previous_scorecard:
                raise


def _observation_of(smoke: Smoke, secrets: Collection[str]) -> Observation:
    failed = [one.summary for one in smoke.findings if one.is_required and not one.passed]
    summary = f"the smoke test failed: {'; '.join(failed)}" if failed else "the smoke test passed"
    outcome = Outcome.PASSED if smoke.passed else Outcome.FAILED
    data = {"findings": to_builtins(smoke.findings), "health_path": smoke.health_path}
    return _scrubbed(Observation(outcome, summary, data=data), secrets)


def _scrubbed(seen: Observation, secrets: Collection[str]) -> Observation:
    return scrubbed(seen, {*secrets, *secrets_in_the_environment()})


def _runs_in(folder: str, one: Deliverable) -> bool:
    """Documents, tests, settings and migrations are as good while the service is down."""
    judgement = one.judgement
    if judgement.only_a_file or judgement.finding is Finding.NOT_CODE:
        return False
    if lies_in(folder, judgement) is False:
        return False
    is_found_logic = one.task_type is TaskType.LOGIC and judgement.finding in FOUND
    return one.task_type in _SERVED or is_found_logic


def _broken_route(one: Deliverable, smoke: Smoke) -> str:
    """That a route answers does not show that it works. That it fails shows that it does not."""
    broken = {path.rstrip("/"): fault for path, fault in smoke.broken_paths.items()}
    clauses = read_task(one.task).clauses if broken else ()
    routes = (route for clause in clauses for route in clause.routes if route.method == "GET")
    return next(filter(None, (broken.get(route.path.rstrip("/")) for route in routes)), "")
