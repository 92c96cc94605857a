"""An orchestrator's job events, as checkpoints.

Every replica hears every event. Each gives it the same id, made from its bytes, so one is stored.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

import msgspec

from fidelity.ledger.opening import is_an_organisation
from fidelity.ledger.record_base import id_from
from fidelity.ledger.records import CheckpointRecord, Name, Status
from fidelity.ledger.sql.store import SqlStore
from fidelity.model import limits
from fidelity.model.checks import Percent
from fidelity.model.errors import BadRecordError, FidelityError
from fidelity.server import bodies
from fidelity.server.auth.callers import Caller
from fidelity.server.gauges import Gauges
from fidelity.server.problems import log
from fidelity.server.writing import checkpoints, revising
from fidelity.server.writing.committing import Committer
from fidelity.server.writing.forms import NewCheckpoint
from fidelity.server.writing.groups import Stored

Write: TypeAlias = Callable[[str, Callable[[SqlStore], Stored]], Awaitable[Stored]]
_VERDICTS = {"start": "started", "progress": "running", "complete": "completed", "error": "failed"}
_ENDINGS = {"complete": Status.COMPLETED, "error": Status.ABANDONED}
_AT_ONCE = 500
_PAUSE_SECONDS = 1


class Orchestrator:
    def __init__(
        self, committer: Committer, write: Write, organisation: str, gauges: Gauges
    ) -> None:
        self._committer, self._write, self._organisation = committer, write, organisation
        self._outcomes = gauges.jobs
        self._heard: asyncio.Queue[tuple[str, bytes]] = asyncio.Queue()

    def hear(self, event: str, message: bytes) -> None:
        if len(message) > limits.SMALL_REQUEST_BYTES:
            self._drop(f"it is over {limits.SMALL_REQUEST_BYTES:,} bytes")
        elif self._heard.qsize() >= limits.WAITING_APPENDS:
            self._drop("too many are waiting for the ledger")
        else:
            self._heard.put_nowait((event, message))

    async def record(self) -> None:
        """Pub/Sub never repeats itself, so an event waits here while the ledger is away."""
        while True:
            waiting = [await self._heard.get()]
            waiting += [self._heard.get_nowait() for _ in range(min(self._heard.qsize(), _AT_ONCE))]
            while True:
                done = await asyncio.gather(*(self._record(*one) for one in waiting))
                if not (waiting := [one for one, ok in zip(waiting, done, strict=True) if not ok]):
                    break
                await asyncio.sleep(_PAUSE_SECONDS)

    async def _record(self, event: str, message: bytes) -> bool:
        try:
            organisation, form = _read(event, message)
            caller = Caller("orchestrator", organisation or self._organisation, ("report",))
            name = id_from(event, message.decode(errors="replace"))
            stored = await self._committer.commit(checkpoints.batch_of([form], caller, name))
            point = stored.entries[0].record
            if (status := _ENDINGS.get(form.gate_name.split()[-1])) and isinstance(
                point, CheckpointRecord
            ):
                end = partial(revising.end_job, series=point.series, status=status)
                await self._write(caller.organisation, end)
        except BadRecordError as error:
            self._drop(error.problem)
        except FidelityError:
            return False
        except Exception:  # It would otherwise end the listening for good, and unseen.
            self._outcomes.labels("dropped").inc()
            log.exception("An orchestrator's event met a bug.")
        else:
            self._outcomes.labels("stored before" if stored.is_replay else "stored").inc()
        return True

    def _drop(self, why: str) -> None:
        self._outcomes.labels("dropped").inc()
        log.warning("An orchestrator's event was dropped: %r", why)


def _read(channel: str, message: bytes) -> tuple[str | None, NewCheckpoint]:
    """`channel` is the event's name, which a job's id may stand before or after."""
    fields = bodies.decoded(_mended(message), dict[str, Any], takes_nul=True)
    spelled = {name.replace("_", "").lower(): value for name, value in fields.items()}

    def first(*names: str) -> Any:
        return next((spelled[name] for name in names if spelled.get(name) is not None), None)

    parts = channel.split(":")
    if not (event := next((part for part in parts if part in _VERDICTS), None)):
        raise BadRecordError(f"its channel names none of {', '.join(_VERDICTS)}")
    organisation = first("organisation", "organization", "organisationid", "organizationid", "org")
    if organisation is not None and not is_an_organisation(str(organisation)):
        raise BadRecordError("`organisation` is not the name of one")
    session = first("sessionid", "jobid")
    session = next((part for part in parts if part != event), None) if session is None else session
    if session is None:
        raise BadRecordError("it has no `job_id`")
    progress = 100 if event == "complete" else _fitting(first("progress"), Percent)
    form = {
        "session_id": str(session),
        "project_name": _as_name(first("projectname", "project")) or "orchestrator",
        "gate_name": f"job {event}",
        "verdict": _VERDICTS[event],
        "claimed_completion": progress,
        "artifacts": fields,
    } | {name: _as_name(first(name)) for name in ("branch", "agent", "model")}
    try:
        checkpoint = msgspec.convert(form, NewCheckpoint)
    except msgspec.ValidationError as error:
        raise BadRecordError(str(error)) from error
    return None if organisation is None else str(organisation), checkpoint


def _mended(message: bytes) -> bytes:
    """Its sender hears of no refusal, so a number that a record cannot hold is kept as text."""

    def whole(digits: str) -> int | str:
        return number if abs(number := int(digits)) < 2**53 else digits

    with suppress(ValueError, RecursionError):
        return json.dumps(json.loads(message, parse_int=whole, parse_constant=str)).encode()
    return message


def _fitting(value: Any, kind: Any) -> Any:
    """What does not fit its field is left out, and stays in the artifacts."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(value, kind, strict=False)
    return None


def _as_name(value: Any) -> Any:
    return _fitting(str(value) if type(value) is int else value, Name)
