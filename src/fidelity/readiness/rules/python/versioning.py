"""API-002: the API answers under a version prefix."""

import re
from collections.abc import Iterator

from fidelity.code.draft import text_of
from fidelity.code.languages.trees import contains
from fidelity.code.linking import Ref
from fidelity.code.surfaces import Surface
from fidelity.model.readiness.audit import (
    PYTHON_STACKS,
    Domain,
    FixType,
    Priority,
    RuleStatus,
    Stack,
)
from fidelity.readiness.app import App
from fidelity.readiness.contracts import Content, Refusal
from fidelity.readiness.python.changes import Change
from fidelity.readiness.python.django_editing import DjangoChange
from fidelity.readiness.python.django_project import django_setting
from fidelity.readiness.python.entry import server
from fidelity.readiness.python.in_force import (
    if_found,
    routes,
    used_calls,
)
from fidelity.readiness.python.syntax import pairs, receiver_of
from fidelity.readiness.python.value import Value
from fidelity.readiness.python.values import values_of
from fidelity.readiness.rule import Example, Rule, Verdict, failed, not_applicable, passed

_VERSIONED = re.compile(r"(?:^|[/^])v(?:\d|\{\w*version|<[\w:]*version)|[<{](?:\w+:)?version[>}]")
_FOR_OPERATORS = re.compile(r"(?i)health|/(?:metrics|ping|status|ready|live)z?/?$")
_PAGE = re.compile(r"HTMLResponse|TemplateResponse|RedirectResponse|FileResponse")
_DATA = re.compile(r"jsonify\(|JsonResponse\(|\breturn [{\[]")
_API_FRAMEWORK = re.compile(r"flask_(?:rest|smorest)|rest_framework|\bninja\b")
_HEAD = '''\
"""Serves every {old} address under {new} too."""

{imports}VERSION_PREFIX = "{new}"
PLAIN_PREFIX = "{old}"


'''
_FASTAPI = """\
class ApiVersionMiddleware:
    \"""Add it last, so that other middleware judges the plain address.\"""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, root = scope.get("path", ""), scope.get("root_path", "")
        if path.startswith((VERSION_PREFIX, root + VERSION_PREFIX)):
            path = path.replace(VERSION_PREFIX, PLAIN_PREFIX, 1)
            scope = {**scope, "path": path, "raw_path": quote(path).encode()}
        await self.app(scope, receive, send)
"""
_FASTAPI_IMPORTS = """\
from urllib.parse import quote

from starlette.types import ASGIApp, Receive, Scope, Send

"""
_FLASK = """\
def serve_api_version(app: Flask) -> None:
    \"""Call it last, so that other middleware judges the plain address.\"""
    wsgi_app = app.wsgi_app

    def without_version(environ, start_response):
        path = environ.get("PATH_INFO", "")
        if path.startswith(VERSION_PREFIX):
            environ["PATH_INFO"] = path.replace(VERSION_PREFIX, PLAIN_PREFIX, 1)
        return wsgi_app(environ, start_response)

    app.wsgi_app = without_version
"""
_DJANGO = """\
class ApiVersionMiddleware:
    \"""List it first, so that other middleware judges the plain address.\"""

    def __init__(self, get_response):
        self.get_response = get_response

    def __call__(self, request):
        if request.path_info.startswith(VERSION_PREFIX):
            swap = VERSION_PREFIX, PLAIN_PREFIX, 1
            request.path = request.path.replace(*swap)
            request.path_info = request.path_info.replace(*swap)
        return self.get_response(request)
"""


def _api_routes(app: App) -> list[Surface]:
    """Those that answer with data. Pages and probes keep their addresses for good."""
    found = []
    for route in (one for one in routes(app) if not _FOR_OPERATORS.search(one.name)):
        texts = [_text_of(app, handler) for handler in route.handlers]
        if app.stack is Stack.FASTAPI:
            is_data = not any(map(_PAGE.search, texts))
        else:
            files = [app.workspace.text(handler.path) for handler in route.handlers]
            is_data = any(map(_API_FRAMEWORK.search, files)) or any(map(_DATA.search, texts))
        if is_data or route.name.startswith("/api/"):
            found.append(route)
    return found


