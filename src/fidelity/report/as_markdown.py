"""The report as a pull-request comment: what presses in the open, the rest folded away."""

import re
from collections.abc import Iterator
from itertools import groupby

from fidelity.model import limits
from fidelity.model.scorecard import Reading
from fidelity.report.inert import code_spans, inert
from fidelity.report.outline import Outline, outline_of
from fidelity.report.section import Entry, Layout, Section
from fidelity.report.view import View
from fidelity.report.wording import NAME_OF_FINDING

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#]")
_LIST_MARKER = re.compile(r"^(\d+(?=[.)])|(?=[-+]))(.)")
# GitHub finds mentions, references, links, emoji and mathematics after escapes are undone.
# Only a code span keeps them plain.
_ACTED_ON = re.compile(r"[@$]|#\d|gh-\d|://|www\.|:[\w+-]+:", re.IGNORECASE)


def render(reading: Reading, view: View) -> str:
    outline = outline_of(reading, everything=view.everything)
    report = _report(outline, None)
    # A comment that is too long is refused whole, so here even false claims give way.
    most = max(len(section.entries) for section in (*outline.pressing, *outline.background))
    while not view.everything and most and len(report) > limits.REPORT_COMMENT_CHARACTERS:
        most = most * 3 // 4
        report = _report(outline, most)
    return report


def _report(outline: Outline, most: int | None) -> str:
    blocks = [
        f"## Fidelity: {_prose(outline.headline)}",
        f"**{outline.basis_grade}** check of {_code(outline.project)}. {_prose(outline.basis)}",
        " ".join(outline.tally),
    ]
    for section in outline.pressing:
        blocks += [f"### {section.title}", *_body(section.cut_to(most))]
    for section in outline.background:
        summary = f"<details><summary>{section.title}</summary>"
        blocks += [summary, *_body(section.cut_to(most)), "</details>"]
    if outline.scores:
        blocks += [f"### {outline.scores.title}", *_body(outline.scores)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _body(section: Section) -> Iterator[str]:
    if section.figures:
        names, values = zip(*section.figures, strict=True)
        rows = (names, ["---"] * len(names), values)
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    yield _prose(section.lead)
    if section.layout is Layout.STEPS:
        yield "\n".join(f"{n}. {_prose(step.text)}" for n, step in enumerate(section.entries, 1))
    else:
        yield "\n".join(line for entry in section.entries for line in _entry(entry, section.layout))
    yield section.how_to_see_the_rest


def _entry(entry: Entry, layout: Layout) -> Iterator[str]:
    finding = entry.finding if layout is Layout.CASES else None
    parts = [
        entry.label and (_code(entry.label) if entry.finding else f"**{entry.label}**"),
        finding and f"**{entry.verdict.word if entry.verdict else NAME_OF_FINDING[finding]}**:",
        _prose(entry.text),
        entry.place and f"({_code(entry.place)})",
    ]
    yield "- " + " ".join(part for part in parts if part)
    for remark in entry.remarks:
        yield f"  - {_prose(remark)}"
    for citation in entry.citations:
        yield f"  - {_code(citation.location)} {_prose(citation.note)}".rstrip()


def _prose(text: str) -> str:
    """Text that shows as it was written, but for the plan's own code spans."""
    pieces = [
        (word, is_code or _ACTED_ON.search(word) is not None)
        for piece, is_code in code_spans(text.strip())
        for word in re.split("( )", piece)
        if word
    ]
    # Neighbours are joined, because two code spans that touch would read as one longer fence.
    runs = groupby(pieces, key=lambda piece: piece[1])
    joined = [("".join(word for word, _ in run), is_code) for is_code, run in runs]
    escaped = (_code(run) if is_code else _MARKUP.sub(r"\\\g<0>", run) for run, is_code in joined)
    return _LIST_MARKER.sub(r"\1\\\2", "".join(escaped))


def _code(value: object) -> str:
    text = inert(str(value))
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * (longest + 1)
    return f"{fence} {text} {fence}" if longest else f"{fence}{text}{fence}"
