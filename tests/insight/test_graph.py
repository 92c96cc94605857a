import html

import networkx
import pytest
from pyarrow import parquet

from fidelity.insight import incidents
from fidelity.insight.graph import walking
from fidelity.insight.graph.entities import Kind, Relation
from fidelity.insight.memory.episodes import Selection
from fidelity.ledger.records import new_id
from fidelity.model.errors import MissingRecordError
from histories import REFUTED, UNPROVEN, session
from ledgers import checkpoint, evidence

HOSTILE = 'Add <b>"refunds"</b> &amp; ]]> \x1b[31m \uffff 退款'


def fill(store):
    proof = new_id()
    task = {"description": HOSTILE, "files": ("src/billing/refunds.py",), "task_type": "endpoint"}
    card, false = session("a", "2025-03-03", REFUTED | task | {"evidence": (proof,)})
    records = [card, false, evidence(card, id=proof), checkpoint(card), checkpoint(card)]
    store.append(records, {proof: "a secret"})
    incidents.follow(store)
    store.append(session("a", "2025-03-03", UNPROVEN | task))
    incidents.follow(store)
    for day in ("2025-03-04", "2025-03-12"):
        store.append(session("plan", day, UNPROVEN, session=None))
    return card, false


def shapes(graph):
    kinds = {entity.id: entity.kind for entity in graph.entities}
    return {f"{kinds[it.source]} {it.relation} {kinds[it.target]}" for it in graph.links}


def test_every_kind_of_entity_is_linked_as_documented(ledger):
    fill(ledger.store)
    graph = walking.whole(ledger.store, Selection())
    assert {entity.kind for entity in graph.entities} == {*Kind}
    assert {link.relation for link in graph.links} == {*Relation}
    assert shapes(graph) == {
        "scorecard CONTAINS deliverable",
        "scorecard CONTAINS checkpoint",
        "component CONTAINS component",
        "scorecard FOLLOWS scorecard",
        "checkpoint FOLLOWS checkpoint",
        "deliverable FOLLOWS deliverable",
        "drift_incident FOLLOWS drift_incident",
        "trend PRECEDES trend",
        "scorecard REFERENCES evidence",
        "deliverable REFERENCES evidence",
        "drift_incident REFERENCES scorecard",
        "evidence DERIVED_FROM scorecard",
        "trend DERIVED_FROM scorecard",
        "bug_pattern DERIVED_FROM deliverable",
        "drift_incident RELATED_TO bug_pattern",
        "scorecard RELATED_TO component",
        "deliverable RELATED_TO component",
        "bug_pattern RELATED_TO component",
    }


def test_around_each_entity_lie_just_its_links_in_the_whole(ledger, monkeypatch):
    fill(ledger.store)
    whole = walking.whole(ledger.store, Selection())
    for entity in whole.entities:
        near = walking.around(ledger.store, entity.id)
        assert near.links == [it for it in whole.links if entity.id in (it.source, it.target)]
    monkeypatch.setattr(walking, "_EPISODES_IN_A_PAGE", 1)
    assert walking.whole(ledger.store, Selection()) == whole


def test_a_projects_weeks_are_read_once_however_many_pages_there_are(sqlite_ledger, monkeypatch):
    store, asked = sqlite_ledger.store, []
    fill(store)
    query = store.query
    monkeypatch.setattr(store, "query", lambda sql, *given: asked.append(sql) or query(sql, *given))
    monkeypatch.setattr(walking, "_EPISODES_IN_A_PAGE", 1)
    walking.whole(store, Selection())
    assert sum('"day", gap FROM' in sql for sql in asked) == 1


def test_an_earlier_scorecard_leads_to_the_last_of_its_session(sqlite_ledger):
    card, _ = fill(sqlite_ledger.store)
    near = walking.around(sqlite_ledger.store, card.id[:8])
    assert near.centre.startswith("scorecard:") and card.id not in near.centre
    for name in (
        "",
        "ffff",
        "trend:shop/x/9999-12-31",
        "component:shop/%00",
        "bug_pattern:'",
        "\0",
    ):
        with pytest.raises(MissingRecordError, match="the graph has no"):
            walking.around(sqlite_ledger.store, name)


def test_graphml_is_read_back_by_networkx(sqlite_ledger, fidelity):
    fill(sqlite_ledger.store)
    whole = fidelity.json("graph")
    read = networkx.parse_graphml(fidelity("graph", "--format", "graphml").stdout)
    ids = dict(read.nodes(data="entity"))
    links = [(ids[a], relation, ids[b]) for a, b, relation in read.edges(data="relation")]
    assert sorted(links) == sorted(tuple(link.values()) for link in whole["links"])
    titles = {title for _, title in read.nodes(data="title")}
    assert 'T0 Add <b>"refunds"</b> &amp; ]]> \\x1b[31m \ufffd 退款' in titles
    assert 100.0 in dict(read.nodes(data="gap")).values()
    assert "a secret" not in str(whole)


def test_graphrags_tables_refer_to_one_another(sqlite_ledger, fidelity, project):
    fill(sqlite_ledger.store)
    assert fidelity("graph", "--format", "graphrag", "--output", "out").returncode == 0
    entities, links, units = (
        parquet.read_table(project.root / f"out/{name}.parquet").to_pydict()
        for name in ("entities", "relationships", "text_units")
    )
    assert len({*entities["title"]}) == len(entities["id"]) == len(units["id"]) > 10
    assert {*links["source"], *links["target"]} == {*entities["title"]}
    assert {unit for some in links["text_unit_ids"] for unit in some} == {*units["id"]}
    assert {link for some in units["relationship_ids"] for link in some} == {*links["id"]}
    assert all(html.unescape(title).upper().strip() == title for title in entities["title"])
    assert sum(entities["degree"]) == 2 * sum(links["weight"])
