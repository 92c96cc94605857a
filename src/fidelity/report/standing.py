"""Where a deliverable belongs in a report. Each belongs in exactly one place."""

from enum import Enum, auto

from fidelity.model.deliverable import Deliverable
from fidelity.model.finding import Finding


class Standing(Enum):
    FALSE = auto()
    PARTLY = auto()
    TICKED_WITHOUT_CHANGE = auto()
    UNDETERMINED = auto()
    FOR_A_PERSON = auto()
    UNTICKED = auto()
    DELIVERED = auto()
    OPEN = auto()


def standing_of(deliverable: Deliverable) -> Standing:
    finding = deliverable.judgement.finding
    if deliverable.false_claim:
        return Standing.FALSE
    if finding is Finding.NOT_CODE:
        return Standing.FOR_A_PERSON
    if not deliverable.claimed:
        return Standing.UNTICKED if finding is Finding.DELIVERED else Standing.OPEN
    if finding is Finding.PARTIAL:
        return Standing.PARTLY
    if deliverable.ticked_without_change:
        return Standing.TICKED_WITHOUT_CHANGE
    return Standing.UNDETERMINED if finding is Finding.UNDETERMINED else Standing.DELIVERED
