"""What the stages of one run share."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from fidelity.check.gate import Verdict
from fidelity.evidence.scrubbing import without
from fidelity.ledger.records import ScorecardRecord
from fidelity.model import limits
from fidelity.model.shipping.shipment import Step, StepResult, StepStatus
from fidelity.ship.journal import Journal, Progress
from fidelity.ship.provider import Blueprint, Provider, Survey
from fidelity.ship.request import Person, Proposal, Request
from fidelity.ship.snapshot import Snapshot
from fidelity.ship.subject import Subject
from fidelity.ship.variables import Variables
from fidelity.system.redaction import redact


class Job:
    # Preflight sets these.
    snapshot: Snapshot
    engine: str | None
    blueprint: Blueprint
    provider: Provider
    survey: Survey

    def __init__(
        self, request: Request, subject: Subject, person: Person, scratch: Path, cleanup: ExitStack
    ) -> None:
        self.request, self.subject, self.person = request, subject, person
        self.policy = subject.settings.ship
        self.scratch, self.cleanup = scratch, cleanup
        self.journal = Journal(subject)
        self.progress = Progress()
        self.interrupted: Progress | None = None
        self.verdict = Verdict(tree="")
        self.specs: tuple[Path, ...] = ()
        self.variables = Variables()
        self.proposal: Proposal | None = None
        self.scorecard: ScorecardRecord | None = None
        """The one that checkpoints are added to."""
        self.measured: ScorecardRecord | None = None
        self.booted: bool | None = None
        """Set by the stage that settles it."""
        self.is_over = False
        """It has failed in a way that resuming could not mend."""
        self.hidden: set[str] = set()

    def save(self) -> None:
        self.journal.save(self.progress)

    def hide(self, secrets: Iterable[str]) -> None:
        self.hidden.update(filter(None, secrets))

    def say(self, line: str) -> None:
        self.person.say(self.clean(line))

    def clean(self, text: str) -> str:
        """A file's name may hold bytes that are not UTF-8, which no record can."""
        return redact(without(self.hidden, text)).encode(errors="backslashreplace").decode()

    def cleaned(self, result: StepResult) -> StepResult:
        """The output is cut afterwards, or half a secret could be left."""
        return replace(
            result,
            summary=self.clean(result.summary),
            remedy=self.clean(result.remedy),
            notes=tuple(map(self.clean, result.notes)),
            output=self.clean(result.output)[-limits.REHEARSAL_OUTPUT_CHARACTERS :],
        )


def passed(step: Step, summary: str, notes: Iterable[str] = ()) -> StepResult:
    return StepResult(step=step, status=StepStatus.PASSED, summary=summary, notes=tuple(notes))
