"""Judges a task that names no file, route or symbol, by the words that it uses."""

import re
from collections.abc import Sequence

from fidelity.check.asks.ask import Ask, Clause, Term, Verb
from fidelity.check.match.answers import CLEARLY, ENOUGH, Answer, Answers
from fidelity.check.match.corpus import spelt
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, listed, missing, unsure
from fidelity.check.match.prose import Hit, Prose
from fidelity.check.match.substance import Substance
from fidelity.model.finding import Finding

_FAINT = 0.9
_BACKED = 1.25
"""Scores run to 2. Under the first, a hit is a few shared words; from the second, an answer."""


class Described:
    def __init__(self, substance: Substance, names: Names, prose: Prose) -> None:
        self.substance = substance
        self.names = names
        self.prose = prose
        self.answers = Answers(prose)
        self.corpus = substance.corpus

    def part(self, ask: Ask) -> Part:
        title, below = self.answers.to(ask)
        if title is None and not below:
            return unsure("the task names nothing that could be looked for")
        if host := self._idle_host(ask.title):
            return host
        named = self._named_after(ask.title, ui=self.answers.is_for_the_screen(ask))
        if named and _is_borne_out(named, title, below):
            return named
        lead = title or max(below, key=lambda answer: answer.score)
        if idle := _idle_answer(lead, below):
            return self._of_idle(idle)
        if title and (lack := self._lack(ask, title, below)):
            return lack
        words = listed([term.label for term in lead.terms], "and")
        if lead.working is None:
            return unsure(f"no running code was found for {words}")
        path, place = lead.working.path, self.prose.place(lead.working, lead.terms)
        firm_held = all(self.corpus.has(path, t) for t in ask.title.subject if t.firm)
        if not firm_held or not _is_convincing(ask.title, lead, below):
            return unsure(f"`{path}` comes closest to {words}, but not close enough", place)
        return self._of_working(lead.working, lead.terms)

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
        return Part(Finding.DELIVERED, reason, (place,), (hit.ref,) if hit.ref else ())

    def _lack(self, ask: Ask, title: Answer, below: Sequence[Answer]) -> Part | None:
        """Missing, when what the task is about leaves no trace, or only scattered ones."""
        subject = ask.title.subject or ask.title.qualifiers
        absent = [term for term in subject if term in title.absent and term in title.terms]
        gone = missing(f"no code has any trace of {listed([t.label for t in absent])}")
        backing = _mean([answer.score for answer in below])
        if any(term.firm for term in absent) and (not below or backing < _BACKED):
            return gone
        if apart := self._apart(subject, title):
            return missing(apart) if not below or backing < _BACKED else None
        if ask.title.foreign or ask.verb is Verb.CHANGE:
            return None
        notes = self.corpus.notes(title.working.path) if title.working and absent else set()
        unspoken = [term for term in absent if not spelt(term, notes)]
        is_scant = len(title.terms) - len(title.absent) < 5
        mostly = 2 * len(unspoken) >= len(subject) > 0 and is_scant
        if mostly and (backing < _BACKED if below else title.score < _FAINT):
            return gone
        is_faint = len(below) > 1 and backing < _FAINT - 0.15
        if is_faint and title.score < 1.8 and not any(answer.is_built for answer in below):
            unseen = [term.label for answer in (title, *below) for term in answer.absent]
            if unseen:
                words = listed(list(dict.fromkeys(unseen)))
                return missing(f"no code does what its sub-tasks describe, or mentions {words}")
        return None

    def _apart(self, subject: Sequence[Term], title: Answer) -> str:
        """Why "debounced search" is missing when only a toast has a timer."""
        holders = self.corpus.holders
        for firm in (t for t in subject if t.firm and holders(t) and title.score < _FAINT):
            others = [t for t in subject if t is not firm and not t.foreign and holders(t)]
            if others and all(holders(firm).isdisjoint(holders(other)) for other in others):
                words = listed([term.label for term in others])
                return f"no code for {words} has any trace of “{firm.label}”"
        return ""

    def _idle_host(self, title: Clause) -> Part | None:
        """What is added to a component that never runs cannot run either."""
        for name in title.mentioned:
            if re.search(rf"\b(?:to|in) (?:the )?`?{re.escape(name)}\b", title.text):
                host = self.names.defined(name)
                is_idle = host is not None and host.finding is Finding.UNREACHABLE
                return host if host and is_idle and self.corpus.is_ui(host.places[0].path) else None
        return None

    def _named_after(self, title: Clause, *, ui: bool) -> Part | None:
        """ "The cart summary component" is most likely something called CartSummary."""
        if not title.subject or not title.roles or title.foreign:
            return None
        name = " ".join(term.label for term in title.subject)
        return self.names.renamed(name, title.roles, ui=ui)


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0


def _is_borne_out(named: Part, title: Answer | None, below: Sequence[Answer]) -> bool:
    """Whether a namesake settles the task, given what else the project has for it."""
    if named.found:
        return not below or _mean([answer.score for answer in below]) >= _FAINT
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


def _idle_answer(title: Answer, below: Sequence[Answer]) -> Hit | None:
    """The unused or fake code that answers a task clearly better than any that runs."""
    idle = [answer.idle for answer in below if answer.is_idle and answer.idle]
    if below:
        lead = _mean([(a.idle.score if a.idle else 0.0) - a.score for a in below])
        has_a_twin = title.is_built and title.working and title.working.in_name >= 0.3
        if 2 * len(idle) < len(below) or lead < CLEARLY * (2 if has_a_twin else 1):
            return None
        return title.idle if title.is_idle else max(idle, key=lambda hit: hit.score)
    hit, working = title.idle, title.working
    if hit is None or hit.score < title.score + 2 * CLEARLY or hit.in_file < 0.55:
        return None
    is_plain = hit.in_name >= 0.5 or hit.in_symbol >= 0.85
    return hit if is_plain and (working is None or working.in_symbol < 0.8) else None


def _is_convincing(clause: Clause, title: Answer, below: Sequence[Answer]) -> bool:
    hit, rival = title.working, title.idle
    if hit is None or any(t in title.absent and not t.foreign for t in clause.subject[-1:]):
        return False
    # When code that is named for the task lies idle, what runs must do all of it in one place.
    is_outdone = rival is not None and rival.in_name > hit.in_name + CLEARLY
    if is_outdone and (hit.in_symbol < 0.99 or len(title.terms) < 3):
        return False
    if below:
        built = _mean([answer.is_built for answer in below])
        backing = _mean([answer.score for answer in below])
        is_backed = built >= ENOUGH or (built >= 0.5 and backing >= _BACKED)
        is_named = hit.in_name > 0.99 and (built >= 0.5 or backing >= _BACKED)
        return hit.in_file >= ENOUGH and (is_backed or is_named)
    if len(title.terms) == 1:
        return hit.in_name > 0.99 or title.terms[0].firm
    if hit.in_file >= ENOUGH and hit.score >= _BACKED:
        return True
    # What follows the subject often says why or how, in words that the code has no need of.
    is_specific = len(clause.subject) > 1 or any(term.firm for term in clause.subject)
    is_whole = title.has_subject and not title.absent
    return is_specific and is_whole and hit.in_file >= ENOUGH and hit.in_name > 0.2
