"""Where a report goes, and in what form."""

import os
import shutil
import sys
from pathlib import Path

from msgspec import Struct

from fidelity.check.request import Request
from fidelity.cli.streams import is_terminal, takes_escape_codes, write_stdout
from fidelity.model.errors import FidelityError, GitError
from fidelity.model.scorecard import Reading
from fidelity.report import Format
from fidelity.report.render import render
from fidelity.report.view import View
from fidelity.system.git import git

_WIDTH_OF_A_FILE = 100
_WIDEST = 120
_CLEAR_SCREEN = "\x1b[H\x1b[2J"


class Destination(Struct, frozen=True):
    format: Format
    file: Path | None
    everything: bool = False
    repeating: bool = False

    def confirm_usable(self, request: Request) -> None:
        """Refuse before the check, not after it."""
        if self.file is None:
            return
        target = os.path.realpath(self.file)
        if target in map(os.path.realpath, request.specs):
            raise self._unwritable("it is the brief that is being checked")
        if os.path.isdir(target):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
            raise self._unwritable("it is a folder")
        if not os.path.lexists(self.file.parent):
            raise self._unwritable("its folder does not exist")

    def deliver(self, reading: Reading, request: Request) -> None:
        report = render(reading, self.format, self._view(request))
        if self.file is None:
            # Only the terminal report follows the locale; the others are UTF-8 by definition.
            encoding = None if self.format is Format.TEXT else "utf-8"
            if failure := write_stdout(report, encoding=encoding):
                raise FidelityError(f"cannot write the report: {failure.strerror}")
            return
        try:
            self.file.write_text(report, encoding="utf-8", errors="replace")
        except OSError as error:
            raise self._unwritable(error.strerror) from error

    def clear_screen(self) -> None:
        if self.format is Format.TEXT and self.file is None and takes_escape_codes(sys.stdout):
            write_stdout(_CLEAR_SCREEN)

    def _view(self, request: Request) -> View:
        on_screen = self.file is None and is_terminal(sys.stdout)
        columns = shutil.get_terminal_size().columns if on_screen else _WIDTH_OF_A_FILE
        return View(
            everything=self.everything,
            width=min(columns, _WIDEST),
            colour=on_screen and takes_escape_codes(sys.stdout) and not os.environ.get("NO_COLOR"),
            one_line=self.repeating,
            folder_in_repository=(
                _folder_in_repository(request.project) if self.format is Format.SARIF else ""
            ),
        )

    def _unwritable(self, reason: str | None) -> FidelityError:
        problem = f"cannot write the report: {reason}"
        return FidelityError(problem, "Give --output another file.", path=str(self.file))


def _folder_in_repository(project: Path) -> str:
    try:
        return os.fsdecode(git(project, "rev-parse", "--show-prefix")).removesuffix("\n")
    except GitError:
        return ""
