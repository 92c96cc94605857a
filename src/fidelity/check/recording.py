"""Puts a reading into the ledger. A ledger that cannot be used never costs the report."""

from collections.abc import Mapping
from functools import cached_property
from typing import Protocol

from msgspec.structs import replace

from fidelity.check.as_records import deliverable_records, scorecard_record
from fidelity.check.earlier import earlier_evidence
from fidelity.check.plan_lock import CurrentPlan, Locks, stored_policy
from fidelity.check.request import Recording, When
from fidelity.check.standing_policy import settled
from fidelity.code.files import Listing
from fidelity.code.tree import tree_of
from fidelity.ledger import canonical, policy
from fidelity.ledger.opening import open_store
from fidelity.ledger.records import Record, ScorecardRecord, holder_of
from fidelity.ledger.store import Access, Store
from fidelity.model.brief import Brief
from fidelity.model.errors import LedgerError, NoLedgerError
from fidelity.model.evidence import Earlier
from fidelity.model.plan import Plan
from fidelity.model.scorecard import Keeping, Reading, Scorecard
from fidelity.system.checkout import checkout_of
from fidelity.system.settings import Settings

# Scorecards that agree in these have the very same deliverables and evidence.
_SAME_INPUT = ("tree", "verdicts", "plan_hash", "basis_source", "since", "version")


class Files(Protocol):
    """What is recorded of a `CodeIndex`."""

    listing: Listing

    @property
    def digests(self) -> Mapping[str, str]: ...


class Keeper:
    """One check's dealings with the ledger."""

    def __init__(self, index: Files, recording: Recording) -> None:
        self._index, self._recording = index, recording
        self._writes = recording.when is not When.NEVER
        self._checkout = checkout_of(index.listing.root)
        self._plan: CurrentPlan | None = None
        self._standing = policy.USUAL
        self._store: Store | LedgerError
        try:
            access = Access.CREATE if self._writes else Access.READ
            self._store = open_store(recording.organisation, access)
        except LedgerError as error:
            self._store = error

    def recall(self, brief: Brief, settings: Settings) -> tuple[Earlier, Settings]:
        """Earlier evidence, and the settings under the organisation's policy."""
        try:
            store = self._opened()
            found = earlier_evidence(store, self._checkout.identities[0], brief.source)
            self._standing = policy.of_organisation(store)
        except LedgerError as error:
            self.close()
            self._store = error  # Not to wait for it a second time.
            found = {}
        return found, settled(settings, self._standing)

    def prepare(self, brief: Brief | None, settings: Settings) -> None:
        """With time to spare, do the part of `keep` that needs no reading."""
        if self._writes:
            canonical.prepare()
            _ = self._tree
        self._plan = self._plan_of(brief, settings)

    def keep(
        self, reading: Reading, brief: Brief | None, settings: Settings, tree: str | None
    ) -> Reading:
        """The reading, with how its plan has changed and what became of it."""
        index, recording, keeping = self._index, self._recording, Keeping()
        if isinstance(reading, Scorecard):
            plan = self._plan or self._plan_of(brief, settings)
        else:
            plan = self._plan_of(None, settings)
        locks = Locks(Plan(hash=plan.hash))
        try:
            store = self._opened()
            locks = plan.against(store, self._checkout, accept=recording.accept_plan)
            if self._writes:
                tree = tree or self._tree
                record = scorecard_record(reading, locks, self._checkout, tree, recording)
                keeping = Keeping(_append(store, record, reading, locks, index, recording.when))
        except NoLedgerError:
            pass  # Nothing is locked, and nothing was to be recorded.
        except LedgerError as error:
            lost = "This check was not recorded" if self._writes else "The ledger could not be read"
            keeping = Keeping(problem=f"{lost}: {error}. {error.remedy}".strip())
            locks = Locks(locks.plan and replace(locks.plan, accepted=False))
        warnings = (*filter(None, [keeping.problem]), *reading.warnings)
        if isinstance(reading, Scorecard):
            return replace(reading, plan=locks.plan, keeping=keeping, warnings=warnings)
        gone = sorted({change.path for change in (locks.plan.changes if locks.plan else ())})
        missed = (f"The plan that was locked in {path} is gone from there." for path in gone)
        return replace(reading, keeping=keeping, warnings=(*warnings, *missed))

    def close(self) -> None:
        """It connects again when it is next used."""
        if not isinstance(self._store, LedgerError):
            self._store.close()

    @cached_property
    def _tree(self) -> str:
        return tree_of(self._index.digests)

    def _plan_of(self, brief: Brief | None, settings: Settings) -> CurrentPlan:
        settings = settled(settings, self._standing)
        in_force = stored_policy(settings.scoring, settings.gate)
        return CurrentPlan(self._index.listing.root, brief, in_force)

    def _opened(self) -> Store:
        if isinstance(self._store, LedgerError):
            raise self._store
        return self._store


def _append(
    store: Store,
    record: ScorecardRecord,
    reading: Reading,
    locks: Locks,
    index: Files,
    when: When,
) -> str | None:
    """The scorecard's id; None if it was not worth recording."""
    found = store.find(ScorecardRecord, {"series": record.series}, limit=1)
    last = found[0].record if found and found[0].intact else None
    if when is When.ON_CHANGE and last and last.verdicts == record.verdicts and not locks.new:
        return None
    parts: list[Record] = []
    data: dict[str, object] = {}
    if _plan_is_in_the_tree(reading, index) and (holder := _holder_to_share(store, last, record)):
        record = replace(record, deliverables_of=holder)
    elif isinstance(reading, Scorecard):
        parts, data = deliverable_records(reading, record, index.listing)
    store.append([record, *parts, *locks.new], data)
    return record.id


def _plan_is_in_the_tree(reading: Reading, index: Files) -> bool:
    tasks = reading.deliverables if isinstance(reading, Scorecard) else ()
    return bool(tasks) and all(one.task.source.path in index.listing.roles for one in tasks)


def _holder_to_share(
    store: Store, last: ScorecardRecord | None, record: ScorecardRecord
) -> str | None:
    if last is None or any(getattr(last, name) != getattr(record, name) for name in _SAME_INPUT):
        return None
    if last.deliverables_of and not store.find(ScorecardRecord, {"id": last.deliverables_of}):
        return None  # Archived.
    return holder_of(last)
