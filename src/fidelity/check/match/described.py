"""Judges a task that names no file, route or symbol, by the words that it uses."""

from collections.abc import Sequence

from fidelity.check.asks.ask import Ask, Clause, Term, Verb
from fidelity.check.asks.vocabulary import SERVER_ROLES, UI_ROLES
from fidelity.check.match.corpus import Shelf, spelt
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, best, listed, missing, unsure
from fidelity.check.match.prose import Hit, Prose, all_terms
from fidelity.check.match.substance import Substance
from fidelity.model.finding import Finding

_ENOUGH = 0.66
"""The share of a clause's terms that one file must hold to answer it."""


def wants_ui(clause: Clause) -> bool | None:
    words = set(clause.roles).union(term.spellings[0][0] for term in clause.subject)
    on_screen, on_server = (not words.isdisjoint(side) for side in (UI_ROLES, SERVER_ROLES))
    return on_screen if on_screen != on_server else None


class Described:
    def __init__(self, substance: Substance, names: Names, prose: Prose) -> None:
        self.substance = substance
        self.names = names
        self.prose = prose
        self.corpus = substance.corpus

    def part(self, ask: Ask) -> Part:
        title = ask.title
        shelves = [Shelf.PRODUCT, Shelf.CONFIG]
        details = [d for d in ask.details if d.verb not in (Verb.TEST, Verb.BY_HAND, Verb.DOCUMENT)]
        details = [d for d in details if all_terms(d)]
        terms = all_terms(title) or [term for d in details[:1] for term in all_terms(d)]
        if not terms:
            return unsure("the task names nothing that could be looked for")
        ui = (
            wants_ui(title)
            if any(map(self.corpus.is_ui, self.corpus.shelves[shelves[0]]))
            else None
        )
        hits = self.prose.search(terms, shelves, ui=ui or None)
        backing = self._backing(details, shelves)
        named = self._named_after(title, ui=bool(ui))
        if named and (not named.found or backing is None or backing >= 0.34):
            return named
        if lack := self._lack(ask, details, shelves, hits, backing):
            return lack
        return self._weigh_hits(ask, terms, hits, backing)

    def _named_after(self, title: Clause, *, ui: bool) -> Part | None:
        """ "The cart summary component" is most likely something called CartSummary."""
        if not title.subject or not title.roles or title.foreign:
            return None
        name = " ".join(term.label for term in title.subject)
        return self.names.renamed(name, title.roles, ui=ui)

    def _backing(self, details: Sequence[Clause], shelves: Sequence[Shelf]) -> float | None:
        """The share of the sub-bullets that some running file answers."""
        answered = [self._is_answered(all_terms(detail), shelves) for detail in details]
        return sum(answered) / len(answered) if answered else None

    def _is_answered(self, terms: Sequence[Term], shelves: Sequence[Shelf]) -> bool:
        return any(h.runs and h.in_file >= _ENOUGH for h in self.prose.search(terms, shelves))

    def _lack(
        self,
        ask: Ask,
        details: Sequence[Clause],
        shelves: Sequence[Shelf],
        hits: Sequence[Hit],
        backing: float | None,
    ) -> Part | None:
        """Missing, when what the task is about leaves no trace in any file."""
        title = ask.title
        subject = title.subject or title.qualifiers
        absent = self.prose.nowhere(subject, shelves)
        firm = [term for term in absent if term.firm]
        if title.foreign:
            absent = firm
        if not absent or (backing or 0) > 0.5 or (ask.verb is Verb.CHANGE and not firm):
            return None
        best_share = max((hit.in_file for hit in hits), default=0.0)
        mostly = len(absent) * 2 >= len(subject) and best_share < 0.6
        if firm or mostly or (backing == 0 and len(details) > 1 and best_share < _ENOUGH):
            return missing(f"no code has any trace of {listed([t.label for t in firm or absent])}")
        return None

    def _weigh_hits(
        self, ask: Ask, terms: Sequence[Term], hits: Sequence[Hit], backing: float | None
    ) -> Part:
        words = listed([term.label for term in terms], "and")
        if not hits:
            return unsure(f"no code was found for {words}")
        top = hits[0]
        place = self.prose.place(top, terms)
        backed = backing is not None and backing >= 0.6
        rivals = [hit for hit in hits if hit.score >= top.score - 0.25]
        if top.in_file >= _ENOUGH and top.in_name >= 0.5 and not any(map(self._works, rivals)):
            return best([self._judge(hit, terms) for hit in rivals])
        working = next(filter(self._works, rivals), None)
        if working is None or (backing is not None and backing < 0.5):
            return unsure(f"`{top.path}` comes closest to {words}, but not close enough", place)
        firm_held = all(self.corpus.has(working.path, t) for t in ask.title.subject if t.firm)
        convincing = (
            (working.in_file >= _ENOUGH and working.in_name >= 0.5)
            or (working.in_symbol >= 0.8 and (len(terms) > 1 or terms[0].firm))
            or (backed and working.in_file >= 0.5)
        )
        if convincing and firm_held:
            return self._judge(working, terms)
        return unsure(f"`{top.path}` comes closest to {words}, but not close enough", place)

    def _works(self, hit: Hit) -> bool:
        if not hit.runs or hit.ref is None:
            return hit.runs
        return self.substance.runs(hit.ref) and not self.substance.placeholder(hit.ref)

    def _judge(self, hit: Hit, terms: Sequence[Term]) -> Part:
        place = self.prose.place(hit, terms)
        if not self._works(hit):
            if hit.ref and self.substance.index.symbol(hit.ref).name:
                return self.substance.of_symbol(hit.ref)
            return self.substance.of_file(hit.path)
        words = self.corpus.words(hit.path)
        held = listed([t.label for t in terms if spelt(t, words)] or [terms[0].label], "and")
        refs = (hit.ref,) if hit.ref else ()
        return Part(
            Finding.DELIVERED, f"`{hit.path}` is in use, and deals with {held}", (place,), refs
        )
