"""Reduces prose and identifiers to the same stems, so that one can be searched in the other."""

import re
from itertools import chain

from Stemmer import Stemmer

from fidelity.code.remembered import remembered
from fidelity.system.accents import composed

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_SMALL = rf"[^\W\d_A-Z{_IDEOGRAPHS}]"
_WORD = re.compile(
    rf"[{_IDEOGRAPHS}]+|[A-Z]{{2,}}s(?![a-z])|[A-Z]+(?!{_SMALL})|[A-Z]?{_SMALL}+|\d+"
)
# The same in ASCII, and twice as quick.
_ASCII_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_BETWEEN_WORDS = re.sub(rb"[\W_](?<![\x80-\xff])", b" ", bytes(range(256)))
IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")

# Stems that programmers use for one another, under the first of each line.
_SAME = """
auth authent authentic
config configur cfg conf
db databas
repo repositori
doc document
util utiliti
init initi initialis
param paramet
msg messag
env environ
app applic
info inform
err error
admin administr
stat statist
nav navig navbar
btn button
img imag
calc calcul
sync synchron
max maximum
min minimum
dir directori
analyz analysi analys analyt
notif notifi
verifi verif
regist registr signup
login signin
convert convers
delet deletion
creat creation
log logger
pagin paginat
author authoris
optim optimis
index indic
categori categor
retri retry
"""
_CANONICAL = {stem: line.split()[0] for line in _SAME.split("\n") for stem in line.split()}
# Words that the stemmer would run together with another that means something else.
_APART = {
    "responsive": "responsive",
    "responsiveness": "responsive",
    "visual": "visually",
    "accessibility": "accessibility",
    "accessible": "accessibility",
    "conversation": "conversation",
    "conversations": "conversation",
    "customer": "customer",
    "customers": "customer",
    "settings": "settings",
    "production": "production",
    "organization": "organization",
    "organizations": "organization",
    "localization": "localization",
    "virtualization": "virtual",
    "optimistic": "optimistic",
    "excellent": "excellent",
    "setting": "settings",
}
_stem = Stemmer("english", 0).stemWord


@remembered
def openings_of(stem: str) -> list[str]:
    """How the words that have a stem begin: `img` is also that of "image"."""
    forms = [form for form, canonical in _CANONICAL.items() if canonical == stem] or [stem]
    first, *others = (form[:-1] if len(form) > 3 else form for form in forms)
    return [first, *(other for other in others if not other.startswith(first))]


def split(text: str) -> list[str]:
    """The words of prose or of an identifier in any case style, in lower case."""
    return [word.lower() for word in _words(text)]


@remembered
def stems(text: str) -> tuple[str, ...]:
    """Stems in order. Scripts without spaces give overlapping pairs of characters."""
    if text.isascii() and text.isalpha() and text.islower():
        return _stems_of_word(text)
    return tuple(chain.from_iterable(map(_stems_of_word, _words(text))))


def stem_set(text: str) -> set[str]:
    return set(" ".join(stem_groups_in(text.encode(errors="replace"))).split())


def stem_groups_in(text: bytes) -> set[str]:
    """For each run of letters and digits, its stems, space-separated."""
    groups = set(map(_stems_of_run, text.translate(_BETWEEN_WORDS).split()))
    groups.discard("")
    return groups


@remembered
def _stems_of_run(run: bytes) -> str:
    """In UTF-8, a run may include any character outside ASCII."""
    text = run.decode(errors="replace")
    if run.isalpha() and (run.islower() or run.istitle()):
        return _stem_of(text.lower())
    return " ".join(chain.from_iterable(map(_stems_of_word, _words(text))))


@remembered
def _stems_of_word(word: str) -> tuple[str, ...]:
    if not word.isascii() and IDEOGRAPH.match(word):
        return tuple(word[i : i + 2] for i in range(len(word) - 1))
    return (stem,) if (stem := _stem_of(word.lower())) else ()


def _stem_of(word: str) -> str:
    """Empty for a single letter."""
    stem = _APART.get(word) or _stem(word)
    return _CANONICAL.get(stem, stem) if len(word) > 1 else ""


def _words(text: str) -> list[str]:
    return _ASCII_WORD.findall(text) if text.isascii() else _WORD.findall(composed(text))
