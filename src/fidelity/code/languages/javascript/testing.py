"""Test cases and assertions of Jest, Vitest, Mocha, node:test, Playwright and Cypress."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.facts import Body, Kind, Trigger
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import argument, arguments, dotted, field, kind

_MODIFIERS = "only skip todo fixme each for concurrent sequential serial parallel failing fails "
_MODIFIERS += "fail skipIf runIf prop"
_SUITE = r"[xf]?describe|suite|context|test\.describe"
_CASE = r"[xf]?it|x?test|specify|(?:t|Deno)\.test"
_DECLARATION = re.compile(rf"(?:({_SUITE})|{_CASE})(?:\.(?:{'|'.join(_MODIFIERS.split())}))*")
_CALLEES = f"describe xdescribe fdescribe suite context it xit fit test xtest specify {_MODIFIERS}"
_SKIPPING = re.compile(r"^x|\.(?:skip|todo|fixme)\b")
_ASSERTING = re.compile(r"(?:expect|assert|verify)(?:[A-Z]\w*)?|should|soft|poll")
_QUERY = re.compile(r"(?:get|find)(?:All)?By(?:Role|\w*Text|TestId|Title|DisplayValue)")
_ASSERT_METHOD = re.compile(
    rb"\b(?:assert\.\w|should\.\w|t\.(?:is|not|true|false|\w*[eE]qual|ok)\b)"
)
_CONSTANTS = frozenset({*syntax.SCALARS, "string", "null", "undefined"})
_NODE_ASSERT = ("assert", "node:assert", "assert/strict", "node:assert/strict")


def read(script: Script) -> None:
    _read_cases(script)
    _read_assertions(script)


def _read_cases(script: Script) -> None:
    suites: list[tuple[Node, str, bool]] = []
    for call in script.calls(_CALLEES.split()):
        # `test.each(table)(title, body)`
        while call.parent and field(call.parent, "function") == call:
            call = call.parent
        match, given = _DECLARATION.fullmatch(dotted(call)), arguments(call)
        if not match or not given:
            continue
        while suites and suites[-1][0].end_byte <= call.start_byte:
            suites.pop()
        function = next((node for node in given[1:] if node.type in syntax.FUNCTIONS), None)
        skipped = bool(_SKIPPING.search(match[0])) or any(suite[2] for suite in suites)
        skipped = skipped or any(_option_skips(node) for node in given[1:2])
        title = text_of(given[0])[1:-1] if given[0].type in syntax.STRINGS else dotted(given[0])
        if match[1]:
            suites.append((call, title, skipped))
        elif function or given[0].type in syntax.STRINGS:
            name = " ".join([*(suite[1] for suite in suites), title]).strip()
            _define_case(script, name, call, function, skipped=skipped)


def _option_skips(options: Node) -> bool:
    given = syntax.properties(options)
    return any(kind(given.get(key)) in ("true", "string") for key in ("skip", "todo"))


def _define_case(
    script: Script, name: str, call: Node, function: Node | None, *, skipped: bool
) -> None:
    draft = script.draft
    number = draft.define(name, Kind.FUNCTION, call, test=True, trigger=Trigger.PARENT)
    symbol = draft.symbols[number]
    if body := field(function, "body"):
        draft.set_body(number, body, ())
        statements = (text_of(statement).rstrip(";") for statement in syntax.items(body)[:1])
        skipped = skipped or any(re.fullmatch(r"\w+\.(?:skip|fixme)\(\)", s) for s in statements)
    elif len(arguments(call)) == 1:
        symbol.body, skipped = Body.EMPTY, True
    symbol.skipped = skipped


def _read_assertions(script: Script) -> None:
    # Playwright's `getBy` only describes an element; testing-library's throws if there is none.
    queries = not script.imports_from("@playwright/", "playwright")
    names = [
        name
        for name in script.callee_names()
        if _ASSERTING.fullmatch(name)
        or (queries and _QUERY.fullmatch(name))
        or script.origins.get(name) in _NODE_ASSERT
    ]
    found = [call for call in script.calls(names) if _can_fail(call)]
    for token in script.matches(_ASSERT_METHOD):
        if token.type.endswith("identifier") and token.parent:
            call = token.parent.parent
            if kind(call) != "call_expression" or not _is_constant(call):
                found.append(token)
    script.draft.assertions += [node.start_byte for node in found]


def _is_constant(call: Node | None) -> bool:
    """Whether the values that a call compares are all literals. A message may follow them."""
    given = arguments(call)[:2]
    failing = syntax.last_name(call) == "fail" or text_of(argument(call, 0)) == "false"
    return bool(given) and not failing and all(node.type in _CONSTANTS for node in given)


def _can_fail(call: Node) -> bool:
    callee = field(call, "function")
    if text_of(callee) == "assert":
        return not _is_constant(call)
    if text_of(callee) != "expect":
        return True
    if kind(call.parent) != "member_expression":
        return False  # No matcher follows.
    matcher = syntax.chain_of(call)[1]
    expected = arguments(matcher[0].call) if matcher else []
    actual = argument(call, 0)
    if kind(actual) == "identifier" and [text_of(actual)] == [text_of(node) for node in expected]:
        return False
    return any(node.type not in _CONSTANTS for node in [*arguments(call)[:1], *expected])
