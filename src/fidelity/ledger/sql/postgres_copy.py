"""COPY that lets its caller work on while the server stores the rows.

psycopg ends a COPY and waits for its result in one step. Here are the halves, in libpq's calls.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from psycopg import errors
from psycopg.abc import PQGen
from psycopg.copy import LibpqWriter
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGconn, PGresult
from psycopg.waiting import Wait

from fidelity.ledger.sql.database import Row
from fidelity.ledger.sql.postgres_schema import Connection


@contextmanager
def copying(
    connection: Connection, statement: bytes, types: Sequence[int], rows: Sequence[Row]
) -> Iterator[None]:
    """The rows are sent on entering. Leaving waits for the server, and raises if it refused."""
    cursor = connection.cursor()
    with cursor.copy(statement, writer=_Unawaited(cursor)) as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)
    try:
        yield
    finally:
        for result in connection.wait(_results(connection.pgconn)):
            if result.status != ExecStatus.COMMAND_OK:
                raise errors.error_from_result(result)


class _Unawaited(LibpqWriter):
    def finish(self, exc: BaseException | None = None) -> None:
        if exc:
            super().finish(exc)
        else:
            self.connection.wait(_ending(self.connection.pgconn))


def _ending(pgconn: PGconn) -> PQGen[None]:
    while not pgconn.put_copy_end():
        yield Wait.W
    while pgconn.flush():
        yield Wait.W


def _results(pgconn: PGconn) -> PQGen[list[PGresult]]:
    results: list[PGresult] = []
    while True:
        while pgconn.is_busy():
            yield Wait.R
            pgconn.consume_input()
        if (result := pgconn.get_result()) is None:
            return results
        results.append(result)
