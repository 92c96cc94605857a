"""Work that no code shows may have been asked for as a paper, or as an example in a manual."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fidelity.check.asks.ask import Ask, Clause, Verb
from fidelity.check.asks.verbs import asks_to_make
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import Corpus, spelt
from fidelity.check.match.documenting import manuals
from fidelity.check.match.prose import all_terms
from fidelity.check.match.signs import Sign
from fidelity.code.roles import Role
from fidelity.code.words import stem_set
from fidelity.model.location import Location

_PAPERS = stem_set("document backlog roadmap runbook playbook retrospective postmortem rfc adr")
_WRITES_A_PAPER = re.compile(r"(?i)(?:create|write|draft|prepare|complete|produce|update) ")
_AN_EXAMPLE = re.compile(
    r"(?i)(?<![.\w/-])(?:examples?|snippets?|ejemplos?|exemplos?)(?![\w/.])|示例|範例|サンプル|예시"
)
_HEADING_OR_FENCE = re.compile(r"(?ms)^ *(?P<fence>```|~~~).*?^ *(?P=fence)|^#+ ")


class _Section(NamedTuple):
    place: Location
    text: str
    words: set[str]


class InDocuments:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    def sign_of(self, ask: Ask) -> Sign | None:
        return next(self._papers(ask.title), None) or next(self._examples(ask), None)

    def _papers(self, title: Clause) -> Iterator[Sign]:
        """In a planner, a backlog is a feature. With a document of that name, it may not be."""
        if title.paths or title.roles or title.made or not _WRITES_A_PAPER.match(title.text):
            return
        if any(spelt(term, _PAPERS) for term in title.subject[-1:]):
            for path in self.corpus.index.listing.with_role(Role.DOC):
                if all(spelt(term, self.corpus.title_words(path)) for term in title.subject[-2:]):
                    yield "may be the paper that is meant", Location(path)

    def _examples(self, ask: Ask) -> Iterator[Sign]:
        """A section of a manual with a block of code, and most of the task's words."""
        title = ask.title
        is_an_item = ask.among_documents and not asks_to_make(title.text)
        if not (is_an_item or _AN_EXAMPLE.search(title.text)) or ask.verb is Verb.DOCUMENT:
            return
        terms = [t for t in all_terms(title) if is_telling(t) and not _AN_EXAMPLE.match(t.label)]
        names = [path.rpartition("/")[2] for path in title.paths]
        for section in self._sections if len(terms) > 1 else ():
            has_most = 3 * sum(spelt(term, section.words) for term in terms) >= 2 * len(terms)
            if has_most and all(name in section.text for name in names):
                yield "may give it as an example", section.place

    @cached_property
    def _sections(self) -> list[_Section]:
        return [
            # In lower case too, where `SQLite` is one word.
            _Section(Location(path, line), text, stem_set(f"{text} {text.lower()}"))
            for path in manuals(self.corpus)
            for line, text in _sections_with_code(self.corpus.index.listing.text(path))
        ]


def _sections_with_code(text: str) -> Iterator[tuple[int, str]]:
    """Each with its first line. A `#` inside a block of code is a comment, and starts none."""
    start, line, has_code = 0, 1, False
    for mark in (*_HEADING_OR_FENCE.finditer(text), None):
        if mark and mark["fence"]:
            has_code = True
            continue
        end = mark.start() if mark else len(text)
        if has_code:
            yield line, text[start:end]
        start, line, has_code = end, line + text.count("\n", start, end), False
