"""Lists of pages that stand apart from the route that they lie under, and take its prefix."""

import re

from tree_sitter import Node

from fidelity.code.facts import Mount
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.route_objects import (
    lazily_loaded,
    list_of,
    may_list_pages,
    options_of,
    routes_in,
    whole_path,
)
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import dotted, field, items, kind

_ROOT = "<root>"
"""Stands for a router with no prefix. A mount with no parent would mean another thing."""
_SPREAD = re.compile(rb"\.\.\.")
_TAKE_THE_ROOT = (
    *("createBrowserRouter", "createHashRouter", "createMemoryRouter"),
    *("createRouter", "provideRouter", "forRoot"),
)


def read(script: Script) -> None:
    _read_angular_modules(script)
    if not may_list_pages(script):
        return
    for route in routes_in(script):
        options = options_of(route)
        _mount(script, route, _name_of(options.get("children")))
        if loader := options.get("loadChildren"):
            _mount(script, route, lazily_loaded(script, loader) or dotted(field(loader, "body")))
    for spread in (dots.parent for dots in script.matches(_SPREAD)):
        if spread and spread.type == "spread_element" and kind(spread.parent) == "array":
            _mount(script, spread, _name_of(next(iter(items(spread)), None)))
    for call in script.calls(_TAKE_THE_ROOT):
        given = syntax.argument(call, 0)
        if name := _name_of(syntax.properties(given).get("routes", given)):
            symbol = script.draft.symbol_at(call.start_byte)
            script.draft.mounts.append(Mount(_ROOT, name, "", symbol))


def _name_of(node: Node | None) -> str:
    """Not `lists.admin`, which is only a part of the variable that it would be taken for."""
    node = syntax.unwrap(node)
    return dotted(node) if kind(node) in ("identifier", "shorthand_property_identifier") else ""


def _mount(script: Script, where: Node, child: str) -> None:
    if child:
        prefix = whole_path(script, where).removesuffix("*")
        parent = list_of(script, where, prefix) or _ROOT
        symbol = script.draft.symbol_at(where.start_byte)
        script.draft.mounts.append(Mount(parent, child, prefix, symbol))


def _read_angular_modules(script: Script) -> None:
    """A module has the pages of its `RouterModule.forChild`, and of the modules it imports."""
    for number, _, decorators in script.decorated:
        for decorator in (one for one in decorators if dotted(one) == "NgModule"):
            name = script.draft.symbols[number].name
            imports = syntax.properties(syntax.argument(decorator, 0)).get("imports")
            for entry in syntax.elements(imports):
                if syntax.last_name(entry) == "forChild":
                    table = syntax.argument(entry, 0)
                    script.draft.mounts.append(Mount(name, dotted(table), "", number))
                elif _name_of(entry) and not script.is_foreign(dotted(entry)):
                    script.draft.mounts.append(Mount(name, dotted(entry), "", number))
