"""`fidelity graph`."""

import gc
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fidelity.cli.exits import Status
from fidelity.cli.options import ANY_PATH, format_option, organisation_option, period_options

if TYPE_CHECKING:
    from fidelity.cli.destination import Destination
    from fidelity.insight.graph.entities import Graph


@click.command(short_help="Walk the knowledge graph, or export it.")
@click.argument("entity", required=False)
@click.option("--project", metavar="NAME", help="Only this project's part.")
@period_options
@click.option("--all", "everything", is_flag=True, help="Cut no list short.")
@click.option("--rebuild", is_flag=True, help="First make all that is learned again from the log.")
@organisation_option
@format_option("text", "json", "graphml", "graphrag")
@click.option("--output", type=ANY_PATH, metavar="PATH", help="A file or, for graphrag, a folder.")
def graph(
    *,
    entity: str | None,
    project: str | None,
    since: date | None,
    until: date | None,
    everything: bool,
    rebuild: bool,
    organisation: str | None,
    format_name: str,
    output: Path | None,
) -> Status:
    """Show the links of ENTITY, which is an id or its start. With none, take the whole graph."""
    if format_name == "graphrag" and output is None:
        raise click.UsageError("GraphRAG's tables are several files: give --output FOLDER.")
    if entity and (project or since or until):
        raise click.UsageError("--project, --since and --until are for the whole graph.")
    gc.disable()  # The graph has no cycles of objects, and each collection would walk all of it.
    from fidelity.cli.destination import Destination
    from fidelity.insight.fields import asked
    from fidelity.insight.graph import walking
    from fidelity.insight.memory.episodes import Selection
    from fidelity.ledger.opening import open_store
    from fidelity.ledger.store import Access

    scope = asked({"project": project, "since": since, "until": until}, Selection)
    with closing(open_store(organisation, Access.WRITE)) as store:
        if rebuild:
            walking.ask_to_rebuild(store)
        found = walking.ask_around(store, entity) if entity else walking.whole(store, scope)
    if output and format_name == "graphrag":
        _save_tables(found, output)
    else:
        _give(found, Destination(format_name, output, everything))
    return Status.NOTHING_FOUND


def _give(found: "Graph", to: "Destination") -> None:
    from msgspec import json

    from fidelity.report.graph.as_graphml import as_graphml
    from fidelity.report.graph.as_text import render

    if to.format == "text":
        to.write(render(found, to.view))
    elif to.format == "json":
        to.write(json.format(json.encode(found)).decode() + "\n")  # A graph can be very large.
    else:
        to.write(as_graphml(found).decode())


def _save_tables(found: "Graph", folder: Path) -> None:
    from fidelity.cli.answers import tell
    from fidelity.cli.destination import save
    from fidelity.model.errors import FidelityError
    from fidelity.report.graph.as_graphrag import as_graphrag

    tables = as_graphrag(found)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem, remedy = f"cannot be a folder: {error.strerror}", "Give --output another."
        raise FidelityError(problem, remedy, path=str(folder)) from error
    for name, content in tables.items():
        save(folder / name, content)
    tell(f"Wrote {', '.join(tables)} in {folder}.")
