"""Takes the work out of Python functions, and leaves every line where it was."""

from collections.abc import Collection, Iterator

from tree_sitter import Node

from fidelity.code.facts import Symbol
from fidelity.code.languages.python.reader import parse

_SCOPES = ("function_definition", "lambda", "class_definition")


def blanked(source: bytes, functions: Collection[Symbol]) -> bytes:
    root = parse(source).root_node
    bodies = {body.start_byte: body for symbol in functions for body in _body_of(root, symbol)}
    pieces, done = [], 0
    for start, body in sorted(bodies.items()):
        if start >= done:
            # A generator that ceased to be one would crash its caller, whatever a test asserts.
            nothing = b"return; yield" if _yields(body) else b"return"
            pieces += [
                source[done:start],
                nothing,
                b"\n" * source.count(b"\n", start, body.end_byte),
            ]
            done = body.end_byte
    return b"".join([*pieces, source[done:]])


def _body_of(root: Node, symbol: Symbol) -> Iterator[Node]:
    node = root.descendant_for_byte_range(symbol.start_byte, symbol.end_byte)
    while node and node.type != "function_definition" and node.named_child_count:
        node = node.named_children[-1]
    if node and node.type == "function_definition" and (body := node.child_by_field_name("body")):
        yield body


def _yields(body: Node) -> bool:
    pending = [body]
    for node in pending:
        pending += [child for child in node.named_children if child.type not in _SCOPES]
    return any(node.type == "yield" for node in pending)
