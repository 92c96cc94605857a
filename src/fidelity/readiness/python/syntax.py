"""Questions about one file's syntax, which need no other file."""

from array import array
from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.python.syntax import Call
from fidelity.code.languages.trees import ancestors, contains
from fidelity.readiness.source import Source, per_file

SEQUENCES = ("list", "tuple", "set", "expression_list")
_LEAVES = frozenset({"identifier", "integer", "comment", "dotted_name", "string_content"})
_ROUTE_MARKS = frozenset("get post put patch delete route api_route websocket".split())


@per_file
def _places(source: Source) -> "dict[str, array[int]]":
    """Of each kind of node, in the tree's order. The nodes would take as much room as the tree."""
    found: dict[str, array[int]] = defaultdict(lambda: array("I"))
    cursor = source.tree.walk()
    while node := cursor.node:
        kind = node.type
        if node.is_named:
            found[kind].append(cursor.descendant_index)
        if kind in _LEAVES or not cursor.goto_first_child():
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return found
    return found


def _of_kind(source: Source, kind: str) -> Iterator[Node]:
    cursor = source.tree.walk()
    for place in _places(source).get(kind, ()):
        cursor.goto_descendant(place)
        if node := cursor.node:
            yield node


def nodes(source: Source, kind: str, within: Node | None = None) -> list[Node]:
    """In source order."""
    if (nodes, kind) not in source.memo:
        source.memo[nodes, kind] = list(_of_kind(source, kind))
    found: list[Node] = source.memo[nodes, kind]
    return found if within is None else [node for node in found if contains(within, node)]


@per_file
def calls(source: Source) -> list[Call]:
    return [Call(node) for node in nodes(source, "call")]


def calls_named(source: Source, *names: str) -> list[Call]:
    """By the last part of the callee. A file without the word is not parsed."""
    if not mentions(source, *names):
        return []
    return [call for call in calls(source) if method_of(call.node) in names]


def mentions(source: Source, *words: str) -> bool:
    return any(word in source.text for word in words)


def method_of(call: Node) -> str:
    callee = field(call, "function")
    return text_of(callee.child_by_field_name("attribute") or callee)


def receiver_of(call: Node) -> Node | None:
    return field(call, "function").child_by_field_name("object")


def field(node: Node, name: str) -> Node:
    """One that the grammar promises; in broken code, the node's first part."""
    return node.child_by_field_name(name) or node.children[0]


def name_of(definition: Node) -> str:
    return text_of(definition.child_by_field_name("name"))


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def enclosing(node: Node, *kinds: str) -> Node | None:
    return next((above for above in ancestors(node) if above.type in kinds), None)


def statement_of(node: Node) -> Node:
    """The statement, directly in a block or the module, that holds the node."""
    while node.parent is not None and node.parent.type not in ("block", "module"):
        node = node.parent
    return node


def decorators(definition: Node) -> list[Node]:
    above = definition.parent
    found = above.named_children if above and above.type == "decorated_definition" else []
    return [one.named_children[0] for one in found if one.type == "decorator"]


def is_docstring(statement: Node) -> bool:
    return statement.type == "expression_statement" and statement.children[0].type == "string"


def is_main_guard(node: Node) -> bool:
    return node.type == "if_statement" and "__main__" in text_of(field(node, "condition"))


def plain_string(node: Node | None) -> str | None:
    """What a string literal holds, its escapes applied. None for an f-string with a gap."""
    if node is not None and node.type == "concatenated_string":
        pieces = [plain_string(part) for part in parts(node)]
        return None if None in pieces else "".join(filter(None, pieces))
    if node is None or node.type != "string":
        return None
    inside = node.named_children
    if any(part.type == "interpolation" for part in inside):
        return None
    text = "".join(text_of(part) for part in inside if part.type == "string_content")
    prefix = text_of(inside[0]).lower()
    if "f" in prefix:
        text = text.replace("{{", "{").replace("}}", "}")
    if "\\" not in text or "r" in prefix:
        return text
    import ast
    import warnings

    with warnings.catch_warnings(action="ignore"):
        try:
            value = ast.literal_eval(text_of(node))
        except (SyntaxError, ValueError):
            return text
    return value if isinstance(value, str) else text


def pairs(dictionary: Node) -> dict[str, Node]:
    """The entries of a written dictionary, or of `dict(...)`, whose keys are written too."""
    if dictionary.type == "call":
        return {key: value for key, value in Call(dictionary).keywords.items() if value}
    found = (part for part in dictionary.named_children if part.type == "pair")
    keyed = ((plain_string(field(pair, "key")), field(pair, "value")) for pair in found)
    return {key: value for key, value in keyed if key is not None}


def is_route(function: Node) -> bool:
    """Whether a decorator such as `@app.get(...)` serves it."""
    marks = (method_of(one) for one in decorators(function) if one.type == "call")
    return any(mark in _ROUTE_MARKS for mark in marks)
