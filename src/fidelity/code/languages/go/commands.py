"""Commands of cobra and urfave/cli."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from fidelity.code.draft import Draft, line_of, text_of
from fidelity.code.facts import Command, Kind, Trigger
from fidelity.code.languages.go.scopes import Scopes
from fidelity.code.languages.go.syntax import dotted, first, items, parameters, statements, string

_SETUP = re.compile(r"(\w+)\.(?:AddCommand|(?:Persistent)?Flags|Mark\w+|RegisterFlag\w+)\b.*")


def is_used(draft: Draft) -> bool:
    return any(re.search(r"spf13/cobra|urfave/cli", entry.module) for entry in draft.imports)


def read(draft: Draft, keys: Sequence[Node], scopes: Scopes) -> None:
    """`keys` are the `Use` and `Action` keys of composite literals."""
    literals = [key.parent.parent.parent for key in keys if key.parent and key.parent.parent]
    holders = [draft.symbols[draft.symbol_at(key.start_byte)].name for key in keys]
    for literal, holder in zip(literals, holders, strict=True):
        # The root command is the program itself.
        if literal and "root" not in holder.lower() and dotted(literal.parent) != "cli.App":
            _read_command(draft, literal, scopes)


def _read_command(draft: Draft, literal: Node, scopes: Scopes) -> None:
    fields = {
        text_of(element.child_by_field_name("key")): first(element.child_by_field_name("value"))
        for element in items(literal)
    }
    usage = (string(fields.get("Use") or fields.get("Name")) or "").split()
    if not usage:
        return
    run = fields.get("RunE") or fields.get("Run") or fields.get("Action")
    wiring = draft.define("", Kind.WIRING, literal, trigger=Trigger.PARENT)
    if run is not None and run.type == "func_literal":
        inline = draft.define("", Kind.FUNCTION, run)
        draft.set_body(inline, run.child_by_field_name("body") or run, parameters(run))
    draft.commands.append(Command(usage[0], line_of(literal), wiring, scopes.typed(run)))


def read_init(draft: Draft, function: Node) -> None:
    """Giving a command flags or subcommands does not put it to use."""
    for statement in statements(function):
        is_call = statement.type == "expression_statement"
        if is_call and (match := _SETUP.fullmatch(dotted(first(statement)))):
            draft.define("", Kind.WIRING, statement, trigger=Trigger.PARENT, receiver=match[1])
