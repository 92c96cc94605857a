"""Checkpoints as callers send them, made ready for a group commit."""

from collections.abc import Sequence
from operator import attrgetter

from msgspec import Raw

from fidelity.check.gate import APPROVAL
from fidelity.ledger.canonical import each_storable, validated
from fidelity.ledger.record_base import id_from
from fidelity.ledger.records import CheckpointRecord, hundredths, new_id
from fidelity.ledger.sql.appending import Draft
from fidelity.ledger.sql.service_keys import Scope
from fidelity.server.auth.callers import Caller
from fidelity.server.writing.forms import NewCheckpoint
from fidelity.server.writing.groups import Batch
from fidelity.server.writing.sessions import Session, name_of, stored_name

_SESSION_OF = attrgetter("project_name", "session_id", "branch", "agent", "model")
# Until the session's scorecard has been found.
_NO_PLACE = "0" * 32


def batch_of(forms: Sequence[NewCheckpoint], caller: Caller, key: str | None) -> Batch:
    """The ids follow from the idempotency key, so the ledger itself refuses a second copy."""
    if any(form.gate_name == APPROVAL for form in forms):
        caller.require(Scope.OBSERVE, "an approval")
    ids = [
        new_id() if key is None else id_from("checkpoint", key, str(number))
        for number in range(len(forms))
    ]
    checks = each_storable([form.checks_executed or [] for form in forms])
    artifacts = each_storable([form.artifacts or {} for form in forms])
    drafts = [*map(_draft, forms, ids, checks, artifacts)]
    # A batch names few sessions, so each is made once.
    named = list(map(_SESSION_OF, forms))
    sessions = {it: Session(name_of(*it[:2]), *it[2:]) for it in set(named)}
    return Batch(caller, drafts, [sessions[it] for it in named], may_be_a_retry=key is not None)


def _draft(form: NewCheckpoint, own_id: str, checks: Raw, artifacts: Raw) -> Draft:
    """What `drafts_of` would make of its record, in a fraction of the time."""
    claimed, verified = form.claimed_completion, form.verified_completion
    gate, verdict = stored_name(form.gate_name), form.verdict and stored_name(form.verdict)
    record = CheckpointRecord(
        id=own_id,
        scorecard=_NO_PLACE,
        series=_NO_PLACE,
        gate_name=gate,
        step_number=form.step_number,
        verdict=verdict,
        claimed_completion=None if claimed is None else hundredths(claimed),
        verified_completion=None if verified is None else hundredths(verified),
        checks_executed=checks,
        artifacts=artifacts,
    )
    # The form has the record's own bounds, but redaction can make a name too long.
    is_unchanged = gate == form.gate_name and verdict == form.verdict
    return Draft(record if is_unchanged else validated(record))
