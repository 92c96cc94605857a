"""What either database gives back for a query."""

from typing import Any, NamedTuple

from fidelity.model.errors import CannotRunError

ONLY_READ = "Write one SELECT that only reads."


class Rows(NamedTuple):
    number: int
    """Counted up to one more than the limit."""
    column: str
    value: Any
    """In the first column of the first row."""


class Missing(NamedTuple):
    """A table or column that the query names is not there."""

    message: str


def too_slow(seconds: float) -> CannotRunError:
    problem = f"the query did not finish in {seconds:g} s"
    return CannotRunError(problem, "Narrow it, see what holds a lock, or raise `timeout`.")
