"""Makes and migrates the schema `fidelity`, and grants the service's role its rights."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import psycopg
from psycopg import errors

from fidelity.ledger.sql import format_4, migrations, pgvector
from fidelity.ledger.sql.database import Row
from fidelity.ledger.sql.tables import APPENDED_TO
from fidelity.ledger.store import Access
from fidelity.model.errors import NoLedgerError

Connection = psycopg.Connection[Row]

ROLE = "fidelity_app"
_GRANTS = (
    "USAGE ON SCHEMA fidelity",
    "SELECT ON ALL TABLES IN SCHEMA fidelity",
    f"INSERT ON {', '.join(f'fidelity.{table}' for table in APPENDED_TO)}",
    # These follow from the log, and are no part of it.
    "INSERT, UPDATE, DELETE ON fidelity.daily_metrics, fidelity.tallied, fidelity.progress",
    f"INSERT, UPDATE, DELETE ON {', '.join(f'fidelity.{table}' for table in format_4.TABLES)}",
    "EXECUTE ON FUNCTION fidelity.add_partition",
)


def migrate(connection: Connection, access: Access, place: str) -> None:
    version = _version(connection)
    if not migrations.pending(version, place):
        return
    if not version and access is not Access.CREATE:
        remedy = "Run `fidelity migrate` or `fidelity check`."
        raise NoLedgerError("there is no ledger yet", remedy, path=place)
    with locked(connection, "schema"):
        steps = migrations.pending(_version(connection), place)
        for number, step in steps:
            if number == 1:
                _start(connection)
            for statement in step.for_postgres():
                connection.execute(statement.encode())
            connection.execute("INSERT INTO fidelity.migrations VALUES (%s)", [number])
        if steps:
            _prepare_for_pgvector(connection)
            _grant(connection)


def refresh(connection: Connection) -> Sequence[str]:
    """For an extension or a role that came after the schema. Gives what its owner should know."""
    with locked(connection, "schema"):
        _prepare_for_pgvector(connection)
        return _grant(connection)


@contextmanager
def locked(connection: Connection, name: str) -> Iterator[None]:
    key = int.from_bytes(hashlib.sha256(f"fidelity {name}".encode()).digest()[:8], signed=True)
    try:
        # In one round trip. Each later statement sees all that was committed before the lock.
        connection.execute(f"BEGIN; SELECT pg_advisory_xact_lock({key})".encode(), prepare=False)
        yield
    except BaseException:
        try:
            connection.rollback()
        except psycopg.Error:
            # As when an interrupt has left a COPY's result unread. Open, it would keep the lock.
            connection.close()
        raise
    connection.commit()


def _version(connection: Connection) -> int:
    # The catalogue is read as a table, since a cached lookup may miss another session's commit.
    listed = "SELECT FROM pg_tables WHERE schemaname = 'fidelity' AND tablename = 'migrations'"
    if not connection.execute(listed).rowcount:
        return 0
    return int(connection.execute("SELECT max(version) FROM fidelity.migrations").fetchall()[0][0])


def _start(connection: Connection) -> None:
    # IF NOT EXISTS would ask for the right to create a schema even where one was handed over.
    if not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'fidelity'").rowcount:
        connection.execute("CREATE SCHEMA fidelity")
    connection.execute("CREATE TABLE fidelity.migrations (version integer PRIMARY KEY)")


def _prepare_for_pgvector(connection: Connection) -> None:
    if _holds(connection, pgvector.IS_INSTALLED) and not _holds(connection, pgvector.IS_PREPARED):
        for statement in pgvector.statements():
            connection.execute(statement.encode())


def _holds(connection: Connection, question: str) -> bool:
    return bool(connection.execute(question.encode()).rowcount)


def _grant(connection: Connection) -> Sequence[str]:
    """The role owns nothing, so it cannot drop a trigger or a table."""
    if not connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [ROLE]).rowcount:
        try:
            with connection.transaction():
                connection.execute(f"CREATE ROLE {ROLE} NOLOGIN".encode())
        except errors.InsufficientPrivilege:
            return [f"Have an administrator run `CREATE ROLE {ROLE}`, then migrate again."]
        except (errors.DuplicateObject, errors.UniqueViolation):
            pass  # Roles are shared between databases, and another has just made it.
    vectors = [f"INSERT, DELETE ON fidelity.{pgvector.TABLE}"]
    for grant in (*_GRANTS, *vectors * _holds(connection, pgvector.IS_PREPARED)):
        connection.execute(f"GRANT {grant} TO {ROLE}".encode())
    return ()
