"""What `fidelity check` does once its arguments are parsed."""

import os
import time
from pathlib import Path

from fidelity.check import run
from fidelity.check.request import Request
from fidelity.cli.destination import Destination, plans_of
from fidelity.cli.exits import Status, report_error
from fidelity.cli.progress import ProgressLine
from fidelity.cli.streams import write_stderr
from fidelity.model.errors import BriefError, FidelityError, ProjectError
from fidelity.model.scorecard import Reading, refutes_a_claim
from fidelity.report import Format


def request_of(
    project: Path, specs: tuple[Path, ...], brief: str | None, since: str | None
) -> Request:
    if not os.path.isdir(project):  # noqa: PTH112 (Path.is_dir raises on an overlong name)
        if os.path.lexists(project):
            remedy = "PATH is the project's folder. To name a task list, use --spec FILE."
            raise ProjectError("not a folder", remedy, path=str(project))
        raise ProjectError("no such folder", "Give the project's folder.", path=str(project))
    # Python keeps the bytes of an argument that it could not decode as lone surrogates.
    if any("\ud800" <= character <= "\udfff" for character in brief or ""):
        raise BriefError(
            "the text of --brief is not valid in this locale's encoding",
            "Use a UTF-8 locale, or save the text as UTF-8 and name the file with --spec.",
        )
    found = tuple(_locate(spec, project) for spec in specs)
    return Request(project=project, specs=found, brief_text=brief, since=since)


def _locate(spec: Path, project: Path) -> Path:
    places = list(dict.fromkeys([spec, project / spec]))
    for place in places:
        if os.path.lexists(place):
            return place
    tried = " and ".join(str(place.absolute()) for place in places)
    raise BriefError("no such file", f"Looked for {tried}.", path=str(spec))


def check_once(request: Request, destination: Destination) -> Status:
    reading = _read(request)
    destination.deliver(reading, request)
    return _status_of(reading)


def keep_checking(request: Request, destination: Destination) -> Status:
    """Check now and after each change, until interrupted or nobody reads the reports."""
    from fidelity.check.watch import Watch

    watch = Watch(request, destination.writes_to)
    while True:
        try:
            reading = _read(request)
        except FidelityError as error:
            destination.clear_screen()
            report_error(error, as_json=destination.format is Format.JSON)
            watch.follow([request.project / error.path] if error.path else [])
        else:
            destination.clear_screen()
            if not destination.deliver(reading, request):
                return _status_of(reading)
            watch.follow(request.project / plan for plan in plans_of(reading))
        write_stderr(f"Checked at {time.strftime('%H:%M:%S')}. Watching; Ctrl-C stops.\n")
        watch.wait()


def _read(request: Request) -> Reading:
    with ProgressLine() as progress:
        return run.check(request, progress)


def _status_of(reading: Reading) -> Status:
    return Status.FINDING if refutes_a_claim(reading) else Status.NOTHING_FOUND
