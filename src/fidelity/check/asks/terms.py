"""Turns a stretch of prose into the terms to search for."""

import re

from fidelity.check.asks.ask import Term
from fidelity.check.asks.concepts import concepts
from fidelity.check.asks.glossary import glossed
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.code.words import IDEOGRAPH, split, stems

_LONGEST_PHRASE = 3
# Japanese grammar is written in hiragana; these Chinese characters only join words.
_PARTICLES = re.compile(r"[\u3040-\u309f的和与與及或在为為并並等含以对對从從]+")
_MEASURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?\s?(?:ms|s|secs?|mins?|px|[kmg]b|x|%)(?!\w)", re.I)
# As a task's verb these say nothing; after it they name an operation.
_OPERATIONS = frozenset(stems("create update"))


def terms_of(prose: str, *, operations: bool = False) -> tuple[list[Term], set[str]]:
    """The terms, and the stems of the role words. `operations` keeps "create" and "update"."""
    terms: list[Term] = []
    roles: set[str] = set()
    words = [word for word in split(_MEASURE.sub(" ", prose)) if len(word) > 1]
    position = 0
    while position < len(words):
        word, length = words[position], 1
        if IDEOGRAPH.match(word):
            terms += _ideographic(word, roles)
        elif phrase := _phrase_at(words, position):
            length = len(phrase)
            if length > 1 or phrase[0] not in FILLER or (operations and phrase[0] in _OPERATIONS):
                terms.append(concepts()[phrase])
            roles.update(ROLES.intersection(phrase[-1:]))
        elif (stem := stems(word)[0]) in ROLES:
            roles.add(stem)
        elif stem not in FILLER and not word.isdigit():
            terms.append(Term(word, ((stem,),)))
        position += length
    return list(dict.fromkeys(terms)), roles


def _phrase_at(words: list[str], position: int) -> tuple[str, ...]:
    for length in range(_LONGEST_PHRASE, 0, -1):
        phrase = stems(" ".join(words[position : position + length]))
        if len(phrase) == length and phrase in concepts():
            return phrase
    return ()


def _ideographic(run: str, roles: set[str]) -> list[Term]:
    """Such words are found in comments and on screen as they are, and in code in English."""
    terms = []
    for piece, english in glossed(run):
        if english is None:
            parts = [part for part in _PARTICLES.split(piece) if stems(part)]
            terms += [Term(part, _spellings_of(part, stems(part))) for part in parts]
        elif english:
            found, found_roles = terms_of(english)
            roles.update(found_roles)
            terms += [Term(piece, (*t.spellings, stems(piece)), t.firm) for t in found]
    return terms


def _spellings_of(word: str, pairs: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    if "\u30a0" <= word[0] <= "\u30ff":
        return (pairs,)  # A word in katakana is one loan word, not a compound.
    return tuple((pair,) for pair in pairs)
