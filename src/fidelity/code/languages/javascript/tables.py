"""Loops over a literal table, as in `routes.forEach(({path, router}) => app.use(path, router))`."""

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import field, items, kind, unwrap


def argument_lists(script: Script, call: Node) -> list[list[Node]]:
    """A call's arguments for each row of the table that it loops over, or else as written."""
    given = syntax.arguments(call)
    variable, rows = _loop_around(script, call)
    if variable is None or not rows:
        return [given]
    bindings = [_bind(variable, row) for row in rows]
    if not any(text_of(node) in bindings[0] for node in given):
        return [given]
    return [[bound.get(text_of(node), node) for node in given] for bound in bindings]


def _loop_around(script: Script, call: Node) -> tuple[Node | None, list[list[Node] | Node]]:
    for node in syntax.ancestors(call):
        if node.type == "for_in_statement":
            return field(node, "left"), _rows(script, field(node, "right"))
        if node.type in syntax.FUNCTIONS:
            callee = field(node.parent and node.parent.parent, "function")
            if text_of(field(callee, "property")) not in ("forEach", "map"):
                break
            first = field(node, "parameter") or next(iter(items(field(node, "parameters"))), None)
            return field(first, "pattern") or first, _rows(script, field(callee, "object"))
    return None, []


def _rows(script: Script, table: Node | None) -> list[list[Node] | Node]:
    table = unwrap(table)
    is_entries = kind(table) == "call_expression" and syntax.dotted(table) == "Object.entries"
    table = syntax.argument(table, 0) if is_entries else table
    if table and table.type == "identifier":
        table = script.value_of(text_of(table), table)
    if is_entries and kind(table) == "object":
        return [items(pair) for pair in items(table) if pair.type == "pair"]
    rows = items(table) if kind(table) == "array" else []
    return [items(row) if row.type == "array" else row for row in rows]


def _bind(variable: Node, row: list[Node] | Node) -> dict[str, Node]:
    """What each expression of the loop's variable stands for in one row."""
    if isinstance(row, list):
        return dict(zip(map(text_of, items(variable)), row, strict=False))
    values = syntax.properties(row)
    if variable.type == "identifier":
        name = text_of(variable)
        return {name: row} | {f"{name}.{key}": value for key, value in values.items()}
    taken = syntax.destructured(variable) or {}
    return {alias: values[key] for key, alias in taken.items() if key in values}
