"""A deployed service's scorecards in the ledger. They form one series, through all its deploys."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import to_builtins

from fidelity.insight.outages import incidents_for
from fidelity.ledger import history
from fidelity.ledger.canonical import digest_of
from fidelity.ledger.checks import completed_in
from fidelity.ledger.records import EvidenceRecord, IncidentRecord, Record, ScorecardRecord, now
from fidelity.ledger.sql.store import SqlStore
from fidelity.ledger.store import Store
from fidelity.model.evidence import Evidence, Observation, Provenance, Purpose
from fidelity.ship.live.origins import origin_of


class Sighting(NamedTuple):
    """What was seen of the service as a whole. Any number of tasks may cite it."""

    record: EvidenceRecord
    data: Any


class Stored(NamedTuple):
    scorecard: ScorecardRecord
    incident: IncidentRecord | None


def series_of(store: Store, identities: Sequence[str], service: str, url: str) -> str:
    """A name is another service on another host. A project keeps it when it gains a remote."""
    host = origin.host if (origin := origin_of(url)) else url
    names = [digest_of([identity, "deployment", service, host])[:32] for identity in identities]
    return next((name for name in names if last_in(store, name)), names[0])


def last_in(store: Store, series: str) -> str | None:
    return next(
        (e.record.id for e in store.find(ScorecardRecord, {"series": series}, limit=1)), None
    )


def last_health_address(store: Store, identities: Sequence[str]) -> str | None:
    """Of what the project shipped last. It is to be shown, and never asked."""
    cards = (e.record for one in identities for e in completed_in(store, {"project_id": one}))
    for card in cards:
        if card.deployment and not card.deployment.revises:
            return card.deployment.url.removesuffix("/") + _health_path_of(store, card)
    return None


def _health_path_of(store: Store, card: ScorecardRecord) -> str:
    """The root, if the smoke test's evidence has been erased."""
    for seen in history.sightings_of(store, card):
        match seen.data:
            case {"observation": {"data": {"health_path": str(path)}}}:
                return path
    return "/"


def sighting(card: ScorecardRecord, kind: str, seen: Observation, collected: str = "") -> Sighting:
    evidence = Evidence(
        type=kind,
        purpose=Purpose.REQUIRED,
        check="",
        observation=seen,
        collected=collected or now(),
    )
    record = EvidenceRecord(
        scorecard=card.id,
        type=kind,
        provenance=Provenance.OBSERVED,
        collected=evidence.collected,
        tree=card.tree,
    )
    return Sighting(record, to_builtins(evidence))


def store_with_its_incident(
    store: Store, card: ScorecardRecord, parts: Sequence[Record], data: Mapping[str, Any]
) -> Stored:
    """Raises LedgerError, and stores nothing, unless it follows the last of its series."""
    # The service takes no incident from a caller. It adds this one itself.
    incidents = incidents_for(store, card) if isinstance(store, SqlStore) else []
    stored = [entry.record for entry in store.append([card, *parts, *incidents], data)]
    return Stored(
        next(one for one in stored if isinstance(one, ScorecardRecord)),
        next((one for one in stored if isinstance(one, IncidentRecord)), None),
    )
