"""The assertions of a test file that can fail because of what the code under test does."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import argument, arguments, field, items, kind

_ASSERTING = re.compile(r"(?:expect|assert)(?:[A-Z]\w*)?|should|soft|poll|waitForElementTo\w+")
# Playwright's `getBy` only describes an element; testing-library's throws if there is none.
_QUERY = re.compile(r"(?:get|find)(?:All)?By(?:Role|\w*Text|TestId|Title|DisplayValue)")
_IN_A_BROWSER = re.compile(r"verify\w*|waitFor(?:URL|Selector|Response|Function)?")
_ASSERT_METHOD = re.compile(
    rb"\b(?:assert\.\w|should\.\w|cy\.contains\("
    rb"|t\.(?:is|not|true|false|truthy|falsy|like|regex|snapshot|throws\w*|\w*[eE]qual|same|ok)\b)"
)
_NODE_ASSERT = ("assert", "node:assert", "assert/strict", "node:assert/strict")
_LITERALS = frozenset({*syntax.SCALARS, "string", "null", "undefined"})
_COMPOUNDS = frozenset({"binary_expression", "unary_expression", "array", "object"})


def read(script: Script) -> None:
    waits = _IN_A_BROWSER if script.imports_from("@playwright/", "playwright") else _QUERY
    names = [
        name
        for name in script.callee_names()
        if _ASSERTING.fullmatch(name)
        or waits.fullmatch(name)
        or script.origins.get(name) in _NODE_ASSERT
    ]
    found = [call for call in script.calls(names) if _can_fail(script, call)]
    for token in script.matches(_ASSERT_METHOD):
        if token.type.endswith("identifier") and token.parent:
            call = token.parent.parent
            if text_of(token) == "cy" or not _compares_constants(script, call):
                found.append(token)
    # A test may do its own checking: `if (total !== 3) throw ...`, or `done(error)`.
    found += filter(_is_conditional, script.found.get("throw", ()))
    found += [call for call in script.calls(["done"]) if arguments(call)]
    found += filter(_is_conditional, script.calls(["fail"]))
    script.draft.assertions += [node.start_byte for node in found if not _is_swallowed(node)]


def _is_swallowed(node: Node) -> bool:
    """Whether it stands in a `try` whose `catch` does nothing but log."""
    for ancestor in syntax.ancestors(node):
        if ancestor.type in syntax.FUNCTIONS:
            break
        if ancestor.type == "try_statement" and node.type == "statement_block":
            handler = field(field(ancestor, "handler"), "body")
            if handler and all(text_of(one).startswith("console.") for one in items(handler)):
                return True
        node = ancestor
    return False


def _is_conditional(node: Node) -> bool:
    for ancestor in syntax.ancestors(node):
        if ancestor.type in syntax.FUNCTIONS:
            # A callback that is handed to a mock throws in order to simulate a fault.
            return False
        if ancestor.type in ("if_statement", "try_statement"):
            return True
    return False


def _can_fail(script: Script, call: Node) -> bool:
    callee = text_of(field(call, "function"))
    if callee == "assert" or script.origins.get(callee) in _NODE_ASSERT:
        return not _compares_constants(script, call)
    if callee != "expect":
        return True
    matcher = call.parent
    if kind(matcher) != "member_expression":
        return False
    while matcher and matcher.type == "member_expression":
        matcher = matcher.parent
    actual, expected = arguments(call)[:1], arguments(matcher)
    if kind(argument(call, 0)) == "identifier" and [*map(text_of, actual)] == [
        *map(text_of, expected)
    ]:
        return False
    return not all(_is_constant(script, node) for node in [*actual, *expected])


def _compares_constants(script: Script, call: Node | None) -> bool:
    """A message may follow the values. `assert(false)` marks a line that must not be reached."""
    given = arguments(call)[:2]
    failing = syntax.last_name(call) == "fail" or text_of(argument(call, 0)) == "false"
    return bool(given) and not failing and all(_is_constant(script, node) for node in given)


def _is_constant(script: Script, node: Node | None) -> bool:
    node = syntax.unwrap(node)
    if node is None:
        return False
    if node.type == "pair":
        return _is_constant(script, field(node, "value"))
    if node.type in _COMPOUNDS:
        return all(_is_constant(script, part) for part in items(node))
    return node.type in _LITERALS or (node.type == "identifier" and _is_local_literal(script, node))


def _is_local_literal(script: Script, name: Node) -> bool:
    """`const works = true` in the same block. An array or object could have been changed since."""
    value = script.value_of(text_of(name), name)
    declaration = value and value.parent and value.parent.parent
    if declaration is None or kind(value) not in _LITERALS:
        return False
    block = next((a for a in syntax.ancestors(name) if a.type == "statement_block"), None)
    return declaration.parent == block and text_of(declaration.child(0)) == "const"
