"""The embedded store: one file, which needs no set-up."""

import os
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from msgspec import json

from fidelity.ledger.sql import migrations
from fidelity.ledger.sql.database import GIVEN, STORED_ALREADY, Row
from fidelity.ledger.sql.store import SqlStore
from fidelity.ledger.sql.tables import APPENDED_TO, quoted
from fidelity.ledger.store import Access
from fidelity.model import limits
from fidelity.model.errors import DamagedLedgerError, LedgerError, NoLedgerError, StoredAlreadyError

_RETRY_SECONDS = 0.002
_ELSEWHERE = "or set FIDELITY_HOME to another folder."
_FULL = "the disk is full", f"Free some space, {_ELSEWHERE}"
_READ_ONLY = "the ledger is read-only", f"Make it and its folder writable, {_ELSEWHERE}"
_CAUSES = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: (
        "the ledger cannot be opened",
        f"Check its permissions, {_ELSEWHERE}",
    ),
    sqlite3.SQLITE_IOERR: (
        "the disk refused to read or write, as it does when it is full",
        f"Check its free space and your quota, {_ELSEWHERE}",
    ),
    sqlite3.SQLITE_BUSY: (
        "the ledger is locked by another program",
        "Close the program that holds it, and try again.",
    ),
}


class SqliteStore(SqlStore):
    def __init__(self, file: Path, organisation: str, access: Access) -> None:
        self.organisation = organisation
        self.place = str(file)
        self._file = file.absolute()
        self._access = access
        self._open: sqlite3.Connection | None = None

    def query(self, sql: str, *values: object) -> list[Row]:
        with self._explained():
            given = [json.encode(one).decode() if type(one) is list else one for one in values]
            return self._connection().execute(_in_dialect(sql), given).fetchall()

    def for_each(self, sql: str, rows: Sequence[Row]) -> None:
        with self._explained():
            self._connection().executemany(_in_dialect(sql), rows)

    @contextmanager
    def inserting(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> Iterator[None]:
        places = ", ".join("?" * len(columns))
        with self._explained():
            sql = f"INSERT INTO {table} ({quoted(tuple(columns))}) VALUES ({places})"
            self._connection().executemany(sql, rows)
        yield

    def joined(self, table: str, alias: str, organisation: str, key: str, value: str) -> str:
        same = f"{alias}.organisation = {organisation} AND {alias}.{key} = {value}"
        return f"CROSS JOIN {table} {alias} ON {same}"

    def next_in_series(self, table: str) -> str:
        later = "n.organisation = t.organisation AND n.series = t.series AND n.seq > t.seq"
        return f"FROM {table} n INDEXED BY {table}_by_series WHERE {later} ORDER BY n.seq LIMIT 1"

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        with self._explained(), _transaction(self._connection()):
            yield

    def close(self) -> None:
        if self._open:
            self._open.close()
        self._open = None

    def scrub(self) -> str | None:
        """Pages that were split keep old copies of their rows, and so does the write-ahead log."""
        try:
            self.query("VACUUM")
            if not self.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
                return None
            cause = "another program is reading it"
        except LedgerError as error:
            cause = error.problem
        return f"A copy may remain in the ledger's files, since {cause}. Erase it again later."

    def unguarded(self) -> list[str]:
        rows = self.query("SELECT name FROM sqlite_master WHERE type = 'trigger'")
        triggers = {name for (name,) in rows}
        return [
            table
            for table in APPENDED_TO
            if not triggers >= {f"{table}_no_{act}" for act in ("update", "delete", "replace")}
        ]

    def _connection(self) -> sqlite3.Connection:
        if self._open is None:
            connection = sqlite3.connect(
                f"{_uri_of(self._file)}?{self._mode()}",
                uri=True,
                timeout=limits.LEDGER_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,  # The service lends a store to one thread at a time.
            )
            try:
                connection.execute("PRAGMA synchronous = FULL")
                connection.execute("PRAGMA secure_delete = ON")
                self._migrate(connection)
            except BaseException:
                connection.close()
                raise
            self._open = connection
        return self._open

    def _mode(self) -> str:
        if not os.path.lexists(self._file):
            if self._access is not Access.CREATE:
                raise self._absent()
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file.touch(mode=0o600)
        if os.access(self._file, os.W_OK) and os.access(self._file.parent, os.W_OK):
            return "mode=rw"
        # Left to itself, SQLite would leave read-only side files, which block later writers.
        if self._access is not Access.READ:
            raise LedgerError(*_READ_ONLY, path=self.place)
        return "mode=ro" if os.path.lexists(f"{self._file}-wal") else "immutable=1"

    def _migrate(self, connection: sqlite3.Connection) -> None:
        def version() -> int:
            return int(connection.execute("PRAGMA user_version").fetchone()[0])

        if not migrations.pending(version(), self.place):
            return
        if not version():
            if self._access is not Access.CREATE:
                raise self._absent()
            _patiently(connection, "PRAGMA journal_mode = WAL")
        with _transaction(connection):
            for number, step in migrations.pending(version(), self.place):
                for statement in step.for_sqlite():
                    connection.execute(_in_dialect(statement))
                connection.execute(f"PRAGMA user_version = {number}")

    def _absent(self) -> NoLedgerError:
        return NoLedgerError("there is no ledger yet", "Run `fidelity check`.", path=self.place)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            problem = f"the ledger cannot be made: {error.strerror}"
            raise LedgerError(problem, f"Mend that, {_ELSEWHERE}", path=self.place) from error
        except sqlite3.DatabaseError as error:
            if _code_of(error) == sqlite3.SQLITE_CONSTRAINT:
                raise StoredAlreadyError(*STORED_ALREADY, path=self.place) from error
            if cause := _CAUSES.get(_code_of(error)):
                raise LedgerError(*cause, path=self.place) from error
            problem = f"the ledger is damaged: {str(error)[:200]}"
            remedy = "Restore it from a backup, or move it away to start a new one."
            raise DamagedLedgerError(problem, remedy, path=self.place) from error


class EmptyStore(SqliteStore):
    """Stands in for a ledger that has not been made yet, and leaves no file."""

    def __init__(self, organisation: str) -> None:
        super().__init__(Path("empty"), organisation, Access.CREATE)

    def _mode(self) -> str:
        return "mode=memory"


def _uri_of(file: Path) -> str:
    """SQLite needs only these escaped, and `Path.as_uri` takes 2 ms to import its own way."""
    escaped = re.sub("[%?#]", lambda sign: f"%{ord(sign[0]):X}", file.as_posix())
    return f"file:///{escaped.removeprefix('/')}"


@contextmanager
def _transaction(connection: sqlite3.Connection) -> Iterator[None]:
    _patiently(connection, "BEGIN IMMEDIATE")
    with connection:
        yield


def _patiently(connection: sqlite3.Connection, statement: str) -> None:
    """SQLite's own wait backs off until busier writers starve it, and some locks skip it."""
    deadline = time.monotonic() + limits.LEDGER_WAIT_SECONDS
    connection.execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                connection.execute(statement).fetchall()
                return
            except sqlite3.OperationalError as error:
                if _code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            time.sleep(_RETRY_SECONDS)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {limits.LEDGER_WAIT_SECONDS * 1000:.0f}")


def _code_of(error: sqlite3.Error) -> int:
    """The primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@lru_cache(maxsize=256)
def _in_dialect(sql: str) -> str:
    """The cast matters: an edit by hand can leave text in a column of bytes."""
    sql = sql.replace(GIVEN, "json_each(?) AS given")
    return re.sub(r"([\w.]+)::bytea", r"CAST(\1 AS blob)", sql).replace("fidelity.", "")
