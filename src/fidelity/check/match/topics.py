"""Finds the test cases that are about what a task describes."""

import re
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from fidelity.check.asks.ask import Ask, Clause, Term
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.cases import Cases
from fidelity.check.match.corpus import Shelf, spelt, title_of
from fidelity.check.match.kinds_of_test import levels_in
from fidelity.check.match.parts import Part, best, listed, missing, unsure
from fidelity.check.match.prose import all_terms, name_term
from fidelity.code.linking import Ref
from fidelity.code.words import IDEOGRAPH, stem_set, stems
from fidelity.model.location import Location

_ABOUT_TESTING = frozenset(
    stem_set("""
    test unit integration contract property based end e2e suite coverage cover verify assert check
    spec validate validation works expected edge happy path failing pass tdd performance load rest
    correctness crud accuracy consistency completeness invariant fixture class
    """)
)
_PLAINLY = 0.66
"""The share of a topic's terms in a case's title that makes the case one about it."""
_AS_NEAR = 0.15


class _Aim(Struct, frozen=True, kw_only=True):
    """How much of a topic one file holds, by weight."""

    path: str
    in_title: float
    """In the name of the file."""
    in_case: float
    """In that and the title of its nearest cases."""
    in_file: float
    cases: list[Ref]

    @property
    def rank(self) -> tuple[float, str]:
        return round(self.in_case + self.in_title / 2 + self.in_file / 2, 6), self.path


