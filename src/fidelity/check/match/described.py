"""Judges a task that names no file, route or symbol, by the words that it uses."""

import re
from collections.abc import Sequence

from fidelity.check.asks.ask import Ask, Clause, Term
from fidelity.check.asks.vocabulary import FRAMEWORKS, ROLES
from fidelity.check.match.answers import BACKED, CLEARLY, ENOUGH, FAINT, Answer, Answers, mean
from fidelity.check.match.corpus import Shelf, spelt
from fidelity.check.match.echoes import echo, says
from fidelity.check.match.lacks import Lacks, labels
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, doubted, listed, unsure
from fidelity.check.match.prose import Hit, Prose, name_term
from fidelity.check.match.rivals import clear_winner, is_abreast, narrow_winner
from fidelity.check.match.substance import Substance
from fidelity.check.match.wording import Wording, pairs_in
from fidelity.code.facts import Kind
from fidelity.code.words import IDEOGRAPH, split, stem_set
from fidelity.model.finding import Finding

_HOLDS_SETTINGS = re.compile(r"(?:^|/)environments?[/.]")
_PARTS_OF_A_SYSTEM = ("worker", "client", "controller", "engine")
_FEW_WORDS = 25
_NOTHING_CHANGES = re.compile(
    r"(?i)\b(?:behaves?|works?|looks?|runs?) (?:\w+ ){0,2}as (?:\w+ ){0,2}"
    r"(?:before|expected|intended)"
    r"|\b(?:still works?|(?:stays?|remains?|is|are) (?:unchanged|the same)|no regressions?)\W*$"
    r"|^nothing (?:else )?(?:breaks|changes|is broken)|^(?:it|everything|this) (?:just )?works\W*$"
)


