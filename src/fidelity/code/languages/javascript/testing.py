"""Test cases of Jest, Vitest, Mocha, node:test, Playwright and Cypress."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.facts import Body, Kind, Trigger
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import arguments, dotted, field, kind

_MODIFIERS = "only skip todo fixme each for concurrent sequential serial parallel failing fails "
_MODIFIERS += "fail skipIf runIf prop"
_SUITE = r"[xf]?describe|suite|context|test\.describe"
_CASE = r"[xf]?it|x?test|specify|(?:t|Deno)\.test"
_DECLARATION = re.compile(rf"(?:({_SUITE})|{_CASE})(?:\.(?:{'|'.join(_MODIFIERS.split())}))*")
_CALLEES = f"describe xdescribe fdescribe suite context it xit fit test xtest specify {_MODIFIERS}"
_SKIPPING = re.compile(r"^x|\.(?:skip|todo|fixme)\b")


def read(script: Script) -> None:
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
