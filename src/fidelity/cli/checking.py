"""What `fidelity check` does once its arguments are parsed."""

import os
from pathlib import Path

from fidelity.check import run
from fidelity.check.request import Request
from fidelity.cli.destination import Destination
from fidelity.cli.exits import Status
from fidelity.cli.progress import ProgressLine
from fidelity.model.errors import BriefError, FidelityError, ProjectError
from fidelity.model.scorecard import refutes_a_claim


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
    with ProgressLine() as progress:
        reading = run.check(request, progress)
    destination.deliver(reading, request)
    return Status.FINDING if refutes_a_claim(reading) else Status.NOTHING_FOUND


def keep_checking(request: Request, destination: Destination) -> Status:
    """Check now and after each change, until interrupted or nobody reads the reports."""
    raise FidelityError("--watch is not ready")