class Topics:
    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.corpus = cases.corpus
        self._words: dict[str, set[str]] = {}

    def within(self, ask: Ask, path: str) -> Part:
        """For a task that names a file of tests which is there."""
        own = set(stems(path))
        terms = [term for term in _topic(ask.title) if not spelt(term, own)]
        everything = self.cases.assess(self.cases.by_file[path])
        if len(terms) < 2 or ask.title.routes or not self._speak_alike(ask.title):
            return everything
        aim = self._aim(path, terms)
        if aim.in_case >= _PLAINLY:
            return self.cases.assess(aim.cases)
        is_its_file = len(terms) < len(_topic(ask.title))
        if aim.in_file < 0.25 and aim.in_case == 0 and everything.found and not is_its_file:
            return missing(f"no test in `{path}` is about {_words(terms)}", Location(path))
        return everything

    def among(self, ask: Ask, hint: str, files: Sequence[str]) -> Part:
        """For a task that names no file of tests, or one that is not there."""
        if part := self._of_property(ask, files):
            return part
        terms = self._terms(ask, hint)
        wanted = levels_in(f"{ask.title.text} {hint}")
        fitting = [p for p in files if not wanted or not (own := self._levels(p)) or wanted & own]
        if not terms:
            if not fitting and all("unit" in self._levels(path) for path in files):
                return missing(f"the project has no {min(wanted)} tests")
            return self._by_details(ask, fitting or files)
        aim = self._nearest(files, terms)
        if answers := self._answers(ask, hint, fitting, terms):
            return best([self.cases.assess(answer.cases) for answer in answers])
        closest = unsure(
            f"`{aim.path}` comes closest to testing {_words(terms)}", Location(aim.path)
        )
        if aim.path not in fitting and self._is_about(ask, hint, aim, terms):
            if hint or "unit" in self._levels(aim.path):
                level = min(wanted)
                return missing(f"no {level} test is about {_words(terms)}", Location(aim.path))
            return closest
        if self._is_absent(ask, hint, aim, terms, files):
            return missing(f"no test is about {_words(terms)}")
        if ask.details and aim.in_case > 0.3 and self._backing(ask, [aim.path]) >= 0.75:
            return self.cases.assess(aim.cases)
        return closest

    def _levels(self, path: str) -> frozenset[str]:
        """Tests that stand in a file of product code are unit tests."""
        return levels_in(path) if self.corpus.index.files[path].test else frozenset({"unit"})

    def _answers(
        self, ask: Ask, hint: str, files: Sequence[str], terms: Sequence[Term]
    ) -> list[_Aim]:
        """The nearest files that are plainly about the terms, nearest first."""
        aims = self._aims(files, terms)
        near = [aim for aim in aims if aim.rank[0] >= aims[0].rank[0] - _AS_NEAR]
        about = [aim for aim in near if self._is_about(ask, hint, aim, terms)]
        if not about or about[0].in_title >= _PLAINLY:
            return about
        is_a_suite = len(terms) > 1 and about[0].in_case > 0.99 and len(about[0].cases) > 2
        return about if is_a_suite or self._backing(ask, files) >= 0.5 else []

    def _terms(self, ask: Ask, hint: str) -> list[Term]:
        title = ask.title
        names = [*title.made, *title.mentioned][:1]
        names = [name for name in names if not set(stems(name)) <= _ABOUT_TESTING]
        terms = [name_term(re.sub(r"(?i)^test_?|_?tests?$", "", name)) for name in names]
        named = f"{hint.split('/')[-2:-1]} {title_of(hint)}" if "route." in hint else title_of(hint)
        in_hint = [s for s in stems(named) if s not in _ABOUT_TESTING | FILLER | ROLES]
        from_hint = [Term(stem, ((stem,),)) for stem in in_hint]
        if title.foreign and from_hint:
            return terms or from_hint
        if terms:
            return terms + [term for term in _topic(title)[:2] if term.label not in names]
        # "Tests of 2.2 to 2.4 (all green)" names no topic.
        is_aside = not title.subject and re.search(r"[(（]", title.text)
        return [] if is_aside and not from_hint else _topic(title) or from_hint

    def _by_details(self, ask: Ask, files: Sequence[str]) -> Part:
        topics = [terms for detail in ask.details if (terms := _topic(detail))]
        if not topics:
            return best([self.cases.assess(self.cases.by_file[path]) for path in files])
        aims = [self._nearest(files, terms) for terms in topics]
        aim = max(aims, key=lambda aim: aim.rank)
        if self._backing(ask, files) >= 0.5:
            return self.cases.assess(aim.cases)
        if aim.in_case <= 0.5 and aim.in_file < 0.9 and self._speak_alike(ask.details[0]):
            return missing(f"no test is about {_words(topics[0])}")
        return unsure(f"`{aim.path}` may hold some of these tests", Location(aim.path))

    def _is_about(self, ask: Ask, hint: str, aim: _Aim, terms: Sequence[Term]) -> bool:
        if aim.in_title >= _PLAINLY or (aim.in_title > 0.3 and aim.in_case >= _PLAINLY):
            return True
        # One word in one case's title is a passing mention.
        many = len(aim.cases) * 3 >= len(self.cases.by_file[aim.path])
        specific = sum(len(term.spellings[0]) for term in terms) > 1
        if hint:
            return aim.in_case > 0.99 and (specific or many)
        if aim.in_case >= _PLAINLY or (aim.in_file > 0.99 and aim.in_case >= 0.45):
            return specific or many
        return bool(ask.title.made) and aim.in_file > 0.99

    def _is_absent(
        self, ask: Ask, hint: str, aim: _Aim, terms: Sequence[Term], files: Sequence[str]
    ) -> bool:
        if hint:
            is_inline = aim.in_title > 0 and not self.corpus.index.files[aim.path].test
            return (aim.in_case < _PLAINLY or aim.in_title == 0) and not is_inline
        if not self._speak_alike(ask.title):
            latin = [
                term for term in terms if term.label.isascii() and term.label in ask.text.lower()
            ]
            is_cjk = bool(IDEOGRAPH.search(ask.title.text))
            return is_cjk and bool(latin) and not any(self._held(t, files) for t in latin)
        if ask.details and self._backing(ask, files) >= 0.5:
            return False
        opening = self._nearest(files, terms[:2])
        if len(terms) > 3 and opening.in_case > 0.4 and opening.in_file > 0.99:
            return False  # A long title trails off into how the test is to be written.
        return (aim.in_case <= 0.5 and aim.in_file < 0.7) or (
            bool(ask.details) and aim.in_title == 0
        )

    def _held(self, term: Term, files: Sequence[str]) -> bool:
        return any(spelt(term, self.corpus.notes(path)) for path in files)

    def _speak_alike(self, clause: Clause) -> bool:
        """Whether the tests are titled in the task's language, so that its words would be there."""
        return not clause.foreign or (bool(IDEOGRAPH.search(clause.text)) and self._titled_in_cjk)

    @cached_property
    def _titled_in_cjk(self) -> bool:
        titles = [t for path in self.cases.by_file for t in self.cases.titles(path).values()]
        return 2 * sum(any(map(IDEOGRAPH.match, title)) for title in titles) > len(titles)

    def _of_property(self, ask: Ask, files: Sequence[str]) -> Part | None:
        """Kiro numbers its properties, and has each test cite the one that it checks."""
        if ask.numbered_property is None:
            return None
        number, title = ask.numbered_property
        cites = re.compile(rf"(?i)(?:property|属性|プロパティ|egenskap)[ _]?{number}(?!\d)(.*)")
        words = stem_set(title) - FILLER
        parts = []
        for path in files:
            text = self.corpus.index.listing.text(path)
            for match in cites.finditer(text):
                if not words or not words.isdisjoint(stem_set(match[1])) or not match[1].isascii():
                    parts.append(self.cases.assess(self._citing(path, number)))
                    break
        if parts:
            return best(parts)
        texts = (self.corpus.index.listing.text(path) for path in files)
        citing = sum(bool(re.search(r"(?:Property|属性) ?\d", text)) for text in texts)
        terms = [Term(stem, ((stem,),)) for stem in sorted(words - _ABOUT_TESTING)]
        if citing > 1 and terms and self._nearest(files, terms).in_case < _PLAINLY:
            return missing(f"no test cites property {number}, as the others cite theirs")
        return None

    def _citing(self, path: str, number: int) -> list[Ref]:
        titles = self.cases.titles(path)
        own = [case for case, title in titles.items() if {"properti", str(number)} <= title]
        return own or list(titles)

    def _nearest(self, files: Sequence[str], terms: Sequence[Term]) -> _Aim:
        return self._aims(files, terms)[0]

    def _aims(self, files: Sequence[str], terms: Sequence[Term]) -> list[_Aim]:
        """Nearest first. Of the files that hold no term, one stands for all."""
        starts = {spelling[0] for term in terms for spelling in term.spellings}
        near = [path for path in files if not starts.isdisjoint(self._all_words(path))]
        aims = [self._aim(path, terms) for path in near or files[-1:]]
        return sorted(aims, key=lambda aim: aim.rank, reverse=True)

    def _all_words(self, path: str) -> set[str]:
        if path not in self._words:
            self._words[path] = self.corpus.notes(path) | self.corpus.title_words(path)
        return self._words[path]

    def _aim(self, path: str, terms: Sequence[Term]) -> _Aim:
        weights = {term: self.corpus.weight(term, Shelf.TEST) for term in terms}
        total = sum(weights.values())

        def share(words: frozenset[str]) -> float:
            return sum(w for term, w in weights.items() if spelt(term, words)) / total

        title = self.corpus.title_words(path)
        starts, in_title = {s[0] for term in terms for s in term.spellings}, share(title)
        shares = {
            case: in_title if starts.isdisjoint(own) else share(title | own)
            for case, own in self.cases.titles(path).items()
        }
        top = max(shares.values())
        return _Aim(
            path=path,
            in_title=in_title,
            in_case=top,
            in_file=sum(w for term, w in weights.items() if self.corpus.has(path, term)) / total,
            cases=[case for case, value in shares.items() if value == top],
        )

    def _backing(self, ask: Ask, files: Sequence[str]) -> float:
        """The share of the sub-bullets that some case answers; 1 when there are none."""
        topics = [terms for detail in ask.details if (terms := _topic(detail))]
        aims = [self._nearest(files, terms) for terms in topics]
        answered = [aim.in_case > 0.55 or (aim.in_file > 0.99 and aim.in_case > 0) for aim in aims]
        return sum(answered) / len(answered) if answered else 1.0


def _topic(clause: Clause) -> list[Term]:
    """What is to be tested: the clause's terms, less those about testing itself."""
    return [
        term
        for term in all_terms(clause)
        if not _ABOUT_TESTING.issuperset(term.spellings[0]) and term.label.lower() != "e2e"
    ]


def _words(terms: Sequence[Term]) -> str:
    return listed([term.label for term in terms], "and")
