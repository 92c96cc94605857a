"""Weighs the code that never runs, or is fake, against the code that works."""

from collections.abc import Sequence

from fidelity.check.match.answers import CLEARLY, Answer, mean
from fidelity.check.match.prose import Hit

_ABREAST = 0.1
"""Scores that are nearer than this tell nothing apart."""


def clear_winner(title: Answer, below: Sequence[Answer]) -> Hit | None:
    """The idle code that answers a task clearly better than any that runs."""
    idle = [answer.idle for answer in below if answer.is_idle and answer.idle]
    if below:
        has_a_twin = title.is_built and title.working and title.working.in_name >= 0.3
        if 2 * len(idle) < len(below) or _lead(below) < CLEARLY * (2 if has_a_twin else 1):
            return None
        is_whole = title.working is not None and title.working.in_name > 0.99
        if (
            is_whole
            and len(title.terms) > 1
            and title.score > (title.idle.score if title.idle else 0) + CLEARLY
        ):
            return None  # What runs is named for the whole task, so only some steps lie idle.
        return title.idle if title.is_idle else max(idle, key=lambda hit: hit.score)
    hit, working = title.idle, title.working
    if hit is None or hit.score < title.score + 2 * CLEARLY or hit.in_file < 0.55:
        return None
    is_plain = hit.in_name >= 0.5 or hit.in_symbol >= 0.85
    return hit if is_plain and (working is None or working.in_symbol < 0.8) else None


def narrow_winner(title: Answer, below: Sequence[Answer], *, convinced: bool) -> Hit | None:
    """The idle code that has the better claim, though running code has some of the words too."""
    hit, working = title.idle, title.working
    if hit is None or working is None:
        return None
    if below and _lead(below) > _ABREAST and hit.score >= working.score:
        return hit
    if convinced or _lead(below) < -_ABREAST:
        return None
    if _lead(below or [title]) > _ABREAST:
        return hit
    is_named = hit.in_name >= 0.4 and hit.in_name >= working.in_name + 0.35
    is_near = hit.score > working.score - CLEARLY
    return hit if is_near and (is_named or any(answer.is_idle for answer in below)) else None


def is_abreast(below: Sequence[Answer]) -> bool:
    """Whether idle code answers the sub-bullets as well as running code does."""
    return bool(below) and _lead(below) > -_ABREAST


def _lead(answers: Sequence[Answer]) -> float:
    return mean([(answer.idle.score if answer.idle else 0.0) - answer.score for answer in answers])
