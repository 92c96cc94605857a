"""Which statements give a name its value, in one file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.trees import ancestors
from fidelity.readiness.python.syntax import field, name_of, parts
from fidelity.readiness.source import Source

STAR = "*"
_COMPOUND = frozenset(
    """block if_statement elif_clause else_clause try_statement except_clause finally_clause
    with_statement for_statement while_statement match_statement case_clause""".split()
)
_COMPREHENSIONS = ("list_comprehension", "set_comprehension", "generator_expression")


class Binding(NamedTuple):
    node: Node
    """An assignment, a definition, a parameter, an import, a loop or the `as` of a `with`."""
    is_certain: bool = True
    """It replaces whatever came before."""
    module: str = ""
    member: str = ""
    """Of the imported module; empty for the module itself."""


def bindings(source: Source, scope: Node) -> dict[str, list[Binding]]:
    """By name, in order. Star imports are under STAR, and `a.b = ...` under `a.b`."""
    key = (bindings, scope.id)
    if key not in source.memo:
        found = defaultdict(list)
        for name, binding in _in_scope(scope):
            found[name].append(binding)
        source.memo[key] = dict(found)
    known: dict[str, list[Binding]] = source.memo[key]
    return known


def scopes_of(node: Node) -> Iterator[Node]:
    """Those that a name at the node is looked up in, the nearest first."""
    is_nearest = True
    for above in ancestors(node):
        if above.type in ("function_definition", "lambda", "class_definition"):
            if node.start_byte >= field(above, "body").start_byte:
                if is_nearest or above.type != "class_definition":
                    yield above
                is_nearest = False
        elif above.type == "module" or above.type in _COMPREHENSIONS:
            yield above


def parameter_name(parameter: Node) -> str:
    while parameter.type != "identifier" and parameter.named_child_count:
        parameter = parameter.named_children[0]
    return text_of(parameter)


def _in_scope(scope: Node) -> Iterator[tuple[str, Binding]]:
    if scope.type in _COMPREHENSIONS:
        loops = (part for part in scope.named_children if part.type == "for_in_clause")
        yield from ((text_of(field(loop, "left")), Binding(loop)) for loop in loops)
        return
    if parameters := scope.child_by_field_name("parameters"):
        yield from ((parameter_name(one), Binding(one)) for one in parts(parameters))
    yield from _in_block(scope.child_by_field_name("body") or scope, True)


def _in_block(block: Node, is_certain: bool) -> Iterator[tuple[str, Binding]]:
    for node in block.named_children:
        kind = node.type
        if kind == "expression_statement":
            yield from _assigned(node.children[0], is_certain)
        elif kind in ("function_definition", "class_definition", "decorated_definition"):
            definition = node.child_by_field_name("definition") or node
            yield name_of(definition), Binding(definition, is_certain)
        elif kind in ("import_statement", "import_from_statement"):
            yield from _imported(node, is_certain)
        elif kind == "with_clause":
            for item in parts(node):
                if (value := field(item, "value")).type == "as_pattern":
                    yield text_of(field(value, "alias")), Binding(value, False)
        elif kind in _COMPOUND:
            if kind == "for_statement":
                yield text_of(field(node, "left")), Binding(node, False)
            yield from _in_block(node, is_certain and kind in ("block", "with_statement"))


def _assigned(node: Node | None, is_certain: bool) -> Iterator[tuple[str, Binding]]:
    while node is not None and node.type in ("assignment", "augmented_assignment"):
        left = field(node, "left")
        for target in parts(left) if left.type.endswith(("pattern_list", "_pattern")) else [left]:
            yield text_of(target), Binding(node, is_certain and node.type == "assignment")
        node = node.child_by_field_name("right")


def _imported(node: Node, is_certain: bool) -> Iterator[tuple[str, Binding]]:
    module = text_of(node.child_by_field_name("module_name"))
    if node.children[-1].type == "wildcard_import":
        yield STAR, Binding(node, is_certain, module, STAR)
    for item in node.children_by_field_name("name"):
        name = text_of(item.child_by_field_name("name") or item)
        alias = text_of(item.child_by_field_name("alias"))
        if module:
            yield alias or name, Binding(node, is_certain, module, name)
        else:
            top = name.partition(".")[0]
            yield alias or top, Binding(node, is_certain, name if alias else top)