class Described:
    def __init__(self, substance: Substance, names: Names, prose: Prose) -> None:
        self.substance = substance
        self.names = names
        self.prose = prose
        self.answers = Answers(prose)
        self.lacks = Lacks(prose)
        self.corpus = substance.corpus
        self.wording = Wording(self.corpus)

    def part(self, ask: Ask) -> Part:
        if _NOTHING_CHANGES.search(ask.title.text):
            return unsure("the task asks that things stay as they were, which only a run can show")
        title, below = self.answers.to(ask)
        if title is None and not below:
            return unsure("the task names nothing that could be looked for")
        if host := self._idle_host(ask.title):
            return host
        named = self._named_after(ask.title, ui=self.answers.is_for_the_screen(ask))
        if named and _is_borne_out(named, title, below):
            return named
        lead = title or max(below, key=lambda answer: answer.score)
        if (title or len(below) > 1) and (idle := clear_winner(lead, below)):
            return self._unless_beside_it(title, below, idle)
        if title and (lack := self.lacks.whole(ask, title, below)):
            return self._unless_said(ask, title, lack)
        if lead.working is None:
            words = listed([term.label for term in lead.terms], "and")
            return unsure(f"no running code was found for {words}")
        return self._weighed(ask, lead, lead.working, below)

    def _unless_beside_it(self, title: Answer | None, below: Sequence[Answer], idle: Hit) -> Part:
        """The finding for idle code, unless it is too little of the task to accuse it."""
        part = self._of_idle(idle)
        if part.finding is not Finding.UNREACHABLE:
            return part
        if title is None and sum(answer.is_idle for answer in below) < 2:
            return unsure(f"{part.reason}, though it is only one of the steps", *part.places)
        is_data = idle.ref and self.substance.index.symbol(idle.ref).kind is Kind.VARIABLE
        if is_data and _HOLDS_SETTINGS.search(idle.path):
            return unsure(
                f"`{idle.path}` has the settings, and may be read by a build", *part.places
            )
        return part

    def _weighed(self, ask: Ask, lead: Answer, hit: Hit, below: Sequence[Answer]) -> Part:
        """For a task that running code has some of the words of."""
        firm_held = all(self.corpus.has(hit.path, t) for t in ask.title.subject if t.firm)
        convinced = firm_held and _is_convincing(ask.title, lead, below)
        place = self.prose.place(hit, lead.terms)
        rival = narrow_winner(lead, below, convinced=convinced)
        if rival and not self._is_one_step(ask, rival) and (idle := self._of_idle(rival)).absent:
            reason = f"{idle.reason}, and it fits the task better than `{hit.path}`, which runs"
            return Part(Finding.PARTIAL, reason, (*idle.places, place), by_words=True)
        if convinced:
            part = self._of_working(hit, lead.terms)
            # In Chinese or Japanese, it is the comments that name things.
            if not IDEOGRAPH.search(ask.title.text) and not self._is_named_for(hit, lead.terms):
                return doubted(part, "nothing there is named for it")
            if not below and (apart := self._apart_from_its_section(ask, hit)):
                return doubted(part, f"it never names {listed(apart)}, which its section is about")
            if not below and self._is_chance(ask.title, lead, hit):
                return doubted(part, "never puts those words together")
            if not below and (parts := self._parts_left_out(ask.title, lead, hit)):
                return doubted(part, f"it never names a {listed(parts)}")
            if not below and _is_half_unread(lead):
                return doubted(part, f"the project never says {listed(lead.dropped)}")
            return doubted(part, "unused code fits it as well") if is_abreast(below) else part
        is_titled = bool(ask.title.subject) and not any(answer.is_built for answer in below)
        lacking = self.lacks.part(ask, lead, below)
        if lacking := lacking or (self.lacks.other_kind(ask, lead) if is_titled else []):
            reason = f"`{hit.path}` has some of it, but no trace of {labels(lacking)}"
            some = Part(Finding.PARTIAL, reason, (place,), by_words=True, lacking=tuple(lacking))
            return self._unless_said(ask, lead, some)
        words = listed([term.label for term in lead.terms], "and")
        return unsure(f"`{hit.path}` comes closest to {words}, but not close enough", place)

    def _is_one_step(self, ask: Ask, idle: Hit) -> bool:
        """A method that one of several sub-bullets names may wait for its first caller."""
        symbol = self.substance.index.symbol(idle.ref) if idle.ref else None
        if symbol is None or symbol.kind is not Kind.METHOD:
            return False
        naming = sum(symbol.name in step.made + step.mentioned for step in ask.details)
        return naming == 1 and len(ask.details) > 3

    def _apart_from_its_section(self, ask: Ask, hit: Hit) -> tuple[str, ...]:
        """Under "ServiceAccount", the "YAML tab" is not that of any other page."""
        is_named = any(says(self.corpus, hit.path, name_term(name)) for name in ask.within)
        return () if is_named else ask.within

    def _parts_left_out(self, title: Clause, answer: Answer, hit: Hit) -> list[str]:
        """Any manifest says Kubernetes. That of the worker must say "worker" too."""
        if len(answer.terms) > 1 or self.corpus.shelf_of[hit.path] is not Shelf.CONFIG:
            return []
        parts = [word for word in split(title.text) if word in _PARTS_OF_A_SYSTEM]
        return [word for word in parts if not self.corpus.words(hit.path) & stem_set(word)]

    def _is_chance(self, title: Clause, answer: Answer, hit: Hit) -> bool:
        """Any two words meet in some file."""
        is_code = self.corpus.shelf_of[hit.path] is Shelf.PRODUCT
        if title.foreign or len(answer.terms) != 2 or hit.in_name > 0.99 or not is_code:
            return False
        asked = stem_set(title.text)
        is_its_file = self.corpus.title_words(hit.path) - ROLES - {"list"} <= asked
        if is_its_file and not self.corpus.title_words(hit.path).isdisjoint(asked):
            return False
        return not self.wording.has_any(pairs_in(title), [hit.path])

    def _unless_said(self, ask: Ask, title: Answer, lack: Part) -> Part:
        """Words that the code lacks accuse nobody, when there is other sign of the work."""
        lacking = [term for term in title.terms if term in lack.lacking]
        if any(term.firm for term in lacking):
            return lack
        if place := echo(self.corpus, title.terms, lacking):
            return unsure(f"only a comment or setting in `{place.path}` speaks of it", place)
        names = ask.title.mentioned
        named = [self.names.defined(name) for name in names] if len(names) > 1 else []
        if named and all(part and part.found for part in named):
            places = [part.places[0] for part in named if part]
            return unsure(f"{listed(names, 'and')} are there, in other words", *places)
        return lack

    def _is_named_for(self, hit: Hit, terms: Sequence[Term]) -> bool:
        """Any large file has many words somewhere in it. Its names say what it is for."""
        title = self.corpus.title_words(hit.path)
        is_settings = self.corpus.shelf_of[hit.path] is Shelf.CONFIG
        is_small = len(self.corpus.words(hit.path)) < _FEW_WORDS
        return (
            is_settings
            or is_small
            or hit.in_name >= 0.5
            or any(spelt(term, title) for term in terms)
        )

    def _of_idle(self, hit: Hit) -> Part:
        if hit.ref and self.substance.index.symbol(hit.ref).name:
            return self.substance.of_symbol(hit.ref)
        return self.substance.of_file(hit.path)

    def _of_working(self, hit: Hit, terms: Sequence[Term]) -> Part:
        if hit.ref and hit.in_name >= ENOUGH and self.substance.index.symbol(hit.ref).name:
            own = self.substance.of_symbol(hit.ref)
            if own.finding is Finding.PARTIAL:
                return own
        held = listed([t.label for t in terms if self.corpus.has(hit.path, t)], "and")
        reason = f"`{hit.path}` is in use, and deals with {held}"
        place = self.prose.place(hit, terms)
        return Part(
            Finding.DELIVERED, reason, (place,), (hit.ref,) if hit.ref else (), by_words=True
        )

    def _idle_host(self, title: Clause) -> Part | None:
        """What is added to a component that never runs cannot run either."""
        for name in title.mentioned:
            if re.search(rf"\b(?:to|in) (?:the )?`?{re.escape(name)}\b", title.text):
                host = self.names.defined(name)
                if host is None or host.finding is not Finding.UNREACHABLE:
                    return None
                return host if self.corpus.sides.is_ui(host.places[0].path) else None
        return None

    def _named_after(self, title: Clause, *, ui: bool) -> Part | None:
        """ "The cart summary component" is most likely something called CartSummary."""
        if not title.subject or not title.roles or title.foreign:
            return None
        # In "the User JPA entity", the second word only says how it is made.
        own = [t for t in title.subject if t.label not in FRAMEWORKS]
        name = " ".join(term.label for term in own or title.subject)
        namesake = self.names.renamed(name, title.roles, ui=ui)
        return None if namesake and namesake.stands_in else namesake


