"""Finds a line that says what a task says, in a comment or a setting.

Code need not spell the words for what it does. Where its author did, their absence from the code
itself accuses nobody.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import chain

from fidelity.check.asks.ask import Term
from fidelity.check.match.answers import SETS_NOTHING
from fidelity.check.match.corpus import Corpus, Shelf, spelt
from fidelity.code.words import openings_of, stem_set
from fidelity.model.location import Location

_FILES_READ = 12
_SURELY_KEPT = 6
"""The letters of a stem that all its words share."""
PUT_OFF = stem_set("todo fixme future later yet would placeholder")


def echo(corpus: Corpus, terms: Sequence[Term], lacking: Sequence[Term]) -> Location | None:
    """A line with most of the terms, and with some of those that the code is `lacking`."""
    holding = Counter(
        path
        for term in terms
        for shelf in (Shelf.PRODUCT, Shelf.CONFIG)
        for path in corpus.holders(term, shelf)
        if path in corpus.index.files or (shelf is Shelf.CONFIG and not SETS_NOTHING.search(path))
    )
    for path in nsmallest(_FILES_READ, holding, key=lambda path: (-holding[path], path)):
        # Words in its code were weighed already, and found to be about something else.
        unseen = [t for t in lacking if path not in corpus.index.files or not corpus.has(path, t)]
        starts = sorted({spelling[0] for term in unseen for spelling in term.spellings})
        for number, words in chain(*(_lines_with(corpus, path, start) for start in starts)):
            said = [term for term in terms if spelt(term, words)]
            is_most = len(said) > 1 and 2 * len(said) >= len(terms)
            if is_most and words.isdisjoint(PUT_OFF) and any(term in unseen for term in said):
                return Location(path, number)
    return None


def says(corpus: Corpus, path: str, term: Term) -> bool:
    """Whether a term is anywhere in a file, comments too."""
    return any(
        all(any(_lines_with(corpus, path, stem)) for stem in spelling)
        for spelling in term.spellings
    )


def _lines_with(corpus: Corpus, path: str, stem: str) -> Iterator[tuple[int, set[str]]]:
    """The number and the stems of each line that has a stem. Stemming all lines is slow."""
    lowered = corpus.lowered(path)
    for opening in openings_of(stem):
        at = lowered.find(opening[:_SURELY_KEPT])
        lines = corpus.index.listing.text(path).split("\n") if at >= 0 else []
        while at >= 0:
            number = lowered.count("\n", 0, at)
            if stem in (words := stem_set(lines[number])):
                yield number + 1, words
            at = lowered.find(opening[:_SURELY_KEPT], lowered.find("\n", at) + 1 or len(lowered))
