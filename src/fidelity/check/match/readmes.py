"""Reasons to doubt that a document which is there says what a task wants said."""

import re

from fidelity.check.asks.ask import Ask
from fidelity.check.match.corpus import Corpus

# What the generators of projects write, and nobody has replaced.
_FROM_A_STARTER = re.compile(
    r"(?i)\bthis template (?:comes|provides|should help)"
    r"|\bthis is an? \S+ project (?:bootstrapped|created)"
    r"|\bthis project was (?:bootstrapped|generated) (?:with|using)"
)
_OPENING = 400
_HOW_TO_START = re.compile(r"(?i)\b(?:install(?:ation)?|set-?up|usage|getting started)\b")
_SHOWS_HOW = re.compile(
    r"(?im)^[ \t]*(?:```|~~~|\$ )|^(?:#+|\*\*).*(?:install|set ?up|usage|start|run)"
)


def doubt_about(corpus: Corpus, ask: Ask, path: str) -> str:
    """Empty if there is none."""
    if not path.lower().endswith("readme.md"):
        return ""
    text = corpus.code(path)
    if _FROM_A_STARTER.search(text, 0, _OPENING):
        return "it still opens as the project's generator wrote it"
    if _HOW_TO_START.search(ask.title.text) and not _SHOWS_HOW.search(text):
        return "it has no command, and no heading on how to start"
    return ""
