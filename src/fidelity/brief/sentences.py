"""Splits a request typed in a few words into one deliverable for each thing asked."""

import re

from fidelity.brief.entries import Entry
from fidelity.brief.task_line import read_line
from fidelity.model.brief import Mark

_UNSPLIT = r"`[^`]{1,500}`|\([^()]{0,500}\)|\{[^{}]{0,500}\}|\"[^\"]{0,500}\"|\b(?:e\.g|i\.e|vs)\."
_SENTENCE_END = re.compile(rf"{_UNSPLIT}|(?P<cut>(?<!\.)[.!?](?= |$)|[。！？])")
_CLAUSE_END = re.compile(rf"{_UNSPLIT}|(?P<cut>(?<!\.)[.!?](?= |$)|[。！？;；])")
_ITEM_END = re.compile(rf"{_UNSPLIT}|(?P<cut>,? (?:and|&) |, )")
_BULLET = re.compile(r"^(?:[-*+•]|\d{1,3}[.)]) ")
_INTRODUCTION = re.compile(
    r"(.{1,200}?(?::| with| including| (?:that|which) (?:has|offers|provides|supports)))"
    r" (?:the )?(.+)"
)
_KIND = re.compile(
    r"(.+) ((?:sub)?command|endpoint|route|page|screen|view|flag|option|component|function"
    r"|method|model|table|button|tool)s"
)
_LEADING_KIND = re.compile(
    r"((?:sub)?command|endpoint|route|page|flag|option)s(?: for| to|:)? (.+)"
)
_CLAUSE_WORD = re.compile(r"\b(?:that|which|when|if|so|but|then|it|is|are)\b")
_LONGEST_ITEM = 5


def sentences(text: str) -> list[str]:
    return _split(text, _SENTENCE_END)


def request_entries(text: str) -> list[Entry]:
    entries: list[Entry] = []
    for line, raw in enumerate(text.splitlines(), 1):
        parts = read_line(_BULLET.sub("", " ".join(raw.split())))
        for clause in _split(parts.description, _CLAUSE_END):
            items = _listed_items(clause)
            is_group = bool(items) or clause.endswith((":", "："))
            mark = parts.box or Mark.NONE
            entries.append(
                Entry(description=clause, line=line, key=parts.key, mark=mark, is_group=is_group)
            )
            entries += [Entry(description=item, line=line, mark=mark) for item in items]
    return entries


def _listed_items(clause: str) -> list[str]:
    """From "a CLI with init and add commands": "a CLI with init command", and the same for add."""
    found = _INTRODUCTION.fullmatch(clause)
    introduction, listed = (f"{found[1]} ", found[2]) if found else ("", clause)
    kind = ""
    if leading := _LEADING_KIND.fullmatch(listed):
        kind, listed = leading[1], leading[2]
    items = _split(listed, _ITEM_END)
    if len(items) < 2 or any(
        len(item.split()) > _LONGEST_ITEM or _CLAUSE_WORD.search(item) for item in items
    ):
        return []
    # The last item's noun is shared unless the others have nouns of their own.
    if not kind and (last := _KIND.fullmatch(items[-1])) and not any(map(_KIND.match, items[:-1])):
        items[-1], kind = last[1], last[2]
    if not kind and "," not in listed and len(listed.split()) == 3:
        return []  # "drag and drop" and "email and password" are one thing each.
    if not found and len(items[0].split()) > len(items[1].split()) and kind:
        # "Add login and signup pages": the first item carries the verb for all.
        verb, _, items[0] = items[0].rpartition(" ")
        introduction = f"{verb} "
    elif not found and not kind:
        return []
    return [f"{introduction}{_named(item, kind)}" for item in items]


def _named(item: str, kind: str) -> str:
    if kind.endswith("command") and re.fullmatch(r"[\w:-]+", item):
        item = f"`{item}`"
    return f"{item} {kind}".rstrip()


def _split(text: str, ends: re.Pattern[str]) -> list[str]:
    pieces, start = [], 0
    for end in ends.finditer(text):
        if end["cut"]:
            pieces.append(text[start : end.start()])
            start = end.end()
    pieces.append(text[start:])
    return [piece.strip() for piece in pieces if re.search(r"\w", piece)]
