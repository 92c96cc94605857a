"""Finds the requirements of a document that has no boxes."""

import re
from collections.abc import Iterator

from fidelity.brief.entries import Entry, beneath, details_in, entry_of
from fidelity.brief.inline import plain
from fidelity.brief.outline import Kind, Node
from fidelity.brief.sentences import sentences
from fidelity.brief.tables import row_entry

_NOT_ASKED = re.compile(
    r"\W*(?:out[- ]of[- ]scope|not in scope|non[- ]?goals?|future|open questions|assumptions"
    r"|glossary|references|(?:table of )?contents|licen[cs]e|background|risks|clarifications"
    r"|removed requirements|renamed requirements|execution flow|quick guidelines"
    r"|术语表?|用語集)"
    r"(?: (?:work|enhancements|ideas|features|improvements|considerations|and \w+|& \w+))?"
    r"(?: ?\(.*\))?\W*",
    re.I,
)
_REQUIREMENT_HEADING = re.compile(
    r"(?:requirement|requisito|anforderung|需求|要件|요구사항)"
    r" ?(?:(\d+)[.:：]?|[:：]) ?(?:[-–—] )?(.*)",
    re.I,
)
_REQUIREMENT_ID = re.compile(r"N?FR|REQ")
_DEMAND = re.compile(
    r"\b(?:shall|must|should|needs? to|has to|debe|doit|muss|долж\w+)\b"
    r"|必须|必須|应当|应该|なければ"
    r"|^(?:add|allow|build|create|expose|implement|provide|remove|support|write) ",
    re.I,
)
_WRAPPED_LINE = 60


def prose_entries(root: Node, *, plain_text: bool = False) -> list[Entry]:
    """Requirements that are labelled as such; failing those, list items and demands."""
    entries = list(_labelled(root, ())) or list(listed(root, ()))
    if plain_text and not any(node.kind is Kind.ITEM for node in root.descendants()):
        return entries if any(entry.key for entry in entries) else list(_lines(root))
    return entries


def listed(parent: Node, context: tuple[str, ...], *, demands: bool = True) -> Iterator[Entry]:
    """List items and table rows, and with `demands` the sentences that ask for something."""
    for node in _asked(parent):
        if node.kind is Kind.SECTION:
            yield from listed(node, beneath(context, node), demands=demands)
        elif node.kind is Kind.ROW:
            yield from filter(None, [row_entry(node, context)])
        elif node.kind is Kind.ITEM:
            yield from _item(node, context)
        elif demands and not node.text.endswith((":", "：")):
            for sentence in filter(_DEMAND.search, sentences(node.text)):
                yield Entry(description=sentence, line=node.line, context=context)


def _asked(parent: Node) -> Iterator[Node]:
    """The children that are not under a heading or label such as "Out of scope"."""
    excluded = False
    for node in parent.children:
        if node.kind in (Kind.SECTION, Kind.PARAGRAPH):
            excluded = bool(_NOT_ASKED.fullmatch(node.parts.description[:100]))
        if not excluded:
            yield node


def _item(node: Node, context: tuple[str, ...]) -> Iterator[Entry]:
    entry = entry_of(node, context, node.descendants())
    has_items = any(child.kind is Kind.ITEM for child in node.children)
    is_label = len(entry.description.split()) <= 3 and entry.description.endswith((":", "："))
    if has_items and (is_label or not entry.description):
        if not _NOT_ASKED.fullmatch(entry.description):
            yield Entry(description=entry.description, line=node.line, is_group=True)
            yield from listed(node, beneath(context, node))
    elif re.search(r"\w", entry.description):
        yield entry


def _labelled(parent: Node, context: tuple[str, ...]) -> Iterator[Entry]:
    for node in _asked(parent):
        if node.kind is Kind.SECTION and (heading := _REQUIREMENT_HEADING.fullmatch(node.text)):
            yield from _requirement(node, heading[1] or "", heading[2], context)
        elif node.kind is Kind.ROW:
            if (row := row_entry(node, context)) and _REQUIREMENT_ID.match(row.key):
                yield row
        elif _REQUIREMENT_ID.match(node.parts.key) and node.parts.description:
            inner = list(_labelled(node, beneath(context, node)))
            entry = entry_of(node, context, () if inner else node.descendants())
            entry.is_group = bool(inner)
            yield from (entry, *inner)
        else:
            yield from _labelled(node, beneath(context, node))


def _requirement(node: Node, number: str, title: str, context: tuple[str, ...]) -> Iterator[Entry]:
    criteria = [child for child in node.descendants() if child.ordinal] if number else []
    details = details_in(child for child in node.descendants() if not (criteria and child.ordinal))
    if not title and details:
        title, details = details[0], details[1:]
    if title:
        yield Entry(
            description=title,
            line=node.line,
            key=number,
            details=details,
            context=context,
            is_group=bool(criteria),
        )
    # Kiro's tasks cite acceptance criteria as 1.1, 1.2 and so on.
    for criterion in criteria:
        entry = entry_of(criterion, (*context, title or node.text), criterion.descendants())
        entry.key = f"{number}.{criterion.ordinal}"
        yield entry


def _lines(parent: Node) -> Iterator[Entry]:
    """In a text file with no bullets, each line or sentence is a requirement."""
    for node in _asked(parent):
        if node.kind is Kind.SECTION:
            yield from _lines(node)
            continue
        runs: list[tuple[int, list[str]]] = []
        for line, text in enumerate(node.lines, node.line):
            if runs and len(runs[-1][1][-1]) >= _WRAPPED_LINE and text.lstrip()[:1].islower():
                runs[-1][1].append(text)
            else:
                runs.append((line, [text]))
        for line, texts in runs:
            for sentence in sentences(plain("\n".join(texts))):
                is_label = sentence.endswith((":", "："))
                yield Entry(description=sentence, line=line, is_group=is_label)
