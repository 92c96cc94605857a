"""Runs one query on an SQLite file, and leaves the file and its folder as they were."""

import itertools
import os
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from fidelity.evidence.collectors.query_answer import ONLY_READ, Missing, Rows, too_slow
from fidelity.model import limits
from fidelity.model.errors import CannotRunError

# Virtual tables prepare writes as they open. Running one is refused by the read-only file.
_ALLOWED = (
    *(sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION),
    *(
        sqlite3.SQLITE_RECURSIVE,
        sqlite3.SQLITE_INSERT,
        sqlite3.SQLITE_UPDATE,
        sqlite3.SQLITE_DELETE,
    ),
)
_DESCRIBING_PRAGMAS = """
    table_info table_xinfo table_list index_list index_info index_xinfo
    foreign_key_list foreign_key_check integrity_check quick_check
""".split()
_VALUE_PRAGMAS = "user_version schema_version application_id data_version page_size".split()
_TEXT_OR_QUOTED_NAME = r"""(?s)'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"((?:[^"]|"")*+)\""""
_STEPS_BETWEEN_LOOKS = 1_000
_WAL_FORMAT = b"\x02\x02"  # At offset 18: https://www.sqlite.org/fileformat2.html, 1.3.3.


def ask(file: Path, name: str, query: str, seconds: float) -> Rows | Missing:
    if not os.path.isfile(file):  # noqa: PTH113 (never raises)
        remedy = "Create it with the app or its migrations, or correct `database`."
        raise CannotRunError(f"there is no database file {name}", remedy)
    try:
        file = file.resolve()
        before, is_at_rest = file.stat().st_mtime_ns, _is_wal_at_rest(file, name)
        uri = f"{file.as_uri()}?mode=ro&immutable={is_at_rest:d}"
        answer = _answer(uri, name, query, seconds)
        if is_at_rest and file.stat().st_mtime_ns != before:
            raise CannotRunError(f"{name} changed while it was read", "Run it again.")
    except OSError as error:
        raise CannotRunError(f"{name} cannot be read: {error.strerror}", "Check it.") from error
    return answer


def _is_wal_at_rest(file: Path, name: str) -> bool:
    """Even a read-only connection would create -wal and -shm files beside such a database."""
    with file.open("rb") as stream:
        if stream.read(20)[18:] != _WAL_FORMAT:
            return False
    has_log, has_index = (Path(f"{file}-{suffix}").exists() for suffix in ("wal", "shm"))
    if has_log and not has_index:
        problem = f"{name} has a write-ahead log that cannot be read without creating a file"
        raise CannotRunError(problem, "Open it once with the app, and run again.")
    return not has_log


def _answer(uri: str, name: str, query: str, seconds: float) -> Rows | Missing:
    deadline = time.monotonic() + seconds
    try:
        with closing(sqlite3.connect(uri, seconds, uri=True, isolation_level=None)) as connection:
            connection.text_factory = lambda raw: raw.decode(errors="replace")
            connection.execute("PRAGMA query_only = ON")
            connection.execute("BEGIN")
            connection.set_authorizer(_authorise)
            connection.set_progress_handler(
                lambda: time.monotonic() > deadline, _STEPS_BETWEEN_LOOKS
            )
            cursor = connection.execute(_with_strict_names(query))
            if not cursor.description:
                raise CannotRunError("`query` asks for nothing", ONLY_READ)
            first = cursor.fetchone()
            rest = sum(1 for _ in itertools.islice(cursor, limits.QUERY_ROWS))
            return Rows(bool(first) + rest, cursor.description[0][0], first and first[0])
    except sqlite3.Error as error:
        return _missing(error, name, query, seconds)


def _authorise(action: int, name: str | None, argument: str | None, *_: str | None) -> int:
    pragma = (name or "").lower() if action == sqlite3.SQLITE_PRAGMA else ""
    only_reads = pragma in _DESCRIBING_PRAGMAS or (pragma in _VALUE_PRAGMAS and argument is None)
    return sqlite3.SQLITE_OK if action in _ALLOWED or only_reads else sqlite3.SQLITE_DENY


def _with_strict_names(query: str) -> str:
    """SQLite takes "a" for text if there is no such column, which would pass. Not so with `a`."""

    def requoted(token: re.Match[str]) -> str:
        if token[1] is None:
            return token[0]
        return "`" + token[1].replace('""', '"').replace("`", "``") + "`"

    return re.sub(_TEXT_OR_QUOTED_NAME, requoted, query)


def _missing(error: sqlite3.Error, name: str, query: str, seconds: float) -> Missing:
    """Raises CannotRunError for every other error."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_BUSY):
        raise too_slow(seconds) from error
    if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_CANTOPEN):
        raise CannotRunError(f"{name} cannot be read: {error}", "Correct `database`.") from error
    if not (found := re.match(r"no such (?:table: |column: (.*))", str(error))):
        said = " ".join(str(error).split())
        raise CannotRunError(f"SQLite refused the query: {said}", ONLY_READ) from error
    if found[1] is not None and f'"{found[1]}"' in query:
        problem = f'"{found[1]}" is no column, and may have been meant as text'
        raise CannotRunError(problem, "Put text in single quotes, and a column in none.") from error
    return Missing(str(error))
