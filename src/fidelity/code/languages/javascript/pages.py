"""Pages that a front end lists in code, for React Router, vue-router and their like."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fidelity.code.draft import line_of, text_of
from fidelity.code.facts import Route
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import dotted, field, items, kind

_CANDIDATE = re.compile(rb"(?<=<)\w*Route\b|\b(?:path\s*:|index\s*:\s*true)")
_VIEWS = ("element", "component", "Component", "components", "lazy", "loadComponent", "render")
_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_REDIRECTS = ("Navigate", "Redirect")


def read(script: Script) -> None:
    if not script.imports_from(*_routers(script)):
        return
    draft = script.draft
    for node in dict.fromkeys(filter(None, map(_route_of, script.matches(_CANDIDATE)))):
        options = _options(node)
        view = next((options[key] for key in _VIEWS if key in options), None)
        if view is None and kind(node) == "jsx_element":
            view = next((c for c in items(node)[1:] if _tag(c) and not _options(c)), None)
        if view is None or not ("path" in options or "index" in options):
            continue
        if (handler := _component(view)) not in _REDIRECTS:
            symbol = draft.symbol_at(node.start_byte)
            path = _whole_path(script, node)
            draft.routes.append(Route("PAGE", path, line_of(node), symbol, "", handler))


def _routers(script: Script) -> Iterator[str]:
    """Prefixes of the imports of a file that may list pages; any, if its path says so."""
    yield from ("react-router", "vue-router", "wouter", "@angular/router")
    yield from ("@solidjs/router", "@tanstack/react-router")
    if "rout" in script.draft.path.lower():
        yield ""


def _route_of(token: Node) -> Node | None:
    parent = token.parent
    if parent and parent.type in ("pair", "jsx_opening_element"):
        return parent.parent
    return parent if kind(parent) == "jsx_self_closing_element" else None


def _tag(node: Node) -> Node | None:
    return node if node.type in _TAGS else field(node, "open_tag")


def _options(node: Node) -> dict[str, Node]:
    """The properties of a route object, or the attributes of a route element."""
    tag = _tag(node)
    if tag is None or not text_of(field(tag, "name")).endswith("Route"):
        return syntax.properties(node) if node.type == "object" else {}
    attributes = [items(item) for item in items(tag) if item.type == "jsx_attribute"]
    options = {text_of(parts[0]): parts[-1] for parts in attributes if parts}
    return options if "path" in options or "index" in options else {}


def _whole_path(script: Script, route: Node) -> str:
    parts: list[str] = []
    for node in (route, *syntax.ancestors(route)):
        if part := script.literal(_options(node).get("path")):
            parts.append(part if node == route else part.removesuffix("*"))
            if part.startswith("/"):
                break
    return "/".join(reversed(parts))


def _component(view: Node | None) -> str:
    """The component that is shown: the innermost, since guards and layouts wrap it."""
    view = syntax.unwrap(view)
    if view is None:
        return ""
    if view.type in syntax.FUNCTIONS:
        return _component(field(view, "body"))
    if tag := _tag(view):
        inner = [_component(child) for child in items(view) if child != tag and _tag(child)]
        names = [text_of(field(tag, "name")), *inner]
        return next((name for name in reversed(names) if name[:1].isupper()), "")
    name = dotted(view)
    return f"{name.partition('.')[0]}.default" if name.startswith("$") else name
