"""What a task says its subject must have or use. These can only make it partial."""

import re
from collections.abc import Sequence

from fidelity.check.asks.ask import Ask, Clause, Term, Verb
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.corpus import Corpus, Shelf
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, listed, missing
from fidelity.check.match.paths import resolve
from fidelity.code.facts import CALLABLE, Kind
from fidelity.code.roles import Role, role_of
from fidelity.code.words import stems
from fidelity.model.finding import Finding

NOT_BUILDING = (Verb.BY_HAND, Verb.REMOVE, Verb.TEST, Verb.DOCUMENT)
_HEDGED = re.compile(
    r"(?i)optional|(?:if|not) needed|future|\b(?:or|oder|eller|ou)\b|e\.g\.|such as|可选|或|または"
)
_DOES_WORK = (*CALLABLE, Kind.CLASS)


class Qualifiers:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.corpus = names.corpus
        self.index = names.index

    def lacking(self, ask: Ask, homes: Sequence[str]) -> list[Part]:
        code = [path for path in homes if role_of(path) is Role.PARSED]
        clauses = [c for c in ask.clauses if c.verb not in NOT_BUILDING]
        parts = [
            part
            for clause in clauses
            if not _HEDGED.search(clause.text)
            for term in clause.terms
            if term.firm
            and not _is_an_alternative(term, clause)
            and not is_themed(self.corpus, term)
            if (part := self._lack(term, self._holders(ask, clause, term, code)))
        ]
        return parts + (self._names(ask, clauses, code) if code else [])

    def _lack(self, term: Term, holders: frozenset[str]) -> Part | None:
        quality = listed([term.label])
        if not holders:
            where = " in the code that the task is about" if self.corpus.holders(term) else ""
            return missing(f"there is no trace of {quality}{where}")
        substance, first = self.names.substance, min(holders)
        if any(map(substance.file_runs, holders)) or not substance.of_file(first).absent:
            return None
        place = self.corpus.place_of(first, [term])
        return missing(f"only code that never runs has a trace of {quality}", place)

    def _holders(self, ask: Ask, clause: Clause, term: Term, code: Sequence[str]) -> frozenset[str]:
        """The files where a firm quality, such as paging or a named library, leaves a trace."""
        corpus = self.corpus
        holders = corpus.holders(term) | corpus.holders(term, Shelf.CONFIG)
        is_in_a_manifest = any(m.path.endswith(clause.paths) for m in self.index.manifests)
        if is_in_a_manifest or Verb.SET_UP in (clause.verb, ask.verb):
            return holders | corpus.holders(term, Shelf.TEST)
        # In "a limiter for CSV imports", the CSV is with the callers.
        purpose = rf"(?i)\bfor (?:\w+ )?{re.escape(term.label)}"
        if clause is not ask.title and term.library and (own := self._code_at(clause)):
            return holders.intersection(corpus.vicinity(own))
        if code and ask.title.paths and clause is ask.title and not re.search(purpose, clause.text):
            return holders.intersection(corpus.vicinity(corpus.vicinity(code)))
        return holders - {m.path for m in self.index.manifests} if term.library else holders

    def _code_at(self, clause: Clause) -> list[str]:
        paths = (path for hint in clause.paths for path in resolve(self.corpus, hint))
        return [path for path in paths if path in self.index.files]

    def _names(self, ask: Ask, clauses: Sequence[Clause], homes: Sequence[str]) -> list[Part]:
        """The functions that the task lists, when most of them are absent, fake or unused."""
        parts = [
            part
            for clause in clauses
            if not _HEDGED.search(clause.text)
            for name in (
                clause.mentioned if clause is ask.title else clause.made + clause.mentioned
            )
            if (part := self._name(name, clause, homes))
        ]
        absent = [part for part in parts if part.absent]
        is_one_spare = len(absent) == 1 < len(parts) and absent[0].finding is Finding.UNREACHABLE
        return absent if 2 * len(absent) >= len(parts) and not is_one_spare else []

    def _name(self, name: str, clause: Clause, homes: Sequence[str]) -> Part | None:
        """None for a name that need not be a function of the project: a field, or a library's."""
        defined = self.names.defined(name, homes)
        if defined and defined.refs:
            ref = defined.refs[0]
            is_callable = self.index.symbol(ref).kind in _DOES_WORK
            return defined if is_callable and (ref.path in homes or defined.absent) else None
        is_called = f"{name}(" in clause.text or re.fullmatch(r"use[A-Z]\w+", name)
        if not is_called or "." in name:
            return None
        if used := self.names.used(name, self.corpus.vicinity(homes)):
            return used
        core = set(stems(name)) - FILLER - ROLES
        if any(self.corpus.words(path) >= core for path in homes):
            return None
        return missing(f"there is no `{name}` in or around `{homes[0]}`")


def is_themed(corpus: Corpus, term: Term) -> bool:
    """Where a stylesheet redefines the colours for the dark, no component need say so."""
    is_dark = term.spellings[0][0] == "dark"
    return is_dark and any(role_of(path) is Role.STYLE for path in corpus.holders(term))


def _is_an_alternative(term: Term, clause: Clause) -> bool:
    """Either of "Jest/Vitest" will do."""
    name = re.escape(term.label)
    return term.library and bool(re.search(rf"(?i)\b{name}/\w|\w/{name}\b", clause.text))
