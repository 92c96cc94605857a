"""Routes that never get a request, because their framework tries an earlier one first."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from fidelity.code.facts import CALLABLE, Route
from fidelity.code.linking import Links, Ref

_PARAMETER = re.compile(r":\w+|\{\w+(?::str)?\}")
_THE_REST = re.compile(r"\*\w*|\{\*\w+\}|\{\w+:path\}")
_WORD = re.compile(r"[\w.-]+")
_SKIPS_A_ROUTE = re.compile(r"""\(\s*["'`]router?["'`]\s*\)""")
_TYPE_ARGUMENTS = re.compile(r"<[^<>()]*>|\{[^{}()]*\}")
_REQUEST_AND_RESPONSE = re.compile(r"\([^(),]*,\s*_?res\w*[^(),]*(?:,\s*([\w$.]+)[^()]*|,\s*)?\)")


class Shadows:
    def __init__(self, links: Links, handlers: Callable[[Ref, str], tuple[Ref, ...]]) -> None:
        self._links = links
        self._handlers = handlers

    def of(self, path: str) -> Iterator[tuple[Route, Route]]:
        """Each route of a file that is always caught, with the one that catches it."""
        catchers: dict[tuple[str, int, str], list[Route]] = {}
        for route in self._links.files[path].routes:
            if not route.ordered_in or route.method == "ANY":  # Which may be a WebSocket.
                continue
            earlier = catchers.setdefault((route.router, route.ordered_in, route.method), [])
            catching = (one for one in earlier if self._catches(path, one, route))
            if catcher := next(catching, None):
                yield route, catcher
            if not set(route.path).isdisjoint(":{*"):
                earlier.append(route)

    def _catches(self, path: str, earlier: Route, later: Route) -> bool:
        if not (words := _taken_for_values(earlier.path, later.path)):
            return False
        first, second = (self._handlers(Ref(path, r.symbol), r.handler) for r in (earlier, later))
        between = "\n".join(self._text(path).split("\n")[earlier.line : later.line - 1])
        is_another_router = re.search(rf"\b{re.escape(later.router)}\s*=[^=]", between)
        if not first or set(first) & set(second) or is_another_router:
            return False
        # The earlier handler may serve the later path itself.
        told_apart = re.compile(rf"""["'`/](?:{"|".join(map(re.escape, words))})["'`/]""")
        return all(self._answers(ref) and not told_apart.search(self._code(ref)) for ref in first)

    def _answers(self, handler: Ref) -> bool:
        """Whether it never passes a request on, as one of Express may by calling `next`."""
        if self._links.symbol(handler).kind not in CALLABLE:
            return False
        if self._links.files[handler.path].language != "javascript":
            return True
        head, bracket, body = self._code(handler).partition(")")
        removed = 1
        while removed:
            head, removed = _TYPE_ARGUMENTS.subn("", head)
        parameters = _REQUEST_AND_RESPONSE.search(head + bracket)
        if not parameters or self._skips_routes or re.search(r"\barguments\b|\.next\b", body):
            return False
        if not parameters[1]:
            return True
        name = re.escape(parameters[1])
        without_errors = re.sub(rf"\b{name}\((?=\s*\w)|\bcatch\({name}\)", "", body)
        return "." not in name and not re.search(rf"\b{name}\b", without_errors)

    @cached_property
    def _skips_routes(self) -> bool:
        """With `next("route")`, any middleware may send a request past its handler."""
        return any(
            _SKIPS_A_ROUTE.search(self._text(path))
            for path, facts in self._links.files.items()
            if facts.language == "javascript" and not facts.test
        )

    def _text(self, path: str) -> str:
        return self._links.linker(path).listing.text(path)

    def _code(self, ref: Ref) -> str:
        symbol, source = (
            self._links.symbol(ref),
            self._links.linker(ref.path).listing.source(ref.path),
        )
        return (source or b"")[symbol.start_byte : symbol.end_byte].decode(errors="replace")


def _taken_for_values(pattern: str, path: str) -> list[str]:
    """The words of `path` that stand where `pattern` has parameters, if it matches all of it."""
    ours, theirs = (one.removeprefix("/").split("/") for one in (pattern, path))
    if _THE_REST.fullmatch(ours[-1]) and len(theirs) >= len(ours):
        ours[-1:] = [":any"] * (len(theirs) - len(ours) + 1)
    if len(ours) != len(theirs):
        return []
    words = []
    for own, other in zip(ours, theirs, strict=True):
        if _PARAMETER.fullmatch(own) and _WORD.fullmatch(other):
            words.append(other)
        elif own != other and not (_PARAMETER.fullmatch(own) and _PARAMETER.fullmatch(other)):
            return []
    return words
