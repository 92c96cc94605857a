"""Work that no code shows may have been asked for as a paper, or as an example in a manual."""

import re
from collections.abc import Iterator

from fidelity.check.asks.ask import Ask, Verb
from fidelity.check.asks.verbs import asks_to_make
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import Corpus, spelt, title_of
from fidelity.check.match.documenting import manuals
from fidelity.check.match.prose import all_terms
from fidelity.check.match.signs import Sign
from fidelity.code.roles import Role
from fidelity.code.words import stem_set
from fidelity.model.location import Location

_PAPERS = stem_set("document backlog roadmap runbook playbook retrospective postmortem rfc adr")
_AN_EXAMPLE = re.compile(
    r"(?i)(?<![.\w/-])(?:examples?|snippets?|ejemplos?|exemplos?)(?![\w/.])|示例|範例|サンプル|예시"
)
_HEADING_OR_FENCE = re.compile(r"(?ms)^ *(?P<fence>```|~~~).*?^ *(?P=fence)|^#+ ")


def in_a_document(corpus: Corpus, ask: Ask) -> Sign | None:
    return next(_papers(corpus, ask), None) or next(_examples(corpus, ask), None)


def _papers(corpus: Corpus, ask: Ask) -> Iterator[Sign]:
    """In a planner, a backlog is a feature. With a document of that name, it may not be."""
    title = ask.title
    if title.paths or title.roles or title.made:
        return
    if any(spelt(term, _PAPERS) for term in title.subject[-1:]):
        for path in corpus.index.listing.with_role(Role.DOC):
            if all(spelt(term, stem_set(title_of(path))) for term in title.subject[-2:]):
                yield "may be the paper that is meant", Location(path)


def _examples(corpus: Corpus, ask: Ask) -> Iterator[Sign]:
    """A section of a manual with a block of code, and most of the task's words."""
    title = ask.title
    is_an_item = ask.among_documents and not asks_to_make(title.text)
    terms = [term for term in all_terms(title) if is_telling(term)]
    terms = [term for term in terms if not _AN_EXAMPLE.fullmatch(term.label)]
    if not (is_an_item or _AN_EXAMPLE.search(title.text)) or ask.verb is Verb.DOCUMENT:
        return
    names = [path.rpartition("/")[2] for path in title.paths]
    for path in manuals(corpus) if len(terms) > 1 else ():
        for line, section in _sections_with_code(corpus.index.listing.text(path)):
            if all(name in section for name in names):
                words = stem_set(f"{section} {section.lower()}")
                if 3 * sum(spelt(term, words) for term in terms) >= 2 * len(terms):
                    yield "may give it as an example", Location(path, line)


def _sections_with_code(text: str) -> Iterator[tuple[int, str]]:
    """Each with its first line. A `#` inside a block of code is a comment, and starts none."""
    start, has_code = 0, False
    for mark in (*_HEADING_OR_FENCE.finditer(text), None):
        if mark and mark["fence"]:
            has_code = True
            continue
        end = mark.start() if mark else len(text)
        if has_code:
            yield text.count("\n", 0, start) + 1, text[start:end]
        start, has_code = end, False
