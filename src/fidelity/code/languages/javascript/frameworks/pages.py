"""Pages that a front end lists in code, for React Router, vue-router and their like."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fidelity.code.draft import line_of, text_of
from fidelity.code.facts import Import, Kind, Mount, Route
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.resolution import FILE_NAME
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import dotted, field, items, kind

_CANDIDATE = re.compile(rb"(?<=<)\w*Route\b|\b(?:path\s*:|index\s*:\s*true)")
_VIEWS = ("element", "component", "Component", "components", "lazy", "loadComponent", "render")
_TAGS = ("jsx_opening_element", "jsx_self_closing_element")
_LAZY = re.compile(r"lazy\w*|defineAsyncComponent|loadable")
_PICKED = re.compile(r"\.then\(\(?(\w+)\)?\s*=>[^.]*\b\1\.(\w+)")
_ROOT = "<root>"
"""Stands for a router with no prefix. A mount with no parent would mean another thing."""
_REDIRECTS = ("Navigate", "Redirect")


def read(script: Script) -> None:
    _read_angular_modules(script)
    if not script.imports_from(*_routers(script)):
        return
    draft = script.draft
    for node in dict.fromkeys(filter(None, map(_route_of, script.matches(_CANDIDATE)))):
        options = _options(node)
        _mount_children(script, node, options)
        view = next((options[key] for key in _VIEWS if key in options), None)
        if view is None and kind(node) == "jsx_element":
            view = next((c for c in items(node)[1:] if _tag(c) and not _options(c)), None)
        if view is None or not ("path" in options or "index" in options):
            continue
        if (handler := _component(script, view)) not in _REDIRECTS:
            symbol = draft.symbol_at(node.start_byte)
            path = _whole_path(script, node)
            table = _table_of(script, node, path)
            draft.routes.append(Route("PAGE", path, line_of(node), symbol, table, handler))
    for call in script.calls(("createFileRoute", "createLazyFileRoute")):
        _read_file_route(script, call)
    if script.imports_from("@react-router/dev/routes"):
        for call in script.calls(("route", "index", "layout")):
            _read_route_module(script, call)


def _mount_children(script: Script, route: Node, options: dict[str, Node]) -> None:
    """Pages that are listed apart: `children: adminRoutes`, or Angular's `loadChildren`."""
    given = syntax.unwrap(options.get("children"))
    lists = [items(one)[0] for one in syntax.elements(given) if kind(one) == "spread_element"]
    children = [dotted(one) for one in (given, *lists) if kind(one) in syntax.NAMES]
    if loader := options.get("loadChildren"):
        body = field(loader, "body")
        children.append(_lazily_loaded(script, loader) or dotted(body))
    for child in filter(None, children):
        prefix, symbol = _whole_path(script, route), script.draft.symbol_at(route.start_byte)
        parent = _table_of(script, route, prefix) or _ROOT
        script.draft.mounts.append(Mount(parent, child, prefix, symbol))


def _table_of(script: Script, route: Node, path: str) -> str:
    """The variable that lists a route. An absolute path takes no prefix, so it needs none."""
    if path.startswith("/"):
        return ""
    holders = (node for node in syntax.ancestors(route) if node.type == "variable_declarator")
    symbol = script.draft.symbols[script.draft.symbol_at(route.start_byte)]
    exported = symbol.name if symbol.kind is Kind.VARIABLE else ""
    return dotted(field(next(holders, None), "name")) or exported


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
                elif kind(entry) in syntax.NAMES and not script.is_foreign(dotted(entry)):
                    script.draft.mounts.append(Mount(name, dotted(entry), "", number))


def _read_route_module(script: Script, call: Node) -> None:
    """React Router's framework mode names files: `route("about", "./about.tsx", children)`."""
    helper = syntax.last_name(call)
    if not (file := syntax.plain_string(syntax.argument(call, 1 if helper == "route" else 0))):
        return
    alias = f"{syntax.hidden_alias(call)}page"
    script.load(call, Import(FILE_NAME + file, "default", alias, whole=True, guessed=True))
    if helper != "layout":
        parts = [
            script.literal(syntax.argument(node, 0)) or ""
            for node in (call, *syntax.ancestors(call))
            if node.type == "call_expression" and syntax.last_name(node) in ("route", "prefix")
        ]
        path, symbol = "/".join(reversed(parts)), script.draft.symbol_at(call.start_byte)
        script.draft.routes.append(Route("PAGE", path, line_of(call), symbol, "", alias))


def _read_file_route(script: Script, call: Node) -> None:
    """TanStack's `createFileRoute(id)(options)`. An id also names layouts and groups."""
    view = syntax.properties(syntax.argument(call.parent, 0)).get("component")
    segments = (script.literal(syntax.argument(call, 0)) or "").split("/")
    if view and not segments[-1].startswith("_"):
        path = "/".join(s.rstrip("_").replace("$", ":") for s in segments if s[:1] not in "_(")
        symbol, handler = script.draft.symbol_at(call.start_byte), _component(script, view)
        script.draft.routes.append(Route("PAGE", path, line_of(call), symbol, "", handler))


def _routers(script: Script) -> Iterator[str]:
    """Prefixes of the imports of a file that may list pages; any, if its path says so."""
    yield from ("react-router", "vue-router", "wouter", "@angular/router")
    yield from ("@solidjs/router", "@tanstack/react-router", "@react-router/")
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


def _component(script: Script, view: Node | None) -> str:
    """The component that is shown: the innermost, since guards and layouts wrap it."""
    view = syntax.unwrap(view)
    if view is None:
        return ""
    if view.type in syntax.FUNCTIONS:
        return _component(script, field(view, "body"))
    if tag := _tag(view):
        inner = (_component(script, c) for c in reversed(items(view)) if c != tag and _tag(c))
        name = text_of(field(tag, "name"))
        if innermost := next(filter(None, inner), ""):
            return innermost
        if not name[:1].isupper():
            return ""
    else:
        name = dotted(view)
    value = script.value_of(name, view)
    is_lazy = kind(value) == "arrow_function" or _LAZY.fullmatch(syntax.last_name(value))
    return _lazily_loaded(script, value if value and is_lazy else view) or name


def _lazily_loaded(script: Script, node: Node) -> str:
    """A name for what `() => import("./Page")` gives, also through `lazy` or `.then`."""
    inner: Node | None = node
    while inner and not syntax.is_load(inner):
        if inner.type == "arrow_function":
            inner = syntax.unwrap(field(inner, "body"))
        elif _LAZY.fullmatch(syntax.last_name(inner)):
            inner = syntax.argument(inner, 0)
        else:
            inner = field(field(inner, "function"), "object")
    if inner is None or not (module := syntax.plain_string(syntax.argument(inner, 0))):
        return ""
    picked = _PICKED.search(text_of(node))
    alias = f"{syntax.hidden_alias(inner)}page"
    script.load(inner, Import(module, picked[2] if picked else "default", alias, runs=False))
    return alias
