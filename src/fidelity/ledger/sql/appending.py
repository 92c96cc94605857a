"""Adds records to the end of a log. The caller holds the organisation's lock."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from fidelity.ledger import canonical, merkle
from fidelity.ledger.records import CheckpointRecord, EvidenceRecord, Record, ScorecardRecord, now
from fidelity.ledger.sql.database import GIVEN, Database, Row
from fidelity.ledger.sql.tables import TABLES
from fidelity.ledger.sql.tree import BLOCK, Tree, block_rows
from fidelity.ledger.store import Entry
from fidelity.model.errors import BadRecordError, DamagedLedgerError, StoredAlreadyError

_LINK_IN_SERIES: dict[Any, str] = {
    ScorecardRecord: "previous_scorecard",
    CheckpointRecord: "previous_checkpoint",
}


class Draft(Struct, frozen=True):
    record: Record
    """As `canonical.as_stored` gives it."""
    blob: bytes | None = None


def drafts_of(records: Sequence[Record], data: Mapping[str, Any]) -> list[Draft]:
    """The work that needs no lock."""
    drafts = []
    for record in records:
        stored, blob = canonical.as_stored(record), None
        if isinstance(stored, EvidenceRecord):
            if record.id not in data:
                raise BadRecordError(f"evidence {record.id} comes without its data")
            blob = canonical.blob_of(data[record.id])
            stored = replace(stored, sha256=hashlib.sha256(blob).hexdigest())
        drafts.append(Draft(stored, blob))
    return drafts


def head(database: Database) -> tuple[int, bytes]:
    """The number and hash of the last record."""
    rows = database.query(
        "SELECT seq, hash::bytea FROM fidelity.records WHERE organisation = ? "
        "ORDER BY seq DESC LIMIT 1",
        database.organisation,
    )
    size, last = rows[0] if rows else (0, canonical.GENESIS)
    if not isinstance(size, int) or size < 0:
        raise DamagedLedgerError("a record has no proper number", "Restore the ledger's backup.")
    return size, last


def append(
    database: Database, drafts: Sequence[Draft], end: tuple[int, bytes]
) -> list[Entry[Record]]:
    """`end` is the log's head."""
    if not drafts:
        return []
    organisation, (size, previous) = database.organisation, end
    records = _placed(database, [draft.record for draft in drafts], size)
    earlier = _leaves_of_the_last_block(database, size, len(records))
    rows: dict[type, list[Row]] = defaultdict(list)
    for record in records:
        rows[type(record)].append(TABLES[type(record)].row_of(record))
    # In the tables' own order, so that an erasure finds its evidence.
    *others, last = (
        (table.name, ("organisation", *table.columns), rows[kind])
        for kind, table in TABLES.items()
        if kind in rows
    )

    def insert(table: str, columns: Sequence[str], values: Sequence[Row]) -> None:
        if values:
            database.insert(table, ("organisation", *columns), values)

    blobs = [(organisation, seq, one.blob) for seq, one in enumerate(drafts, size + 1) if one.blob]
    insert("blobs", ("seq", "content"), blobs)
    for other in others:
        database.insert(*other)
    # No query table holds the log's hashes, so they are made while the database fills one.
    with database.inserting(*last):
        entries = _chained(records, previous)
        blocks = [(organisation, *block) for block in _blocks_filled(earlier, entries, size)]
        log = [(organisation, one.record.seq, one.body, one.hash) for one in entries]
    insert("blocks", ("seq", "root", "leaves"), blocks)
    insert("records", ("seq", "body", "hash"), log)
    return entries


def _placed(database: Database, records: Sequence[Any], size: int) -> list[Record]:
    """With all that the store fills in, but for `previous`."""
    latest = {}
    for kind in _LINK_IN_SERIES:
        series = {one.series for one in records if type(one) is kind}
        latest[kind] = latest_by(database, kind, "series", series)
    placed, stamp = [], {"organisation": database.organisation, "time": now()}
    for seq, record in enumerate(records, size + 1):
        own: dict[str, Any] = {**stamp, "seq": seq}
        if link := _LINK_IN_SERIES.get(kind := type(record)):
            before = own[link] = latest[kind].get(record.series)
            latest[kind][record.series] = record.id
            # A deployment's scorecard is worked out from the one before, by any of several writers.
            if kind is ScorecardRecord and record.deployment and getattr(record, link) != before:
                problem = "the deployment has a later scorecard than the one that this follows"
                raise StoredAlreadyError(problem, "Read it, and try again.")
        placed.append(replace(record, **own))
    return placed


def _chained(records: Sequence[Record], previous: bytes) -> list[Entry[Record]]:
    entries = []
    for record in records:
        chained = replace(record, previous=previous.hex())
        body = canonical.encode(chained)
        previous = canonical.chain_hash(body, previous)
        entries.append(Entry(chained, body, previous))
    return entries


def latest_by(
    database: Database, kind: type[Record], column: str, values: Collection[str], text: str = "id"
) -> dict[str, str]:
    """For each value of an indexed column, `text` of the newest row that has it."""
    if not values:
        return {}
    # As a range, since for an equality a planner may walk the whole table backwards instead.
    rows = database.query(
        f"SELECT given.value, (SELECT {text} FROM fidelity.{TABLES[kind].name} t "
        f"WHERE organisation = ? AND {column} >= given.value AND {column} <= given.value "
        f"ORDER BY {column} DESC, seq DESC LIMIT 1) FROM {GIVEN}",
        database.organisation,
        [*values],
    )
    return {value: found for value, found in rows if found}


def _leaves_of_the_last_block(database: Database, size: int, added: int) -> list[bytes] | None:
    """None if what is added will not fill it."""
    if size % BLOCK + added < BLOCK:
        return None
    leaves = Tree(database).leaves(size - size % BLOCK) if size % BLOCK else []
    if len(leaves) != size % BLOCK:
        raise DamagedLedgerError("records are missing from the log", "Run `fidelity verify`.")
    return leaves


def _blocks_filled(
    earlier: list[bytes] | None, entries: Sequence[Entry[Record]], size: int
) -> Sequence[Row]:
    if earlier is None:
        return []
    leaves = earlier + merkle.leaf_hashes([entry.body for entry in entries])
    return block_rows(leaves, size - len(earlier))
