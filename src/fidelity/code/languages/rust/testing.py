"""What can fail a Rust test."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from fidelity.code.draft import Draft, text_of
from fidelity.code.facts import Body
from fidelity.code.languages.rust.syntax import Call, dotted

_ASSERTING = re.compile(r"(?:debug_|prop_)?assert\w*|ensure|bail|panic|unreachable|expect_\w+")
_UNWRAPPING = re.compile(r"unwrap(?:_err)?|expect(?:_err)?|assert\w*")
_CONSTANT = re.compile(r'\W(?:true|!\s*false|"[^"]*"|[\d\s.,+*/=<>()-])*\W')
_UNWRITTEN = ("panic", "todo", "unimplemented")


def read(draft: Draft, macros: Sequence[Node], calls: Sequence[Node]) -> None:
    if not draft.test and not any(symbol.test_only for symbol in draft.symbols):
        return
    draft.assertions += [s.end_byte - 1 for s in draft.symbols if "should_panic" in s.decorators]
    for node in macros:
        symbol = draft.symbols[draft.symbol_at(node.start_byte)]
        name, arguments = dotted(node.child(0)).rpartition(".")[2], text_of(node.children[-1])
        fails = name in _UNWRITTEN or (name == "assert" and re.match(r"\(\s*false\b", arguments))
        if symbol.test and fails and _is_unconditional(node):
            if "should_panic" not in symbol.decorators:
                symbol.body = Body.NOT_IMPLEMENTED
        elif (draft.test or symbol.test_only) and _ASSERTING.fullmatch(name):
            draft.assertions += [] if _CONSTANT.fullmatch(arguments) else [node.start_byte]
    helpers = {draft.symbols[draft.symbol_at(offset)].name for offset in draft.assertions}
    for call in map(Call, calls):
        symbol = draft.symbols[draft.symbol_at(call.parentheses.start_byte)]
        asserts = _UNWRAPPING.fullmatch(call.name) or (call.name and call.name in helpers)
        if asserts and (draft.test or symbol.test_only):
            draft.assertions.append(call.parentheses.start_byte)


def _is_unconditional(macro: Node) -> bool:
    block = macro.parent
    if block is not None and block.type == "expression_statement":
        block = block.parent
    function = block.parent if block else None
    is_function = function is not None and function.type == "function_item"
    return is_function and "return" not in text_of(function)
