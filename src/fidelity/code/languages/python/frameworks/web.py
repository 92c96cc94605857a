"""Routes of FastAPI and Flask, and of the frameworks that copy their decorators."""

from collections.abc import Iterable

from tree_sitter import Node

from fidelity.code.draft import Draft, line_of, text_of
from fidelity.code.facts import HTTP_METHODS, Mount, Route, Trigger
from fidelity.code.languages.python.syntax import Call, Parsed, dotted, strings_in
from fidelity.code.languages.trees import ancestors

_VERBS = frozenset(map(str.lower, HTTP_METHODS))
_APPS = frozenset("FastAPI Flask Starlette Quart Sanic Litestar FastMCP Celery Chalice".split())
_HOSTED_APPS = frozenset({"modal.App", "rx.App", "dg.Definitions", "Definitions"})
_ROUTERS = frozenset({"APIRouter", "Blueprint"})
_MOUNTS = frozenset({"include_router", "register_blueprint", "add_router", "mount"})
_ROUTES = frozenset({"add_api_route", "add_url_rule", "add_route", "add_resource"})
_WIRING = _MOUNTS | _ROUTES | {"add_middleware"}
CALLS = _APPS | _ROUTERS | _WIRING | {"Api", "App", "Definitions"}


def read(draft: Draft, parsed: Parsed) -> None:
    for symbol, decorators in parsed.decorators.items():
        _read_decorators(draft, symbol, decorators)
    _read_calls(draft, parsed.calls)


def _read_decorators(draft: Draft, symbol: int, decorators: Iterable[Call]) -> None:
    for call in decorators:
        path = call.string(0, "path", "rule")
        if not call.receiver or path is None:
            continue
        if call.name == "middleware":
            draft.add_middleware(call.receiver, draft.symbols[symbol].name, call.node, symbol)
        elif path[:1] in ("", "/", "$") and (methods := _methods(call)):
            function = draft.symbols[symbol]
            function.trigger, function.receiver = Trigger.PARENT, call.receiver
            where = line_of(call.node), symbol, call.receiver, "", _ordered_in(draft, call)
            draft.routes += [Route(verb, path, *where) for verb in methods]


def _ordered_in(draft: Draft, decorator: Call) -> int:
    """FastAPI tries routes in order, whereas Flask puts fixed paths first."""
    if b"from fastapi " not in draft.source and b"import fastapi" not in draft.source:
        return 0
    block = next((n for n in ancestors(decorator.node) if n.type in ("block", "module")), None)
    return block.start_byte + 1 if block else 0


def _methods(call: Call) -> list[str]:
    if call.name in _VERBS:
        return [call.name.upper()]
    if call.name == "websocket":
        return ["ANY"]
    if call.name in ("route", "api_route") or call.name in _ROUTES:
        listed = call.argument(None, "methods")
        return [method.upper() for method in strings_in(listed)] or ["ANY" if listed else "GET"]
    return []


def _read_calls(draft: Draft, calls: Iterable[Call]) -> None:
    for call in calls:
        if call.name in _APPS or call.callee in _HOSTED_APPS:
            # A server is told of the app, or of its factory, on a command line.
            draft.symbols[draft.symbol_at(call.node.start_byte)].trigger = Trigger.ENTRY
        elif call.name in _ROUTERS and call.target:
            prefix = call.string(None, "prefix", "url_prefix") or ""
            draft.mounts.append(
                Mount("", call.target, prefix, draft.symbol_at(call.node.start_byte))
            )
        elif call.name == "Api" and call.target and call.positional:
            # Flask-RESTful serves its resources from the app or blueprint that it is given.
            host, prefix = dotted(call.positional[0]), call.string(None, "prefix") or ""
            where = draft.symbol_at(call.node.start_byte)
            draft.mounts.append(Mount(host, call.target, prefix, where))
        elif call.name in _WIRING and call.receiver:
            _read_wiring(draft, call)


def _read_wiring(draft: Draft, call: Call) -> None:
    router, line = call.receiver, line_of(call.node)
    wiring = draft.wire(call.node, router)
    first, second = dotted(call.argument(0)), dotted(call.argument(1, "app", "router"))
    if call.name == "add_middleware":
        draft.add_middleware(router, first, call.node, wiring)
    elif call.name in ("mount", "add_router"):
        draft.mounts.append(Mount(router, second, call.string(0, "path") or "", wiring))
    elif call.name in _MOUNTS:
        prefix = call.string(None, "prefix", "url_prefix") or ""
        replaces = call.name == "register_blueprint" and "url_prefix" in call.keywords
        children = _each_value(call.argument(0, "router", "blueprint"))
        draft.mounts += [Mount(router, child, prefix, wiring, replaces) for child in children]
    elif call.name == "add_resource":
        paths = [call.string(n) or "" for n in range(1, len(call.positional))]
        draft.routes += [Route("ANY", path, line, wiring, router, first) for path in paths]
    elif (path := call.string(0, "path", "rule")) is not None:
        position = 2 if call.name == "add_url_rule" else 1
        handler = dotted(call.argument(position, "view_func", "endpoint"))
        methods = ["ANY"] if handler.endswith(".as_view") else _methods(call)
        handler = handler.removesuffix(".as_view")
        draft.routes += [Route(verb, path, line, wiring, router, handler) for verb in methods]


def _each_value(argument: Node | None) -> list[str]:
    """The names that an argument stands for: several, in a loop over a written list."""
    head, dot, rest = dotted(argument).partition(".")
    node = argument
    while node is not None:
        if node.type == "for_statement" and text_of(node.child_by_field_name("left")) == head:
            listed = node.child_by_field_name("right")
            if listed is not None and listed.type in ("list", "tuple", "expression_list"):
                return [name + dot + rest for name in map(dotted, listed.named_children) if name]
        node = node.parent
    return [head + dot + rest]
