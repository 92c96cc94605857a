"""The routes that a test requests, going by its text."""

import re
from collections.abc import Set
from functools import cache, cached_property

from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref
from fidelity.code.words import stems
from fidelity.model.scorecard import SurfaceKind

Mention = tuple[int, int]
"""A line, and the column negated: of calls that are nested, the outermost is the greatest."""
_WORDS_OF_A_METHOD = {
    "GET": "get list fetch read retrieve",
    "POST": "post create add submit",
    "PUT": "put update replace edit",
    "PATCH": "patch update edit",
    "DELETE": "delete remove destroy",
}
# A request outranks the client's own method on its line.
_OUTERMOST = 1


class Requests:
    def __init__(self, index: CodeIndex) -> None:
        self._index = index
        self._lines = cache(lambda path: index.listing.text(path).split("\n"))

    def made_by(self, test: Ref, executed: Set[Ref] | None) -> dict[Ref, list[Mention]]:
        """The handlers, and where each is requested."""
        found: dict[Ref, list[Mention]] = {}
        symbol, lines = self._index.symbol(test), self._lines(test.path)
        text = "\n".join(lines[symbol.line - 1 : symbol.end_line])
        for pattern, method, handlers in self._routes if "/" in text else ():
            ran = [one for one in handlers if executed is None or one in executed]
            if ran and re.search(pattern, text):
                others = "|".join(other for other in _WORDS_OF_A_METHOD if other != method)
                asks_another = rf"(?i)\b(?:{others})\W{{1,4}}(?:{pattern})"
                rows = [row for row, _ in self.mentions(test, pattern)]
                here = [(r, _OUTERMOST) for r in rows if not re.search(asks_another, lines[r - 1])]
                found |= dict.fromkeys(ran if here else (), here)
        return self._by_built_urls(test, executed or set(), found) | found

    def titled(self, title: str, among: Set[Ref]) -> list[Ref]:
        """The handlers whose method a title speaks of, as "deletes a todo" does."""
        words = set(stems(title))
        return [
            handler
            for _, method, handlers in self._routes
            if not words.isdisjoint(stems(_WORDS_OF_A_METHOD.get(method, "")))
            for handler in handlers
            if handler in among
        ]

    def share_a_route(self, one: Ref, other: Ref) -> bool:
        return any(one in handlers and other in handlers for *_, handlers in self._routes)

    def mentions(self, test: Ref, pattern: str) -> list[Mention]:
        symbol, lines = self._index.symbol(test), self._lines(test.path)
        # Its first line holds its title, unless that is all of it.
        first = symbol.line + (symbol.end_line > symbol.line)
        return [
            (number, -found.start())
            for number, line in enumerate(lines[first - 1 : symbol.end_line], first)
            for found in re.finditer(pattern, line)
        ]

    def _by_built_urls(
        self, test: Ref, executed: Set[Ref], spelt_out: dict[Ref, list[Mention]]
    ) -> dict[Ref, list[Mention]]:
        """As with `reverse("count")`: a handler that ran was asked for by some other call."""
        taken = {row for mentions in spelt_out.values() for row, _ in mentions}
        found: dict[Ref, list[Mention]] = {}
        for _, method, handlers in self._routes:
            if ran := [one for one in handlers if one in executed and one not in spelt_out]:
                verbs = method if method in _WORDS_OF_A_METHOD else "|".join(_WORDS_OF_A_METHOD)
                client = r"(?:client|agent|api|app|http|request|server)\w*\)?|^\s*"
                calls = self.mentions(test, rf"(?i)(?:{client})\.(?:{verbs})\(")
                here = [(row, _OUTERMOST) for row, _ in calls if row not in taken]
                found |= dict.fromkeys(ran if here else (), here)
        return found

    @cached_property
    def _routes(self) -> list[tuple[str, str, tuple[Ref, ...]]]:
        routes = []
        for surface in self._index.surfaces:
            if surface.kind is SurfaceKind.ROUTE:
                steps = [
                    r"[^/\n]{1,60}?" if re.search(r"[{\[<:*]", step) else re.escape(step)
                    for step in surface.name.strip("/").split("/")
                ]
                pattern = rf"""/{"/".join(steps)}/?(?:["'`?]|\s*[,)])"""
                routes.append((pattern, surface.method, surface.handlers))
        return routes
