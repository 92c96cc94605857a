"""The store for teams: the schema `fidelity` of a PostgreSQL database."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from functools import lru_cache

import psycopg
from msgspec import json
from psycopg import errors
from psycopg.types.string import StrDumper

from fidelity.ledger.records import ArchiveRecord
from fidelity.ledger.sql import pgvector, postgres_schema
from fidelity.ledger.sql.database import GIVEN, STORED_ALREADY, Row
from fidelity.ledger.sql.postgres_copy import copying
from fidelity.ledger.sql.postgres_schema import ROLE, Connection, locked
from fidelity.ledger.sql.store import SqlStore
from fidelity.ledger.sql.tables import APPENDED_TO, quoted
from fidelity.ledger.store import Access
from fidelity.model import limits
from fidelity.model.errors import DamagedLedgerError, LedgerError, StoredAlreadyError
from fidelity.system import postgres_address

# The planner takes an organisation that its statistics do not know yet to have one row, and would
# read all of it for each look-up. Every query here has an index that gives its order.
_SESSION = """
    SET lock_timeout = {milliseconds:.0f};
    SET enable_seqscan = off; SET enable_sort = off; SET jit = off;
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'
"""
_REMEDIES: dict[type[psycopg.Error], str] = {
    errors.InsufficientPrivilege: (
        f"Run `fidelity migrate` as the database's owner, and grant {ROLE} to this user."
    ),
    errors.LockNotAvailable: "Another session holds the ledger's lock. End it, and try again.",
    errors.ReadOnlySqlTransaction: "Point FIDELITY_DATABASE_URL at a database that takes writes.",
    errors.DiskFull: "Free some space on the database's server.",
}
_DAMAGE = (errors.UndefinedTable, errors.UndefinedColumn, errors.DataCorrupted)


class PostgresStore(SqlStore):
    def __init__(self, url: str, organisation: str, access: Access) -> None:
        self.organisation = organisation
        self._options = _options_of(url)
        self.place = postgres_address.place_of(self._options)
        self._access = access
        self._open: Connection | None = None
        self._room: dict[str, int] = {}
        self._types: dict[tuple[str, str], list[int]] = {}

    def query(self, sql: str, *values: object) -> list[Row]:
        given = [json.encode(one).decode() if type(one) is list else one for one in values]
        with self._explained():
            cursor = self._connection().execute(_in_dialect(sql), given, binary=True)
            return cursor.fetchall() if cursor.rownumber is not None else []

    def for_each(self, sql: str, rows: Sequence[Row]) -> None:
        with self._explained():
            self._connection().cursor().executemany(_in_dialect(sql), rows)

    @contextmanager
    def inserting(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> Iterator[None]:
        listed = quoted(tuple(columns))
        statement = f"COPY fidelity.{table} ({listed}) FROM STDIN (FORMAT binary)".encode()
        with self._explained():
            types = self._types_of(table, listed)
            with copying(self._connection(), statement, types, rows):
                yield

    def joined(self, table: str, alias: str, organisation: str, key: str, value: str) -> str:
        same = f"organisation = {organisation} AND {key} BETWEEN {value} AND {value}"
        one = f"SELECT * FROM fidelity.{table} WHERE {same} ORDER BY {key} LIMIT 1"
        return f"CROSS JOIN LATERAL ({one}) {alias}"

    def next_in_series(self, table: str) -> str:
        return (
            f"FROM fidelity.{table} n WHERE n.organisation = t.organisation "
            "AND (n.series, n.seq) > (t.series, t.seq) AND n.series <= t.series "
            "ORDER BY n.series, n.seq LIMIT 1"
        )

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with self._explained(), locked(self._connection(), f"log {self.organisation}"):
            yield

    def close(self) -> None:
        if self._open:
            self._open.close()
        self._open = None

    def scrub(self) -> str:
        return (
            "PostgreSQL keeps a copy on disk until its owner runs `VACUUM FULL fidelity.blobs`, "
            "and in its write-ahead log and backups until they expire."
        )

    def unguarded(self) -> list[str]:
        rows = self.query(f"""
            SELECT relname::text FROM pg_class c
            WHERE relnamespace = 'fidelity'::regnamespace AND relkind IN ('r', 'p')
            AND (relname IN (SELECT value FROM {GIVEN}) OR relispartition)
            AND 1 + (relname = 'blobs')::int > (
                SELECT count(*) FROM pg_trigger WHERE tgrelid = c.oid
                AND tgname IN ('append_only', 'only_erased') AND tgenabled = 'A')
            ORDER BY 1""", list(APPENDED_TO))  # fmt: skip
        return [table for (table,) in rows]

    def make_room(self, size: int) -> None:
        if size <= self._room.get(self.organisation, 0):
            return
        sql = "SELECT coalesce(max(last_seq), 0) FROM fidelity.partitions WHERE organisation = ?"
        # Only what was there already is remembered, since this transaction may yet be undone.
        room = self._room[self.organisation] = self.query(sql, self.organisation)[0][0]
        for _ in range(room, size, limits.PARTITION_RECORDS):
            add = "SELECT fidelity.add_partition(?, ?)::text"
            self.query(add, self.organisation, limits.PARTITION_RECORDS)

    def archived(self) -> tuple[int, bytes]:
        sql = "SELECT min(seq) - 1 FROM fidelity.records WHERE organisation = ?"
        gone = self.query(sql, self.organisation)[0][0]
        for entry in self.find(ArchiveRecord) if gone else ():
            if entry.record.through == gone:
                return gone, bytes.fromhex(entry.record.last_hash)
        return super().archived()

    def migrate(self) -> Sequence[str]:
        with self._explained():
            return postgres_schema.refresh(self._connection())

    def has_pgvector(self) -> bool:
        return bool(self.query(pgvector.IS_PREPARED))

    def _types_of(self, table: str, columns: str) -> list[int]:
        if (table, columns) not in self._types:
            nothing = f"SELECT {columns} FROM fidelity.{table} WHERE false".encode()
            described = self._connection().execute(nothing).description or ()
            self._types[table, columns] = [column.type_code for column in described]
        return self._types[table, columns]

    def _connection(self) -> Connection:
        if self._open is None or self._open.closed:
            connection = psycopg.connect(autocommit=True, **self._options)  # type: ignore[arg-type]
            try:
                wait = limits.LEDGER_WAIT_SECONDS * 1000
                # Left to itself, it would write an enum's name where a record has its value.
                connection.adapters.register_dumper(Enum, StrDumper)
                connection.execute(_SESSION.format(milliseconds=wait).encode())
                postgres_schema.migrate(connection, self._access, self.place)
            except BaseException:
                connection.close()
                raise
            self._open, self._room, self._types = connection, {}, {}
        return self._open

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except errors.UniqueViolation as error:
            raise StoredAlreadyError(*STORED_ALREADY, path=self.place) from error
        except psycopg.Error as error:
            said = error.diag.message_primary or str(error).strip().partition("\n")[0]
            if isinstance(error, _DAMAGE):
                problem = f"the ledger is damaged: {said}"
                raise DamagedLedgerError(problem, "Restore a backup.", path=self.place) from error
            remedy = _REMEDIES.get(type(error), "Check the server and FIDELITY_DATABASE_URL.")
            raise LedgerError(f"PostgreSQL: {said}", remedy, path=self.place) from error


def _options_of(url: str) -> dict[str, str]:
    if (given := postgres_address.options_in(url)) is None:
        problem = "FIDELITY_DATABASE_URL is not a PostgreSQL address"
        raise LedgerError(problem, postgres_address.REMEDY)
    wait = str(round(limits.LEDGER_WAIT_SECONDS))
    usual = {"connect_timeout": wait, "application_name": "fidelity"}
    return usual | given | {"client_encoding": "utf8"}


@lru_cache(maxsize=256)
def _in_dialect(sql: str) -> bytes:
    """A list goes as JSON, which is quicker to write than an array, and is planned for once."""
    sql = sql.replace(GIVEN, "json_array_elements_text(?::json) AS given(value)")
    return sql.replace("?", "%s").encode()
