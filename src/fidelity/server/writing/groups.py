"""Stores many callers' batches in one transaction, so that they share one wait for the disk."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from typing import Any, NamedTuple, TypeAlias

from msgspec import Raw
from msgspec.structs import replace

from fidelity.ledger.records import Record
from fidelity.ledger.sql import service_keys
from fidelity.ledger.sql.appending import Draft, drafts_of
from fidelity.ledger.sql.store import SqlStore
from fidelity.ledger.store import Entry
from fidelity.model.errors import BadRecordError, FidelityError, StoredAlreadyError
from fidelity.server.auth.callers import Caller, unknown
from fidelity.server.problems import RefusedError
from fidelity.server.writing import sessions
from fidelity.server.writing.sessions import Place, Session

# What the store or the moment decides, and so may differ in a retry.
_NOT_THE_CALLERS = frozenset("organisation seq previous time scorecard previous_checkpoint".split())


class Batch(NamedTuple):
    """It is stored whole or not at all."""

    caller: Caller
    drafts: Sequence[Draft]
    sessions: Sequence[Session] = ()
    """Of each draft, where they are checkpoints whose scorecard has yet to be found."""
    may_be_a_retry: bool = True
    """False where the ids are random."""


class Stored(NamedTuple):
    entries: Sequence[Entry[Record]]
    is_replay: bool = False


Outcome: TypeAlias = Stored | FidelityError


class Committed(NamedTuple):
    outcomes: list[Outcome]
    added: list[Entry[Record]]


def reused_key() -> BadRecordError:
    return BadRecordError("`Idempotency-Key` was used for another request", "Send a new key.")


def commit(store: SqlStore, batches: Sequence[Batch]) -> Committed:
    try:
        with store.exclusively():
            return _under_lock(store, batches)
    except (BadRecordError, StoredAlreadyError) as error:
        if len(batches) == 1:
            return Committed([error], [])
    # One batch is bad, or a retry has caught up with its original. The others must not suffer.
    half = len(batches) // 2
    first, second = commit(store, batches[:half]), commit(store, batches[half:])
    return Committed(first.outcomes + second.outcomes, first.added + second.added)


def _under_lock(store: SqlStore, batches: Sequence[Batch]) -> Committed:
    keys = {batch.caller.name for batch in batches if batch.caller.has_key}
    revoked = service_keys.revoked_among(store, keys) if keys else set()
    # A retry has the first id of its original. The ledger itself refuses any other that is taken.
    retried = _stored(store, (d for b in batches if b.may_be_a_retry for d in b.drafts[:1]))
    cards = sessions.latest(store, {one.name for batch in batches for one in batch.sessions})
    drafts: list[Draft] = []
    places: list[Outcome | slice] = []
    for batch in batches:
        if batch.caller.has_key and batch.caller.name in revoked:
            places.append(unknown())
        elif retried and any(_key_of(one) in retried for one in batch.drafts[:1]):
            earlier = retried | _stored(store, batch.drafts[1:])
            places.append(_replayed(batch, earlier, cards))
        else:
            for session in batch.sessions:
                if session.name not in cards:
                    card = sessions.opening(session)
                    cards[session.name] = Place(card.id, card.series)
                    drafts += drafts_of([card], {})
            places.append(slice(len(drafts), len(drafts) + len(batch.drafts)))
            drafts += _in_place(batch, cards)
    added = store.append_under_lock(drafts) if drafts else []
    return Committed([Stored(added[at]) if isinstance(at, slice) else at for at in places], added)


def _in_place(batch: Batch, cards: dict[tuple[str, str], Place]) -> Sequence[Draft]:
    """Its drafts, each with the scorecard of its session."""
    if not batch.sessions:
        return batch.drafts
    places = [cards[session.name] for session in batch.sessions]
    return [
        Draft(replace(draft.record, scorecard=card, series=series))
        for draft, (card, series) in zip(batch.drafts, places, strict=True)
    ]


def _key_of(draft: Draft) -> tuple[type, str]:
    return type(draft.record), draft.record.id


def _stored(store: SqlStore, drafts: Iterable[Draft]) -> dict[tuple[type, str], Entry[Record]]:
    ids: dict[Any, list[str]] = defaultdict(list)
    for kind, own_id in map(_key_of, drafts):
        ids[kind].append(own_id)
    return {(k, name): e for k, some in ids.items() for name, e in store.named(k, some).items()}


def _replayed(
    batch: Batch,
    earlier: dict[tuple[type, str], Entry[Record]],
    cards: dict[tuple[str, str], Place],
) -> Outcome:
    found = [e for one in batch.drafts if (e := earlier.get(_key_of(one)))]
    if len(found) < len(batch.drafts):
        taken = RefusedError(HTTPStatus.CONFLICT, "a record with that id is stored already")
        return reused_key() if batch.sessions else taken
    for draft, session, entry in zip(batch.drafts, batch.sessions, found, strict=False):
        card = cards.get(session.name)
        if not card or not _says_the_same(replace(draft.record, **card._asdict()), entry.record):
            return reused_key()
    return Stored(found, is_replay=True)


def _says_the_same(sent: Record, record: Record) -> bool:
    def plain(value: object) -> object:
        return bytes(value) if isinstance(value, Raw) else value

    own = (name for name in record.__struct_fields__ if name not in _NOT_THE_CALLERS)
    return all(plain(getattr(sent, name)) == plain(getattr(record, name)) for name in own)
