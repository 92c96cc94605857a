"""Says whether a log is what was written.

1. The store recomputes the chain, the Merkle tree, the evidence hashes and the query tables.
2. Each seal must be signed by the trusted key, and be of this log.
3. The log must begin with what the seal signed. That is shown by the Merkle tree alone: the chain
   only helps to name a bad record, and whoever owns the database can recompute it.
"""

import os
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from fidelity.ledger import keyring, merkle
from fidelity.ledger.seals import Seal, Verifier
from fidelity.ledger.store import Fault, Inspection, Store
from fidelity.model.errors import DamagedLedgerError, NoLedgerError, SealError


class Verification(Struct, frozen=True, kw_only=True):
    place: str
    inspection: Inspection
    fault: Fault | None
    foreign_seal: bool = False
    """The fault may lie in the seal or key that was given, and not in the log."""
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
            return Verification(
                place=store.place, inspection=Inspection(size=0), fault=fault, foreign_seal=True
            )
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
            return replace(_failed(store, inspection, fault), foreign_seal=seal.origin != origin)
    if not inspection.size:
        problem = f"the log {origin} has no record"
        raise NoLedgerError(problem, "Check --org, or run `fidelity check`.", path=store.place)
    return Verification(
        place=store.place,
        inspection=replace(inspection, warnings=(*inspection.warnings, *_replaced(origin, last))),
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
    if not os.path.lexists(file):
        return {}
    try:
        return {f"the last seal made here ({file})": keyring.read_seal(file)}
    except SealError as error:
        problem = "the copy of the last seal made here cannot be read"
        raise SealError(problem, "Delete it.", path=str(file)) from error


def _replaced(origin: str, last: Mapping[str, Seal]) -> list[str]:
    """A ledger that was deleted and begun again has a new id."""
    organisation = origin[origin.rindex("/") :]
    return [
        f"The log {other} was sealed here, and this is another. Was it replaced?"
        for other in ([] if last else keyring.last_sealed_origins())
        if other.endswith(organisation)
    ]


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
