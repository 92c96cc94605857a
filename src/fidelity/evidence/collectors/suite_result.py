"""The tests of a `test_result` check that names its own command or report."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from fidelity.evidence.causes import last_words, outside_cause, plain
from fidelity.evidence.collectors.scene import Scene
from fidelity.evidence.reports import parse_report, read_report
from fidelity.evidence.suites.base import Case, Results, Status
from fidelity.model.checks import SuiteResult
from fidelity.model.errors import CannotRunError, FidelityError, GitError
from fidelity.model.evidence import Provenance
from fidelity.system import process
from fidelity.system.git import git

# Runners exit 0 when they have skipped every test.
_NONE_RAN = re.compile(
    r"\b[1-9]\d{0,8} (?:skipped|xfailed|ignored|pending)\b|\b0 pass(?:ed|ing)\b|\bRan 0 tests"
    r"|\bRan (\d+) tests? .{0,40}\s+OK \(skipped=\1\)|(?i:\bno tests? (?:to run|found|files))"
)
_SOME_PASSED = re.compile(r"(?m)\b[1-9]\d{0,8} pass|^ok\s(?!.*no tests to run)")


class Collected(NamedTuple):
    results: Results
    provenance: Provenance = Provenance.OBSERVED


def collect(check: SuiteResult, scene: Scene) -> Collected:
    return scene.shared(("tests", check.command, check.report), lambda: _collect(check, scene))


def provenance_of(file: Path) -> Provenance:
    """Of a report that Fidelity did not see being made. Outside CI, anyone may have written it."""
    from_ci = os.environ.get("CI", "").lower() in ("true", "1") and not _is_committed(file)
    return Provenance.OBSERVED if from_ci else Provenance.REPORTED


def _is_committed(file: Path) -> bool:
    """A report in the repository was handed in with the code, not made by running it."""
    try:
        return bool(git(file.absolute().parent, "ls-files", "--", f":(literal){file.name}"))
    except GitError:
        return False


def _collect(check: SuiteResult, scene: Scene) -> Collected:
    file = scene.file(check.report) if check.report else None
    before = _stamp(file)
    finished = _run(check, scene) if check.command else None
    if file is None:
        assert finished
        return Collected(_from_output(shlex.join(check.command), finished))
    if finished and _stamp(file) == before:
        problem = f"the command did not write {check.report}: {last_words(finished.output)}"
        raise CannotRunError(problem, "Run it yourself to see why.")
    try:
        results = read_report(file)
    except FidelityError as error:
        raise CannotRunError(f"{check.report}: {error.problem}", error.remedy) from error
    if not isinstance(results, Results):
        raise CannotRunError(f"{check.report} is a coverage report", "Name a report of tests.")
    return Collected(results, Provenance.OBSERVED if finished else provenance_of(file))


def _run(check: SuiteResult, scene: Scene) -> process.Finished:
    command = scene.command(check.command)
    finished = process.run(command, scene.root, scene.environment, check.timeout)
    if finished.status is None:
        problem = f"`{shlex.join(check.command)}` did not end in {check.timeout:g} s"
        raise CannotRunError(problem, "If it needs longer, raise the check's `timeout`.")
    return finished


def _from_output(command: str, finished: process.Finished) -> Results:
    """A report if it prints one; else the command is the test, and its status the assertion."""
    try:
        results = parse_report(plain(finished.output).encode(), command)
    except FidelityError:
        results = None
    if isinstance(results, Results):
        has_failed = any(case.status is Status.FAILED for case in results.cases)
        if has_failed or not finished.status:
            return results
    if finished.status and (cause := outside_cause(finished.output)):
        raise CannotRunError(f"`{command}` could not do its work: {cause.problem}", cause.remedy)
    status = Status.FAILED if finished.status else Status.PASSED
    output = plain(finished.output)
    if not finished.status and _NONE_RAN.search(output) and not _SOME_PASSED.search(output):
        status = Status.SKIPPED
    message = last_words(finished.output) if finished.status else ""
    return Results(cases=(Case(name=command, status=status, message=message, assertions=1),))


def _stamp(file: Path | None) -> tuple[int, int] | None:
    try:
        status = file and file.stat()
    except OSError:
        return None
    return (status.st_ino, status.st_mtime_ns) if status else None
