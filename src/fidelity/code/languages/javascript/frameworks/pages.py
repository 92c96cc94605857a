"""Pages that a front end lists in code, for React Router, vue-router and their like."""

from tree_sitter import Node

from fidelity.code.draft import line_of, text_of
from fidelity.code.facts import Import, Route
from fidelity.code.languages.javascript import syntax
from fidelity.code.languages.javascript.resolution import FILE_NAME
from fidelity.code.languages.javascript.route_objects import (
    LAZY,
    lazily_loaded,
    list_of,
    may_list_pages,
    options_of,
    routes_in,
    tag_of,
    whole_path,
)
from fidelity.code.languages.javascript.script import Script
from fidelity.code.languages.javascript.syntax import dotted, field, items, kind

_VIEWS = ("element", "component", "Component", "components", "lazy", "loadComponent", "render")
_REDIRECTS = ("Navigate", "Redirect")


def read(script: Script) -> None:
    if not may_list_pages(script):
        return
    draft = script.draft
    for node in routes_in(script):
        options = options_of(node)
        view = next((options[key] for key in _VIEWS if key in options), None)
        if view is None and kind(node) == "jsx_element":
            view = next((c for c in items(node)[1:] if tag_of(c) and not options_of(c)), None)
        if view is None or not ("path" in options or "index" in options):
            continue
        if (handler := _component(script, view)) not in _REDIRECTS:
            symbol = draft.symbol_at(node.start_byte)
            path = whole_path(script, node)
            table = list_of(script, node, path)
            draft.routes.append(Route("PAGE", path, line_of(node), symbol, table, handler))
    for call in script.calls(("createFileRoute", "createLazyFileRoute")):
        _read_file_route(script, call)
    if script.imports_from("@react-router/dev/routes"):
        for call in script.calls(("route", "index", "layout")):
            _read_route_module(script, call)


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


def _component(script: Script, view: Node | None) -> str:
    """The component that is shown: the innermost, since guards and layouts wrap it."""
    view = syntax.unwrap(view)
    if view is None:
        return ""
    if view.type in syntax.FUNCTIONS:
        return _component(script, field(view, "body"))
    if tag := tag_of(view):
        inner = (_component(script, c) for c in reversed(items(view)) if c != tag and tag_of(c))
        name = text_of(field(tag, "name"))
        if innermost := next(filter(None, inner), ""):
            return innermost
        if not name[:1].isupper():
            return ""
    else:
        name = dotted(view)
    value = script.value_of(name, view)
    is_lazy = kind(value) == "arrow_function" or LAZY.fullmatch(syntax.last_name(value))
    return lazily_loaded(script, value if value and is_lazy else view) or name
