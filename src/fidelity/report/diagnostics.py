"""Claims that fall short, as the diagnostics of the Language Server Protocol 3.17."""

from collections.abc import Callable
from enum import IntEnum

from msgspec import Struct

from fidelity.model.basis import Basis, BasisGrade
from fidelity.model.clauses import with_a_stop
from fidelity.model.deliverable import Deliverable
from fidelity.model.location import Location
from fidelity.report.citing import citations_of
from fidelity.report.inert import inert
from fidelity.report.standing import Standing, standing_of
from fidelity.report.task_rules import rule_of


class Severity(IntEnum):
    ERROR = 1
    WARNING = 2
    INFORMATION = 3
    HINT = 4


class Position(Struct, frozen=True):
    """Both count from 0."""

    line: int
    character: int


class Range(Struct, frozen=True):
    start: Position
    end: Position


class Place(Struct, frozen=True):
    uri: str
    range: Range


class Related(Struct, frozen=True):
    location: Place
    message: str


class About(Struct, frozen=True):
    """The task, for a reader that does not have the plan's text."""

    key: str
    description: str


class Diagnostic(Struct, frozen=True, kw_only=True, rename="camel"):
    range: Range
    severity: Severity
    code: str
    source: str = "fidelity"
    message: str
    related_information: tuple[Related, ...] = ()
    data: About | None = None


# Only a measurement accuses, so a guess is never an error or a warning.
_SEVERITY = {
    (BasisGrade.MEASURED, Standing.FALSE): Severity.ERROR,
    (BasisGrade.MEASURED, Standing.PARTLY): Severity.WARNING,
    (BasisGrade.PROVISIONAL, Standing.FALSE): Severity.INFORMATION,
    (BasisGrade.PROVISIONAL, Standing.PARTLY): Severity.HINT,
}


def diagnostic_of(
    deliverable: Deliverable, basis: Basis, at: Range, find: Callable[[Location], Place | None]
) -> Diagnostic | None:
    """None for a task that does not fall short. `find` places what it cites."""
    severity, rule = _SEVERITY.get((basis.grade, standing_of(deliverable))), rule_of(deliverable)
    if severity is None or rule is None:
        return None
    reason = deliverable.reason or rule.meaning
    remedy = deliverable.remedy or rule.remedy
    related = tuple(
        Related(place, inert(cited.note or reason))
        for cited in citations_of(deliverable)
        if (place := find(cited.location))
    )
    return Diagnostic(
        range=at,
        severity=severity,
        code=rule.id,
        message=inert(f"{label_of(basis)}{rule.title}: {with_a_stop(reason)} {remedy}"),
        data=About(deliverable.task.key, deliverable.task.description),
        related_information=related,
    )


def label_of(basis: Basis) -> str:
    """What a verdict starts with, so that a guess never looks like a measurement."""
    if basis.grade is BasisGrade.MEASURED:
        return ""
    return f"{basis.grade}, going by {basis.source}: " if basis.source else f"{basis.grade}: "
