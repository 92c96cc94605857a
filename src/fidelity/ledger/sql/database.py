"""What the shared code needs of a database. SQL is written with `?` and the schema `fidelity`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

Row = tuple[Any, ...]

GIVEN = "unnest(?::text[]) AS given(value)"
"""A list of texts, as a table."""
GIVEN_NUMBER = "CAST(given.value AS bigint)"

STORED_ALREADY = (
    "a record with that id or number is in the ledger already",
    "If it was not sent twice, run `fidelity verify`.",
)


class Database(Protocol):
    organisation: str

    def query(self, sql: str, *values: object) -> list[Row]: ...

    def for_each(self, sql: str, rows: Sequence[Row]) -> None: ...

    def insert(self, table: str, columns: Sequence[str], rows: Sequence[Row]) -> None: ...

    def inserting(
        self, table: str, columns: Sequence[str], rows: Sequence[Row]
    ) -> AbstractContextManager[None]:
        """An insert that may go on until it is left. Nothing within it may use the database."""

    def exclusively(self) -> AbstractContextManager[None]:
        """A transaction that holds the organisation's one lock, and is durable once it is left."""

    def close(self) -> None:
        """The next query connects again."""
