"""Scope drift: what users can reach that no task asks for."""

import fnmatch
import re
from collections.abc import Iterator, Sequence

from fidelity.check.asks.ask import Ask, Clause
from fidelity.check.asks.reading import read_clause
from fidelity.check.asks.vocabulary import ROLES
from fidelity.check.footprint import Matched, footprint
from fidelity.check.match.corpus import Corpus, title_of
from fidelity.check.match.surfaces import names_command, serves
from fidelity.code.facts import MODULE
from fidelity.code.surfaces import Surface
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import FOUND
from fidelity.model.location import Location
from fidelity.model.scorecard import Drift, SurfaceKind
from fidelity.system.history import Change

# How any project starts or is built, which nobody needs to ask for.
_PLUMBING = re.compile(
    r"(?i)(?:^|/)(?:_*(?:main|init)_*|index|app|server|cli|run|manage|[aw]sgi|setup|build|env"
    r"|\w*Application|\..*|.*\.(?:config|d|setup))\.\w+$"
)
_SCRIPT_FOLDER = re.compile(r"(?:^|/)(?:scripts?|bin|tools)/")
_PARAMETER = re.compile(r"[{\[<:*][^/]*|\b(?:api|v\d+)\b")


def find_drift(
    corpus: Corpus,
    plan: Sequence[Matched],
    groups: Sequence[str],
    ignore: Sequence[str],
    change: Change | None,
) -> tuple[Drift, ...]:
    asked = _Asked(corpus, plan, groups)
    found = [
        Drift(surface.kind, str(surface), surface.location)
        for surface in corpus.index.surfaces
        if surface.live and not asked.covers(surface)
    ]
    found += [
        Drift(SurfaceKind.SCRIPT, path, Location(path))
        for path in _scripts(corpus)
        if not asked.covers_script(path)
    ]
    return tuple(
        drift
        for drift in dict.fromkeys(found)
        if not any(_is_called(drift, pattern) for pattern in ignore)
        and (change is None or _is_new(drift, change))
    )


def _is_called(drift: Drift, pattern: str) -> bool:
    names = (drift.name, drift.name.rpartition(" ")[2])
    return any(name == pattern or fnmatch.fnmatchcase(name, pattern) for name in names)


def _is_new(drift: Drift, change: Change) -> bool:
    path = drift.location.path
    if drift.kind is SurfaceKind.SCRIPT:
        return path in change.paths and change.before(path) is None
    return drift.location.line in change.lines(path)


def _scripts(corpus: Corpus) -> Iterator[str]:
    index = corpus.index
    started = {entry.path for entry in index.entries if not entry.name}
    loaded = {entry.path for entry in index.entries if entry.name}
    serving = {surface.location.path for surface in index.surfaces}
    for path in sorted(index.entry_files - serving):
        facts = index.files[path]
        has_main = any(n == MODULE or facts.symbols[n].name == "main" for n in facts.unasked)
        is_run = path in started and (path not in loaded or _SCRIPT_FOLDER.search(path))
        is_own = path in corpus.shelf_of and not _PLUMBING.search(path)
        is_script = not corpus.sides.is_ui(path) or _SCRIPT_FOLDER.search(path)
        if (has_main or is_run) and is_own and is_script:
            yield path


class _Asked:
    def __init__(self, corpus: Corpus, plan: Sequence[Matched], groups: Sequence[str]) -> None:
        self.index = corpus.index
        asks = [matched.ask for matched in plan] + [Ask(title=read_clause(g)) for g in groups]
        clauses = [clause for ask in asks for clause in ask.clauses]
        self.routes = {route for clause in clauses for route in clause.routes}
        self.commands = {
            word for c in clauses for command in c.commands for word in command.split()
        }
        # A clause that lists its routes asks for those alone.
        self.described = [_words_of(clause) for clause in clauses if not clause.routes]
        self.cited: set[Location] = set()
        self.touched: set[str] = set()
        self.owned: set[str] = set()
        for matched in plan:
            files = footprint(corpus, matched)
            self.touched.update(files)
            if matched.judgement.finding in FOUND:
                self.cited.update(citation.location for citation in matched.judgement.citations)
                self.owned.update(path for path in files if _is_about(matched.ask, path))

    def covers(self, surface: Surface) -> bool:
        places = {surface.location, *map(self.index.location, surface.handlers)}
        if places & self.cited or any(place.path in self.owned for place in places):
            return True
        if surface.kind is SurfaceKind.COMMAND:
            if any(names_command(surface, word) for word in self.commands):
                return True
        elif any(serves(surface, route) for route in self.routes):
            return True
        words = set(stems(_PARAMETER.sub(" ", surface.name)))
        return not words or any(words <= described for described in self.described)

    def covers_script(self, path: str) -> bool:
        words = set(stems(title_of(path)))
        return path in self.touched or any(words <= described for described in self.described)


def _words_of(clause: Clause) -> set[str]:
    words = stem_set(re.sub(r"\S+/\S+\.\w+", " ", clause.text))
    return words.union(stem for t in clause.terms for spelling in t.spellings for stem in spelling)


def _is_about(ask: Ask, path: str) -> bool:
    """Whether the task asks for the file as a whole, as "the orders endpoints" does."""
    if any(clause.routes or clause.commands for clause in ask.clauses):
        return False
    title = set(stems(title_of(path))) - ROLES
    whole = not ask.title.terms and not ask.title.made
    return whole or ask.title.foreign or not title.isdisjoint(_words_of(ask.title))
