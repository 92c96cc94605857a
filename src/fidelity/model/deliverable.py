"""A task together with what was found and what that is worth."""

from msgspec import Struct

from fidelity.model.brief import Task, TaskType
from fidelity.model.finding import Judgement
from fidelity.model.grading import Grade, Graded


class Deliverable(Struct, frozen=True, kw_only=True):
    task: Task
    task_type: TaskType
    judgement: Judgement
    graded: Graded
    plugin: str | None = None
    ticked_without_change: bool = False
    """Its box was ticked since the `--since` revision, and none of its code changed."""

    @property
    def claimed(self) -> bool:
        return self.graded.proposed > 0

    @property
    def false_claim(self) -> bool:
        return self.claimed and self.graded.grade is Grade.FAIL
