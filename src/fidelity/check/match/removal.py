"""Judges a task that takes something out: it is delivered when the thing is gone."""

import re

from fidelity.check.asks.ask import Ask, Clause, RouteAsk
from fidelity.check.asks.named import take_paths
from fidelity.check.asks.reading import read_clause
from fidelity.check.match.corpus import Shelf
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, add_up, found, missing, unsure
from fidelity.check.match.paths import resolve
from fidelity.check.match.setup import Setup
from fidelity.check.match.surfaces import segments, serves
from fidelity.code.facts import MODULE
from fidelity.code.surfaces import Surface
from fidelity.model.finding import Finding, Judgement
from fidelity.model.location import Location

_ONLY_THE_PATH = re.compile(
    r"(?i)(?:^\S+|\b(?:delete|remove)) +(?:(?:the|old|unused|legacy|deprecated"
    r"|obsolete|entire|file|folder|directory|diret[oó]rio|carpeta|pasta) +)*"
    r"`?[\w./-]+[./]"
)
_OF_IT = re.compile(r"'s |[\w`] ?(?:[中里裡内]的|の中の|内の)")
_ONLY_THE_ROUTE = re.compile(
    r"\w+ (?:(?:the|old|unused|legacy|deprecated) )*`?(?:[A-Z]+ )?/\S+(?: endpoint| route)?\.?"
)
_UNNAMED_DEPENDENCIES = re.compile(
    r"(?i)\w+ (?:(?:all|any|the|unused|unneeded|unnecessary|old|outdated|deprecated|dev) ){0,4}"
    r"(?:dependencies|packages|crates)(?: (?:from|in) .*|\.?)$"
)
_WHAT_STAYS = re.compile(r"(?i),? (?:and (?:update|fix|adjust|keep)|keep(?:ing)?|but|except) ")


class Removal:
    def __init__(self, names: Names, setup: Setup) -> None:
        self.names = names
        self.setup = setup
        self.corpus = names.corpus
        self.index = names.index

    def judge(self, ask: Ask) -> Judgement:
        # What follows "and update" or "keeping" is meant to stay.
        going, *staying = _WHAT_STAYS.split(ask.title.text)
        title = read_clause(going) if staying else ask.title
        # Elsewhere a path after "from" is only cited. Here it is where the work is.
        hints = title.paths or take_paths(title.text.replace(" from ", " in "))[0]
        homes = [path for hint in hints for path in resolve(self.corpus, hint)]
        if title.routes:
            parts = [self._route(title, route) for route in title.routes]
        elif title.paths and _ONLY_THE_PATH.search(title.text) and not _OF_IT.search(title.text):
            parts = [self._path(hint) for hint in title.paths]
        elif re.search(r"(?i)dependenc|package|crate", title.text) and not title.foreign:
            parts = self._dependencies(title, homes)
        else:
            parts = [self._name(name, homes, scoped=bool(hints)) for name in title.made]
        judgement = add_up(parts or [unsure("the task does not name what is to be removed")])
        if judgement.finding is Finding.MISSING:
            remedy = "Remove it, or untick the task."
            return Judgement(judgement.finding, judgement.reason, judgement.citations, remedy)
        return judgement

    def _dependencies(self, title: Clause, homes: list[str]) -> list[Part]:
        """Another package of a monorepo may rightly keep what this one gives up."""
        named = [m for m in self.index.manifests if m.path in homes]
        text = re.split(r" (?:and|in favou?r) ", title.text)[0]
        parts = [
            missing(f"{part.reason} still", *part.places)
            for part in self.setup.dependencies(text, among=named)
        ]
        broken = [Location(m.path) for m in named or self.index.manifests if m.broken]
        parts += [unsure(f"`{place.path}` could not be parsed", place) for place in broken]
        if parts or _UNNAMED_DEPENDENCIES.match(title.text):
            return parts
        gone = f"`{named[0].path}` does not declare it" if named else "no manifest declares it"
        return [found(f"{gone} any more")]

    def _route(self, title: Clause, route: RouteAsk) -> Part:
        """What replaces a route is often like it: the next version, or PATCH for PUT."""
        alike = [s for s in self.index.surfaces if s.live and serves(s, route)]
        if same := next((surface for surface in alike if _is_the_same(surface, route)), None):
            whole = _ONLY_THE_ROUTE.fullmatch(title.text)
            return (missing if whole else unsure)(f"`{same}` is still served", same.location)
        if alike:
            return unsure(f"`{alike[0]}` may be the `{route}` that was to go", alike[0].location)
        return found(f"`{route}` is no longer served")

    def _path(self, hint: str) -> Part:
        bare = hint.rstrip("/*")
        for path in self.index.listing.roles:
            if path == bare or path.startswith(f"{bare}/"):
                return missing(f"`{hint}` is still there", Location(path))
        if others := [path for path in self.index.listing.roles if path.endswith(f"/{bare}")]:
            return unsure(f"`{others[0]}` may be the `{hint}` that was to go", Location(others[0]))
        return found(f"`{hint}` is gone")

    def _name(self, name: str, homes: list[str], *, scoped: bool) -> Part:
        holder, _, last = name.rpartition(".")
        shelves = self.corpus.shelves
        paths = homes if scoped else shelves[Shelf.PRODUCT] + shelves[Shelf.CONFIG]
        for ref in self.corpus.defined(last):
            symbol = self.index.symbol(ref)
            if holder and not self.names.belongs_to(ref, holder):
                continue
            if ref.path in paths and symbol.name == last and (scoped or symbol.parent == MODULE):
                return missing(f"`{name}` is still defined", self.index.location(ref))
        pattern = re.compile(rf"(?<![\w$]){re.escape(last)}(?![\w$])")
        for path in paths:
            if place := self.corpus.line_of(path, pattern):
                return unsure(f"`{name}` is still named in the code", place)
        return found(f"`{name}` is gone")


def _is_the_same(surface: Surface, route: RouteAsk) -> bool:
    """A plan may leave out `/api`, and nothing else."""
    ours, theirs = segments(route.path), segments(surface.name)
    return theirs in (ours, ("api", *ours)) and route.method in ("", surface.method)
