"""Quality readings, which stand beside the scores and never enter them."""

from msgspec import Struct

from fidelity.model.finding import Citation


class Measured(Struct, frozen=True, kw_only=True):
    value: float
    unit: str
    """Words that follow the value, such as "findings per 1,000 lines"."""
    share_read: float
    """Of the project's code, the share (0 to 1) that this reading covers."""
    summary: str = ""
    worst: tuple[Citation, ...] = ()


class NotMeasured(Struct, frozen=True):
    reason: str


Measure = Measured | NotMeasured


class Quality(Struct, frozen=True, kw_only=True):
    security: Measure
    complexity: Measure
    duplication: Measure
    rework: Measure
