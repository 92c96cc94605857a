"""Takes a member from an object, a module, a class or an instance."""

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript.syntax import ancestors, field, items, key_of, kind
from fidelity.code.languages.trees import contains
from fidelity.readiness.javascript import schemas
from fidelity.readiness.javascript.bindings import STAR, WHOLE, assignments, binding_of, exports
from fidelity.readiness.javascript.modules import load
from fidelity.readiness.javascript.nodes import CLASSES, parameters_of
from fidelity.readiness.javascript.values import Value


def member(holder: Value, name: str) -> list[Value] | None:
    """Of one option. Empty if it is known to be absent, and None if that cannot be told."""
    if holder.root:
        return None
    if holder.kind == "program":
        return _of_module(holder, name)
    if holder.kind == "object":
        return _of_object(holder, name)
    if holder.kind == "array" and name.isdecimal():
        return [holder.at(item) for item in items(holder.node)[int(name) : int(name) + 1]]
    if holder.kind in ("this", "new_expression", *CLASSES):
        return [one for owner in _owners(holder) for one in _of_owner(owner, name)] or None
    if holder.kind == "enum_declaration":
        parts = items(field(holder.node, "body"))
        given = (field(one, "value") for one in parts if key_of(field(one, "name")) == name)
        return [holder.at(one) for one in given if one]
    if holder.kind in ("null", "undefined"):
        return []
    return schemas.validated(holder, name)


def assigned(holder: Value, name: str) -> Iterator[Value]:
    """What `settings.name = ...` puts there, in the file that declares `settings`."""
    if holder.kind == "identifier" and text_of(holder.node) == "module" and name == "exports":
        yield from (holder.at(one.node) for one in exports(holder.source).get(WHOLE, ()))
    if holder.kind != "identifier" or not (binding := binding_of(holder.source, holder.node)):
        return
    for one in assignments(holder.source).get(f"{text_of(holder.node)}.{name}", ()):
        target, right = field(field(one, "left"), "object"), field(one, "right")
        if target and right and binding_of(holder.source, target) == binding:
            yield holder.at(right)


def _of_module(module: Value, name: str) -> list[Value]:
    offered = exports(module.source)
    if name in offered:
        return [
            found
            for one in offered[name]
            for found in (
                [loaded.member(*one.path) for loaded in load(module.at(one.node), one.module)]
                if one.module
                else [module.at(one.node)]
            )
        ]
    if WHOLE in offered:
        whole = [module.at(one.node) for one in offered[WHOLE]]
        return whole if name == "default" else [one.member(name) for one in whole]
    if name == "default":
        return [module]
    starred = (loaded for one in offered.get(STAR, ()) for loaded in load(module, one.module))
    return [one.member(name) for one in starred]


def _of_object(holder: Value, name: str) -> list[Value]:
    found = []
    for item in reversed(items(holder.node)):
        if item.type == "spread_element":
            found.append(spread := holder.at(item).member(name))
            if spread.options and all(one.kind for one in spread.options):
                break
        elif name in ("*", key_of(field(item, "key") or field(item, "name") or item)):
            found.append(holder.at(field(item, "value") or item))
            if name != "*":
                break
    if not found and (declarator := holder.node.parent) and field(declarator, "value"):
        found += assigned(holder.at(field(declarator, "name") or declarator), name)
    return found


def _owners(holder: Value) -> list[Value]:
    """The classes, or the object, whose members `this` or an instance has."""
    if holder.kind == "new_expression" and holder.callee:
        return [one for one in holder.callee.options if one.kind in CLASSES]
    if holder.kind != "this":
        return [holder]
    for above in ancestors(holder.node):
        is_method = above.type == "method_definition" and kind(above.parent) == "object"
        if above.type in CLASSES or is_method:
            return [holder.at(above.parent if is_method and above.parent else above)]
    return []


def _of_owner(owner: Value, name: str) -> list[Value]:
    if owner.kind == "object":
        return _of_object(owner, name)
    found: list[Node | None] = []
    for item in items(field(owner.node, "body")):
        own = key_of(field(item, "name") or field(item, "property"))
        if own == name:
            found.append(item if item.type == "method_definition" else field(item, "value"))
        elif own == "constructor":
            kept = (one for one in parameters_of(item) if one.child_count > 2)
            found += [p for one in kept if text_of(p := field(one, "pattern")) == name]
    for left in (f"this.{name}", f"this.#{name}"):
        later = assignments(owner.source).get(left, ())
        found += [field(one, "right") for one in later if contains(owner.node, one)]
    return [replace(owner, node=node) for node in found if node]
