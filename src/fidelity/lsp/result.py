"""One check of a folder, laid over its files as the editor now shows them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fidelity.lsp.buffers import Buffers
from fidelity.lsp.child import Refusal
from fidelity.lsp.lines import Lines, range_of, rows_above, rows_of_yaml, saved_lines
from fidelity.model.clauses import with_a_stop
from fidelity.model.deliverable import Deliverable
from fidelity.model.location import Location
from fidelity.model.scorecard import Reading, Scorecard
from fidelity.report.diagnostics import Diagnostic, Place, Range, Severity, diagnostic_of
from fidelity.report.inert import inert
from fidelity.system import settings

_PLACED_WARNING = re.compile(r"(?P<skipped>Passed over )?(.+?)(?::(\d+))?: (.+)", re.S)
_BETWEEN_SOURCES = re.compile(", | and ")
_SPEC_SETTING = re.compile(r"\s*spec\s*=")


class _Flaw(NamedTuple):
    """Something wrong with a brief or the settings, rather than with a claim."""

    location: Location
    severity: Severity
    message: str


class Result:
    def __init__(self, root: Path, uri: str, outcome: Reading | Refusal, buffers: Buffers) -> None:
        self.outcome = outcome
        self._root, self._uri, self._buffers = root, uri, buffers
        self._saved: dict[Path, Lines | None] = {}
        self._rows: dict[Path, list[int]] = {}
        self._tasks: dict[Path, list[Deliverable]] = {}
        for one in outcome.deliverables if isinstance(outcome, Scorecard) else ():
            self._tasks.setdefault(root / one.task.source.path, []).append(one)
        self.unplaced: list[str] = []
        """What is wrong, and has no line to stand on."""
        self._flaws = list(self._flaws_found())
        named = [*self._tasks, *(root / flaw.location.path for flaw in self._flaws)]
        if not isinstance(outcome, Refusal | Scorecard):
            named += [root / name for name in _BETWEEN_SOURCES.split(outcome.basis.source or "")]
        self.plans = {file: lines for file in named if (lines := self._lines(file))}
        """The files that it speaks of, as they were saved."""

    def depends_on(self, file: Path) -> bool:
        return file in self._saved

    def uri_of(self, file: Path) -> str:
        """As the client spells it, which may be through a link."""
        if buffer := self._buffers.get(file):
            return buffer.uri
        if not file.is_relative_to(self._root):
            return file.as_uri()
        return f"{self._uri.removesuffix('/')}/{quote(os.fsencode(file.relative_to(self._root)))}"

    def diagnostics(self, file: Path) -> Iterator[Diagnostic]:
        for flaw in self._flaws:
            if self._root / flaw.location.path == file and (place := self.near(flaw.location)):
                code = "settings" if flaw.location.path == settings.FILE else "brief"
                message = inert(flaw.message)
                yield Diagnostic(
                    range=place.range, severity=flaw.severity, code=code, message=message
                )
        if isinstance(self.outcome, Scorecard):
            for task, at in self._placed_tasks(file):
                if found := diagnostic_of(task, self.outcome.basis, at, self.near):
                    yield found

    def tasks_at(self, file: Path, row: int) -> list[tuple[Deliverable, Range]]:
        """Those on the row, or on the nearest row that it is indented under."""
        buffer = self._buffers.get(file)
        placed = self._placed_tasks(file)
        rows = {at.start.line for _, at in placed}
        above = rows_above(buffer.lines if buffer else self.plans.get(file, ()), row)
        nearest = next(filter(rows.__contains__, above), None)
        return [(task, at) for task, at in placed if at.start.line == nearest]

    def near(self, location: Location) -> Place | None:
        """If its line has been edited, the place where that was."""
        file = self._root / location.path
        if not (saved := self._lines(file)):
            return None
        row = min(max(location.line, 1), len(saved)) - 1
        now = self._buffers.row_now(file, saved, row)
        return Place(self.uri_of(file), self._range(file, saved, row if now is None else now))

    def _placed_tasks(self, file: Path) -> list[tuple[Deliverable, Range]]:
        """A task whose line has been edited is left out: its verdict was of other words."""
        if not (saved := self.plans.get(file)):
            return []
        if file not in self._rows:
            is_yaml = file.suffix.lower() in (".yaml", ".yml", ".json")
            self._rows[file] = rows_of_yaml(saved) if is_yaml else [*range(len(saved))]
        rows, placed = self._rows[file], []
        for task in self._tasks.get(file, ()):
            line = task.task.source.line
            now = self._buffers.row_now(file, saved, rows[line - 1]) if line <= len(rows) else None
            if now is not None:
                placed.append((task, self._range(file, saved, now)))
        return placed

    def _range(self, file: Path, saved: Lines, row: int) -> Range:
        lines = buffer.lines if (buffer := self._buffers.get(file)) else saved
        return range_of(lines, min(row, len(lines) - 1), self._buffers.units)

    def _lines(self, file: Path) -> Lines | None:
        if file not in self._saved:
            self._saved[file] = saved_lines(file)
        return self._saved[file]

    def _flaws_found(self) -> Iterator[_Flaw]:
        if isinstance(self.outcome, Refusal):
            yield from self._flaws_behind(self.outcome)
            return
        for warning in self.outcome.warnings:
            found = _PLACED_WARNING.fullmatch(warning)
            if found and self._lines(self._root / found[2]):
                said = f"Passed over as a brief: {found[4]}" if found["skipped"] else found[4]
                yield _Flaw(Location(found[2], int(found[3] or 1)), Severity.WARNING, said)
            else:
                self.unplaced.append(warning)

    def _flaws_behind(self, refusal: Refusal) -> Iterator[_Flaw]:
        said = f"{with_a_stop(refusal.problem)} {refusal.remedy}".strip()
        if self._lines(self._root / refusal.path):
            yield _Flaw(Location(refusal.path, refusal.line or 1), Severity.ERROR, said)
            return
        said = f"{refusal.path}: {said}" if refusal.path else said
        # A brief that is not there is a fault of the setting that names it.
        lines = self._lines(self._root / settings.FILE) or ()
        setting = next((n for n, line in enumerate(lines, 1) if _SPEC_SETTING.match(line)), None)
        if setting and refusal.path and any(Path(refusal.path).name in line for line in lines):
            yield _Flaw(Location(settings.FILE, setting), Severity.ERROR, said)
        else:
            self.unplaced.append(said)
