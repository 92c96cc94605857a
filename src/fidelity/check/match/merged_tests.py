"""Looks for the tests that a task asks for in files that are named for something else.

What is found here proves nothing. It is only enough not to call the tests missing.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, takewhile
from posixpath import dirname

from fidelity.check.asks.ask import Ask, Term
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.aims import CASES_IN_A_SUITE, Aim, Aims
from fidelity.check.match.corpus import spelt, title_of
from fidelity.check.match.parts import Part, unsure
from fidelity.check.match.tested import ABOUT_TESTING, named_by, topic_of
from fidelity.code.words import stem_set, stems

_FILES_READ = 5
_FEW_TERMS = 7
"""In a longer task, three words are only one of its steps."""
_REMARK = re.compile(r"\([^()]*\)")


class MergedTests:
    def __init__(self, aims: Aims) -> None:
        self.aims = aims
        self.cases = aims.cases
        self.corpus = aims.corpus

    def part(self, ask: Ask, hint: str, terms: Sequence[Term], files: Sequence[str]) -> Part | None:
        if not files:
            return None
        signs = chain(
            self._for_a_file(hint, terms, files),
            self._titled_so(
                ask, terms, [p for p in files if not hint or dirname(p) == dirname(hint)]
            ),
            self._step_by_step(ask, files),
            self._beside_the_code(terms, files),
            self._word_for_word(ask, terms, files),
            () if hint else self._several_cases(ask, terms, files),
            () if hint else self._for_one_topic(ask, terms, files),
            self._in_its_folder(hint, terms, files),
        )
        for aim in signs:
            if (part := self.cases.assess(aim.cases)).found:
                return unsure(f"`{aim.path}` may hold these tests among others", *part.places)
        return None

    def _plain(self, terms: Sequence[Term], files: Sequence[str]) -> list[Aim]:
        """The files with a case whose title has all the terms."""
        return [aim for aim in self.aims.ranked(files, terms)[:_FILES_READ] if aim.in_case > 0.99]

    def _for_a_file(self, hint: str, terms: Sequence[Term], files: Sequence[str]) -> Iterator[Aim]:
        """The absent file has become a suite, or a case that is about all of the task."""
        name = sorted(stem_set(title_of(hint)) - ABOUT_TESTING - FILLER - ROLES)
        if not (named := [Term(stem, ((stem,),)) for stem in name]):
            return
        for aim in self._plain(named, files):
            is_moved = aim.in_title > 0.99 and self.aims.of(aim.path, terms).in_case > 0.4
            if is_moved or self.aims.is_a_suite(aim, named) or self._open_alike(aim, named):
                yield aim
        for aim in self._plain(terms, files)[:1] if len(terms) > 1 else ():
            if self.aims.of(aim.path, named).in_case >= 0.5:
                yield aim

    def _open_alike(self, aim: Aim, terms: Sequence[Term]) -> bool:
        """In JavaScript, the name of a suite is the opening of each of its cases' names."""
        names = [stems(self.corpus.index.symbol(case).name) for case in aim.cases]
        openings = map(_shared_opening, names, names[CASES_IN_A_SUITE - 1 :])
        return any(all(spelt(term, words) for term in terms) for words in openings)

    def _titled_so(self, ask: Ask, terms: Sequence[Term], files: Sequence[str]) -> Iterator[Aim]:
        """A case or its suite puts two words together just as the task does."""
        asked = {pair for pair in pairwise(stems(ask.title.text)) if ABOUT_TESTING.isdisjoint(pair)}
        for aim in self.aims.ranked(files, terms)[:1] if files else ():
            if aim.in_case < 0.6:
                return
            titles = [
                *self.aims.suites(aim),
                *(self.corpus.index.symbol(c).name for c in aim.cases),
            ]
            if any(not asked.isdisjoint(pairwise(stems(title))) for title in titles):
                yield aim

    def _step_by_step(self, ask: Ask, files: Sequence[str]) -> Iterator[Aim]:
        """One file has a case for most of the sub-bullets, whatever it calls their subject."""
        topics = [terms for detail in ask.details if len(terms := topic_of(detail)) > 1]
        aims = [self.aims.nearest(files, terms) for terms in topics]
        for aim in aims if len(topics) > 2 else ():
            if 3 * sum(a.path == aim.path and a.in_case > 0.6 for a in aims) >= 2 * len(aims):
                yield aim

    def _word_for_word(
        self, ask: Ask, terms: Sequence[Term], files: Sequence[str]
    ) -> Iterator[Aim]:
        """The title of a case has three key words in a row, just as the task has them."""
        key = {term.spellings[0][0] for term in terms}
        asked = {run for run in _runs_of_three(stems(ask.title.text)) if key.issuperset(run)}
        for aim in self.aims.ranked(files, terms)[:1] if asked and len(key) <= _FEW_TERMS else ():
            names = (stems(self.corpus.index.symbol(case).name) for case in aim.cases)
            if any(not asked.isdisjoint(_runs_of_three(name)) for name in names):
                yield aim

    def _several_cases(
        self, ask: Ask, terms: Sequence[Term], files: Sequence[str]
    ) -> Iterator[Aim]:
        """Several are about the task, less its remarks, and the file has some of each step."""
        outside = stem_set(_REMARK.sub("", ask.title.text))
        main = [term for term in terms if spelt(term, outside)]
        steps = [topic for detail in ask.details if (topic := topic_of(detail))]
        for aim in self._plain(main, files) if main and not ask.numbered_property else ():
            has_steps = all(self.aims.of(aim.path, topic).in_case >= 0.5 for topic in steps)
            if len(aim.cases) >= CASES_IN_A_SUITE and has_steps:
                yield aim

    def _for_one_topic(
        self, ask: Ask, terms: Sequence[Term], files: Sequence[str]
    ) -> Iterator[Aim]:
        """`batch.test.ts` holds some of the tests of "formatting and batching"."""
        last = stems(_REMARK.sub("", ask.title.text).rpartition(" and ")[2])
        for aim in self.aims.ranked(files, terms)[:1] if " and " in ask.title.text else ():
            if aim.in_title > 0 and named_by(aim.path) == set(last):
                yield aim

    def _in_its_folder(
        self, hint: str, terms: Sequence[Term], files: Sequence[str]
    ) -> Iterator[Aim]:
        """A neighbour is named for the thing tested, and has a case with most of the task."""
        beside = [path for path in files if hint and dirname(path) == dirname(hint)]
        for aim in self.aims.ranked(beside, terms)[:1] if beside else ():
            if aim.in_title > 0 and aim.in_case > max(0.6, aim.in_title) and len(terms) > 2:
                yield aim

    def _beside_the_code(self, terms: Sequence[Term], files: Sequence[str]) -> Iterator[Aim]:
        """Tests that stand in the very file that does the work need not name it."""
        for path in files:
            if not self.corpus.index.files[path].test:
                said = sum(spelt(term, self.corpus.notes(path)) for term in terms)
                if said > max(1, len(terms) / 2):
                    yield self.aims.of(path, terms)


def _runs_of_three(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    return zip(words, words[1:], words[2:], strict=False)


def _shared_opening(one: Sequence[str], other: Sequence[str]) -> set[str]:
    pairs = zip(one, other, strict=False)
    return {word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)}
