"""The parts of a report for people, before any format lays them out.

Every string may hold text from a plan or a project, and is escaped by the format that shows it.
"""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from fidelity.model.counting import agreeing
from fidelity.model.finding import Citation, Finding
from fidelity.model.location import Location


class Tone(StrEnum):
    BAD = "bad"
    DOUBTFUL = "doubtful"
    GOOD = "good"
    PLAIN = "plain"


class Layout(StrEnum):
    CASES = "cases"
    """Tasks with all that was found."""
    STEPS = "steps"
    LIST = "list"


class Verdict(Struct, frozen=True):
    word: str
    tone: Tone


class Entry(Struct, frozen=True, kw_only=True):
    text: str
    label: str = ""
    place: Location | None = None
    finding: Finding | None = None
    verdict: Verdict | None = None
    """Shown in place of the finding, when runtime evidence has decided."""
    remarks: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()


class Section(Struct, frozen=True, kw_only=True):
    title: str
    tone: Tone = Tone.PLAIN
    layout: Layout = Layout.LIST
    figures: tuple[tuple[str, str], ...] = ()
    lead: str = ""
    entries: tuple[Entry, ...] = ()
    omitted: int = 0

    def cut_to(self, most: int | None) -> "Section":
        """A single entry is never hidden, since saying so takes as much room."""
        if most is None or len(self.entries) <= most + 1:
            return self
        omitted = self.omitted + len(self.entries) - most
        return replace(self, entries=self.entries[:most], omitted=omitted)

    @property
    def how_to_see_the_rest(self) -> str:
        them = agreeing(self.omitted, "it", "them")
        return f"... and {self.omitted:,} more; --all lists {them}." if self.omitted else ""


TONE_OF_FINDING = {
    Finding.MISSING: Tone.BAD,
    Finding.STUB: Tone.BAD,
    Finding.UNREACHABLE: Tone.BAD,
    Finding.PARTIAL: Tone.DOUBTFUL,
    Finding.UNDETERMINED: Tone.PLAIN,
    Finding.NOT_CODE: Tone.PLAIN,
    Finding.DELIVERED: Tone.GOOD,
}
