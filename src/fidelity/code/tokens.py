"""The names and words in a stretch of code."""

import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse

from fidelity.code.words import stem_groups_in

_NAME = r"(?:[^\W\d]|\$)[\w$]*"
_ASCII_NAME = r"[A-Za-z_$][\w$]*+"
_CHAIN = re.compile(rf"(?:(?<!\.)\.)?{_NAME}(?:\.{_NAME})*")
_ASCII_CHAIN = re.compile(rf"(?:(?<!\.)\.)?{_ASCII_NAME}(?:\.{_ASCII_NAME})*", re.ASCII)
_NUMBER = re.compile(r" [0-9]")
_STRAY_DOT = re.compile(r"\.(?![A-Za-z_$])")
_MEMBER = re.compile(r"\.([^ .]+)")
_NAMES_ONLY = re.sub(rb"[^\w$.\x80-\xff]", b" ", bytes(range(256)))


def with_dots(code: bytes) -> bytes:
    """With `.` for every kind of qualifier."""
    return code.replace(b"::", b".").replace(b"?.", b".")


def names_and_words(code: bytes, text: bytes, unspelt: Sequence[str]) -> tuple[str, str, set[str]]:
    """The dotted names in `code`, the names after a dot, and the stems of both it and `text`."""
    tokens = set(with_dots(code).translate(_NAMES_ONLY).split())
    names: Iterable[bytes] = filterfalse(bytes.isdigit, tokens)
    spelt = b" ".join(names).decode("utf-8", "replace")
    chains = spelt if not unspelt and _are_all_chains(spelt) else _chains_in(spelt, *unspelt)
    members = " ".join(set(_MEMBER.findall(chains))) if "." in chains else ""
    return chains, members, stem_groups_in(b" ".join([*tokens, *map(str.encode, unspelt), text]))


def _are_all_chains(tokens: str) -> bool:
    """Mostly so, and then they need not be taken apart."""
    return tokens.isascii() and not (_STRAY_DOT.search(tokens) or _NUMBER.search(f" {tokens}"))


def _chains_in(*texts: str) -> str:
    tokens = " ".join(texts)
    if tokens.isascii():
        return " ".join(set(_ASCII_CHAIN.findall(tokens)))
    # A name may hold a combining mark, which `re` does not take for a letter.
    each = ([one] if one.isidentifier() else _CHAIN.findall(one) for one in tokens.split(" "))
    return " ".join(set().union(*each))
