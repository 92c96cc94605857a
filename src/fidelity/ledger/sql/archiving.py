"""Moves a PostgreSQL log's oldest partitions out of it, and says so in the log."""

from itertools import takewhile

from msgspec.structs import replace
from psycopg.sql import Identifier

from fidelity.ledger.canonical import decode
from fidelity.ledger.records import ArchiveRecord, PlanRecord, new_id
from fidelity.ledger.sql.appending import drafts_of
from fidelity.ledger.sql.database import Row
from fidelity.ledger.sql.postgres import PostgresStore
from fidelity.model.errors import DamagedLedgerError


def archive(store: PostgresStore, before: str) -> list[ArchiveRecord]:
    """Detaches each full partition whose records were all written before an RFC 3339 date."""
    inspection = store.inspect()
    if inspection.fault:
        problem = f"a ledger that does not verify is not archived: {inspection.fault.problem}"
        raise DamagedLedgerError(problem, "Run `fidelity verify`.", path=store.place)
    with store.exclusively():
        old = store.query(
            "SELECT p.last_seq, r.hash, p.name, r.body FROM fidelity.partitions p "
            "JOIN fidelity.records r ON r.organisation = p.organisation AND r.seq = p.last_seq "
            "WHERE p.organisation = ? AND p.last_seq < ? ORDER BY 1",
            store.organisation,
            inspection.size,
        )
        notices = [
            ArchiveRecord(through=seq, last_hash=last.hex(), table=table)
            for seq, last, table, _ in takewhile(lambda row: _time_of(row) < before, old)
        ]
        if notices:
            locks = _locks_in_force(store, notices[-1].through)
            store.append_under_lock(drafts_of([*locks, *notices], {}))
        for notice in notices:
            name = Identifier("fidelity", notice.table).as_string()
            store.query(f"ALTER TABLE fidelity.records DETACH PARTITION {name}")
    return notices


def _time_of(row: Row) -> str:
    return decode(row[3], row[0]).time


def _locks_in_force(store: PostgresStore, through: int) -> list[PlanRecord]:
    """Copies of the locks that are about to leave, so that archiving unlocks no plan."""
    latest = {(e.record.project_id, e.record.path): e.record for e in store.find(PlanRecord)[::-1]}
    leaving = (lock for lock in latest.values() if lock.seq <= through)
    return [replace(lock, id=new_id(), previous_plan=lock.id) for lock in leaving]
