"""Security findings per thousand lines: ruff's, those of our own queries, and other scanners'."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from fidelity.check.quality import ruff_scan
from fidelity.check.quality.scope import Scope, embedded_tests
from fidelity.code.facts import Risk
from fidelity.code.risks import LANGUAGES
from fidelity.code.roles import is_test_path
from fidelity.model import limits
from fidelity.model.counting import counted
from fidelity.model.errors import ProjectError
from fidelity.model.finding import Citation
from fidelity.model.location import Location
from fidelity.model.quality import Measure, Measured, NotMeasured


class _Findings:
    def __init__(self) -> None:
        self.notes: dict[Location, tuple[str, str]] = {}
        """The rule and the words for each line, which counts once however many scanners flag it."""
        self.read: set[str] = set()
        self.remarks: list[str] = []

    def add_file(self, path: str, risks: Sequence[Risk], *, whole: bool) -> None:
        # A file with a syntax error may hide findings, so it never counts as clean.
        if whole or risks:
            self.read.add(path)
        for risk in risks:
            note = f"{risk.message} ({risk.rule})"
            self.notes.setdefault(Location(path, risk.line), (risk.rule, note))


def measure(scope: Scope, sarif: Sequence[Path]) -> Measure:
    found = _Findings()
    _add_python(scope, found)
    _add_queries(scope, found)
    for file in sarif:
        _add_report(scope, file, found)
    lines = scope.lines_in(found.read)
    if not lines:
        if found.notes:
            found.remarks.append(
                f"SARIF names no code, only {counted(len(found.notes), 'other finding')}"
            )
        return NotMeasured("; ".join(found.remarks or [scope.nothing_read().reason]))
    summary = f"{counted(len(found.notes), 'finding')} in {counted(lines, 'line')}"
    return Measured(
        value=round(1000 * len(found.notes) / lines, 2),
        unit="findings per 1,000 lines",
        share_read=scope.share(found.read),
        summary="; ".join([summary, *found.remarks]),
        worst=_examples(found),
    )


def _add_python(scope: Scope, found: _Findings) -> None:
    python = {path: facts for path, facts in scope.parsed.items() if facts.language == "python"}
    try:
        for path, scanned in ruff_scan.scan(scope.listing, python).items():
            found.add_file(path, scanned.risks, whole=scanned.whole)
    except ProjectError as error:
        found.remarks.append(f"Python was not scanned: {error.problem}")


def _add_queries(scope: Scope, found: _Findings) -> None:
    for path, facts in scope.parsed.items():
        if facts.language in LANGUAGES:
            tests = embedded_tests(facts) if facts.risks else []
            risks = [risk for risk in facts.risks if not any(risk.line in test for test in tests)]
            found.add_file(path, risks, whole=not facts.syntax_error)


def _add_report(scope: Scope, file: Path, found: _Findings) -> None:
    from fidelity.check.quality.sarif import read_sarif

    imported = read_sarif(file, scope.root, scope.listing.roles.keys() | scope.lines.keys())
    found.read |= imported.read
    for finding in imported.findings:
        if not is_test_path(finding.location.path):
            found.notes.setdefault(finding.location, (finding.note, finding.note))
    if imported.unplaced:
        left_out = counted(imported.unplaced, "finding")
        found.remarks.append(f"{left_out} in {file.name} named no file of the project")


def _examples(found: _Findings) -> tuple[Citation, ...]:
    """One of each rule before a second of any, so that a common rule hides no other."""
    turns: Counter[str] = Counter()
    ranked = []
    for location, (rule, note) in sorted(found.notes.items()):
        turns[rule] += 1
        ranked.append((turns[rule], location, note))
    return tuple(Citation(at, note) for _, at, note in sorted(ranked)[: limits.QUALITY_CITATIONS])
