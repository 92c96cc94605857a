"""What was seen when something was run, and how far it can be relied on."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from msgspec import Struct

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
    code: str = ""
    """A hash of all that it depends on, as that was when it was collected."""
    stale: bool = False
    record: str | None = None
    """Its id in the ledger, if an earlier run collected it."""

    @property
    def outcome(self) -> Outcome:
        """What it counts for now."""
        counts = not self.stale and self.provenance is Provenance.OBSERVED
        return self.observation.outcome if counts else Outcome.INCONCLUSIVE


NOT_RUNTIME = frozenset({"code_grep", "git_diff"})
"""These can fail a deliverable, and cannot lift its ceiling."""
TESTS = "test_result"


def proof_of(evidence: Sequence[Evidence], required: int) -> Proof:
    """`required` is how many checks the deliverable must pass."""
    settled = [one for one in evidence if one.outcome in (Outcome.PASSED, Outcome.FAILED)]
    own = [one for one in settled if one.purpose is not Purpose.LIMITATION]
    tests = [one.observation for one in own if one.type == TESTS]
    passed = [one for one in settled if one.outcome is Outcome.PASSED]
    running = [one.purpose for one in passed if one.type not in NOT_RUNTIME]
    failed = [one.purpose for one in own if one.outcome is Outcome.FAILED]
    optional_tests = [
        o.observation for o in own if o.type == TESTS and o.purpose is Purpose.OPTIONAL
    ]
    return Proof(
        checks_passed=sum(one in own and one.type not in (*NOT_RUNTIME, TESTS) for one in passed),
        required_checks_failed=failed.count(Purpose.REQUIRED),
        required_checks_unsettled=required - sum(one.purpose is Purpose.REQUIRED for one in own),
        optional_checks_failed=failed.count(Purpose.OPTIONAL),
        tests_passed=sum(seen.tests_passed for seen in tests),
        tests_failed=sum(seen.tests_failed for seen in tests if seen not in optional_tests),
        limitation_proved=Purpose.LIMITATION in running,
    )
