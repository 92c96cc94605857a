"""Why a report cannot be read."""

from fidelity.model.errors import FidelityError

WRITE_AGAIN = "Let the tests finish, and have them write the report again."


class ReportError(FidelityError):
    """A report is unknown, malformed, cut short or too large. It says nothing about the code."""


def malformed(problem: str, line: int | None = None) -> ReportError:
    return ReportError(problem, WRITE_AGAIN, line=line)


def whole_number(text: str | None) -> int | None:
    """An optional count or line; None if it is anything else."""
    return int(text) if text and text.isdecimal() and len(text) < 20 else None
