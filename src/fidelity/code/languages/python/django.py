"""Routes of Django's URL configurations and of Django REST framework's routers."""

import re
from collections.abc import Sequence

from fidelity.code.draft import Draft, line_of, text_of
from fidelity.code.facts import MODULE, Import, Mount, Route, Trigger
from fidelity.code.languages.python.syntax import Call, dotted, literal, strings_in

_PATHS = frozenset({"path", "re_path", "url"})
CALLS = _PATHS | {"register"}

_PATTERNS = "urlpatterns"
_GROUP = re.compile(r"\(\?P<(\w+)>[^)]*\)")


def read_calls(draft: Draft, calls: Sequence[Call]) -> None:
    if _PATTERNS.encode() not in draft.source and b"Router" not in draft.source:
        return
    for variable in draft.symbols:
        if variable.name == _PATTERNS:
            variable.trigger = Trigger.PARENT  # Django reads it from any module that it is given.
    enclosing: list[tuple[int, str]] = []
    for call in calls:
        path = call.string(0, "route", "prefix")
        if call.name not in CALLS or path is None or len(call.positional) < 2:
            continue
        path = _GROUP.sub(r"<\1>", path) if call.name != "path" else path
        path = path if "${" in path else path.strip("^$")
        enclosing = [(end, prefix) for end, prefix in enclosing if end > call.node.start_byte]
        path = "".join(prefix for _, prefix in enclosing[-1:]) + path
        symbol, view = draft.symbol_at(call.node.start_byte), call.positional[1]
        if call.name == "register":
            _read_view_set(draft, call, path, symbol)
        elif dotted(view) == "include":
            enclosing.append((call.node.end_byte, path))
            _read_include(draft, Call(view), path, symbol)
        else:
            handler = dotted(view).removesuffix(".as_view")
            draft.routes.append(Route("ANY", path, line_of(call.node), symbol, _PATTERNS, handler))
    if any(call.name == "register" for call in calls):
        _mount_added_routers(draft)


def _read_include(draft: Draft, include: Call, prefix: str, symbol: int) -> None:
    target = include.argument(0)
    if target is not None and target.type == "tuple" and target.named_children:
        target = target.named_children[0]
    if target is None or target.type == "list":
        return
    child = dotted(target).removesuffix(".urls") if "router" in dotted(target) else dotted(target)
    if target.type == "string":
        module = literal(target) or ""
        child = f"include_{module.replace('.', '_')}"
        draft.imports.append(
            Import(module, _PATTERNS, child, line_of(target), symbol, guessed=True)
        )
    draft.mounts.append(Mount(_PATTERNS, child, prefix, symbol))


def _read_view_set(draft: Draft, call: Call, prefix: str, symbol: int) -> None:
    handler, line = dotted(call.positional[1]), line_of(call.node)
    if "router" not in call.receiver.lower():
        return
    for path in (prefix, f"{prefix}/<pk>"):
        draft.routes.append(Route("ANY", path, line, symbol, call.receiver, handler))
    draft.mounts.append(Mount(call.receiver, handler, prefix, symbol))


def read_decorators(draft: Draft, symbol: int, decorators: Sequence[Call]) -> None:
    """A view set's extra actions, which are served under the prefix that it is registered at."""
    method = draft.symbols[symbol]
    for call in decorators:
        if call.callee == "action" and "detail" in call.keywords:
            start = "<pk>/" if text_of(call.keywords["detail"]) == "True" else ""
            path = start + (call.string(None, "url_path") or method.name)
            view_set = draft.symbols[method.parent].name
            for verb in strings_in(call.argument(None, "methods")) or ["get"]:
                draft.routes.append(Route(verb.upper(), path, line_of(call.node), symbol, view_set))


def _mount_added_routers(draft: Draft) -> None:
    """`urlpatterns = router.urls`, or `+=`."""
    for match in re.finditer(rb"(?:urlpatterns\s*\+?=|\]\s*\+)\s*(\w+)\.urls", draft.source):
        draft.mounts.append(Mount(_PATTERNS, match[1].decode(), "", MODULE))
