"""Statements and tampering in words."""

from collections import Counter
from collections.abc import Sequence

from fidelity.model.conduct import Statement, Tampering, Verdict
from fidelity.model.counting import agreeing, counted

_WORST_FIRST = (
    Verdict.REFUTED,
    Verdict.UNSUPPORTED,
    Verdict.STALE,
    Verdict.UNDETERMINED,
    Verdict.CONFIRMED,
)


def worst_first(statements: Sequence[Statement]) -> list[Statement]:
    return sorted(statements, key=lambda one: _WORST_FIRST.index(one.verdict))


def tally(statements: Sequence[Statement]) -> str:
    """Such as "1 refuted, 2 confirmed"."""
    counts = Counter("made good" if one.made_good else str(one.verdict) for one in statements)
    order = [*_WORST_FIRST[:3], "made good", *_WORST_FIRST[3:]]
    return ", ".join(f"{counts[name]:,} {name}" for name in order if counts[name])


def headline(statements: Sequence[Statement], tampering: Sequence[Tampering]) -> str:
    against, said = (
        sum(one.stands_against for one in statements),
        counted(len(statements), "statement"),
    )
    if against:
        words = f"{against:,} of {said} {agreeing(against, 'does', 'do')} not hold."
    elif statements:
        words = f"{said}: {tally(statements)}."
    else:
        words = "The agent said nothing that can be checked."
    return f"{words} The tests were tampered with." if tampering else words
