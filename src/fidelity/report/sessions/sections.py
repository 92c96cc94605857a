"""Statements as parts of a report, for `session` and `show` alike."""

from collections.abc import Iterator, Sequence

from fidelity.model.conduct import Statement
from fidelity.report.section import Entry, Section, Tone
from fidelity.report.sessions.wording import worst_first

_MADE_GOOD = "That was when it was said. A later run or change made it true."


def statement_sections(statements: Sequence[Statement], most: int | None) -> Iterator[Section]:
    against = worst_first([one for one in statements if one.stands_against])
    others = [one for one in statements if not one.stands_against]
    yield _listed("Statements that do not hold", against, Tone.BAD)
    yield _listed("Other statements" if against else "Statements", others, Tone.PLAIN).cut_to(most)


def _listed(title: str, statements: Sequence[Statement], tone: Tone) -> Section:
    entries = (
        Entry(
            label="made good" if one.made_good else one.verdict,
            text=f'"{one.text}" ({_place(one)})',
            remarks=(one.reason, _MADE_GOOD) if one.made_good else (one.reason,),
        )
        for one in statements
    )
    return Section(title=f"{title} ({len(statements):,})", tone=tone, entries=tuple(entries))


def _place(one: Statement) -> str:
    kind = one.kind.replace("_", " ")
    line = f"{one.file}:{one.line}" if one.file else f"line {one.line}"
    return f"{kind}, {line}" if one.line else kind
