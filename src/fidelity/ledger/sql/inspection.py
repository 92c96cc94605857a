"""Holds a stretch of the log against its own hashes and against the tables that follow from it.

Stored bytes are hashed as they are, never encoded again. Memory is bounded by one batch.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import zip_longest
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import astuple

from fidelity.ledger import merkle
from fidelity.ledger.canonical import chain_hash
from fidelity.ledger.records import EvidenceRecord
from fidelity.ledger.sql.database import Database, Row
from fidelity.ledger.sql.tables import APPENDED_TO, TABLES, Table, quoted, row_reader
from fidelity.ledger.sql.tree import BLOCK, block_rows
from fidelity.ledger.store import Fault
from fidelity.model.errors import DamagedLedgerError

BATCH = 4 * BLOCK
_BLOBS_AT_ONCE = 64
_EVIDENCE = TABLES[EvidenceRecord]


class Tally(NamedTuple):
    fault: Fault | None
    blobs: int = 0
    erased: int = 0


class Inspector:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._reader, self._table_of = row_reader()
        self._blobs = self._erased = 0

    def stretch(self, start: int, end: int, previous: bytes) -> Tally:
        """The records after `start`, a multiple of BLOCK, whose own hash is `previous`."""
        for first in range(start, end, BATCH):
            span = first, min(first + BATCH, end)
            try:
                records = self._rows("seq, body::bytea, hash::bytea", "records", span)
                fault = earliest(list(self._faults(records, span, previous)))
            except DamagedLedgerError as error:
                fault = Fault(f"{error.problem}, at or soon after record {first + 1:,}", first + 1)
            if fault:
                return Tally(fault, self._blobs, self._erased)
            previous = records[-1][2]
        return Tally(None, self._blobs, self._erased)

    def _faults(self, records: list[Row], span: merkle.Span, previous: bytes) -> Iterator[Fault]:
        """The first of each kind. Of two at one record, the earlier is the cause."""
        numbers, bodies, hashes = zip(*records, strict=True) if records else ((), (), ())
        expected = tuple(range(span[0] + 1, span[1] + 1))
        if numbers != expected:
            seq = expected[min(_first_difference(numbers, expected), len(expected) - 1)]
            yield Fault(f"record {seq:,} is missing", seq)
        befores = (previous, *hashes[:-1])
        chained = [
            sha256(body + before).digest() for body, before in zip(bodies, befores, strict=False)
        ]
        if tuple(chained) != hashes:
            seq = span[0] + 1 + _first_difference(chained, hashes)
            yield Fault(f"record {seq:,} does not match its hash", seq)
        rows: dict[Table, list[Row]] = defaultdict(list)
        yield from self._read(records, befores, span[0], rows)
        for table in TABLES.values():
            yield from self._of_table(table, rows[table], span)
        yield from self._of_blobs(rows[_EVIDENCE], span)
        yield from self._of_blocks(bodies, span)

    def _read(
        self,
        records: Sequence[Row],
        befores: Sequence[bytes],
        seq: int,
        rows: dict[Table, list[Row]],
    ) -> Iterator[Fault]:
        """Fills `rows` with what the query tables should hold."""
        decode, table_of = self._reader.decode, self._table_of
        organisation = self._database.organisation
        for (_, body, stored), before in zip(records, befores, strict=False):
            seq += 1
            try:
                said = decode(body)
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                yield Fault(f"record {seq:,} is not a record of any known kind", seq)
                return
            if said.seq != seq or said.organisation != organisation:
                yield Fault(f"record {seq:,} was written for another place in a log", seq)
                return
            if said.previous != before.hex():
                yield _broken_link(seq, body, stored, [before.hex(), str(said.previous)])
                return
            rows[table_of[type(said)]].append(astuple(said)[:-2])

    def _of_table(self, table: Table, expected: list[Row], span: merkle.Span) -> Iterator[Fault]:
        stored = self._rows(quoted(table.columns), table.name, span)
        if stored == expected:
            return
        at = _first_difference(stored, expected)
        have, want = stored[at : at + 1], expected[at : at + 1]
        seq = int(min(row[0] for row in have + want))
        if not have or (want and want[0][0] < have[0][0]):
            yield Fault(f"record {seq:,} has lost its row in `{table.name}`", seq)
        elif not want or have[0][0] < want[0][0]:
            yield Fault(f"`{table.name}` has a row that record {seq:,} did not make", seq)
        else:
            column = table.columns[_first_difference(have[0], want[0])]
            yield Fault(f"`{table.name}.{column}` differs from what record {seq:,} says", seq)

    def _of_blobs(self, evidence: list[Row], span: merkle.Span) -> Iterator[Fault]:
        digests: dict[Any, str] = {}
        for first in range(span[0], span[1], _BLOBS_AT_ONCE):
            few = first, min(first + _BLOBS_AT_ONCE, span[1])
            blobs = self._rows("seq, content::bytea", "blobs", few)
            digests |= {seq: sha256(content).hexdigest() for seq, content in blobs}
        self._blobs += len(digests)
        for seq, identifier, *_, logged in evidence:
            digest = digests.pop(seq, None)
            if digest is None and self._was_erased(identifier):
                self._erased += 1
            elif digest != logged:
                how = "was changed" if digest else "is gone, and no erasure is logged"
                yield Fault(f"the evidence of record {seq:,} {how}", seq)
        for seq in map(int, digests):
            yield Fault(f"record {seq:,} has a blob, and is not evidence", seq)

    def _was_erased(self, evidence: object) -> bool:
        rows = self._database.query(
            "SELECT 1 FROM fidelity.erasures JOIN fidelity.records USING (organisation, seq) "
            "WHERE organisation = ? AND evidence = ?",
            self._database.organisation,
            str(evidence),
        )
        return bool(rows)

    def _of_blocks(self, bodies: Sequence[bytes], span: merkle.Span) -> Iterator[Fault]:
        # The last records need no leaves until their block is full.
        full = bodies[: len(bodies) - len(bodies) % BLOCK]
        expected = block_rows(merkle.leaf_hashes(full), span[0])
        stored = self._rows("seq, root::bytea, leaves::bytea", "blocks", span)
        if stored != expected:
            at = _first_difference(stored, expected)
            ours, theirs = (
                b"".join(r[2] for r in rows[at : at + 1]) for rows in (stored, expected)
            )
            leaf = _first_difference(ours, theirs) // 32 if ours != theirs else BLOCK - 1
            seq = min(span[0] + BLOCK * at + leaf + 1, span[1])
            yield Fault(f"record {seq:,} does not match the Merkle tree's hashes", seq)

    def _rows(self, columns: str, table: str, span: merkle.Span) -> list[Row]:
        return self._database.query(
            f"SELECT {columns} FROM fidelity.{table} "
            "WHERE organisation = ? AND seq > ? AND seq <= ? ORDER BY seq",
            self._database.organisation,
            *span,
        )


def _broken_link(seq: int, body: bytes, stored: bytes, befores: Sequence[str]) -> Fault:
    """A record that is whole, and names another hash than stands before it, accuses that one."""
    for before in befores if seq > 1 else ():
        with suppress(ValueError):
            if chain_hash(body, bytes.fromhex(before)) == stored:
                problem = f"record {seq - 1:,} is not the one that record {seq:,} was written after"
                return Fault(problem, seq - 1)
    return Fault(f"record {seq:,} does not follow the one before it", seq)


def loose_ends(database: Database) -> Iterator[Fault]:
    """What lies outside every stretch. One statement each, so that appends cannot mislead it."""
    organisation = database.organisation
    size = "(SELECT coalesce(max(seq), 0) FROM fidelity.records WHERE organisation = ?)"
    for table in APPENDED_TO:
        rows = f"FROM fidelity.{table} WHERE organisation = ?"
        if database.query(f"SELECT 1 {rows} AND seq < 1 LIMIT 1", organisation):
            yield Fault(f"`{table}` has a row from before the first record")
        beyond = f"SELECT {size} + 1 {rows} AND seq > {size} LIMIT 1"
        for (seq,) in database.query(beyond, *[organisation] * 3):
            yield Fault(f"record {seq:,} is missing, though `{table}` has rows that far", seq)
    for (seq,) in database.query(
        "SELECT e.seq FROM fidelity.erasures x "
        "CROSS JOIN fidelity.evidence e CROSS JOIN fidelity.blobs b "
        "WHERE x.organisation = ? AND e.organisation = x.organisation AND e.id = x.evidence "
        "AND b.organisation = e.organisation AND b.seq = e.seq ORDER BY 1 LIMIT 1",
        organisation,
    ):
        yield Fault(f"the evidence of record {seq:,} is logged as erased, and is still there", seq)


def earliest(faults: Sequence[Fault | None]) -> Fault | None:
    return min(filter(None, faults), key=lambda fault: fault.seq or float("inf"), default=None)


def _first_difference(ours: Sequence[object], theirs: Sequence[object]) -> int:
    return next(at for at, (one, other) in enumerate(zip_longest(ours, theirs)) if one != other)
