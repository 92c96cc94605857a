"""What changed between two scorecards."""

from collections.abc import Iterator

from msgspec import Struct

from fidelity.ledger.history import Kept
from fidelity.ledger.pairing import pair
from fidelity.ledger.records import DeliverableRecord, ScorecardRecord, StoredDrift

_COMPARED = (
    "description",
    "details",
    "mark",
    "finding",
    "grade",
    "proposed",
    "implemented",
    "deployed",
)


class TaskChange(Struct, frozen=True):
    before: DeliverableRecord | None
    after: DeliverableRecord | None
    fields: tuple[str, ...] = ()
    """Those that differ, when the task is in both."""


class Difference(Struct, frozen=True, kw_only=True):
    before: Kept
    after: Kept
    tasks: tuple[TaskChange, ...]
    new_drift: tuple[StoredDrift, ...]
    gone_drift: tuple[StoredDrift, ...]


def between(before: Kept, after: Kept) -> Difference:
    old, new = before.scorecard.record, after.scorecard.record
    return Difference(
        before=before,
        after=after,
        tasks=tuple(_task_changes(before, after)),
        new_drift=_drift_only_in(new, old),
        gone_drift=_drift_only_in(old, new),
    )


def _task_changes(before: Kept, after: Kept) -> Iterator[TaskChange]:
    old, new = ([entry.record for entry in card.deliverables] for card in (before, after))
    pairs = pair(old, new)
    for at, was in enumerate(old):
        if at not in pairs:
            yield TaskChange(was, None)
            continue
        now = new[pairs[at]]
        if fields := tuple(f for f in _COMPARED if getattr(was, f) != getattr(now, f)):
            yield TaskChange(was, now, fields)
    paired = set(pairs.values())
    yield from (TaskChange(None, now) for at, now in enumerate(new) if at not in paired)


def _drift_only_in(one: ScorecardRecord, other: ScorecardRecord) -> tuple[StoredDrift, ...]:
    known = {(drift.kind, drift.name) for drift in other.scope_drift}
    return tuple(drift for drift in one.scope_drift if (drift.kind, drift.name) not in known)
