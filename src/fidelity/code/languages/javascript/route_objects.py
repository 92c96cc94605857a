"""The objects and elements in which a front end's router is given its routes."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.facts import Import, Kind
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import dotted, field, items, kind

LAZY = re.compile(r"lazy\w*|defineAsyncComponent|loadable")
_ROUTERS = (
    *("react-router", "vue-router", "wouter", "@angular/router"),
    *("@solidjs/router", "@tanstack/react-router", "@react-router/"),
)
_CANDIDATE = re.compile(rb"(?<=<)\w*Route\b|\b(?:path\s*:|index\s*:\s*true)")
_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_PICKED = re.compile(
    r"\.then\(\s*(?:\(?(\w+)\)?\s*=>[^.]*\b\1\.(?P<member>\w+)|\(\{\s*(?P<unpacked>\w+)\s*\}\))"
)


def may_list_pages(script: Script) -> bool:
    """It imports a router, or its path says that it holds routes."""
    is_named_so = "rout" in script.draft.path.lower() and bool(script.modules)
    return is_named_so or script.imports_from(*_ROUTERS)


def routes_in(script: Script) -> list[Node]:
    return list(dict.fromkeys(filter(None, map(_route_of, script.matches(_CANDIDATE)))))


def _route_of(token: Node) -> Node | None:
    parent = token.parent
    if parent and parent.type in ("pair", "jsx_opening_element"):
        return parent.parent
    return parent if kind(parent) == "jsx_self_closing_element" else None


def tag_of(node: Node) -> Node | None:
    return node if node.type in _TAGS else field(node, "open_tag")


def options_of(node: Node) -> dict[str, Node]:
    """The properties of a route object, or the attributes of a route element."""
    tag = tag_of(node)
    if tag is None or not text_of(field(tag, "name")).endswith("Route"):
        return syntax.properties(node) if node.type == "object" else {}
    attributes = [items(item) for item in items(tag) if item.type == "jsx_attribute"]
    options = {text_of(parts[0]): parts[-1] for parts in attributes if parts}
    return options if "path" in options or "index" in options else {}


def whole_path(script: Script, route: Node) -> str:
    parts: list[str] = []
    for node in (route, *syntax.ancestors(route)):
        if part := script.literal(options_of(node).get("path")):
            parts.append(part if node == route else part.removesuffix("*"))
            if part.startswith("/"):
                break
    return "/".join(reversed(parts))


def list_of(script: Script, route: Node, path: str) -> str:
    """The variable that lists a route. An absolute path takes no prefix, so it needs none."""
    # A constant from another file may be absolute too, except in Angular, which allows none.
    may_be_absolute = path.startswith("${") and not script.imports_from("@angular/")
    if path.startswith("/") or may_be_absolute:
        return ""
    holders = (node for node in syntax.ancestors(route) if node.type == "variable_declarator")
    symbol = script.draft.symbols[script.draft.symbol_at(route.start_byte)]
    exported = symbol.name if symbol.kind is Kind.VARIABLE else ""
    return dotted(field(next(holders, None), "name")) or exported


def lazily_loaded(script: Script, node: Node) -> str:
    """A name for what `() => import("./Page")` gives, also through `lazy` or `.then`."""
    inner: Node | None = node
    while inner and not syntax.is_load(inner):
        if inner.type == "arrow_function":
            inner = syntax.unwrap(field(inner, "body"))
        elif inner.type in ("statement_block", "return_statement"):
            inner = next(reversed(items(inner)), None)
        elif LAZY.fullmatch(syntax.last_name(inner)):
            inner = syntax.argument(inner, 0)
        else:
            inner = field(field(inner, "function"), "object")
    if inner is None or not (module := syntax.plain_string(syntax.argument(inner, 0))):
        return ""
    picked = _PICKED.search(text_of(node))
    name = picked["member"] or picked["unpacked"] if picked else "default"
    alias = f"{syntax.hidden_alias(inner)}page"
    script.load(inner, Import(module, name, alias, runs=False))
    return alias
