"""A file's top-level statements, and what it exports as an ES or CommonJS module."""

import re

from tree_sitter import Node

from fidelity.code.draft import span_of, text_of
from fidelity.code.facts import Export, Import, Kind, Trigger
from fidelity.code.languages.javascript import definitions, syntax
from fidelity.code.languages.javascript.imports import loaded_value, published_name
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import dotted, field, items, key_of, kind, unwrap

_THROUGH_THE_MODULE = re.compile(rb"\b(?:exports|this)\.(\w+)")


def read(script: Script, *, is_component: bool) -> None:
    """A Vue file's default export only holds the options of the component that the file is."""
    for statement in items(script.root):
        inner = statement.child(0) if statement.type == "expression_statement" else None
        if statement.type == "export_statement":
            if not (is_component and field(statement, "value")):
                _read_export(script, statement)
        elif inner and inner.type == "assignment_expression":
            definitions.define_attachment(script, inner)
        else:
            definitions.declare(script, inner or statement, statement)
    if b"exports" in script.draft.source:
        _read_commonjs(script)
    exported = {export.local for export in script.draft.exports}
    for symbol in script.draft.symbols[1:]:
        if symbol.name in exported and symbol.kind is not Kind.METHOD:
            symbol.public = True


def _read_export(script: Script, statement: Node) -> None:
    draft, tokens = script.draft, {child.type for child in statement.children}
    if declaration := field(statement, "declaration"):
        for number in definitions.declare(script, declaration, statement):
            draft.symbols[number].public = True
            if "default" in tokens:
                draft.exports.append(Export("default", draft.symbols[number].name))
    elif "default" in tokens or "=" in tokens:
        for value in items(statement)[-1:]:
            _publish(script, "default", value, statement)
    elif not field(statement, "source"):
        draft.inert.append(span_of(statement))
        for item in (item for clause in items(statement) for item in items(clause)):
            local = key_of(field(item, "name"))
            draft.exports.append(Export(key_of(field(item, "alias")) or local, local))


def _publish(script: Script, name: str, value: Node | None, whole: Node) -> None:
    draft, value = script.draft, unwrap(value)
    if kind(value) in ("identifier", "shorthand_property_identifier") or loaded_value(value):
        draft.inert.append(span_of(whole))
        draft.exports.append(Export(name, dotted(value)))
        return
    local = name
    if name == "default":
        named = syntax.function_in(value) or (value if kind(value) == "class" else None)
        local = text_of(field(named, "name")) or script.name
    definitions.define_value(script, local, value, whole)
    draft.exports.append(Export(name, local))


def _read_commonjs(script: Script) -> None:
    draft = script.draft
    for node in script.found.get("binding", ()):
        name = published_name(target := field(node, "left"))
        value = unwrap(field(node, "right"))
        while kind(value) == "assignment_expression":  # `module.exports = exports = ...`
            value = unwrap(field(value, "right"))
        if name is None or target is None or value is None:
            continue
        script.mask(target)
        if name:
            _publish(script, name, value, node)
        elif value.type == "object":
            _publish_properties(script, value)
        else:
            _publish(script, "default", value, node)
            _pass_on_all(script, value)
    locals_ = {export.name: export.local for export in draft.exports}
    for match in _THROUGH_THE_MODULE.finditer(draft.source) if locals_ else ():
        named = script.root.descendant_for_byte_range(*match.span(1))
        member = named.parent if named and named.type == "property_identifier" else None
        is_read = member is not None and field(member.parent, "left") != member
        if is_read and (local := locals_.get(text_of(named))):
            script.use(match.start(), local)


def _publish_properties(script: Script, literal: Node) -> None:
    for item in items(literal):
        key = field(item, "key") or field(item, "name")
        script.mask(key)
        if item.type == "spread_element":
            if _pass_on_all(script, unwrap(item.child(1))):
                script.draft.inert.append(span_of(item))
        elif not (name := key_of(key or item)):
            continue
        elif item.type == "method_definition":
            script.define_function(name, Kind.FUNCTION, item, item, Trigger.REFERENCE)
            script.draft.exports.append(Export(name, name))
        else:
            _publish(script, name, field(item, "value") or item, item)


def _pass_on_all(script: Script, value: Node | None) -> bool:
    """Export all the names of `value`, if it is a module."""
    is_module = kind(value) == "identifier" or syntax.is_load(value)
    if value and is_module and (module := script.origins.get(dotted(value))):
        script.load(value, Import(module, "*", public=True))
        return True
    return False
