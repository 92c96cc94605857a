"""Whether the code puts together the words that a task puts together.

Any project has "prompt" and "history" somewhere. One with a prompt history says so, in a name, a
string or a comment.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from fidelity.check.asks.ask import Clause
from fidelity.check.asks.vocabulary import ROLES
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import Corpus
from fidelity.check.match.prose import all_terms
from fidelity.code.words import split, stems

Pair = tuple[str, str]

_BREAK = re.compile(r"[,;:()]|\S*[/.]\w\S*")
_BETWEEN = r"[a-z]{0,8}?[\W_]{0,3}"
ROOT_LETTERS = 5
"""The letters of a word that its other forms are taken to share."""


def pairs_in(clause: Clause, but: frozenset[str] = frozenset()) -> list[Pair]:
    """Neighbouring key words, or a key word and its role. `but` are stems that do not count."""
    said = " ".join(term.label for term in all_terms(clause) if is_telling(term))
    key = set(stems(said)) - but
    return [
        (first, second)
        for piece in _BREAK.split(clause.text)
        for first, second in pairwise(word for word in split(piece) if word.isascii())
        if not key.isdisjoint(stems(first)) and not (key | ROLES).isdisjoint(stems(second))
    ]


class Wording:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    def has_any(self, pairs: Iterable[Pair], paths: Iterable[str]) -> bool:
        files = list(paths)
        return any(self._has(pair, files) for pair in pairs)

    def _has(self, pair: Pair, paths: Sequence[str]) -> bool:
        first, second = map(_roots, pair)
        # In either order: `cache_invalidation`, `invalidate_cache`.
        patterns = [
            re.compile(f"{root}{_BETWEEN}(?:{'|'.join(then)})")
            for roots, then in ((first, second), (second, first))
            for root in roots
        ]
        texts = (text for path in paths for text in (path.lower(), self.corpus.lowered(path)))
        return any(pattern.search(text) for text in texts for pattern in patterns)


def _roots(word: str) -> list[str]:
    stem = "".join(stems(word))
    short = stem[:-1] if len(stem) > 3 else stem
    return [short] if word.startswith(short) else [short, word[:ROOT_LETTERS]]
