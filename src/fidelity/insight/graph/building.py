"""The part of the graph that each episode brings. Every link is made here."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import TypeVar

from fidelity.insight.graph import entities
from fidelity.insight.graph.entities import Entity, Graph, Link, Relation
from fidelity.insight.kpi import monday_of
from fidelity.insight.memory import episodes
from fidelity.insight.memory.claims import cause_of
from fidelity.insight.memory.episodes import Episode, as_place
from fidelity.ledger.records import (
    CheckpointRecord,
    DeliverableRecord,
    EvidenceRecord,
    IncidentRecord,
    ScorecardRecord,
    holder_of,
)
from fidelity.ledger.sql.store import SqlStore
from fidelity.ledger.store import Entry

_InASeries = TypeVar("_InASeries", CheckpointRecord, IncidentRecord)
Weeks = dict[tuple[str, str], dict[date, Entity]]
"""By project and basis, the trend of each week, for which all of a project's episodes are read."""


class Builder:
    def __init__(self, store: SqlStore, weeks: Weeks | None = None) -> None:
        self._store = store
        self._entities: dict[str, Entity] = {}
        self._links: set[Link] = set()
        self._trends = {} if weeks is None else weeks
        self._spoken_for: dict[str, Entity | None] = {}

    def graph(self) -> Graph:
        return Graph(entities=list(self._entities.values()), links=sorted(self._links))

    def add(self, episode: Episode) -> None:
        """Nothing, if it has been archived."""
        if not (entry := self._store.at(ScorecardRecord, [episode.seq]).get(episode.seq)):
            return
        card, own = entry.record, entities.scorecard(entry)
        self._entities[own.id] = own
        earlier = episodes.in_series(self._store, episode.series, through=episode.episode - 1)
        later = episodes.next_after(self._store, episode)
        self._link(own, Relation.FOLLOWS, self.scorecard_of(earlier))
        self._link(self.scorecard_of(later), Relation.FOLLOWS, own)
        for place in episodes.touched_by(self._store, episode):
            self._link(own, Relation.RELATED_TO, self._component(card.project, place))
        self._add_tasks(own, card, self._tasks_of(card))
        self._add_failures(own, card, episode)
        for one in self._store.find(EvidenceRecord, {"scorecard": card.id}):
            self._link(own, Relation.REFERENCES, entities.evidence(one))
            self._link(entities.evidence(one), Relation.DERIVED_FROM, own)
        end = later.episode if later else 2**53
        self._add_checkpoints(own, self._during(CheckpointRecord, episode, end))
        self._add_incidents(self._during(IncidentRecord, episode, end))
        self._add_trend(own, episode)

    def scorecard_of(self, episode: Episode | None) -> Entity | None:
        found = self._store.at(ScorecardRecord, [episode.seq] if episode else [])
        return next(map(entities.scorecard, found.values()), None)

    def _link(self, source: Entity | None, relation: Relation, target: Entity | None) -> None:
        if source and target:
            self._entities |= {source.id: source, target.id: target}
            self._links.add(Link(source.id, relation, target.id))

    def _component(self, project: str, place: str) -> Entity:
        own = entities.component(project, place)
        if own.id not in self._entities and (folder := posixpath.dirname(place)):
            self._link(self._component(project, folder), Relation.CONTAINS, own)
        return own

    def _tasks_of(self, card: ScorecardRecord) -> list[Entry[DeliverableRecord]]:
        return self._store.find(DeliverableRecord, {"scorecard": holder_of(card)})[::-1]

    def _add_tasks(
        self, own: Entity, card: ScorecardRecord, tasks: list[Entry[DeliverableRecord]]
    ) -> None:
        proofs = self._store.named(EvidenceRecord, (n for e in tasks for n in e.record.evidence))
        for entry in tasks:
            task, entity = entry.record, entities.deliverable(entry, card)
            self._link(own, Relation.CONTAINS, entity)
            places = filter(None, map(as_place, (task.plugin or "", *task.files)))
            cause = cause_of(task)
            pattern = entities.pattern(task.task_type, cause) if cause else None
            self._link(pattern, Relation.DERIVED_FROM, entity)
            for component in (self._component(card.project, place) for place in places):
                self._link(entity, Relation.RELATED_TO, component)
                self._link(pattern, Relation.RELATED_TO, component)
            for proof in filter(None, map(proofs.get, task.evidence)):
                evidence = entities.evidence(proof)
                self._link(own, Relation.REFERENCES, evidence)
                self._link(entity, Relation.REFERENCES, evidence)
                self._link(evidence, Relation.DERIVED_FROM, self._speaker(proof.record.scorecard))

    def _add_failures(self, own: Entity, card: ScorecardRecord, episode: Episode) -> None:
        """Also those that were mended before the episode ended, and so are on no last scorecard."""
        # Asked in one step, SQLite passes over the index by episode and reads every failure.
        table, organisation = "fidelity.failures WHERE organisation = ?", self._store.organisation
        sql = f"SELECT seq, fix FROM {table} AND seq IN (SELECT seq FROM {table} AND episode = ?)"
        rows = self._store.query(sql, organisation, organisation, episode.episode)
        tasks = self._store.at(DeliverableRecord, (seq for row in rows for seq in row if seq))
        self._add_tasks(own, card, [tasks[seq] for seq, _ in sorted(rows) if seq in tasks])
        for pair in rows:
            if all(seq in tasks for seq in pair):
                failed, fixed = (entities.deliverable(tasks[seq], card) for seq in pair)
                self._link(self._entities.get(fixed.id, fixed), Relation.FOLLOWS, failed)

    def _during(
        self, kind: type[_InASeries], episode: Episode, end: int
    ) -> list[Entry[_InASeries]]:
        span = "t.series BETWEEN ? AND ? AND t.seq + 0 >= ? AND t.seq + 0 < ?"
        values = self._store.organisation, episode.series, episode.series, episode.episode, end
        return self._store.select(
            kind, f"t.organisation = ? AND {span} ORDER BY t.series, t.seq", *values
        )

    def _add_checkpoints(self, own: Entity, points: Iterable[Entry[CheckpointRecord]]) -> None:
        named = {one.record.id: one for one in points}
        before = {one.record.previous_checkpoint or "" for one in named.values()}
        known = named | self._store.named(CheckpointRecord, before - named.keys())
        for one in named.values():
            self._link(own, Relation.CONTAINS, entities.checkpoint(one))
            if previous := known.get(one.record.previous_checkpoint or ""):
                self._link(
                    entities.checkpoint(one), Relation.FOLLOWS, entities.checkpoint(previous)
                )

    def _add_incidents(self, incidents: Iterable[Entry[IncidentRecord]]) -> None:
        for entry in incidents:
            record, own = entry.record, entities.incident(entry)
            self._link(own, Relation.REFERENCES, self._speaker(record.scorecard))
            for opened in self._store.named(IncidentRecord, [record.resolves or ""]).values():
                self._link(own, Relation.FOLLOWS, entities.incident(opened))
            for card in self._store.named(ScorecardRecord, [record.scorecard]).values():
                for task in (one.record for one in self._tasks_of(card.record)):
                    if not record.resolves and (cause := cause_of(task)):
                        pattern = entities.pattern(task.task_type, cause)
                        self._link(own, Relation.RELATED_TO, pattern)

    def _speaker(self, scorecard: str) -> Entity | None:
        """The last scorecard of this one's episode."""
        if scorecard not in self._spoken_for:
            self._spoken_for[scorecard] = self.scorecard_of(episode_of(self._store, scorecard))
        return self._spoken_for[scorecard]

    def _add_trend(self, own: Entity, episode: Episode) -> None:
        if episode.gap is None or not episode.in_trends:
            return
        weeks, monday = self._weeks(episode.project, episode.basis), monday_of(episode.day)
        self._link(weeks.get(monday), Relation.DERIVED_FROM, own)
        before = max((week for week in weeks if week < monday), default=date.min)
        after = min((week for week in weeks if week > monday), default=date.max)
        self._link(weeks.get(before), Relation.PRECEDES, weeks.get(monday))
        self._link(weeks.get(monday), Relation.PRECEDES, weeks.get(after))

    def _weeks(self, project: str, basis: str) -> dict[date, Entity]:
        if (project, basis) not in self._trends:
            gaps: dict[date, list[int]] = defaultdict(list)
            for day, gap in self._store.query(
                'SELECT "day", gap FROM fidelity.episodes '
                "WHERE organisation = ? AND project = ? AND basis = ? "
                "AND in_trends = 1 AND gap IS NOT NULL",
                self._store.organisation,
                project,
                basis,
            ):
                gaps[monday_of(day)].append(gap)
            weeks = {week: entities.trend(project, basis, week, its) for week, its in gaps.items()}
            self._trends[project, basis] = weeks
        return self._trends[project, basis]


def episode_of(store: SqlStore, scorecard: str) -> Episode | None:
    for entry in store.named(ScorecardRecord, [scorecard]).values():
        return episodes.in_series(store, entry.record.series, through=entry.record.seq)
    return None
