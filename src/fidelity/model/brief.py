"""What was asked."""

from enum import StrEnum

from msgspec import Struct

from fidelity.model.app import App
from fidelity.model.checks import Check, Limitation
from fidelity.model.location import Location
from fidelity.model.mark import Mark as Mark


class TaskType(StrEnum):
    MIGRATION = "migration"
    ENDPOINT = "endpoint"
    UI = "ui"
    CONFIG = "config"
    TEST = "test"
    DOCS = "docs"
    LOGIC = "logic"
    FULL_STACK = "full-stack"


class Task(Struct, frozen=True, kw_only=True):
    """One deliverable as its brief states it. Code spans keep their backticks."""

    key: str
    description: str
    source: Location
    mark: Mark = Mark.NONE
    details: tuple[str, ...] = ()
    """Its plain sub-bullets, without cross-references to requirements."""
    context: tuple[str, ...] = ()
    """The headings and parent tasks above it, outermost first."""
    stated_score: float | None = None
    optional: bool = False
    task_type: TaskType | None = None
    plugin: str | None = None
    checks: tuple[Check, ...] = ()
    limitation: Limitation | None = None

    @property
    def terms(self) -> object:
        """All that it asks for, to compare with another version of it."""
        return self.description, self.details, self.checks, self.limitation

    @property
    def proposed(self) -> float:
        if self.stated_score is not None:
            return self.stated_score
        return 100.0 if self.mark in (Mark.TICKED, Mark.NONE) else 0.0


class Brief(Struct, frozen=True, kw_only=True):
    source: str
    """Where it came from, in words that fit after "read from"."""
    supplied: bool
    """Whether a person gave it, rather than Fidelity finding it."""
    submitted: bool = False
    """An agent handed it in as its own, so it is no guess, whatever the code holds."""
    tasks: tuple[Task, ...]
    groups: tuple[str, ...] = ()
    """The text of parent tasks, which ask for things too but are not deliverables."""
    warnings: tuple[str, ...] = ()
    app: App | None = None


def key_of_text(text: str) -> str:
    """The key of a task that has none of its own."""
    import hashlib  # Most stops do without it.

    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:8]
