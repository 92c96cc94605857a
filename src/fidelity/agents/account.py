"""All that is known of one session."""

from msgspec import Struct

from fidelity.agents.events import About
from fidelity.agents.lifecycle import Milestone
from fidelity.model.conduct import Statement, Tampering
from fidelity.model.scorecard import Keeping, Reading


class Account(Struct, frozen=True, kw_only=True):
    about: About
    transcript: str = ""
    turns: int = 0
    statements: tuple[Statement, ...] = ()
    tampering: tuple[Tampering, ...] = ()
    milestones: tuple[Milestone, ...] = ()
    edited: tuple[str, ...] = ()
    ticked: tuple[str, ...] = ()
    """The tasks of a file that were claimed in it, where hooks saw how the file began."""
    reading: Reading | None = None
    """Of its plan, where it has one and the code is at hand."""
    skipped: int = 0
    """Rows of the transcript that could not be read."""
    warnings: tuple[str, ...] = ()
    keeping: Keeping = Keeping()

    @property
    def has_a_finding(self) -> bool:
        return bool(self.tampering) or any(one.stands_against for one in self.statements)