def _text_of(app: App, handler: Ref) -> str:
    symbol = app.workspace.index.symbol(handler)
    lines = app.workspace.text(handler.path).split("\n")
    return "\n".join(lines[max(symbol.line - 2, 0) : symbol.end_line])


def _prefixes(app: App) -> Iterator[Value]:
    """Those that the index cannot compose: from settings, or in middleware."""
    values = values_of(app)
    mounts = ("include_router", "register_blueprint", "mount", "APIRouter", "Blueprint", "Api")
    for source, call in used_calls(app, *mounts, "startswith"):
        is_positional = call.name in ("mount", "startswith")
        node = call.argument(0 if is_positional else None, "prefix", "url_prefix")
        if call.name != "startswith" or "VERSION" in text_of(node):
            yield from (v for v in values.leaves(source, node) if _VERSIONED.search(v.string or ""))
    if app.stack is Stack.DJANGO:
        for table in django_setting(app, "REST_FRAMEWORK"):
            if scheme := pairs(table.node).get("DEFAULT_VERSIONING_CLASS"):
                yield Value(table.source, scheme)


@if_found
def _check(app: App) -> Verdict:
    versioned = [route.location for route in routes(app) if _VERSIONED.search(route.name)]
    if versioned := versioned or [one.location for one in _prefixes(app)]:
        return passed("the API is served under a version", versioned[0])
    if found := _api_routes(app):
        return failed("no route is under a version prefix", *(one.location for one in found))
    return not_applicable("no route answers with data")


def _fix(app: App) -> Content:
    is_under_api = any(route.name.startswith("/api/") for route in _api_routes(app))
    old = "/api/" if is_under_api else "/"

    def module(body: str, imports: str = "") -> str:
        return _HEAD.format(old=old, new=f"{old}v1/", imports=imports) + body

    change = DjangoChange(app) if app.stack is Stack.DJANGO else Change(app)
    if isinstance(change, DjangoChange):
        _, name = change.project_module("api_version", module(_DJANGO))
        change.add_middleware(f"{name}.ApiVersionMiddleware", is_first=True)
    elif app.stack is Stack.FLASK:
        code, use = module(_FLASK, "from flask import Flask\n\n"), "{name}({app})"
        change.install("api_version", code, "serve_api_version", use, is_outermost=True)
    else:
        _refuse_if_guarded_elsewhere(app)
        code, use = module(_FASTAPI, _FASTAPI_IMPORTS), "{app}.add_middleware({name})"
        change.install("api_version", code, "ApiVersionMiddleware", use, is_outermost=True)
    return change.content(
        f"Serve the routes under {old}v1/ as well, keeping every existing URL. "
        "A proxy that guards an address by its path must guard the new one as well."
    )


def _refuse_if_guarded_elsewhere(app: App) -> None:
    """Middleware that is added later would see the alias, and could let it past a guard."""
    made, values = server(app), values_of(app)
    for source, call in used_calls(app, "middleware", "add_middleware"):
        is_on_app = any(v.node == made.call for v in values.of(source, receiver_of(call.node)))
        is_inside = made.factory is not None and contains(made.factory, call.node)
        is_later = source is not made.source or (made.factory is not None and not is_inside)
        if is_on_app and is_later and not values.packages(source, call.argument(0)):
            raise Refusal(
                f"{source.path} adds middleware to the finished app, which an alias could get past",
                remedy="Add it where the app is made, or give the routers a /v1 prefix.",
            )


RULES = (
    Rule(
        id="API-002",
        stacks=PYTHON_STACKS,
        priority=Priority.P2,
        domain=Domain.API,
        fix_type=FixType.PARAMETRIC,
        requires="Routes that answer with data are served under a prefix such as /v1.",
        rationale="A client that names a version keeps working when the next one changes.",
        check=_check,
        fix=_fix,
        examples=(
            Example(RuleStatus.FAIL, "The API has no version."),
            Example(
                RuleStatus.PASS,
                "A router has the prefix.",
                {
                    "main.py": """
                        from fastapi import APIRouter, FastAPI

                        router = APIRouter(prefix="/v1")
                        app = FastAPI()
                        app.include_router(router)
                        """
                },
            ),
            Example(RuleStatus.NOT_APPLICABLE, "The app serves only pages.", stack=Stack.FLASK),
        ),
    ),
)
