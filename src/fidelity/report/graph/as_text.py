"""The graph for a terminal: what it holds, or what lies around one entity."""

from collections import Counter, defaultdict

from fidelity.insight.graph.entities import Entity, Graph
from fidelity.model import limits
from fidelity.model.counting import agreeing, counted
from fidelity.report.ledger.wording import ALTERED
from fidelity.report.page import ASIDE, HEADING, PLACE, Page, span
from fidelity.report.section import Tone
from fidelity.report.view import View

ONLY_THE_NEWEST = f"These are the links of the newest {limits.NEIGHBOURING_EPISODES} sessions only."


def centre_of(graph: Graph) -> Entity:
    return next(entity for entity in graph.entities if entity.id == graph.centre)


def neighbours(graph: Graph) -> dict[str, list[Entity]]:
    """Under headings such as "this CONTAINS checkpoint"."""
    named, groups = {entity.id: entity for entity in graph.entities}, defaultdict(list)
    for link in graph.links:
        is_outward = link.source == graph.centre
        other = named[link.target if is_outward else link.source]
        ends = ("this", other.kind) if is_outward else (other.kind, "this")
        groups[f"{ends[0]} {link.relation} {ends[1]}"].append(other)
    return {
        heading: sorted(some, key=lambda one: (one.time or "", one.title))
        for heading, some in sorted(groups.items())
    }


def render(graph: Graph, view: View) -> str:
    page = Page(view)
    if graph.centre:
        _around(page, graph, None if view.everything else limits.REPORT_LIST_ENTRIES)
    elif graph.entities:
        _contents(page, graph)
    else:
        page.write("", "Nothing is recorded for this. `fidelity check` records a scorecard.")
    return page.finish()


def _contents(page: Page, graph: Graph) -> None:
    page.write("", span(f"Entities: {len(graph.entities):,}. Links: {len(graph.links):,}.", "bold"))
    kinds, relations = [e.kind for e in graph.entities], [link.relation for link in graph.links]
    for names in (kinds, relations):
        page.gap()
        for name, count in Counter(names).most_common():
            page.write(f"  {count:>9,}  ", str(name))
    page.gap()
    how = "`fidelity graph ID` shows an entity's links. --format graphml or graphrag exports it."
    page.write("", span(how, ASIDE))


def _around(page: Page, graph: Graph, most: int | None) -> None:
    centre = centre_of(graph)
    page.write("", span(centre.title, "bold"))
    page.write("", span(centre.id, PLACE), wrap=False)
    page.write("", span(centre.description))
    for heading, some in neighbours(graph).items():
        page.gap()
        page.write("", span(heading, "bold"))
        for one in some[:most]:
            page.write("  ", span(one.title), "  ", span(one.id, PLACE))
        if most and (rest := len(some[most:])):
            them = agreeing(rest, "it", "them")
            page.write("  ", span(f"and {counted(rest, 'other')}; --all lists {them}", ASIDE))
    if graph.more:
        page.gap()
        page.write("", span(ONLY_THE_NEWEST, ASIDE))
    if any(entity.altered for entity in graph.entities):
        page.write("", span(ALTERED, HEADING[Tone.BAD]))
