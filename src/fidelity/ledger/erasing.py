"""Removes the data of an evidence record, and leaves the log whole."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from fidelity.ledger import canonical, history
from fidelity.ledger.records import ErasureRecord
from fidelity.ledger.store import BlobName, Store

_AT_ONCE = 1_000


class Erased(Struct, frozen=True):
    evidence: str
    erasure: str
    already: bool
    caveat: str | None
    copies: tuple[str, ...] = ()
    """Other evidence that says the same, or quotes one of the same lines."""
    copies_erased: bool = False


def erase(store: Store, name: str, reason: str, *, copies_too: bool = False) -> Erased:
    """Erasing again logs nothing, and clears once more what the first time left on disk."""
    target = history.only("evidence", name, lambda start: store.blob_names(start, limit=2))
    copies = list(_copies(store, target))
    earlier = store.find(ErasureRecord, {"evidence": target.id}, limit=1)
    wanted = [*([] if earlier else [target]), *(copies if copies_too else [])]
    notices = [ErasureRecord(scorecard=b.scorecard, evidence=b.id, reason=reason) for b in wanted]
    logged = store.append(notices)
    entry = (earlier or logged)[0]
    ids = tuple(copy.id for copy in copies)
    return Erased(target.id, entry.record.id, bool(earlier), store.scrub(), ids, copies_too)


def _copies(store: Store, target: BlobName) -> Iterator[BlobName]:
    """Every check after an edit quotes the same lines again."""
    marks, before = _marks(store.blob(target.seq)), None
    while marks and (batch := store.blob_names(limit=_AT_ONCE, before=before)):
        before = batch[-1].seq
        for other in batch:
            alike = other.type == target.type and other.id != target.id
            if alike and not marks.isdisjoint(_marks(store.blob(other.seq))):
                yield other


def _marks(blob: bytes | None) -> set[bytes]:
    with suppress(msgspec.DecodeError, KeyError, TypeError):
        data = canonical.data_in(blob or b"")
        if isinstance(data, dict) and "citations" in data:
            return {cited["excerpt"].encode() for cited in data["citations"]} - {b""}
        seen = data.get("observation", data) if isinstance(data, dict) else data
        return {msgspec.json.encode(seen)}
    return set()
