"""Hands a start command to the visitor, and takes back what it saw."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

import fidelity
from fidelity.evidence.causes import last_words
from fidelity.evidence.collectors.browser import chromium_program
from fidelity.model import limits
from fidelity.model.errors import CannotRunError
from fidelity.readiness.rehearsing.plan import Plan, Visit
from fidelity.readiness.rehearsing.shell import Shell
from fidelity.system.ports import free_port

_ISOLATED_PORT = 4310
_LONGEST_TEMPORARY_FOLDER = 50
"""Chromium keeps a socket there, and a socket's path is short."""
_VISITOR = f"{__package__}.visitor"


def choose_port(shell: Shell) -> int:
    return _ISOLATED_PORT if shell.is_isolated else free_port()


def boot(
    shell: Shell,
    line: str,
    folder: Path,
    settings: Mapping[str, str],
    paths: Sequence[str],
    *,
    browses: bool,
) -> Visit:
    """`settings` give the PORT. Raises CannotRunError."""
    plan = Plan(
        command=line,
        folder=str(folder),
        environment=shell.environment(settings),
        port=int(settings["PORT"]),
        paths=tuple(paths),
        is_isolated=shell.is_isolated,
        browses=browses,
        chromium=chromium_program(),
    )
    given, answer = shell.scratch / "plan.json", shell.scratch / "visit.json"
    given.write_bytes(msgspec.json.encode(plan))
    answer.unlink(missing_ok=True)
    own = {"PYTHONPATH": str(Path(fidelity.__file__).parent.parent)}
    if len(str(shell.scratch)) > _LONGEST_TEMPORARY_FOLDER:
        own["TMPDIR"] = "/tmp"
    command = shlex.join(["exec", sys.executable, "-P", "-m", _VISITOR, str(given), str(answer)])
    waits = limits.PROBED_PATHS + 4 * limits.BROWSED_PAGES
    seconds = (2 + limits.REHEARSAL_RESTARTS) * limits.BOOT_SECONDS + waits * limits.PROBE_SECONDS
    finished = shell.offline(command, shell.scratch, own, seconds)
    if not answer.exists():
        raise CannotRunError(f"the app could not be probed: {last_words(finished.output)}")
    return msgspec.json.decode(answer.read_bytes(), type=Visit)
