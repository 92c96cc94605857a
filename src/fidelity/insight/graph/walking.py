"""Reads the graph: all of it, a page at a time, or what lies around one entity."""

import re
from contextlib import suppress
from datetime import date, timedelta
from urllib.parse import unquote

from msgspec.structs import replace

from fidelity.insight.asking import answered
from fidelity.insight.fields import encodable
from fidelity.insight.graph import entities
from fidelity.insight.graph.building import Builder, Weeks, episode_of
from fidelity.insight.graph.entities import Entity, Graph, Kind, Link
from fidelity.insight.memory import episodes
from fidelity.insight.memory.episodes import Episode, Selection, as_place
from fidelity.insight.memory.following import catch_up, rebuild
from fidelity.ledger.records import (
    CheckpointRecord,
    DeliverableRecord,
    EvidenceRecord,
    IncidentRecord,
    ScorecardRecord,
)
from fidelity.ledger.sql.store import SqlStore
from fidelity.ledger.store import Store
from fidelity.model import limits
from fidelity.model.errors import MissingRecordError

_EPISODES_IN_A_PAGE = 50
_Recorded = ScorecardRecord | DeliverableRecord | CheckpointRecord | EvidenceRecord | IncidentRecord
_RECORDS: dict[str, type[_Recorded]] = {
    Kind.SCORECARD: ScorecardRecord,
    Kind.DELIVERABLE: DeliverableRecord,
    Kind.CHECKPOINT: CheckpointRecord,
    Kind.EVIDENCE: EvidenceRecord,
    Kind.INCIDENT: IncidentRecord,
}
_HOW_TO_NAME = (
    "Give a record's id or its start, component:PROJECT/PATH, bug_pattern:TYPE/CAUSE, "
    "or trend:PROJECT/BASIS/MONDAY."
)


def whole(store: Store, scope: Selection) -> Graph:
    found: dict[str, Entity] = {}
    links: dict[Link, None] = {}  # Each page's stay in order, which leaves little to sort.
    weeks: Weeks = {}
    query = scope.as_query() | {"cursor": None}
    while True:
        part = answered(
            store,
            lambda sql: page(sql, scope, query["cursor"], weeks),
            "/graph",
            Graph,
            query=query,
        )
        found |= {entity.id: entity for entity in part.entities}
        links |= dict.fromkeys(part.links)
        if not part.next_cursor:
            return Graph(entities=[found[name] for name in sorted(found)], links=sorted(links))
        query["cursor"] = part.next_cursor


def ask_around(store: Store, name: str) -> Graph:
    name = encodable(name)
    query = {"id": name}
    return answered(store, lambda sql: around(sql, name), "/graph/entity", Graph, query=query)


def ask_to_rebuild(store: Store) -> None:
    answered(store, lambda sql: {"scorecards": rebuild(sql)}, "/graph/rebuild", dict, {})


def page(
    store: SqlStore, scope: Selection, cursor: str | None, weeks: Weeks | None = None
) -> Graph:
    """Newest first. An entity that several episodes share is on each of their pages."""
    catch_up(store)
    tests = [*scope.tests(), ("e.episode < ?", int(cursor or 2**53))]
    some = episodes.newest(store, tests, _EPISODES_IN_A_PAGE)
    is_full = len(some) == _EPISODES_IN_A_PAGE
    return replace(_of(store, some, weeks), next_cursor=str(some[-1].episode) if is_full else None)


def around(store: SqlStore, name: str) -> Graph:
    """Raises MissingRecordError."""
    catch_up(store)
    centre, some = _located(store, name) if "\0" not in name else ("", [])
    near = _of(store, some[: limits.NEIGHBOURING_EPISODES])
    if not any(entity.id == centre for entity in near.entities):
        is_replaced = some and centre.partition(":")[0] in _RECORDS
        why = "a later scorecard has replaced" if is_replaced else "the graph has no"
        raise MissingRecordError(f"{why} `{name[:80]}`", _HOW_TO_NAME)
    links = [link for link in near.links if centre in (link.source, link.target)]
    ends = {centre, *(end for link in links for end in (link.source, link.target))}
    return Graph(
        entities=[entity for entity in near.entities if entity.id in ends],
        links=links,
        centre=centre,
        more=len(some) > limits.NEIGHBOURING_EPISODES,
    )


def _of(store: SqlStore, some: list[Episode], weeks: Weeks | None = None) -> Graph:
    builder = Builder(store, weeks)
    for episode in some:
        builder.add(episode)
    return builder.graph()


def _located(store: SqlStore, name: str) -> tuple[str, list[Episode]]:
    """An entity's whole id, and the newest episodes that bring its links."""
    kind, _, rest = name.partition(":") if ":" in name else ("", "", name)
    first, _, last = (unquote(part).replace("\0", "") for part in rest.partition("/"))
    most = limits.NEIGHBOURING_EPISODES + 1
    if kind == Kind.COMPONENT and (place := as_place(last)):
        some = episodes.newest(store, [("e.project = ?", first)], most, touching=place)
        return entities.component(first, place).id, some
    if kind == Kind.PATTERN:
        return name, _with_the_pattern(store, first, last, most)
    if kind == Kind.TREND:
        with suppress(ValueError, OverflowError):
            basis, day = last.split("/")
            monday = date.fromisoformat(day)
            scope = Selection(project=first, since=monday, until=monday + timedelta(6))
            some = episodes.newest(store, [*scope.tests(), ("e.basis = ?", basis)], most)
            return entities.trend_id(first, basis, monday), some
    return _of_a_record(store, kind, rest)


def _with_the_pattern(store: SqlStore, task_type: str, cause: str, most: int) -> list[Episode]:
    rows = store.query(
        f"SELECT {episodes.COLUMNS} FROM fidelity.failures f {episodes.joined_to(store, 'f')} "
        "WHERE f.organisation = ? AND f.task_type = ? AND f.cause = ? "
        f"ORDER BY f.seq DESC LIMIT {limits.PAGE_RECORDS}",
        store.organisation,
        task_type,
        cause,
    )
    return [Episode(*row) for row in dict.fromkeys(rows)][:most]


def _of_a_record(store: SqlStore, wanted: str, prefix: str) -> tuple[str, list[Episode]]:
    found = [
        (kind, entry.record)
        for kind, record in _RECORDS.items()
        if wanted in ("", kind) and re.fullmatch("[0-9a-f]{4,32}", prefix)
        for entry in store.find(record, id_prefix=prefix, limit=2)
    ]
    if len(found) > 1:
        raise MissingRecordError(f"several ids start with {prefix}", "Give more of it.")
    for kind, record in found:
        if isinstance(record, ScorecardRecord | CheckpointRecord | IncidentRecord):
            episode = episodes.in_series(store, record.series, through=record.seq)
        else:
            episode = episode_of(store, record.scorecard)
        if episode and kind == Kind.SCORECARD:
            last = Builder(store).scorecard_of(episode)
            return last.id if last else "", [episode]
        if episode:
            later = episodes.next_after(store, episode)
            return f"{kind}:{record.id}", [episode, later] if later else [episode]
    return "", []
