"""The KPI, the reliability of fixes, drift incidents, and the organisation's policy."""

from datetime import date
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Response
from msgspec import Struct

from fidelity.insight import daily_metrics
from fidelity.insight.recorded_runs import reliability_in
from fidelity.insight.reliability import Reliability
from fidelity.insight.trends import Grades, Question, Trends, trends
from fidelity.ledger import policy, wire
from fidelity.ledger.records import IncidentRecord, IncidentState, StoredPolicy
from fidelity.model import limits
from fidelity.model.errors import BadRecordError
from fidelity.report.trends.as_csv import as_csv
from fidelity.server import bodies
from fidelity.server.bodies import as_json
from fidelity.server.calls import Admin, Reader
from fidelity.server.routes import finding
from fidelity.server.routes.describing import described, page_of
from fidelity.server.routes.parameters import Cursor, Filter, Limit
from fidelity.server.writing import settings
from fidelity.server.writing.forms import NewSettings

router = APIRouter(prefix=wire.PREFIX, tags=["metrics"])
_OR_CSV: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}


class Rebuilt(Struct, frozen=True):
    scorecards: int


@router.get("/metrics", responses=_OR_CSV)
@described(Trends)
async def get_trends(
    call: Reader,
    project_name: Filter = None,
    basis: Grades | None = None,
    since: date | None = None,
    until: date | None = None,
    format: Literal["json", "csv"] = "json",
) -> Response:
    """What `fidelity trends` shows."""
    if since and until and since > until:
        raise BadRecordError("`since` is after `until`")
    question = Question(project=project_name, basis=basis, since=since, until=until)
    found = await call.run(partial(trends, question=question))
    if format == "csv":
        return Response(as_csv(found), media_type="text/csv; header=present")
    return as_json(found)


@router.post("/metrics/rebuild")
@described(Rebuilt)
async def rebuild_metrics(call: Admin) -> Response:
    """Makes the daily metrics again from the log."""
    async with call.service.inspecting:
        return as_json(Rebuilt(await call.run(daily_metrics.rebuild)))


@router.get("/reliability")
@described(Reliability)
async def get_reliability(call: Reader, project_name: Filter = None) -> Response:
    """What `fidelity reliability` shows."""
    return as_json(await call.run(partial(reliability_in, project=project_name)))


@router.get("/incidents")
@described(page_of(IncidentRecord))
async def list_incidents(
    call: Reader,
    project_name: Filter = None,
    series: Filter = None,
    state: IncidentState | None = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Response:
    """A record for each opening, and one for each resolution, which names what it `resolves`."""
    equal = {"project": project_name, "series": series, "state": state}
    return await finding.page(call, IncidentRecord, lambda _: equal, limit, cursor)


@router.get("/settings")
@described(NewSettings)
async def get_settings(call: Reader) -> Response:
    return _shown(await call.run(policy.of_organisation))


@router.put("/settings")
@described(NewSettings, NewSettings)
async def put_settings(call: Admin) -> Response:
    """The change is a record in the ledger."""
    form = bodies.decoded(await bodies.read(call.request, limits.SMALL_REQUEST_BYTES), NewSettings)
    work = partial(settings.change, caller=call.caller, form=form)
    await call.service.write(call.caller.organisation, work)
    return _shown(settings.as_stored(form))


def _shown(stored: StoredPolicy) -> Response:
    return as_json(settings.as_form(stored))
