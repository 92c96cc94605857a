"""Turns a stretch of prose into the terms to search for."""

import re

from msgspec.structs import replace

from fidelity.check.asks.ask import Term
from fidelity.check.asks.concepts import concepts
from fidelity.check.asks.glossary import glossed
from fidelity.check.asks.romance import in_english
from fidelity.check.asks.vocabulary import FILLER, FOREIGN_FILLER, ROLES
from fidelity.code.words import IDEOGRAPH, split, stems

OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]")
_LONGEST_PHRASE = 3
# Japanese grammar is written in hiragana; these Chinese characters only join words.
_PARTICLES = re.compile(r"[\u3040-\u309f的和与與及或在为為并並等含以对對从從于於至]+")
_KOREAN_ENDING = re.compile(
    r"(?<=..)(?:에서|으로|하기|하는|[을를은는의에와및된적])$|^(?:에서|으로|하기)$"
)
_MEASURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)?\s?(?:ms|s|secs?|mins?|px|[kmg]b|x|%)(?!\w)", re.I)
# These share their stem with paging, and ask for none.
_PAGES = ("page", "pages")
# Split at its digit, it would leave three single characters and so no term.
_K8S = re.compile(r"(?i)\bk8s\b")
# "Middleware or decorator" leaves the form to whoever builds it.
_OR_IN_ANOTHER_FORM = re.compile(
    r"(?i) or (?:an? )?(?:decorator|wrapper|mixin|interceptor|plugin|annotation|macro)s?\b"
)
_PAUSE = re.compile(r"[,;.] ")
# As a task's verb these say nothing; after it they name an operation.
_OPERATIONS = frozenset(stems("create update"))


def terms_of(
    prose: str, *, operations: bool = False, foreign: bool = False
) -> tuple[list[Term], set[str]]:
    """The terms, and the stems of the role words. `operations` keeps "create" and "update"."""
    terms: list[Term] = []
    roles: set[str] = set()
    # The filler word keeps a phrase from running over a comma.
    prose = _PAUSE.sub(" and ", _MEASURE.sub(" ", _K8S.sub("kubernetes", prose)))
    prose = _OR_IN_ANOTHER_FORM.sub("", prose)
    # A single letter has no stem. Its length does not tell: "İ" is two characters in lower case.
    words = [word for word in split(prose) if stems(word)]
    position = 0
    while position < len(words):
        word, length = words[position], 1
        if IDEOGRAPH.match(word):
            terms += _ideographic(word, roles)
        elif foreign and (english := in_english(word)) is not None:
            terms += _translated(word, english, roles)
        elif (phrase := _phrase_at(words, position)) == ("page",) and word.lower() in _PAGES:
            terms.append(Term(word, (phrase,)))
            roles.add("page")
        elif phrase:
            length = len(phrase)
            if length > 1 or phrase[0] not in FILLER or (operations and phrase[0] in _OPERATIONS):
                said = " ".join(words[position : position + length])
                terms.append(replace(concepts()[phrase], label=said))
            roles.update(ROLES.intersection(phrase[-1:]))
        elif (stem := stems(word)[0]) in ROLES:
            roles.add(stem)
        elif stem == "detail" and _names_a_view(words[position + 1 :]):
            terms.append(Term(word, ((stem,), ("id",), ("slug",))))
        elif stem not in FILLER and not word.isdigit() and not (foreign and word in FOREIGN_FILLER):
            terms.append(Term(word, ((stem,),), foreign=foreign or not word.isascii()))
        position += length
    return list(dict.fromkeys(terms)), roles


def _names_a_view(following: list[str]) -> bool:
    """ "Detailed" says nothing, but an order detail page is not the order page."""
    return following[:1] in (["page"], ["view"], ["screen"])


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
            words = [word for part in _PARTICLES.split(piece) for word in _words_of(part)]
            terms += [Term(word, _spellings_of(word), foreign=True) for word in words]
        else:
            terms += _translated(piece, english, roles)
    return terms


def _translated(word: str, english: str, roles: set[str]) -> list[Term]:
    found, found_roles = terms_of(english)
    roles.update(found_roles)
    found = [] if found_roles else found
    return [Term(word, (*t.spellings, stems(word)), t.firm, foreign=True) for t in found]


def _words_of(compound: str) -> list[str]:
    """Most words are two characters long. One left over joins the last."""
    if _is_hangul(compound):
        compound = _KOREAN_ENDING.sub("", compound)
    if _is_one_word(compound) or len(compound) < 4:
        return [compound] if len(compound) > 1 else []
    last = len(compound) - 2 - len(compound) % 2
    return [*(compound[start : start + 2] for start in range(0, last, 2)), compound[last:]]


def _spellings_of(word: str) -> tuple[tuple[str, ...], ...]:
    return (stems(word),) if _is_one_word(word) else tuple((pair,) for pair in stems(word))


def _is_one_word(word: str) -> bool:
    """A run of katakana is one loan word, and Korean puts spaces between its words."""
    return "\u30a0" <= word[:1] <= "\u30ff" or _is_hangul(word)


def _is_hangul(word: str) -> bool:
    return "\uac00" <= word[:1] <= "\ud7af"
