"""Reads one Python file."""

import re
from functools import cache

import tree_sitter_python
from tree_sitter import Language, Node, Parser, Tree

from fidelity.code.draft import Draft, line_of, span_of, text_of
from fidelity.code.facts import MODULE, Body, Kind, Trigger
from fidelity.code.languages.base import Captures, capture
from fidelity.code.languages.python import commands, django, imports, web
from fidelity.code.languages.python.syntax import Call, dotted, literal

_QUERY = """
[(function_definition) (class_definition)] @definition
[(import_statement) (import_from_statement)] @import
(comment) @comment
(string) @string
(call) @call
(assert_statement) @assert
[(if_statement) (elif_clause) (for_statement) (while_statement) (except_clause) (case_clause)
 (conditional_expression) (boolean_operator) (for_in_clause) (if_clause)] @branch
"""
# Decorators that wrap a function. Any other may register it somewhere, and counts as use.
_WRAPPERS = re.compile(
    r"staticmethod|classmethod|dataclass|wraps|overload|final|total_ordering|abstractmethod"
    r"|(?:lru_)?cache|(?:async)?contextmanager|retry|\w+_required|require_\w+|atomic|csrf_exempt"
    r"|api_view|permission_classes|runtime_checkable|unique"
)
_PLAIN_BASES = frozenset({"object", "ABC", "Protocol", "Generic"})
_ASSERTING = re.compile(r"_?(?:assert|expect|verify)\w*|raises|warns|fail")
_ALWAYS_TRUE = re.compile(r"True|[1-9]\d*|not False|(\w+) (?:==|is) \1|.* or True")
_SCALARS = ("integer", "float", "true", "false")
_CONDITIONAL = ("if_statement", "try_statement", "with_statement", "block")
_CLAUSES = ("else_clause", "elif_clause", "except_clause")
_WIRING_NAMES = web.CALLS | django.CALLS | commands.CALLS | imports.CALLS


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_python.language()))


def read(draft: Draft) -> Tree:
    tree = _parser().parse(draft.source)
    found = capture(tree, _QUERY)
    draft.comments += map(span_of, found.get("comment", ()))
    draft.branches += [node.start_byte for node in found.get("branch", ())]
    decorated = {_define(draft, node): node for node in found.get("definition", ())}
    _read_statements(draft, tree.root_node)
    _settle_methods(draft)
    calls = _wiring_calls(draft, found)
    for number, node in decorated.items():
        if draft.symbols[number].decorators:
            decorators = _decorator_calls(node)
            web.read_decorators(draft, number, decorators)
            django.read_decorators(draft, number, decorators)
            commands.read_decorators(draft, number, decorators)
    web.read_calls(draft, calls)
    django.read_calls(draft, calls)
    commands.read_calls(draft, calls)
    imports.read(draft, found.get("import", ()), calls)
    _read_strings(draft, found)
    _read_assertions(draft, found)
    return tree


def _decorators(definition: Node) -> list[Node]:
    parent = definition.parent
    if parent is None or parent.type != "decorated_definition":
        return []
    return [d.named_children[0] for d in parent.children if d.type == "decorator"]


def _decorator_calls(definition: Node) -> list[Call]:
    return [Call(node) for node in _decorators(definition) if node.type == "call"]


def _define(draft: Draft, node: Node) -> int:
    name_node = node.child_by_field_name("name")
    name = text_of(name_node)
    decorators = tuple(map(dotted, _decorators(node)))
    is_class = node.type == "class_definition"
    whole = node.parent if decorators and node.parent else node
    number = draft.define(name, Kind.CLASS if is_class else Kind.FUNCTION, whole)
    symbol = draft.symbols[number]
    symbol.line, symbol.decorators, symbol.public = line_of(node), decorators, name[:1] != "_"
    if decorators and name_node:
        draft.strings.append(span_of(name_node))
    if registering := [d for d in decorators if not _WRAPPERS.fullmatch(d.rpartition(".")[2])]:
        symbol.trigger, symbol.receiver = Trigger.PARENT, registering[0].rpartition(".")[0]
    symbol.skipped = any(d.rpartition(".")[2] == "skip" for d in decorators)
    body = node.child_by_field_name("body")
    if is_class:
        bases = node.child_by_field_name("superclasses")
        symbol.bases = tuple(filter(None, map(dotted, bases.named_children))) if bases else ()
        if any(base.endswith("Protocol") for base in symbol.bases):
            symbol.kind = Kind.TYPE
        if body:
            _read_statements(draft, body, strings_only=True)
    elif any(d.endswith(("abstractmethod", "overload")) for d in decorators):
        symbol.body = Body.ABSTRACT
    elif body:
        symbol.test = draft.test and name.startswith("test")
        draft.set_body(number, body, _parameters(node))
    return number


