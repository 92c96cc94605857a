"""Finds nodes in a file, which is walked once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.syntax import ancestors, field, kind, unwrap
from fidelity.readiness.source import Source, per_file

FUNCTIONS = syntax.FUNCTIONS | {
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
}
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
BLOCKS = frozenset({"program", "statement_block", "switch_case", "switch_default"})
_START = attrgetter("start_byte")


@per_file
def _by_type(source: Source) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for node in descendants(source.tree.root_node):
        found[node.type].append(node)
    return found


def nodes(source: Source, *types: str) -> list[Node]:
    """In the order of the text, within each type."""
    by_type = _by_type(source)
    return [node for name in types for node in by_type.get(name, ())]


def nodes_under(source: Source, outer: Node, *types: str) -> Iterator[Node]:
    """As `nodes`, within one."""
    for name in types:
        listed = _by_type(source).get(name, [])
        first = bisect_left(listed, outer.start_byte, key=_START)
        last = bisect_left(listed, outer.end_byte, key=_START)
        yield from (one for one in listed[first:last] if one.end_byte <= outer.end_byte)


def descendants(node: Node, *, into_functions: bool = True) -> Iterator[Node]:
    """The node, then the named nodes under it, in the order of the text."""
    yield node
    waiting = node.named_children[::-1]
    while waiting:
        yield (one := waiting.pop())
        if into_functions or one.type not in FUNCTIONS:
            waiting += one.named_children[::-1]


def callee_of(call: Node | None) -> Node | None:
    return unwrap(field(call, "function") or field(call, "constructor"))


def method_of(call: Node | None) -> str:
    """`b` for `a.b()`; empty for any other node."""
    return text_of(field(callee_of(call), "property"))


def receiver_of(call: Node | None) -> Node | None:
    """`a` for `a.b()`."""
    return unwrap(field(callee_of(call), "object"))


@per_file
def _by_method(source: Source) -> dict[str, list[Node]]:
    found = defaultdict(list)
    for call in nodes(source, "call_expression"):
        found[method_of(call)].append(call)
    return found


def method_calls(source: Source, *names: str) -> list[Node]:
    if not any(name.encode() in source.data for name in names):
        return []
    return [call for name in names for call in _by_method(source).get(name, ())]


def function_around(node: Node) -> Node | None:
    return next((one for one in ancestors(node) if one.type in FUNCTIONS), None)


def parameters_of(function: Node) -> list[Node]:
    only = field(function, "parameter")
    listed = [only] if only else syntax.items(field(function, "parameters"))
    return [one for one in listed if kind(field(one, "pattern")) != "this"]


def returned_by(function: Node) -> list[Node]:
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return [body] if body else []
    own = descendants(body, into_functions=False)
    return [value for one in own if one.type == "return_statement" for value in syntax.items(one)]


def statement_of(node: Node) -> Node:
    """The nearest statement that is one of a list, so that others can be put beside it."""
    while node.parent is not None and node.parent.type not in BLOCKS:
        node = node.parent
    return node


def iterated_by(function: Node) -> Node | None:
    """`list` for the function in `list.forEach(function)`."""
    call = function.parent.parent if function.parent else None
    return receiver_of(call) if method_of(call) in ("forEach", "map") else None
