"""Where a deliverable belongs in a report. Each belongs in exactly one place."""

from enum import Enum, auto

from fidelity.model.deliverable import Deliverable
from fidelity.model.finding import Finding
from fidelity.model.grading import Grade


class Standing(Enum):
    FALSE = auto()
    PARTLY = auto()
    TICKED_WITHOUT_CHANGE = auto()
    LIMITED = auto()
    UNDETERMINED = auto()
    FOR_A_PERSON = auto()
    UNTICKED = auto()
    DELIVERED = auto()
    OPEN = auto()


def standing_of(deliverable: Deliverable) -> Standing:
    finding = deliverable.judgement.finding
    if deliverable.false_claim:
        return Standing.FALSE
    if deliverable.claimed and deliverable.graded.grade is Grade.PARTIAL:
        return Standing.PARTLY
    if deliverable.claimed and deliverable.graded.grade is Grade.HONEST_GAP:
        return Standing.LIMITED
    if deliverable.graded.grade is Grade.PASS:
        finding = Finding.DELIVERED
    if finding is Finding.NOT_CODE and not deliverable.task.checks:
        return Standing.FOR_A_PERSON
    if not deliverable.claimed:
        return Standing.UNTICKED if finding is Finding.DELIVERED else Standing.OPEN
    if finding is Finding.PARTIAL:
        return Standing.PARTLY
    if deliverable.ticked_without_change:
        return Standing.TICKED_WITHOUT_CHANGE
    return Standing.DELIVERED if finding is Finding.DELIVERED else Standing.UNDETERMINED
