"""Puts trials into the ledger. They lock no plan, and a ledger that fails never costs the table."""

from contextlib import closing, suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from fidelity import __version__
from fidelity.agents.comparing.start import Start
from fidelity.check.as_records import deliverable_records, scorecard_record
from fidelity.check.plan_lock import CurrentPlan, Locks, stored_policy
from fidelity.check.request import Recording
from fidelity.code.files import Listing
from fidelity.code.tree import digests_of, tree_of
from fidelity.ledger import canonical, trials
from fidelity.ledger.opening import open_store
from fidelity.ledger.records import (
    DeliverableRecord,
    Record,
    ScorecardRecord,
    Status,
    StoredTrial,
    now,
)
from fidelity.ledger.store import Access
from fidelity.model.basis import basis_of
from fidelity.model.counting import agreeing, counted
from fidelity.model.errors import LedgerError, StoredAlreadyError
from fidelity.model.plan import Plan
from fidelity.model.scorecard import Scorecard


class Records(NamedTuple):
    card: ScorecardRecord
    parts: list[Record]
    data: dict[str, Any]


def of_a_reading(
    start: Start, agent: str, trial: StoredTrial, reading: Scorecard, listing: Listing
) -> Records:
    policy = stored_policy(reading.policy, reading.gate)
    locks = Locks(Plan(hash=CurrentPlan(start.root, start.brief, policy).hash))
    recording = Recording(session=trials.session_of(trial.comparison, trial.number), agent=agent)
    reading = replace(reading, project=start.root.name, since=start.commit)
    card = scorecard_record(reading, locks, start.checkout, tree_of(digests_of(listing)), recording)
    parts, data = deliverable_records(reading, card, listing)
    tasks = [one for one in parts if isinstance(one, DeliverableRecord)]
    return Records(trials.credited(replace(card, trial=trial), tasks), parts, data)


def of_nothing_readable(start: Start, agent: str, trial: StoredTrial) -> Records:
    session = trials.session_of(trial.comparison, trial.number)
    project_id, basis = start.checkout.identities[0], basis_of(start.brief, corroborated=False)
    card = ScorecardRecord(
        series=canonical.digest_of([project_id, session])[:32],
        status=Status.COMPLETED,
        session=session,
        project=start.root.name or "/",
        project_id=project_id,
        commit=start.commit,
        agent=agent,
        version=__version__,
        basis=basis.grade,
        basis_source=basis.source,
        basis_note=basis.note,
        trial=trial,
    )
    return Records(card, [], {})


class Recorder:
    def __init__(self, organisation: str | None, *, is_wanted: bool) -> None:
        self._organisation, self._is_wanted = organisation, is_wanted
        self._waiting: list[Records] = []
        self._cards: dict[str, ScorecardRecord] = {}
        self._regraded = False
        self._problem = "the comparison was interrupted."

    @property
    def cards(self) -> list[ScorecardRecord]:
        """As the ledger has them, where it does."""
        return list(self._cards.values())

    @property
    def warnings(self) -> list[str]:
        said = []
        if self._waiting:
            lost = f"{len(self._waiting):,} of {counted(len(self._cards), 'trial')}"
            were = agreeing(len(self._waiting), "was", "were")
            said.append(f"{lost} {were} not recorded: {self._problem}")
        if self._regraded:
            said.append(
                "The service graded the trials lower than they were measured. "
                "It takes runtime evidence, and a project's own policy, only with an observe key."
            )
        return said

    def add(self, records: Records) -> None:
        """With those that the ledger could not take before, in order."""
        self._cards[records.card.id] = replace(records.card, time=now())
        if not self._is_wanted:
            return
        self._waiting.append(records)
        try:
            # A server may drop a connection that idles through an agent's turn.
            with closing(open_store(self._organisation, Access.CREATE)) as store:
                while self._waiting:
                    card, parts, data = self._waiting[0]
                    with suppress(StoredAlreadyError):  # Its answer was lost the last time.
                        self._take(card, store.append([card, *parts], data)[0].record)
                    del self._waiting[0]
        except LedgerError as error:
            self._problem = f"{error}. {error.remedy}".strip()

    def _take(self, sent: ScorecardRecord, stored: Record) -> None:
        assert isinstance(stored, ScorecardRecord) and stored.trial and sent.trial
        self._cards[sent.id] = stored
        self._regraded |= stored.trial.credits != sent.trial.credits
