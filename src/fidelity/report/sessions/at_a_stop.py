"""What a hook says: a few lines for the person, or the reasons for the agent."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fidelity.model import limits
from fidelity.model.conduct import OWN_WORDS
from fidelity.model.counting import counted
from fidelity.report.inert import inert
from fidelity.report.sessions.wording import tally, worst_first

if TYPE_CHECKING:
    from fidelity.agents.live.guard import Passage
    from fidelity.agents.live.stopping import News

_LINES_FOR_A_PERSON = 4


def summary(news: "News") -> str | None:
    """None when the turn claimed nothing."""
    lines = [*_faults(news), *(one.text for one in news.shortfalls if not one.accuses), *news.notes]
    if not lines and not news.statements:
        return None
    said = news.statements
    opening = [f"{counted(len(said), 'statement')}: {tally(said)}."] if said else []
    if news.sent_back:
        opening.append(f"The agent was sent back {counted(news.sent_back, 'time')}.")
    return _listed(" ".join([OWN_WORDS, *opening]), lines, _LINES_FOR_A_PERSON)


def send_back(news: "News") -> str:
    opening = f"{OWN_WORDS} the record of this session does not bear out your report."
    closing = "Make each true and run the check again, or tell the user plainly what is not done."
    return f"{_listed(opening, list(_faults(news)), limits.REPORT_LIST_ENTRIES)}\n{closing}"


def refusal(refused: "Passage") -> str:
    opening = f"{OWN_WORDS} `{inert(refused.command)}` is refused while the gate is closed."
    return _listed(opening, list(refused.reasons), limits.REPORT_LIST_ENTRIES)


def trouble(problem: str) -> str:
    return f"{OWN_WORDS} {inert(problem)}"


def _faults(news: "News") -> Iterator[str]:
    for one in worst_first(news.statements):
        if one.stands_against:
            yield f'"{one.text}" is {one.verdict}: {one.reason}'
    for change in news.tampering:
        subject = " in ".join(filter(None, (change.test, change.path))) or "the test command"
        yield f"Tampering, {subject} was {change.kind}: {change.reason}"
    yield from (one.text for one in news.shortfalls if one.accuses)


def _listed(opening: str, lines: list[str], most: int) -> str:
    if len(lines) > most + 1:
        lines = [*lines[:most], f"and {len(lines) - most:,} more; `fidelity show` lists them"]
    return "\n".join([opening, *(f"- {inert(line)}" for line in lines)])
