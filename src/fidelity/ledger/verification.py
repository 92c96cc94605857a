"""Says whether a log is what was written.

1. The store recomputes the chain, the Merkle tree, the evidence hashes and the query tables.
2. Each seal must be signed by the trusted key, and be of this log.
3. The log must begin with what the seal signed. That is shown by the Merkle tree alone: the chain
   only helps to name a bad record, and whoever owns the database can recompute it.
"""

import os
from collections.abc import Mapping

from msgspec import Struct

from fidelity.ledger import keyring, merkle
from fidelity.ledger.seals import Seal, Verifier
from fidelity.ledger.store import Fault, Inspection, Store
from fidelity.model.errors import DamagedLedgerError, NoLedgerError


class Verification(Struct, frozen=True, kw_only=True):
    place: str
    inspection: Inspection
    fault: Fault | None
    origin: str | None = None
    root: bytes | None = None
    sealed: int | None = None
    """How many records a seal that was handed in vouches for."""
    last_sealed: int | None = None
    """The same for the last seal made here, which whoever can write the ledger may have removed."""


def verify(store: Store, seals: Mapping[str, Seal], key: Verifier | None = None) -> Verification:
    """`seals` are by where they came from. Without `key`, this machine's own is trusted."""
    verifiers = {name: key or keyring.own_verifier(seal.origin) for name, seal in seals.items()}
    for name, seal in seals.items():
        if fault := signature_fault(name, seal, verifiers[name]):
            return _failed(store, Inspection(size=0), fault)
    try:
        # Before the log's size is taken, since another process may be sealing a longer one.
        origin = store.origin()
        last = _last_seal(origin)
        inspection = store.inspect()
    except NoLedgerError:
        if not seals:
            raise
        return _failed(store, Inspection(size=0), Fault("the ledger that was sealed is gone", 1))
    except DamagedLedgerError as error:
        return _failed(store, Inspection(size=0), Fault(error.problem))
    if inspection.fault:
        return _failed(store, inspection, inspection.fault)
    root = store.root(inspection.size)
    for name, seal in sorted([*seals.items(), *last.items()], key=lambda named: named[1].size):
        if fault := _extension_fault(store, origin, inspection.size, root, name, seal):
            return _failed(store, inspection, fault)
    return Verification(
        place=store.place,
        inspection=inspection,
        fault=None,
        origin=origin,
        root=root,
        sealed=max((seal.size for seal in seals.values()), default=None),
        last_sealed=max((seal.size for seal in last.values()), default=None),
    )


def make_seal(store: Store) -> Seal:
    """Raises DamagedLedgerError rather than sign a log that is broken or contradicts the last."""
    checked = verify(store, {})
    if checked.fault or not checked.origin or not checked.root:
        cause = checked.fault and checked.fault.problem
        problem = f"a ledger that does not verify is not sealed: {cause}"
        raise DamagedLedgerError(problem, "Run `fidelity verify`.", path=store.place)
    if not checked.inspection.size:
        problem = f"the log {checked.origin} has no record to seal"
        raise NoLedgerError(problem, "Check --org, or run `fidelity check`.", path=store.place)
    seal = Seal.sign(checked.origin, checked.inspection.size, checked.root, keyring.signing_key())
    keyring.remember(seal)
    return seal


def signature_fault(name: str, seal: Seal, verifier: Verifier) -> Fault | None:
    if seal.is_signed_by(verifier):
        return None
    if verifier.name != seal.origin:
        return Fault(f"{name} is of the log {seal.origin}, and the key is for {verifier.name}")
    return Fault(f"{name} was altered, or signed by another key than {verifier}")


def _last_seal(origin: str) -> dict[str, Seal]:
    file = keyring.last_seal_file(origin)
    found = os.path.lexists(file)
    return {f"the last seal made here ({file})": keyring.read_seal(file)} if found else {}


def _extension_fault(
    store: Store, origin: str, size: int, root: bytes, name: str, seal: Seal
) -> Fault | None:
    if seal.origin != origin:
        return Fault(f"{name} is of the log {seal.origin}, and this is {origin}")
    if seal.size > size:
        problem = f"the log has {size:,} records, and had {seal.size:,} according to {name}"
        return Fault(problem, size + 1)
    proof = store.consistency_proof(seal.size, size)
    if not merkle.proves_consistency(seal.size, seal.root, size, root, proof):
        return Fault(f"some of the first {seal.size:,} records have been rewritten since {name}")
    return None


def _failed(store: Store, inspection: Inspection, fault: Fault) -> Verification:
    return Verification(place=store.place, inspection=inspection, fault=fault)
