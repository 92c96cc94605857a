"""A second look at code that is there and runs: is the part that the task is about real?"""

import re
from collections.abc import Sequence
from functools import cached_property

from fidelity.check.asks.ask import Ask, Verb
from fidelity.check.asks.terms import terms_of
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.admissions import admission
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import spelt
from fidelity.check.match.invented import is_a_bare_page
from fidelity.check.match.parts import Part, doubted, partial, unsure
from fidelity.check.match.prose import all_terms
from fidelity.check.match.substance import Substance
from fidelity.code.facts import CALLABLE, MODULE, Body, Kind, Symbol
from fidelity.code.linking import Ref
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding

# A health check may give a fixed answer, unless it is to look at other services.
_CHECKS_OTHERS = re.compile(
    r"(?i)\b(?:with|that|including) [^\n]{0,80}\b(?:checks|connectivity)\b"
    r"|\b(?:check|verify)\w* (?:the )?(?:database|db|redis)\b"
)
_A_FURTHER_FEATURE = re.compile(r"(?i)\bTODO:? (?:implement\w*|add) (.+)")
_SEVERAL = 3
_LONG = 30


class Scrutiny:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.index = substance.index

    def of(self, ask: Ask, part: Part) -> Part:
        """The part as it was, unless its file gives reason to doubt it."""
        is_there = part.found or part.finding is Finding.PARTIAL
        path = part.places[0].path if is_there and part.places else ""
        if path not in self.index.files or self.index.files[path].test or ask.wants_placeholder:
            return part
        is_a_page = "page" in ask.title.roles and (part.found or bool(part.refs))
        if is_a_page and is_a_bare_page(self.substance.corpus, path, ask.title.text):
            return Part(Finding.STUB, f"`{path}` only shows fixed text", part.places, part.refs)
        if not part.found:
            return self._unless_beside_the_task(ask, part)
        if ask.title.routes and _CHECKS_OTHERS.search(ask.text) and self._is_fixed(part):
            reason = f"{part.reason}, but its answer is fixed, so it checks nothing"
            return Part(Finding.PARTIAL, reason, part.places, part.refs)
        functions = {ref: s for ref, s in self.index.symbols(path) if _does_work(s)}
        about = _stems_of(ask)
        nearness = {ref: len(about.intersection(stems(s.name))) for ref, s in functions.items()}
        fakes = [ref for ref in functions if self._is_unfinished(ref)]
        if part.refs and all(
            r in functions and functions[r].name in ask.title.made for r in part.refs
        ):
            # A function that the task names answers for what it calls, and not for its neighbours.
            used = self._used_by(part.refs)
            fakes = [ref for ref in fakes if functions[ref].name in used]
        if fakes and (ask.title.routes or ask.title.commands) and part.refs:
            # `DELETE /books` being a placeholder says nothing about `GET /books`.
            used = self._used_by(part.refs)
            fakes = [r for r in fakes if r not in self._handlers or functions[r].name in used]
        return self._unfinished(part, fakes, nearness) or self._unused(ask, part, nearness) or part

    def _unless_beside_the_task(self, ask: Ask, part: Part) -> Part:
        """A long function may have a note on one further feature, which the task does not want."""
        place = part.places[0]
        for ref in part.refs:
            symbol = self.index.symbol(ref)
            if ref.path == place.path and symbol.admission and self._lines([ref]) > 3 * _LONG:
                note = self.index.listing.text(ref.path).split("\n")[symbol.admission - 1]
                wanted = _A_FURTHER_FEATURE.search(note)
                terms = terms_of(wanted[1], foreign=ask.title.foreign)[0] if wanted else []
                terms = list(filter(is_telling, terms))
                asked = stem_set(ask.text)
                if len(terms) > 1 and not any(spelt(term, asked) for term in terms):
                    return unsure(f"{part.reason}, though only about another thing", *part.places)
        return part

    @cached_property
    def _handlers(self) -> frozenset[Ref]:
        return frozenset(ref for surface in self.index.surfaces for ref in surface.handlers)

    def _is_fixed(self, route: Part) -> bool:
        handlers = [self.index.symbol(ref) for ref in route.refs if ref in self._handlers]
        return bool(handlers) and all(handler.body is Body.FIXED for handler in handlers)

    def _is_unfinished(self, ref: Ref) -> bool:
        symbol = self.index.symbol(ref)
        says_so = symbol.admission and admission(self.substance.corpus, ref)
        return bool(says_so) or symbol.body is Body.NOT_IMPLEMENTED

    def _unfinished(self, part: Part, fakes: list[Ref], nearness: dict[Ref, int]) -> Part | None:
        """Partial if the task rests on a placeholder; doubted if one merely lies close."""
        named = sorted((ref for ref in fakes if nearness[ref]), key=lambda ref: -nearness[ref])
        if not named:
            return None
        nearest, used = _nearest(nearness), self._used_by(part.refs)
        relied_on = [ref for ref in named if self.index.symbol(ref).name in used]
        fake = (relied_on or named)[0]
        flaw = f"`{self.index.symbol(fake).name}` says itself that it is unfinished"
        place = self.index.location(fake)
        # A long function that only shares the task's words may be unfinished in some other way.
        is_beside_it = part.by_words and self._lines([fake]) > _LONG
        rests_on_it = relied_on or 2 * len(set(nearest).intersection(fakes)) >= len(nearest)
        if rests_on_it and not is_beside_it:
            reason = f"{part.reason}, but {flaw}"
            return Part(Finding.PARTIAL, reason, (place, *part.places), (*part.refs, fake))
        return doubted(part, flaw, place)

    def _used_by(self, refs: Sequence[Ref]) -> set[str]:
        """The names of the symbols, of their methods, and of all that these call."""
        own = [m for r in refs if r.number != MODULE for m in (r, *self.substance.methods(r))]
        symbols = map(self.index.symbol, own)
        return {n for s in symbols for n in f"{s.name} {s.references} {s.members}".split()}

    def _unused(self, ask: Ask, part: Part, nearness: dict[Ref, int]) -> Part | None:
        """Doubted if the functions named after the task, or most of the file, never run."""
        idle = [ref for ref in nearness if not self.substance.runs(ref)]
        if not idle:
            return None
        nearest = _nearest(nearness)
        is_cited = any(self._is_as_near(ask, ref, nearness) for ref in part.refs)
        if nearest and part.by_words and set(nearest) <= set(idle) and not is_cited:
            name = self.index.symbol(nearest[0]).name
            flaw, place = f"nothing that runs uses `{name}`", self.index.location(nearest[0])
            if nearness[nearest[0]] > 1:
                return partial(f"{part.reason}, but {flaw}", place, *part.places)
            return doubted(part, flaw, place)
        is_one_function = bool(part.refs) and all(ref in nearness for ref in part.refs)
        is_most = len(idle) >= _SEVERAL and 2 * self._lines(idle) > self._lines(list(nearness))
        if is_most and not is_one_function and not self._is_named(ask, part):
            return doubted(part, "most of its file never runs", self.index.location(idle[0]))
        return None

    def _is_as_near(self, ask: Ask, ref: Ref, nearness: dict[Ref, int]) -> bool:
        """An `ErrorBoundary` in use is not let down by a spare `withErrorBoundary`."""
        symbol = self.index.symbol(ref)
        shared = len(_stems_of(ask).intersection(stems(symbol.name)))
        is_asked_for = symbol.kind is Kind.CLASS and ask.verb is not Verb.CHANGE
        return is_asked_for and shared >= max(nearness.values())

    def _is_named(self, ask: Ask, part: Part) -> bool:
        """A class that the task names, and that is in use, may have methods to spare."""
        cited = stem_set(" ".join(self.index.symbol(ref).name for ref in part.refs[:1]))
        return not part.by_words and bool(ask.title.paths) and cited <= stem_set(ask.title.text)

    def _lines(self, refs: Sequence[Ref]) -> int:
        return sum(s.end_line - s.line + 1 for s in map(self.index.symbol, refs))


def _does_work(symbol: Symbol) -> bool:
    is_function = symbol.kind in CALLABLE and symbol.body is not Body.ABSTRACT
    return is_function and bool(symbol.name) and not symbol.test_only


def _stems_of(ask: Ask) -> set[str]:
    title = ask.title
    words = [*(t.label for t in all_terms(title)), *title.commands, *(r.path for r in title.routes)]
    return set(stems(" ".join(words))) - FILLER - ROLES


def _nearest(nearness: dict[Ref, int]) -> list[Ref]:
    most = max(nearness.values(), default=0)
    return [ref for ref, shared in nearness.items() if shared == most > 0]
