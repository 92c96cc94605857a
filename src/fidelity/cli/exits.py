"""How a command ends: its exit status, and what is said when it could not do its job."""

import os
import sys
from enum import IntEnum
from types import TracebackType
from typing import TYPE_CHECKING

from fidelity.cli.streams import write_stderr, write_stdout

if TYPE_CHECKING:
    from fidelity.model.errors import FidelityError


class Status(IntEnum):
    NOTHING_FOUND = 0
    FINDING = 1
    COULD_NOT_CHECK = 2
    INTERRUPTED = 130


def report_error(error: "FidelityError", *, as_json: bool) -> None:
    from fidelity.report.errors import error_as_json, error_as_text

    write_stderr(error_as_text(error))
    if as_json:
        write_stdout(error_as_json(error), encoding="utf-8")


def stop_tidily_on_signals() -> None:
    """As on Ctrl-C, so that what a run has started is stopped."""
    import signal

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)


def report_crashes(*, as_json: bool) -> None:
    """Make an uncaught exception exit 2, since Python's own status, 1, means a finding."""

    def hook(kind: type[BaseException], crash: BaseException, trace: TracebackType | None) -> None:
        if issubclass(kind, KeyboardInterrupt):  # Before the command began, or after it ended.
            sys.exit(Status.INTERRUPTED)
        try:
            if issubclass(kind, FileNotFoundError) and _is_the_working_folder_gone():
                problem = "the folder that you are in has been deleted"
                remedy = "Change to the project's folder. If it was made again, enter it again."
            else:
                sys.__excepthook__(kind, crash, trace)
                problem = f"Fidelity stopped on an unexpected {kind.__name__}: {crash}"
                remedy = "This is a bug in Fidelity. Please report it with the traceback above."
            from fidelity.model.errors import FidelityError

            report_error(FidelityError(problem, remedy), as_json=as_json)
        finally:
            sys.exit(Status.COULD_NOT_CHECK)

    sys.excepthook = hook


def _is_the_working_folder_gone() -> bool:
    """As when a work tree is removed under a shell. Resolving any relative path then fails."""
    try:
        os.getcwd()  # noqa: PTH109 (pathlib is slow to import)
    except FileNotFoundError:
        return True
    return False
