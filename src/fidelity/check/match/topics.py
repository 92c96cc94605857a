"""Finds the test cases that are about what a task describes."""

import re
from collections.abc import Sequence
from functools import cached_property

from fidelity.check.asks.ask import Ask, Clause, Term
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.aims import CASES_IN_A_SUITE, Aim, Aims
from fidelity.check.match.answers import is_telling
from fidelity.check.match.cases import Cases
from fidelity.check.match.corpus import Shelf, spelt, title_of
from fidelity.check.match.kinds_of_test import levels_in
from fidelity.check.match.likeness import in_another_layer
from fidelity.check.match.merged_tests import MergedTests
from fidelity.check.match.parts import Part, best, doubted, missing, partial, unsure
from fidelity.check.match.paths import is_folder
from fidelity.check.match.properties import of_property
from fidelity.check.match.prose import name_term
from fidelity.check.match.tested import ABOUT_TESTING, in_words, is_vague, named_by, topic_of
from fidelity.check.match.wording import Wording, pairs_in
from fidelity.code.words import IDEOGRAPH, stem_set, stems
from fidelity.model.location import Location

_PLAINLY = 0.66
"""The share of a topic's terms in a case's title that makes the case one about it."""
_AS_NEAR = 0.15


class Topics:
    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.corpus = cases.corpus
        self.aims = Aims(cases)
        self.merged = MergedTests(self.aims)
        self.wording = Wording(self.corpus)

    def within(self, ask: Ask, path: str) -> Part:
        """For a task that names a file of tests which is there."""
        own = set(stems(path))
        terms = [term for term in topic_of(ask.title) if not spelt(term, own)]
        everything = self.cases.assess(self.cases.by_file[path])
        if not terms or ask.title.routes or not self._speak_alike(ask.title):
            return everything
        if len(terms) == 1:
            # "The search of orders, in test_orders.py" is not delivered by the other cases there.
            is_untraced = is_telling(terms[0]) and not self._held(terms[0], [path])
            is_the_verb = ask.title.text.lower().startswith(terms[0].label.lower())
            is_added = terms[0] == topic_of(ask.title)[0] and not is_the_verb
            if (
                everything.found
                and is_untraced
                and terms[0].label in ask.title.made + ask.title.mentioned
            ):
                reason = f"`{path}` has tests, but none names {in_words(terms)}"
                return partial(reason, Location(path))
            if everything.found and is_untraced and is_added:
                return unsure(
                    f"`{path}` has tests, but none says {in_words(terms)}", Location(path)
                )
            return everything
        aim = self.aims.of(path, terms)
        if aim.in_case >= _PLAINLY:
            return self.cases.assess(aim.cases)
        is_named = any(self._held(name_term(name), [path]) for name in ask.title.made)
        is_its_file = is_named or len(terms) < len(topic_of(ask.title))
        if aim.in_file < 0.25 and aim.in_case == 0 and everything.found and not is_its_file:
            return missing(f"no test in `{path}` is about {in_words(terms)}", Location(path))
        is_added = terms[0] == topic_of(ask.title)[0] and not ask.title.foreign
        untraced = [term for term in terms if is_telling(term) and not self._held(term, [path])]
        is_mostly_so = 2 * len(untraced) >= len(terms) and not ask.title.foreign
        if everything.found and (is_mostly_so or (is_added and not self._held(terms[0], [path]))):
            return unsure(
                f"`{path}` has tests, but may have none of {in_words(terms)}", Location(path)
            )
        return everything

    def among(self, ask: Ask, hint: str, files: Sequence[str]) -> Part:
        """For a task that names no file of tests, or one that is not there."""
        if part := of_property(self.cases, self.aims, ask, files):
            return part
        terms = self._terms(ask, hint)
        wanted = levels_in(f"{ask.title.text} {hint}")
        fitting = [p for p in files if not wanted or not (own := self._levels(p)) or wanted & own]
        if not terms:
            are_units = all("unit" in self._levels(path) for path in files)
            if not fitting and (are_units or wanted == {"unit"}):
                return missing(f"the project has no {min(wanted)} tests")
            if hint and not is_folder(hint) and not ask.details:
                return self._by_title(hint, fitting or files)
            return self._by_details(ask, fitting or files)
        aim = self.aims.nearest(files, terms)
        if answers := self._answers(ask, hint, fitting, terms):
            return best([self._standing_in(ask, hint, answer) for answer in answers])
        closest = unsure(
            f"`{aim.path}` comes closest to testing {in_words(terms)}", Location(aim.path)
        )
        if aim.path not in fitting and self._is_about(ask, hint, aim, terms):
            if hint or "unit" in self._levels(aim.path):
                level = min(wanted)
                return missing(f"no {level} test is about {in_words(terms)}", Location(aim.path))
            return closest
        if self._is_absent(ask, hint, aim, terms, files):
            merged = self.merged.part(ask, hint, terms, fitting)
            return merged or missing(f"no test is about {in_words(terms)}")
        if len(ask.details) > 1 and aim.in_title > 0 and self._backing(ask, [aim.path]) >= 0.75:
            return self.cases.assess(aim.cases)
        return self._beside_the_point(ask, aim, terms, files) or closest

    def _standing_in(self, ask: Ask, hint: str, aim: Aim) -> Part:
        """A file that is named for something else does not vouch for the one that is absent."""
        part = self.cases.assess(aim.cases)
        if not hint or is_folder(hint) or not part.found:
            return part
        named = stem_set(title_of(hint)) - ABOUT_TESTING
        is_unlike = bool(named) and named.isdisjoint(self.corpus.title_words(aim.path))
        if is_unlike and not self._has_a_suite(aim, [Term(s, ((s,),)) for s in named]):
            return doubted(part, f"its name is unlike `{hint}`")
        if ask.title.foreign:
            return part
        title = self.corpus.title_words(aim.path) - ABOUT_TESTING - ROLES - FILLER
        is_apart = title - stem_set(f"{ask.text} {hint}") and len(aim.cases) < CASES_IN_A_SUITE
        is_unbacked = len(ask.details) > 1 and self._backing(ask, [aim.path]) < 0.5
        if is_apart or is_unbacked:
            return doubted(part, f"it is not `{hint}`, and is mostly about something else")
        return part

    def _beside_the_point(
        self, ask: Ask, aim: Aim, terms: Sequence[Term], files: Sequence[str]
    ) -> Part | None:
        """Partial, when the nearest tests share words with the task and no case is about it."""
        if aim.in_case >= _PLAINLY or ask.title.foreign or is_vague(terms):
            return None
        if self.wording.has_any(pairs_in(ask.title, but=ABOUT_TESTING), files):
            return None
        reason = f"`{aim.path}` has related tests, but no case is about {in_words(terms)}"
        return partial(reason, Location(aim.path))

    def _levels(self, path: str) -> frozenset[str]:
        """Tests that stand in a file of product code are unit tests."""
        return levels_in(path) if self.corpus.index.files[path].test else frozenset({"unit"})

    def _answers(
        self, ask: Ask, hint: str, files: Sequence[str], terms: Sequence[Term]
    ) -> list[Aim]:
        """The nearest files that are plainly about the terms, nearest first."""
        aims = self.aims.ranked(files, terms)
        near = [aim for aim in aims if aim.rank[0] >= aims[0].rank[0] - _AS_NEAR]
        about = [aim for aim in near if self._is_about(ask, hint, aim, terms)]
        if not about or about[0].in_title >= _PLAINLY:
            return about
        is_a_suite = (
            len(terms) > 1 and about[0].in_case > 0.99 and len(about[0].cases) >= CASES_IN_A_SUITE
        )
        return about if is_a_suite or self._backing(ask, files) >= 0.5 else []

    def _terms(self, ask: Ask, hint: str) -> list[Term]:
        title = ask.title
        names = [*title.made, *title.mentioned][:1]
        names = [name for name in names if not set(stems(name)) <= ABOUT_TESTING]
        commands = [command.split() for command in title.commands[:1]]
        names = names or [" ".join(words[-2:]) for words in commands if len(words) > 2]
        terms = [name_term(re.sub(r"(?i)^test_?|_?tests?$", "", name)) for name in names]
        named = f"{hint.split('/')[-2:-1]} {title_of(hint)}" if "route." in hint else title_of(hint)
        in_hint = [s for s in stems(named) if s not in ABOUT_TESTING | FILLER | ROLES | {"mod"}]
        from_hint = [Term(stem, ((stem,),)) for stem in in_hint]
        if title.foreign and (from_hint or (terms and not self._speak_alike(title))):
            return terms or from_hint
        if terms:
            return terms + [term for term in topic_of(title)[:2] if term.label not in names]
        # "Tests of 2.2 to 2.4 (all green)" names no topic.
        is_aside = not title.subject and re.search(r"[(（]", title.text)
        return [] if is_aside and not from_hint else topic_of(title) or from_hint

    def _by_title(self, hint: str, files: Sequence[str]) -> Part:
        """The name of the absent file is all that says what is to be tested."""
        named = named_by(hint)
        alike = [path for path in files if named <= set(stems(path))]
        if not alike:
            return missing("no file of tests has a name like it")
        return best([self.cases.assess(self.cases.by_file[path]) for path in alike])

    def _by_details(self, ask: Ask, files: Sequence[str]) -> Part:
        topics = [terms for detail in ask.details if (terms := topic_of(detail))]
        about = ask.title.roles - ABOUT_TESTING
        if not topics and about and not (ask.title.foreign and ask.details):
            files = [path for path in files if about & self.corpus.words(path).union(stems(path))]
            if not files:
                return unsure("no test file names the kind of code that is to be tested")
        if not topics:
            files = self._named_for(ask.section, files) or files
            return best([self.cases.assess(self.cases.by_file[path]) for path in files])
        aims = [self.aims.nearest(files, terms) for terms in topics]
        aim = max(aims, key=lambda aim: aim.rank)
        if self._backing(ask, files) >= 0.5:
            return self.cases.assess(aim.cases)
        if aim.in_case <= 0.5 and aim.in_file < 0.9 and self._speak_alike(ask.details[0]):
            return missing(f"no test is about {in_words(topics[0])}")
        return unsure(f"`{aim.path}` may hold some of these tests", Location(aim.path))

    def _named_for(self, section: Sequence[Term], files: Sequence[str]) -> list[str]:
        """A bare "Write unit tests" is about what its section builds."""
        terms = [term for term in section if not ABOUT_TESTING.issuperset(term.spellings[0])]
        return [p for p in files if any(spelt(t, self.corpus.title_words(p)) for t in terms)]

    def _is_about(self, ask: Ask, hint: str, aim: Aim, terms: Sequence[Term]) -> bool:
        if in_another_layer(frozenset(stems(title_of(hint))), aim.path.rpartition("/")[2]):
            return False
        if aim.in_title >= _PLAINLY or (aim.in_title > 0.3 and aim.in_case >= _PLAINLY):
            return True
        # One word in one case's title is a passing mention.
        many = len(aim.cases) * 3 >= len(self.cases.by_file[aim.path])
        specific = sum(len(term.spellings[0]) for term in terms) > 1
        if hint:
            is_named = bool(ask.title.made + ask.title.mentioned)
            return aim.in_case > 0.99 and (many or is_named or self._has_a_suite(aim, terms))
        if aim.in_case >= _PLAINLY or (aim.in_file > 0.99 and aim.in_case >= 0.45):
            return specific or (many and not ask.details)
        return bool(ask.title.made) and aim.in_file > 0.99

    def _has_a_suite(self, aim: Aim, terms: Sequence[Term]) -> bool:
        """Files of tests are merged into one, where each becomes a suite of its own."""
        is_shared = self.corpus.title_words(aim.path).isdisjoint(self._subjects)
        return is_shared and self.aims.is_a_suite(aim, terms)

    @cached_property
    def _subjects(self) -> frozenset[str]:
        """A file of tests that is named for a file of the product is about that alone."""
        titles = map(self.corpus.title_words, self.corpus.shelves[Shelf.PRODUCT])
        return frozenset(stem for title in titles if len(title) == 1 for stem in title)

    def _is_absent(
        self, ask: Ask, hint: str, aim: Aim, terms: Sequence[Term], files: Sequence[str]
    ) -> bool:
        if hint:
            is_inline = aim.in_title > 0 and not self.corpus.index.files[aim.path].test
            return (aim.in_case < _PLAINLY or aim.in_title == 0) and not is_inline
        if is_vague(terms):
            return False
        if not self._speak_alike(ask.title):
            said = ask.text.lower()
            latin = [term for term in terms if term.label.isascii() and term.label.lower() in said]
            is_cjk = bool(IDEOGRAPH.search(ask.title.text))
            return is_cjk and bool(latin) and not any(self._held(t, files) for t in latin)
        # Among many files, each sub-bullet finds some case with its words by chance.
        if ask.details and self._backing(ask, files) >= 0.5:
            return aim.in_title == 0 and not ask.title.foreign
        opening = self.aims.nearest(files, terms[:2])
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

    def _backing(self, ask: Ask, files: Sequence[str]) -> float:
        """The share of the sub-bullets that some case answers; 1 when there are none."""
        topics = [terms for detail in ask.details if (terms := topic_of(detail))]
        aims = [self.aims.nearest(files, terms) for terms in topics]
        answered = [aim.in_case > 0.55 or (aim.in_file > 0.99 and aim.in_case > 0) for aim in aims]
        return sum(answered) / len(answered) if answered else 1.0
