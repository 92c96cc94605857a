"""Syntax trees, as far as all grammars make them alike."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from operator import attrgetter

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Tree

from fidelity.code.facts import LONGEST_CONSTANT
from fidelity.model import limits

Captures = Mapping[str, Sequence[Node]]

COMMENTS = frozenset({"comment", "line_comment", "block_comment"})
_LONGEST_SUM = 500


@cache
def parser_for(grammar: Callable[[], object]) -> Parser:
    """`grammar` is a tree-sitter package's `language`."""
    return Parser(Language(grammar()))


@cache
def compiled(grammar: Language, query: str) -> Query:
    return Query(grammar, query)


def capture(tree: Tree, query: str) -> Captures:
    """The query's captures by name, each in source order.

    Raises RecursionError for a tree that nests deeper than can be followed.
    """
    if _is_too_deep(tree.root_node):
        raise RecursionError
    found = QueryCursor(compiled(tree.language, query)).captures(tree.root_node)
    return {name: in_source_order(nodes) for name, nodes in found.items()}


def _is_too_deep(root: Node) -> bool:
    """A query takes quadratic time in such a tree. Unclosed brackets lie side by side."""
    most, level, depth = limits.SYNTAX_NESTING, [root], 0
    while level := [node for node in level if node.descendant_count > most - depth]:
        if depth == most or any(node.is_error and node.child_count > most for node in level):
            return True
        level, depth = [child for node in level for child in node.children], depth + 1
    return False


def in_source_order(nodes: list[Node]) -> list[Node]:
    """Outer nodes first. Sorts in place."""
    nodes.sort(key=attrgetter("end_byte"), reverse=True)
    nodes.sort(key=attrgetter("start_byte"))
    return nodes


def items(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) is not None:
        yield (node := parent)


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def is_short(expression: Node) -> bool:
    """Generated code has sums of thousands of strings, which nest too deeply to follow."""
    return expression.end_byte - expression.start_byte <= _LONGEST_SUM


def joined(parts: Sequence[str | None]) -> str | None:
    """A constant built of parts, if all are known."""
    text = "".join(filter(None, parts))
    return None if None in parts or len(text) > LONGEST_CONSTANT else text
