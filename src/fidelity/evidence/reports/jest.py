"""The JSON of `jest --json`, which Vitest's JSON reporter writes too."""

from msgspec import Struct

from fidelity.evidence.reports.failures import line_reached, message_of, outside_tests
from fidelity.evidence.reports.refusal import WRITE_AGAIN
from fidelity.evidence.suites.base import Case, Problem, Results, Status

# The others are pending, skipped, todo, disabled and focused.
_STATUSES = {"passed": Status.PASSED, "failed": Status.FAILED}


class _Location(Struct):
    line: int = 0


class _Test(Struct, rename="camel"):
    title: str
    status: str
    ancestor_titles: list[str] = []
    failure_messages: list[str | None] | None = None
    location: _Location | None = None
    num_passing_asserts: int | None = None
    failing: bool = False
    """Declared with `test.failing`, so passing means that the code is still wrong."""


class _File(Struct, rename="camel"):
    name: str
    assertion_results: list[_Test]
    status: str = ""
    message: str | None = None


class Report(Struct, rename="camel"):
    test_results: list[_File]
    was_interrupted: bool = False


def read(report: Report) -> Results:
    cases = [
        _case(test, file.name) for file in report.test_results for test in file.assertion_results
    ]
    problems = [
        outside_tests(f"{file.name} failed outside any test", _heading(file.message or ""))
        for file in report.test_results
        if file.status == "failed" and all(t.status != "failed" for t in file.assertion_results)
    ]
    if report.was_interrupted:
        problems.append(Problem("the run was interrupted", WRITE_AGAIN))
    return Results(cases=tuple(cases), problems=tuple(problems))


def _heading(message: str) -> str:
    lines = (line for line in message.splitlines() if "Test suite failed to run" not in line)
    return next(filter(str.strip, lines), "")


def _case(test: _Test, path: str) -> Case:
    status = _STATUSES.get(test.status, Status.SKIPPED)
    said = "\n".join(filter(None, test.failure_messages or ())) if status is Status.FAILED else ""
    if test.failing and status is Status.PASSED:
        status = Status.SKIPPED
    elif "at _callCircusHook" in said and "at _callCircusTest" not in said:
        status = Status.BROKEN
    return Case(
        name=" ".join(filter(None, [*test.ancestor_titles, test.title])),
        status=status,
        path=path,
        line=test.location.line if test.location else 0,
        message=message_of(said),
        failed_at=line_reached(said, path),
        # Only Jest's own `expect` is counted, so 0 does not mean that nothing was asserted.
        assertions=test.num_passing_asserts or None,
    )
