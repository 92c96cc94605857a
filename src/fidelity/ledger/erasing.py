"""Removes the data of one evidence record, and leaves the log whole."""

from msgspec import Struct

from fidelity.ledger import history
from fidelity.ledger.records import ErasureRecord, EvidenceRecord
from fidelity.ledger.store import Store


class Erased(Struct, frozen=True):
    evidence: str
    erasure: str
    already: bool
    caveat: str | None


def erase(store: Store, name: str, reason: str) -> Erased:
    """Erasing again logs nothing, and clears once more what the first time left on disk."""
    evidence = history.one(store, EvidenceRecord, name).record
    earlier = store.find(ErasureRecord, {"evidence": evidence.id}, limit=1)
    notice = ErasureRecord(scorecard=evidence.scorecard, evidence=evidence.id, reason=reason)
    (entry,) = earlier or store.append([notice])
    return Erased(evidence.id, entry.record.id, bool(earlier), store.scrub())
