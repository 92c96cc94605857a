"""What every back end offers. Nothing here assumes that the log is on this machine."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, Generic, Protocol, TypeVar

from msgspec import Struct

from fidelity.ledger.records import Record

R_co = TypeVar("R_co", bound=Record, covariant=True)
R = TypeVar("R", bound=Record)


class Access(Enum):
    READ = auto()
    WRITE = auto()
    CREATE = auto()
    """Write, and make the ledger if there is none."""


class Entry(Struct, Generic[R_co], frozen=True):
    """A record as it is stored."""

    record: R_co
    body: bytes
    hash: bytes
    intact: bool = True
    """Whether the bytes match the hash beside them. Only `inspect` speaks for the whole log."""


class BlobName(Struct, frozen=True):
    """What is known of evidence even when its record has been archived."""

    seq: int
    id: str
    scorecard: str
    type: str


class Fault(Struct, frozen=True):
    problem: str
    seq: int | None = None
    """The first bad record, where one can be named."""


class Inspection(Struct, frozen=True, kw_only=True):
    size: int
    fault: Fault | None = None
    archived: int = 0
    """The first records, which have been moved away and were not read."""
    blobs: int = 0
    erased: int = 0
    warnings: tuple[str, ...] = ()


class Store(Protocol):
    """One organisation's log, numbered from 1. Every method may raise LedgerError."""

    @property
    def place(self) -> str:
        """Where it is, for messages; never with a credential."""

    def origin(self) -> str:
        """The name by which a seal says which log it is of."""

    def size(self) -> int: ...

    def append(
        self, records: Sequence[Record], data: Mapping[str, Any] | None = None
    ) -> list[Entry[Record]]:
        """Redacts and stores all or none, and returns once they are durable.

        `data` is that of each evidence record, by its id. An erasure record removes its blob.
        """

    def find(
        self,
        kind: type[R],
        equal: Mapping[str, str] = {},
        *,
        limit: int | None = None,
        before: int | None = None,
        id_prefix: str = "",
    ) -> list[Entry[R]]:
        """Records by the columns of their query table, newest first."""

    def blob_names(
        self, id_prefix: str = "", *, limit: int, before: int | None = None
    ) -> list[BlobName]:
        """Newest first."""

    def blob(self, seq: int) -> bytes | None:
        """That of an evidence record; None if it is gone."""

    def scrub(self) -> str | None:
        """Clears what erased blobs left on disk. Says where copies may remain, if anywhere."""

    def root(self, size: int) -> bytes:
        """The Merkle root of the first `size` records."""

    def inclusion_proofs(self, seqs: Sequence[int], size: int) -> list[list[bytes]]: ...

    def consistency_proof(self, old_size: int, size: int) -> list[bytes]: ...

    def inspect(self) -> Inspection:
        """Recomputes the chain, the tree, the evidence hashes and the query tables."""

    def close(self) -> None: ...
