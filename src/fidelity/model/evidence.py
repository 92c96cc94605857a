"""What was seen when something was run, and how far it can be relied on."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

from msgspec import Struct

from fidelity.model.checks import CHECK_TYPES, Check
from fidelity.model.grading import Proof


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"
    """It ran, and shows nothing either way."""
    NOT_RUN = "not_run"


class Provenance(StrEnum):
    OBSERVED = "observed"
    REPORTED = "reported"


class Purpose(StrEnum):
    REQUIRED = "required"
    OPTIONAL = "optional"
    LIMITATION = "limitation"
    TESTS = "tests"
    """The project's own tests, which no check has to ask for."""


class KnockOut(StrEnum):
    """Whether a task's tests failed once its code was blanked."""

    NOTICED = "noticed"
    UNNOTICED = "unnoticed"
    UNDECIDED = "undecided"
    NOT_POSSIBLE = "not_possible"


class Observation(Struct, frozen=True):
    outcome: Outcome
    summary: str
    """One line, in lower case, that says what was seen or why nothing was."""
    remedy: str = ""
    data: dict[str, Any] = {}
    """What was seen, as JSON."""
    tests_passed: int = 0
    tests_failed: int = 0


class Evidence(Struct, frozen=True, kw_only=True):
    """One observation, as it bears on one deliverable."""

    type: str
    purpose: Purpose
    check: str
    """A hash of what was asked for."""
    observation: Observation
    provenance: Provenance = Provenance.OBSERVED
    collected: str = ""
    files: tuple[str, ...] = ()
    """For tests, the files whose code they ran."""
    test_files: tuple[str, ...] = ()
    setting: str = ""
    """For tests, a hash of what all of them depend on."""
    code: str = ""
    """A hash of all that it depends on, as that was when it was collected."""
    stale: bool = False
    record: str | None = None
    """Its id in the ledger, if an earlier run collected it."""

    @property
    def knock_out(self) -> KnockOut | None:
        """None if none was asked for."""
        return next((it for it in KnockOut if it == self.observation.data.get("knock_out")), None)

    @property
    def missed_a_knock_out(self) -> bool:
        return self.knock_out is KnockOut.UNNOTICED

    @property
    def outcome(self) -> Outcome:
        """What it counts for now."""
        counts = not self.stale and self.provenance is Provenance.OBSERVED
        return self.observation.outcome if counts else Outcome.INCONCLUSIVE


NOT_RUNTIME = frozenset(name for name, kind in CHECK_TYPES.items() if not kind.is_runtime)
"""These can fail a deliverable, and cannot lift its ceiling."""
TESTS = "test_result"


def type_of(check: Check) -> str:
    return str(check.__struct_config__.tag)


def proof_of(evidence: Sequence[Evidence], required: int) -> Proof:
    """`required` is how many checks the deliverable must pass."""
    settled = [one for one in evidence if one.outcome in (Outcome.PASSED, Outcome.FAILED)]
    passed = [one for one in settled if one.outcome is Outcome.PASSED]
    failed = [one.purpose for one in settled if one.outcome is Outcome.FAILED]
    running = [one for one in passed if one.type not in NOT_RUNTIME]
    checks = [one for one in running if one.purpose is not Purpose.LIMITATION]
    found = [one.observation for one in settled if one.purpose is Purpose.TESTS]
    return Proof(
        checks_passed=sum(one.type != TESTS for one in checks),
        required_checks_failed=failed.count(Purpose.REQUIRED),
        required_checks_unsettled=required - sum(e.purpose is Purpose.REQUIRED for e in settled),
        optional_checks_failed=failed.count(Purpose.OPTIONAL),
        # A check that names tests may name the same ones, which must not outvote a failure twice.
        tests_passed=sum(seen.tests_passed for seen in found)
        if found
        else sum(one.observation.tests_passed for one in checks),
        tests_failed=sum(seen.tests_failed for seen in found),
        limitation_proved=len(running) > len(checks),
    )


Earlier = Mapping[tuple[str, str], Sequence[Evidence]]
"""What the ledger holds from earlier runs, by a task's file and key as the ledger spells them."""
