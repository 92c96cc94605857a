"""Starts, finds and stops a service's supervisor."""

import os
import socket
import subprocess
import sys
import time
from contextlib import AbstractContextManager, suppress
from enum import StrEnum
from pathlib import Path

import psutil
from msgspec import Struct

import fidelity
from fidelity.evidence.causes import last_words
from fidelity.model import limits
from fidelity.model.errors import FidelityError, ShipError
from fidelity.ship.local.logs import Log
from fidelity.ship.local.release import LocalRelease
from fidelity.ship.local.state import Attempt, Place, Status
from fidelity.ship.trial.environment import of_this_machine
from fidelity.system.locking import locked
from fidelity.system.ports import LOOPBACK

_MODULE = "fidelity.ship.local.supervisor"
_FILE = "supervisor.json"
_POLL_SECONDS = 0.05
_DYING_SECONDS = 5
_SAME_SECONDS = 0.02


class Condition(StrEnum):
    RUNNING = "running"
    STARTING = "starting"
    CRASHED = "crashed"
    EMPTY = "empty"
    """It holds the port, and no deploy has gone live."""
    STOPPED = "stopped"


class _Presence(Struct, frozen=True, kw_only=True):
    pid: int
    started: float
    since_boot: float
    """The same moment. Setting the clock moves one of the two, and systems differ in which."""
    condition: Condition


def own_environment(place: Place) -> dict[str, str]:
    """With which another process finds this Fidelity, and this service."""
    return {
        "FIDELITY_HOME": str(place.folder.parents[1]),
        "PYTHONPATH": str(Path(fidelity.__file__).parent.parent),
    }


def changing(place: Place) -> AbstractContextManager[None]:
    """One command at a time changes a service. The lock outlasts the folder's removal."""
    return locked(place.folder.with_name(f".{place.name}.lock"), 2 * limits.BOOT_SECONDS)


def announce(place: Place, condition: Condition) -> None:
    started = psutil.Process().create_time()
    since_boot = started - psutil.boot_time()
    own = _Presence(pid=os.getpid(), started=started, since_boot=since_boot, condition=condition)
    place.write(_FILE, own)


def condition_of(place: Place) -> Condition:
    found = _supervisor(place)
    return found[1] if found else Condition.STOPPED


def _supervisor(place: Place) -> tuple[psutil.Process, Condition] | None:
    """Its pid may be another's by now."""
    with suppress(psutil.Error, ShipError):
        if said := place.read(_FILE, _Presence):
            process = psutil.Process(said.pid)
            started = process.create_time()
            apart = (started - said.started, started - psutil.boot_time() - said.since_boot)
            is_the_same = min(map(abs, apart)) < _SAME_SECONDS
            if is_the_same and process.cmdline()[-2:] == [_MODULE, place.name]:
                return process, said.condition
    return None


def is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server((LOOPBACK, port)):
        return True
    return False


def port_taken(port: int) -> ShipError:
    remedy = "Stop the program that has it, or set `port` under [ship] and ship again."
    return ShipError("port", f"port {port} of this machine cannot be had", remedy)


def launch(place: Place, port: int) -> None:
    """Unless it is running. It has neither the caller's tokens nor `Process`'s mark."""
    if _supervisor(place):
        return
    # One that is dying has lost its command line a moment before its port.
    deadline = time.monotonic() + _DYING_SECONDS
    while not is_free(port):
        if time.monotonic() > deadline:
            raise port_taken(port)
        time.sleep(_POLL_SECONDS)
    log = place.folder / "supervisor.log"
    with log.open("wb") as output:
        subprocess.run(
            [sys.executable, "-P", "-m", _MODULE, place.name],
            cwd="/",
            env=of_this_machine(for_a_build=False) | own_environment(place),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            check=False,
        )
    deadline = time.monotonic() + limits.BOOT_SECONDS
    while not _supervisor(place):
        time.sleep(_POLL_SECONDS)
        said = log.read_text(errors="replace")
        if (said.endswith("\n") and not _is_held(place)) or time.monotonic() > deadline:
            problem = f"the supervisor of {place.name} did not start: {last_words(said)}"
            raise ShipError("state", problem, output=said)


def _is_held(place: Place) -> bool:
    with suppress(FidelityError), locked(place.folder / "supervisor.lock", 0):
        return False
    return True


def halt(place: Place) -> bool:
    """Whether it was running. The deploys that were under way are left to the caller."""
    if not (found := _supervisor(place)):
        return False
    for end in (found[0].terminate, found[0].kill):
        with suppress(psutil.Error):
            end()
        deadline = time.monotonic() + limits.BOOT_SECONDS
        while _supervisor(place) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
    with locked(place.folder / "supervisor.lock", limits.BOOT_SECONDS):
        (place.folder / _FILE).unlink(missing_ok=True)
    return True


def cancel(place: Place, attempt: Attempt, why: str) -> None:
    with suppress(FidelityError):
        LocalRelease(place, attempt).remove_container()
    Log(place, attempt.id).tell(f"Canceled: {why}")
    place.keep(attempt, Status.CANCELED)