def _parameters(function: Node) -> list[str]:
    names = []
    parameters = function.child_by_field_name("parameters")
    for parameter in parameters.named_children if parameters else ():
        node: Node | None = parameter
        while node is not None and node.type != "identifier":
            node = node.named_child(0) if node.named_child_count else None
        if (name := text_of(node)) not in ("", "self", "cls"):
            names.append(name)
    return names


def _read_statements(draft: Draft, block: Node, *, strings_only: bool = False) -> None:
    """Variables of a module; of a class, only the strings, which may be route prefixes."""
    for statement in block.named_children:
        if statement.type == "expression_statement":
            if (inner := statement.named_children[0]).type == "assignment":
                _define_variable(draft, inner, strings_only=strings_only)
        elif statement.type == "if_statement" and "__main__" in text_of(statement.child(1)):
            draft.symbols[MODULE].trigger = Trigger.ENTRY
        elif statement.type in _CONDITIONAL or statement.type in _CLAUSES:
            _read_statements(draft, statement, strings_only=strings_only)


def _define_variable(draft: Draft, assignment: Node, *, strings_only: bool) -> None:
    left, right = assignment.child_by_field_name("left"), assignment.child_by_field_name("right")
    if left is None or right is None or left.type != "identifier":
        return
    name = text_of(left)
    if name == "__all__":
        imports.read_all(draft, right)
    elif right.type == "string" or not strings_only:
        value = text_of(right) if right.type in _SCALARS else None
        if right.type == "string":
            value = literal(right)
        draft.define(name, Kind.VARIABLE, assignment, value=value, public=name[:1] != "_")
        draft.strings.append(span_of(left))


def _settle_methods(draft: Draft) -> None:
    draft.symbol_at(0)
    for symbol in draft.symbols[1:]:
        holder = draft.symbols[symbol.parent]
        if symbol.kind is Kind.FUNCTION and holder.kind in (Kind.CLASS, Kind.TYPE):
            symbol.kind = Kind.METHOD
            # A base class may call any override, and Python calls the special methods.
            if symbol.name.startswith("__") or not _PLAIN_BASES.issuperset(holder.bases):
                symbol.trigger = Trigger.PARENT
            if holder.kind is Kind.TYPE:
                symbol.body = Body.ABSTRACT


def _wiring_calls(draft: Draft, found: Captures) -> list[Call]:
    """The calls that a framework cares about. Assertions are noted on the way."""
    calls = []
    for node in found.get("call", ()):
        name = text_of(node.child(0)).rpartition(".")[2]
        if name in _WIRING_NAMES:
            calls.append(Call(node))
        elif draft.test and _ASSERTING.fullmatch(name) and not _is_trivial(Call(node)):
            draft.assertions.append(node.start_byte)
        elif name == "skip" and draft.test and _is_first_level(node):
            draft.symbols[draft.symbol_at(node.start_byte)].skipped = True
    return calls


def _is_first_level(call: Node) -> bool:
    """Whether a call stands directly in a function's body, under no condition."""
    holder = call.parent and call.parent.parent and call.parent.parent.parent
    return holder is not None and holder.type == "function_definition"


def _is_trivial(call: Call) -> bool:
    return bool(call.positional) and all(node.type in _SCALARS for node in call.positional)


def _read_strings(draft: Draft, found: Captures) -> None:
    for node in found.get("string", ()):
        parent = node.parent
        if parent is not None and parent.type == "expression_statement":
            draft.comments.append(span_of(node))
        elif node.named_child_count > 3 or draft.source[node.start_byte] in b"fFrR":
            parts = node.named_children
            draft.strings += [span_of(part) for part in parts if part.type == "string_content"]
        else:
            start, end = span_of(node)
            draft.strings.append((start, end))
            imports.read_string(draft, node, draft.source[start + 1 : end - 1])


def _read_assertions(draft: Draft, found: Captures) -> None:
    for node in found.get("assert", ()):
        if not _ALWAYS_TRUE.fullmatch(text_of(node.named_child(0))):
            draft.assertions.append(node.start_byte)
