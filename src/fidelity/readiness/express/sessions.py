"""Tells the code that counts on having one database connection to itself."""

import re

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript.syntax import ancestors
from fidelity.code.languages.trees import contains
from fidelity.readiness.app import App
from fidelity.readiness.express.databases import Connection
from fidelity.readiness.javascript.nodes import (
    function_around,
    method_calls,
    method_of,
    receiver_of,
    statement_of,
)
from fidelity.readiness.javascript.values import Value, value_of

QUERIES = ("query", "execute")
# A pool has none of these.
_METHODS = (
    "beginTransaction changeUser ping destroy commit rollback prepare escapeLiteral "
    "escapeIdentifier"
).split()
_SQL = re.compile(
    r"(?i)^\W*(?:BEGIN|START TRANSACTION|SET|USE|LOCK|DECLARE|PREPARE|CREATE TEMP\w*)\b"
    r"|\b(?:LAST_INSERT_ID|FOUND_ROWS|GET_LOCK|currval|lastval|set_config|pg_\w*advisory_lock)\s*\("
)
_STREAMS = frozenset({"pg-cursor", "pg-query-stream", "pg-copy-streams"})


def uses_of(app: App, connection: Connection) -> list[Value]:
    """The calls of its methods, in any file."""
    methods = ("connect", "end", "on", *QUERIES, *_METHODS)
    calls = (value_of(app, s, node) for s in app.code for node in method_calls(s, *methods))
    return [call for call in calls if _is_on(call, connection)]


def _is_on(call: Value, connection: Connection) -> bool:
    receiver = call.at(receiver_of(call.node) or call.node)
    return any(
        one.node == connection.call.node
        or (method_of(one.node) == "promise" and _is_on(one, connection))
        for one in receiver.results
    )


def _texts(query: Value) -> list[str]:
    given = (v for one in query.arguments[:1] for v in (one, one.member("text"), one.member("sql")))
    return [text_of(one.node) for value in given for one in value.options if one.pieces]


def needs_one_session(use: Value) -> bool:
    is_streamed = any(one.packages & _STREAMS for one in use.arguments[:1])
    return method_of(use.node) in _METHODS or is_streamed or any(map(_SQL.search, _texts(use)))


def first_in_line(uses: list[Value]) -> Value | None:
    """A write that is not waited for, with a query behind it: only one connection keeps order."""
    queries = [one for one in uses if method_of(one.node) in QUERIES]
    writes = (q for q in queries if not any(re.match(r"(?i)\W*select\b", t) for t in _texts(q)))
    return next((q for q in writes if any(_is_behind(one, q) for one in queries)), None)


def _is_behind(later: Value, query: Value) -> bool:
    statement = statement_of(query.node)
    is_awaited = any(
        one.type == "await_expression" and contains(statement, one) for one in ancestors(query.node)
    )
    return (
        statement.type == "expression_statement"
        and not is_awaited
        and later.source is query.source
        and later.node.start_byte >= statement.end_byte
        and contains(statement.parent or statement, later.node)
        and function_around(later.node) == function_around(query.node)
    )
