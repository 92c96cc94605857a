"""Classes, and which of their methods may be called from outside the project's code."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.facts import Body, Kind, Symbol, Trigger
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Decorated, Script
from fidelity.code.languages.javascript.syntax import dotted, field, items, key_of, kind

CLASSES = frozenset({"class_declaration", "abstract_class_declaration", "class"})

# What the language, browsers and frameworks call by name. The empty name is a computed one.
_HOOKS = re.compile(
    r"|constructor|to(?:String|JSON)|valueOf|then|handleEvent|dispose|render|run"
    r"|\w+Callback|observedAttributes|component(?:Did|Will)\w+|shouldComponentUpdate"
    r"|getDerivedStateFrom\w+|ng[A-Z]\w+|(?:on|before)(?:Module|Application)\w+"
    r"|handle(?:Connection|Disconnect)|afterInit|canActivate|intercept|_(?:read|write|transform|flush|final)"
)
# These call none of a subclass's methods but the hooks.
_PLAIN_BASES = frozenset("Error EventEmitter EventTarget Component PureComponent".split())
_BROWSER_BASES = re.compile(r"HTML\w*Element|AudioWorkletProcessor|.*\..*")
_TEMPLATED = frozenset({"Component", "Directive", "Pipe"})


def trigger_of(method: str) -> Trigger:
    return Trigger.PARENT if _HOOKS.fullmatch(method) else Trigger.REFERENCE


def define(script: Script, name: str, node: Node, whole: Node) -> int:
    decorators = _decorators(node) + (_decorators(whole) if whole != node else [])
    number = script.defined[node] = script.draft.define(
        name, Kind.CLASS, whole, bases=_bases(node), decorators=tuple(map(dotted, decorators))
    )
    symbol = script.draft.symbols[number]
    symbol.line = (field(node, "name") or node).start_point[0] + 1
    # Nest and Angular take classes from lists; any other decorator may register its class.
    if decorators and not script.imports_from("@nestjs/", "@angular/"):
        symbol.trigger = Trigger.PARENT
    if decorators:
        script.decorated.append(Decorated(number, number, decorators))
    exposed = _is_called_from_outside(script, symbol)
    pending: list[Node] = []
    for member in items(field(node, "body")):
        if member.type == "decorator":  # TypeScript's grammar puts them before the method.
            pending += items(member)
            continue
        if (method := _define_member(script, member)) is not None:
            pending += _decorators(member)
            _settle(script.draft.symbols[method], pending, exposed=exposed)
            if pending:
                script.decorated.append(Decorated(method, number, pending))
        pending = []
    return number


def _decorators(node: Node) -> list[Node]:
    return [call for found in node.children_by_field_name("decorator") for call in items(found)]


def _bases(node: Node) -> tuple[str, ...]:
    heritage = next((child for child in node.children if child.type == "class_heritage"), None)
    named = [
        base
        for clause in items(heritage)
        for base in (items(clause) if clause.type.endswith("_clause") else [clause])
    ]
    names = (dotted(base) or text_of(base).partition("<")[0] for base in named)
    return tuple(filter(None, names))


def _is_called_from_outside(script: Script, symbol: Symbol) -> bool:
    return not _TEMPLATED.isdisjoint(symbol.decorators) or any(
        script.is_foreign(base) or _BROWSER_BASES.fullmatch(base)
        for base in symbol.bases
        if base.rpartition(".")[2] not in _PLAIN_BASES
    )


def _define_member(script: Script, member: Node) -> int | None:
    key = field(member, "name") or field(member, "property")
    script.mask(key)
    name = key_of(key)
    if member.type == "abstract_method_signature":
        return script.draft.define(
            name, Kind.METHOD, member, body=Body.ABSTRACT, trigger=Trigger.PARENT
        )
    is_method = member.type == "method_definition"
    function = member if is_method else syntax.function_in(field(member, "value"))
    if function is None:
        return None
    number = script.define_function(name, Kind.METHOD, member, function, trigger_of(name))
    modifiers = {text_of(c) for c in member.children if c.type.endswith("_modifier")}
    symbol = script.draft.symbols[number]
    symbol.public = "private" not in modifiers and kind(key) != "private_property_identifier"
    if "override" in modifiers:
        symbol.trigger = Trigger.PARENT
    return number


def _settle(method: Symbol, decorators: list[Node], *, exposed: bool) -> None:
    method.decorators = tuple(map(dotted, decorators))
    if decorators:
        method.start_byte = min(method.start_byte, decorators[0].start_byte)
    if decorators or (exposed and method.public):
        method.trigger = Trigger.PARENT
