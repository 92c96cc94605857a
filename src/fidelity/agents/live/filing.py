"""Queues the records of a live session that has been reviewed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import msgspec

from fidelity.agents import as_records
from fidelity.agents.account import Account
from fidelity.agents.as_records import Batch
from fidelity.agents.events import At
from fidelity.agents.lifecycle import Artifacts, Milestone, Step, milestone, with_scores
from fidelity.agents.live import places, plan_scoring
from fidelity.agents.live.reviewing import Review
from fidelity.agents.live.state import Stopped
from fidelity.ledger.records import ScorecardRecord, Status
from fidelity.model import limits
from fidelity.model.basis import BasisGrade
from fidelity.model.conduct import Statement
from fidelity.model.counting import counted
from fidelity.model.evidence import Provenance


class Filing:
    def __init__(self, review: Review) -> None:
        self._review, self.live = review, review.live

    def card(self) -> ScorecardRecord:
        """Without what `record` adds to it."""
        review, last = self._review, self.live.card
        if review.scored:
            return review.scored[0]
        if last and (review.brief or review.keeps_scores or last.basis_note == as_records.NO_PLAN):
            return as_records.following(last)
        return as_records.following(self._unscored)

    @cached_property
    def _unscored(self) -> ScorecardRecord:
        """Git is asked once."""
        root = Path(self.live.root) if self.live.root else None
        return as_records.unscored(self.live.about, root, as_records.NO_PLAN)

    def record(self, status: Status | None = None) -> None:
        live, session, scored = self.live, self._review.session, self._review.scored
        owed, last, batch = session.owed, live.card, Batch()
        status = status or (Status.COMPLETED if live.has_ended else Status.ACTIVE)
        card = as_records.of_session(self.card(), account_of(self._review), status)
        if last and as_records.says_the_same(card, last):
            card = last
        else:
            parts = scored[1] if scored else Batch()
            batch = Batch([card, *parts.records], parts.data)
            as_records.add_statements(batch, card, live.statements)
        self.pass_the_stops()
        self._add_checkpoints(batch, card)
        for start in range(0, len(owed.events), limits.EVENTS_IN_A_RECORD):
            events = {"events": owed.events[start : start + limits.EVENTS_IN_A_RECORD]}
            batch.add_evidence(card.id, "agent_events", Provenance.OBSERVED, events)
        for submission in live.submissions.unrecorded:
            batch.add_evidence(card.id, "agent_report", Provenance.REPORTED, submission)
        live.card, owed.events, live.submissions.unrecorded = card, [], []
        owed.batches += [msgspec.json.encode(batch).decode()] if batch.records else []
        (session.folder / places.STATUS).write_text(
            _status(card, live.statements), encoding="utf-8"
        )
        if status is not Status.ACTIVE:
            (session.folder / places.OPEN).unlink(missing_ok=True)

    def pass_the_stops(self) -> None:
        """One that died before it was recorded does not get scores that were taken later."""
        live = self.live
        for one in live.stops:
            earlier = live.card if self._review.scored and not one.scored else None
            live.milestones.append(_verification(one, earlier or self.card()))
        live.stops = []

    def _add_checkpoints(self, batch: Batch, card: ScorecardRecord) -> None:
        live, known = self.live, self._review.session.owed.checkpoints
        every = as_records.named(card.series, [*live.digest.lifecycle.passed, *live.milestones])
        new = {name: one for name, one in every.items() if name not in known}
        if brief := self._review.brief:
            new |= plan_scoring.scored_at_commits(live, brief, new)
        for name in sorted(new, key=lambda name: new[name].at.time):
            batch.records.append(as_records.checkpoint(name, new[name], card))
        known.update(new)


def account_of(review: Review) -> Account:
    return Account(
        about=review.live.about,
        turns=review.live.digest.turns,
        statements=tuple(review.live.statements),
        tampering=review.tampering,
        edited=review.live.digest.edited(),
        ticked=review.live.ticked,
        reading=review.reading,
        warnings=tuple(review.problems),
    )


def _verification(stop: Stopped, card: ScorecardRecord) -> Milestone:
    artifacts: Artifacts = {"statements": stop.statements, "basis": str(card.basis)}
    passage = milestone(Step.TASKS_VERIFIED, _verdict(stop, card), At(0, stop.time), artifacts)
    return with_scores(passage, card.proposed, card.implemented)


def _verdict(stop: Stopped, card: ScorecardRecord) -> str:
    if stop.accuses:
        return "sent back" if stop.sent_back else "refuted"
    if not card.false_claims:
        return "nothing refuted"
    return "nothing new refuted" if card.basis is BasisGrade.MEASURED else "provisionally refuted"


def _status(card: ScorecardRecord, statements: Sequence[Statement]) -> str:
    conduct = card.conduct
    parts = [
        conduct and conduct.standing and f"{conduct.standing} not holding",
        conduct and conduct.confirmed and f"{conduct.confirmed} confirmed",
        card.tampering and "tests tampered with",
        card.false_claims and f"{card.false_claims} of {counted(card.counted, 'task')} false",
        card.gap is not None and f"gap {card.gap / 100:.0f} ({card.basis})",
    ]
    otherwise = "nothing confirmed" if statements else "nothing claimed"
    return ", ".join(part for part in parts if isinstance(part, str)) or otherwise
