"""How a plan differs from what it was when the ledger locked it."""

from enum import StrEnum

from msgspec import Struct


class ChangeKind(StrEnum):
    DROPPED = "dropped"
    REWORDED = "reworded"
    CHECKS_CHANGED = "checks_changed"
    POLICY_CHANGED = "policy_changed"
    ADDED = "added"


class PlanChange(Struct, frozen=True, kw_only=True):
    kind: ChangeKind
    path: str
    line: int | None = None
    """Where the task stands now."""
    key: str | None = None
    was: str | None = None
    now: str | None = None


class Plan(Struct, frozen=True, kw_only=True):
    hash: str
    """Of the tasks, their checks and the scoring policy; ticks play no part."""
    changes: tuple[PlanChange, ...] = ()
    accepted: bool = False
    """This run locked the plan anew, with these changes."""
