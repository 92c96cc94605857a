"""Tells code that does not run when NODE_ENV is `production`."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript.syntax import ancestors, field, items, kind, unwrap
from fidelity.code.languages.trees import contains
from fidelity.readiness.javascript.bindings import binding_of
from fidelity.readiness.javascript.environment import env_of
from fidelity.readiness.javascript.values import Value

_MODES = ("production", "prod", "development", "dev", "test", "local")
_FLAG = re.compile(
    r"(?i)(?:^|\.)_*(?:is_?)?(?:(prod(?:uction)?)|dev(?:elopment)?|debug)_*(?:\(\))?$"
)


def is_for_development(value: Value) -> bool:
    inner = value.node
    for above in ancestors(inner):
        if _is_skipped(value, above, inner):
            return True
        inner = above
    return False


def is_sure_in_production(value: Value, block: Node) -> bool:
    """Whether nothing but the mode stands between the start of the block and it."""
    between = (one for one in ancestors(value.node) if one != block and contains(block, one))
    return not is_for_development(value) and all(
        _in_production(value, field(one, "condition")) is not None
        if one.type == "if_statement"
        else one.type in ("expression_statement", "statement_block", "else_clause")
        for one in between
    )


def _is_skipped(place: Value, above: Node, inner: Node) -> bool:
    if above.type in ("if_statement", "ternary_expression"):
        truth = _in_production(place, field(above, "condition"))
        return truth is not None and inner == field(
            above, "alternative" if truth else "consequence"
        )
    if text_of(field(above, "operator")) == "&&" and inner == field(above, "right"):
        return _in_production(place, field(above, "left")) is False
    earlier = (one for one in items(above) if one.end_byte <= inner.start_byte)
    return above.type == "statement_block" and any(_returns(place, one) for one in earlier)


def _returns(place: Value, statement: Node) -> bool:
    branch = field(statement, "consequence")
    last = items(branch)[-1:] if kind(branch) == "statement_block" else [branch]
    is_exit = [kind(one) for one in last] == ["return_statement"]
    return is_exit and _in_production(place, field(statement, "condition")) is True


def _in_production(place: Value, condition: Node | None) -> bool | None:
    """None if the mode does not decide it."""
    if (node := unwrap(condition)) is None:
        return None
    operator = text_of(field(node, "operator"))
    if operator == "!":
        truth = _in_production(place, field(node, "argument"))
        return None if truth is None else not truth
    if operator in ("&&", "||"):
        sides = [_in_production(place, side) for side in items(node)]
        deciding = operator == "||"
        return deciding if deciding in sides else None if None in sides else not deciding
    if operator in ("==", "===", "!=", "!=="):
        return _compared([place.at(side) for side in items(node)], is_equal=operator[0] == "=")
    if flag := _FLAG.search(text_of(node)):
        return bool(flag[1])
    binding = binding_of(place.source, node) if node.type == "identifier" else None
    first = field(binding.declaration, "value") if binding and not binding.path else None
    return _in_production(place, first) if first and first.end_byte < node.start_byte else None


def _compared(sides: list[Value], *, is_equal: bool) -> bool | None:
    for mode, name in (sides, sides[::-1]):
        is_mode = "env" in text_of(mode.node).lower() or env_of(mode)
        if is_mode and name.string in _MODES:
            return (name.string in _MODES[:2]) == is_equal
    return None
