"""The log's Merkle tree, read from the hashes that are kept for each full block of records."""

from collections.abc import Sequence
from functools import cache

from fidelity.ledger import merkle
from fidelity.ledger.sql.database import Database
from fidelity.model.errors import DamagedLedgerError

BLOCK = 256
"""Records in a block. Part of the stored format; its row has the number of its last record."""
_HASH_BYTES = 32
_MOST_AT_ONCE = 1024 * BLOCK


class Tree:
    """Remembers what it has read, so use one for a set of proofs and let it go."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.hash_of = cache(self._hash_of)
        self.leaves = cache(self._leaves)

    def proof(self, spans: Sequence[merkle.Span]) -> list[bytes]:
        return [self.hash_of(*span) for span in spans]

    def _hash_of(self, start: int, end: int) -> bytes:
        if end - start < BLOCK:
            first = start - start % BLOCK
            leaves = self.leaves(first)[start - first : end - first]
            return merkle.root_of(_all_there(leaves, start, end - start))
        if end - start > _MOST_AT_ONCE:
            split = merkle.middle(start, end)
            return merkle.node_hash(self.hash_of(start, split), self.hash_of(split, end))
        roots = _all_there(
            self._column("root", "blocks", start, end), start, (end - start) // BLOCK
        )
        tail = [self.hash_of(end - end % BLOCK, end)] if end % BLOCK else []
        return merkle.root_of(roots + tail)

    def _leaves(self, start: int) -> list[bytes]:
        for joined in self._column("leaves", "blocks", start, start + BLOCK):
            return [joined[at : at + _HASH_BYTES] for at in range(0, len(joined), _HASH_BYTES)]
        return merkle.leaf_hashes(self._column("body", "records", start, start + BLOCK))

    def _column(self, column: str, table: str, start: int, end: int) -> list[bytes]:
        rows = self._database.query(
            f"SELECT {column}::bytea FROM fidelity.{table} "
            "WHERE organisation = ? AND seq > ? AND seq <= ? ORDER BY seq",
            self._database.organisation,
            start,
            end,
        )
        return [value for (value,) in rows]


def block_rows(leaves: Sequence[bytes], start: int) -> list[tuple[int, bytes, bytes]]:
    """`seq`, `root` and `leaves` of each full block. `start` records come before the leaves."""
    blocks = [leaves[at : at + BLOCK] for at in range(0, len(leaves) - BLOCK + 1, BLOCK)]
    return [
        (start + number * BLOCK, merkle.root_of(block), b"".join(block))
        for number, block in enumerate(blocks, 1)
    ]


def _all_there(hashes: list[bytes], start: int, expected: int) -> list[bytes]:
    if len(hashes) != expected:
        problem = f"the log lacks some of what follows record {start:,}"
        raise DamagedLedgerError(problem, "Run `fidelity verify`.")
    return hashes
