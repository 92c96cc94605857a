"""Decides when the absence of a task's words means that the work is absent."""

import re
from collections.abc import Sequence

from fidelity.check.asks.ask import Ask, Term, Verb
from fidelity.check.match.answers import BACKED, FAINT, Answer, is_telling, mean
from fidelity.check.match.corpus import Shelf
from fidelity.check.match.echoes import says
from fidelity.check.match.parts import Part, listed
from fidelity.check.match.prose import Prose, name_term
from fidelity.model.finding import Finding

_BRACKETS = re.compile(r"\([^()]* [^()]*\)")
_INTEGRATES_WITH = re.compile(r"Integrate (?:with )?((?:[A-Z]\w+ ){1,4})(?:API|SDK|service)")
_ASKS_FOR_A_THING = re.compile(r"(?i)(?:implement|create|build|add|integrate|develop) ")
_SAYS_WHAT_HOLDS = re.compile(r"(?i)\b(?:works?|contains?|is|are|remains?|pass(?:es)?)\b")
_REQUIRES = re.compile(r"(?i)\b(?:can|must|should|shall|able to)\b")


class Lacks:
    def __init__(self, prose: Prose) -> None:
        self.prose = prose
        self.corpus = prose.corpus

    def whole(self, ask: Ask, title: Answer, below: Sequence[Answer]) -> Part | None:
        """Missing, when what the task is about leaves no trace, or only scattered ones."""
        subject = ask.title.subject or ask.title.qualifiers
        absent = [t for t in subject if t in title.absent and t in title.terms and is_telling(t)]
        absent = [term for term in absent if not _is_the_verb(term, ask.title.text)]
        # Only the files that could deliver the task were searched.
        is_elsewhere = any(map(self.corpus.holders, absent))
        searched = "no code that the task could mean" if is_elsewhere else "no code"
        gone = _missing(f"{searched} has any trace of", absent)
        backing = mean([answer.score for answer in below])
        if any(term.firm for term in absent) and (not below or backing < BACKED):
            return gone
        if apart := self._apart(subject, title):
            return apart if not below or backing < BACKED else None
        if ask.verb is Verb.CHANGE:
            return self._unheard_of(ask, absent)
        # A name in Latin letters is spelt so in the code, whatever the language around it.
        # Code that renders, embeds or validates something need not use the task's word for it.
        is_wanted = _ASKS_FOR_A_THING.match(ask.title.text) or _REQUIRES.search(ask.title.text)
        if title.working is None and title.idle is None and absent and backing < BACKED:
            is_plain = below or is_wanted or not _SAYS_WHAT_HOLDS.search(ask.title.text)
            return gone if is_plain and not any(term.foreign for term in absent) else None
        if ask.title.foreign:
            return None
        is_scant = len(title.terms) - len(title.absent) < 5
        mostly = 2 * len(self._unspoken(absent, title)) >= len(subject) > 0 and is_scant
        # With no steps to bear it out, half of the subject is too little while related code runs.
        is_alone = title.working is None or len(absent) == len(subject)
        if mostly and (
            backing < BACKED if below else is_wanted and is_alone and title.score < FAINT
        ):
            return gone
        is_faint = len(below) > 1 and backing < FAINT - 0.15
        # A quality such as responsiveness is known by its traces, whatever its steps say.
        is_traced = title.is_built and all(len(term.spellings) > 2 for term in title.terms)
        is_built = is_traced or any(answer.is_built for answer in below)
        if is_faint and title.score < 1.8 and not is_built:
            unseen = [term for answer in (title, *below) for term in answer.absent]
            if unseen:
                return _missing("no code does what its sub-tasks describe, or mentions", unseen)
        return None

    def _unheard_of(self, ask: Ask, absent: Sequence[Term]) -> Part | None:
        """Code that works with someone else's service has to name it."""
        partner = _INTEGRATES_WITH.match(ask.title.text)
        names = [term for term in absent if partner and term.label.title() in partner[1].split()]
        names = [term for term in names if not self._is_ever_said(term)]
        return _missing("no code or comment names", names) if names else None

    def part(self, ask: Ask, title: Answer, below: Sequence[Answer]) -> list[Term]:
        """What the task names and the code lacks, when related code did not convince."""
        if title.working is None:
            return []
        near = self.corpus.vicinity([title.working.path])
        firm = [term for term in ask.title.subject if term.firm]
        if apart := [t for t in firm if not any(self.corpus.has(path, t) for path in near)]:
            return apart
        named = [name for clause in ask.details for name in clause.made]
        if named and not any(map(self._is_spelt, named)):
            return list(map(name_term, named))
        if ask.title.foreign or ask.verb is not Verb.ADD or any(a.is_built for a in below):
            return []
        telling = [t for t in title.terms if is_telling(t) and not _is_a_remark(t, ask.title.text)]
        far = self._unspoken([t for t in telling if not self.prose.share([t], near)], title)
        if title.score < FAINT and (nowhere := [term for term in far if term in title.absent]):
            return nowhere
        is_unnamed = title.working.in_name <= 0.25
        return far if is_unnamed and 3 * len(far) > len(telling) else []

    def other_kind(self, ask: Ask, title: Answer) -> list[Term]:
        """The word that says which kind of thing is wanted, if not even a comment has it.

        Code may call a check by any name, but one of NTP says NTP.
        """
        clause = ask.title
        if not _ASKS_FOR_A_THING.match(clause.text):
            return []
        kinds = [
            term
            for term in clause.subject[:-1]
            if term in title.absent and is_telling(term) and not term.foreign
            if term.label.isascii() and len(term.spellings) == 1 and len(term.label) > 2
        ]
        return [term for term in kinds if not self._is_ever_said(term)]

    def _is_ever_said(self, term: Term) -> bool:
        if self.corpus.holders(term) or self.corpus.holders(term, Shelf.CONFIG):
            return True
        return any(says(self.corpus, path, term) for path in self.corpus.shelves[Shelf.PRODUCT])

    def _is_spelt(self, name: str) -> bool:
        return bool(self.corpus.holders(name_term(name)))

    def _unspoken(self, terms: Sequence[Term], title: Answer) -> list[Term]:
        """Those that not even the comments of the nearest file use."""
        nearest = title.working
        return [term for term in terms if not (nearest and says(self.corpus, nearest.path, term))]

    def _apart(self, subject: Sequence[Term], title: Answer) -> Part | None:
        """Why "debounced search" is missing when only a toast has a timer."""
        holders = self.corpus.holders
        for firm in (
            t for t in subject if t.firm and not t.library and holders(t) and title.score < FAINT
        ):
            others = [t for t in subject if t is not firm and not t.foreign and holders(t)]
            if others and all(holders(firm).isdisjoint(holders(other)) for other in others):
                return _missing(f"no code for {labels(others)} has any trace of", [firm])
        return None


def _is_the_verb(term: Term, text: str) -> bool:
    """Code can mount all routes and never say "mount"."""
    opening = rf"(?i){re.escape(term.label)} (?:all|the|an?|each|every) "
    return not term.firm and re.match(opening, text) is not None


def _is_a_remark(term: Term, text: str) -> bool:
    """Brackets hold reasons and results as often as they hold work."""
    return not term.firm and term.label.lower() not in _BRACKETS.sub("", text).lower()


def _missing(opening: str, terms: Sequence[Term]) -> Part:
    return Part(Finding.MISSING, f"{opening} {labels(terms)}", lacking=tuple(terms))


def labels(terms: Sequence[Term]) -> str:
    return listed(list(dict.fromkeys(term.label for term in terms)))
