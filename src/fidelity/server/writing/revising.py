"""Adds a scorecard to a series. The last one is read under the lock, so no change is lost."""

import hashlib
from http import HTTPStatus
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from fidelity.agents.as_records import following
from fidelity.insight.memory.following import catch_up
from fidelity.ledger import history, policy
from fidelity.ledger.record_base import id_from
from fidelity.ledger.records import ScorecardRecord, Status, new_id
from fidelity.ledger.sql.appending import drafts_of
from fidelity.ledger.sql.store import SqlStore
from fidelity.server.auth.callers import Caller
from fidelity.server.problems import RefusedError
from fidelity.server.writing import sessions
from fidelity.server.writing.drafting import Drafting
from fidelity.server.writing.forms import MoreDeliverables, MoreEvidence, NewScorecard, NewStatus
from fidelity.server.writing.groups import Stored, reused_key
from fidelity.server.writing.sessions import Session

Change: TypeAlias = NewScorecard | MoreDeliverables | MoreEvidence | NewStatus


def apply(store: SqlStore, caller: Caller, target: str, change: Change, key: str | None) -> Stored:
    """`target` is any scorecard of the series, unless the change is a new scorecard."""
    own_id = new_id() if key is None else id_from("scorecard", key)
    # With its own id as salt, so that it confirms no guess at a secret that was redacted.
    asked = msgspec.json.encode([own_id, target, change], order="sorted")
    marks = {"id": own_id, "verdicts": hashlib.sha256(asked).hexdigest()}
    if policy.of_organisation(store).adaptive:
        catch_up(store)  # It takes the lock itself.
    with store.exclusively():
        if earlier := store.named(ScorecardRecord, [own_id]).get(own_id):
            if earlier.record.verdicts != marks["verdicts"]:
                raise reused_key()
            return Stored([earlier], is_replay=True)
        if isinstance(change, NewScorecard):
            card = replace(_opened(store, change), **marks)
            if card.deliverables_of:
                return Stored(store.append_under_lock(drafts_of([card], {})))
            draft = Drafting(store, caller, card, policy.of_organisation(store))
            draft.add_deliverables(change.deliverables)
            return _append(store, draft)
        last = _last_after(store, target)
        if isinstance(change, NewStatus):
            card = replace(following(last), status=change.status, **marks)
            return Stored(store.append_under_lock(drafts_of([card], {})))
        tasks = [entry.record for entry in history.deliverables_in(store, last)]
        standing = last.policy or policy.of_organisation(store)
        draft = Drafting(store, caller, replace(last, **marks), standing, tasks)
        if isinstance(change, MoreEvidence):
            draft.add_evidence(change.evidence)
        else:
            draft.add_deliverables(change.deliverables)
        return _append(store, draft)


def end_job(store: SqlStore, series: str, status: Status) -> Stored:
    """A session that hooks watch has its own end. A job that failed may yet complete."""
    with store.exclusively():
        (last,) = (
            entry.record for entry in store.find(ScorecardRecord, {"series": series}, limit=1)
        )
        if last.conduct or last.status in (status, Status.COMPLETED):
            return Stored([])
        card = replace(following(last), status=status)
        return Stored(store.append_under_lock(drafts_of([card], {})))


def _append(store: SqlStore, draft: Drafting) -> Stored:
    return Stored(store.append_under_lock(drafts_of(draft.records(), draft.data)))


def _last_after(store: SqlStore, target: str) -> ScorecardRecord:
    for named in store.named(ScorecardRecord, [target]).values():
        if named.record.deployment:
            problem = "a deployment's scorecard is revised only by `ship` and the health watch"
            raise RefusedError(HTTPStatus.CONFLICT, problem)
        if named.record.trial:
            raise RefusedError(HTTPStatus.CONFLICT, "a trial's scorecard is never revised")
        return store.find(ScorecardRecord, {"series": named.record.series}, limit=1)[0].record
    raise RefusedError(HTTPStatus.NOT_FOUND, f"there is no scorecard {target}")


def _opened(store: SqlStore, form: NewScorecard) -> ScorecardRecord:
    name = sessions.name_of(form.project_name, form.session_id or "")
    card = sessions.opening(Session(name))
    equal = {"project": name[0], "session": name[1]}
    earlier = store.find(ScorecardRecord, equal, limit=1) if form.session_id else []
    last = earlier[0].record if earlier else card
    if last.deliverables and not form.deliverables:
        card = following(last)
    return replace(
        card,
        series=last.series,
        conduct=last.conduct,
        tampering=last.tampering,
        status=form.status,
        branch=form.branch or last.branch,
        commit=form.commit or card.commit,
        agent=form.agent or last.agent,
        model=form.model or last.model,
        plugin=form.plugin or card.plugin,
        plan_summary=form.plan_summary or card.plan_summary,
    )
