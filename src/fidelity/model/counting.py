"""Amounts in words."""

from collections.abc import Sequence

_LISTED = 5


def counted(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {agreeing(amount, noun, plural or f'{noun}s')}"


def agreeing(amount: float, singular: str, plural: str) -> str:
    """The words that go with the amount, such as "is" or "are"."""
    return singular if amount == 1 else plural


def listed(names: Sequence[str], most: int | None = _LISTED) -> str:
    """The first few, and how many more there are. All of them, if `most` is None."""
    if most is None or len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[:most])} and {len(names) - most:,} more"