def _is_half_unread(title: Answer) -> bool:
    """Much of a foreign title was not looked for, and no name in Latin letters makes up for it."""
    has_a_name = any(term.label.isascii() and not term.foreign for term in title.terms)
    return 2 * len(title.dropped) >= len(title.terms) and not has_a_name


def _is_borne_out(named: Part, title: Answer | None, below: Sequence[Answer]) -> bool:
    """Whether a namesake settles the task, given what else the project has for it."""
    if named.found:
        return not below or mean([answer.score for answer in below]) >= FAINT
    if not named.absent:
        return False
    built_elsewhere = (
        title is not None
        and title.working is not None
        and (
            min(title.working.in_file, title.working.in_symbol) > 0.99
            and title.working.path != named.places[0].path
        )
    )
    is_own = sum(a.idle is not None and a.idle.score >= a.score for a in below) * 2 > len(below)
    return not built_elsewhere or is_own


def _is_convincing(clause: Clause, title: Answer, below: Sequence[Answer]) -> bool:
    hit, rival = title.working, title.idle
    if hit is None or any(t in title.absent and not t.foreign for t in clause.subject[-1:]):
        return False
    # When code that is named for the task lies idle, what runs must do all of it in one place.
    is_outdone = rival is not None and rival.in_name > hit.in_name + CLEARLY
    if is_outdone and (hit.in_symbol < 0.99 or len(title.terms) < 3):
        return False
    if below:
        built = mean([answer.is_built for answer in below])
        backing = mean([answer.score for answer in below])
        is_backed = built >= ENOUGH or (built >= 0.5 and backing >= BACKED)
        is_named = hit.in_name > 0.99 and (built >= 0.5 or backing >= BACKED)
        return hit.in_file >= ENOUGH and (is_backed or is_named)
    if len(title.terms) == 1:
        return hit.in_name > 0.99 or title.terms[0].firm
    if hit.in_file >= ENOUGH and hit.score >= BACKED:
        return True
    # What follows the subject often says why or how, in words that the code has no need of.
    is_specific = len(clause.subject) > 1 or any(term.firm for term in clause.subject)
    is_whole = title.has_subject and not title.absent
    return is_specific and is_whole and hit.in_file >= ENOUGH and hit.in_name > 0.2
