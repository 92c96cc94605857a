"""Uses of a method or function that are not spelled as a dotted name."""

import re

from tree_sitter import Node

from fidelity.code.draft import span_of, text_of
from fidelity.code.facts import EVERY_METHOD, MODULE, Kind
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import dotted, field, items, key_of, kind

_INLINE_HANDLER = re.compile(rb"""\bon[a-z]+=\\?["']([^"\n]{1,400})""")
_CALLED = re.compile(rb"(\.?[A-Za-z_$][\w$]*+(?:\.[\w$]++|(?!))*+)\(")
_GLOBAL = re.compile(rb"(?:window|globalThis)\.([\w$]+)")
_QUOTED_MEMBER = re.compile(rb"""\[["'](\w+)["']\]\(""")
_COMPUTED_CALL = re.compile(rb"(?<![\w$.])[a-z]\w*+\[[\w.\[\]]{1,80}\]\(")
_INSTANCE_AS_OPTION = re.compile(rb": ?(new) [A-Z]")
_LAZY_ACTION = re.compile(rb"""\[\w+, *["'](\w+)["']\]""")
_OWN_COMPUTED_MEMBER = re.compile(rb"this(?: as \w+\))?\[")


def read(script: Script) -> None:
    source = script.draft.source
    for pattern in script.found.get("pattern", ()):
        _read_destructuring(script, pattern)
    for name in script.found.get("private", ()):
        if kind(name.parent) == "member_expression":
            script.use(name.start_byte, f".{key_of(name)}")
    # Markup that is built in strings calls global functions: `<a onclick="remove(1)">`.
    for handler in _INLINE_HANDLER.finditer(source):
        for called in _CALLED.findall(handler[1]):
            script.use(handler.start(), called.decode().removeprefix("window."))
    for match in _GLOBAL.finditer(source):
        script.use(match.start(), match[1].decode())
    for match in _QUOTED_MEMBER.finditer(source):
        script.use(match.start(), f".{match[1].decode()}")
    for node in script.matches(_OWN_COMPUTED_MEMBER):
        _read_dispatch(script, node)
    _read_unseen_calls(script)


def _read_unseen_calls(script: Script) -> None:
    source = script.draft.source
    for node in script.matches(_COMPUTED_CALL) if b"](" in source else ():
        _use_every_method(script, script.value_of(text_of(node), node), node)
    for match in _INSTANCE_AS_OPTION.finditer(source):
        _read_option(script, script.root.descendant_for_byte_range(*match.span(1)))
    if script.imports_from("#controllers/"):  # AdonisJS routes name a method in a string.
        for match in _LAZY_ACTION.finditer(source):
            script.use(match.start(), f".{match[1].decode()}")


def _use_every_method(script: Script, value: Node | None, where: Node) -> None:
    if kind(value) == "new_expression":
        script.use(where.start_byte, dotted(value) + EVERY_METHOD)


def _read_option(script: Script, new: Node | None) -> None:
    """A library calls what it likes of an instance in its options: `limit({store: new Own()})`."""
    for call in syntax.ancestors(new) if new else ():
        if call.type == "arguments" and new:
            if script.is_foreign(dotted(call.parent)):
                _use_every_method(script, new.parent, new)
            return


def _read_destructuring(script: Script, pattern: Node) -> None:
    for item in items(pattern):
        if (key := key_of(field(item, "key") or field(item, "left") or item)).isidentifier():
            script.use(item.start_byte, f".{key}")
    # `const {a} = api` uses `api.a`, and does not hand `api` around whole.
    value = field(pattern.parent, "value")
    if value and value.type == "identifier" and (taken := syntax.destructured(pattern)):
        script.draft.inert.append(span_of(value))
        for key in taken:
            script.use(value.start_byte, f"{text_of(value)}.{key}")


def _read_dispatch(script: Script, node: Node) -> None:
    """`this[name]` can reach any method of the class or object."""
    symbols = script.draft.symbols
    owner = script.draft.symbol_at(node.start_byte)
    while owner != MODULE and symbols[owner].kind is not Kind.CLASS:
        owner = symbols[owner].parent
    for symbol in symbols if node.type == "this" else ():
        if symbol.parent == owner and symbol.kind is Kind.METHOD and symbol.name.isidentifier():
            script.use(node.start_byte, f".{symbol.name}")
