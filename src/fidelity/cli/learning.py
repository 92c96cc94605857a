"""`fidelity predict`, `fidelity lessons`, `fidelity ceilings` and `fidelity rewards`."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fidelity.cli.exits import Status
from fidelity.cli.options import (
    ANY_PATH,
    organisation_option,
    scope_options,
    specs_option,
    text_or_json,
)

if TYPE_CHECKING:
    from fidelity.insight.prediction.predicting import Planned
    from fidelity.ledger.store import Store
    from fidelity.report.view import View
    from fidelity.system.settings import Settings

_path = click.argument("path", type=ANY_PATH, default=".")
_specs = specs_option("A task list or YAML brief; by default that of fidelity.toml.")
_brief = click.option("--brief", metavar="TEXT", help="The work, in place of a file.")


@click.command(short_help="Predict a plan's gap, and say whether the agent should work alone.")
@_path
@_specs
@_brief
@scope_options
@organisation_option
@text_or_json
def predict(
    *,
    path: Path,
    specs: tuple[Path, ...],
    brief: str | None,
    scope: dict[str, Any],
    organisation: str | None,
    as_json: bool,
) -> Status:
    """Predict the gap of the plan's open tasks from the record, with the prediction's own error.

    With too little history it says so, and predicts nothing.
    """
    from fidelity.insight.fields import asked
    from fidelity.insight.prediction import predicting
    from fidelity.report.learning import prediction_as_text

    settings, tasks = _to_do(path, specs, brief)
    limit = settings.gate.approval_over if "approval_over" in settings.stated else None
    plan = asked(scope | {"tasks": tasks, "approval_over": limit}, predicting.Plan)
    return _answer(organisation, lambda it: predicting.ask(it, plan), prediction_as_text, as_json)


@click.command(short_help="Show past false claims that are like a plan's tasks.")
@_path
@_specs
@_brief
@organisation_option
@text_or_json
def lessons(
    *,
    path: Path,
    specs: tuple[Path, ...],
    brief: str | None,
    organisation: str | None,
    as_json: bool,
) -> Status:
    """Show what an agent is told when it starts on the plan's open tasks."""
    from fidelity.insight.lessons import lessons_for
    from fidelity.report.search import lessons_as_text

    tasks = [task.description for task in _to_do(path, specs, brief)[1]]
    return _answer(
        organisation,
        lambda store: {"lessons": lessons_for(store, tasks, path.resolve().name)},
        lambda found, view: lessons_as_text(found["lessons"], view),
        as_json,
    )


@click.command(short_help="Show the ceiling learned for each type of task.")
@_path
@organisation_option
@text_or_json
def ceilings(*, path: Path, organisation: str | None, as_json: bool) -> Status:
    """Show, by type of task, how many claims held when tested, and the ceiling that follows."""
    from fidelity.insight.ceilings import ask
    from fidelity.report.learning import ceilings_as_text

    settings = _settings(path)
    usual = settings.scoring.ceiling if "ceiling" in settings.stated else None
    return _answer(organisation, lambda store: ask(store, usual), ceilings_as_text, as_json)


@click.command(short_help="Count successes and failures by agent and type of task.")
@scope_options
@organisation_option
@text_or_json
def rewards(*, scope: dict[str, Any], organisation: str | None, as_json: bool) -> Status:
    """Show the counts by which a bandit can choose an agent or a model for a type of task."""
    from fidelity.insight.fields import asked
    from fidelity.insight.memory.episodes import Selection
    from fidelity.insight.rewards import ask
    from fidelity.report.learning import rewards_as_text

    wanted = asked(scope, Selection)
    return _answer(organisation, lambda store: ask(store, wanted), rewards_as_text, as_json)


def _settings(path: Path) -> "Settings":
    from fidelity.system.files import confirm_folder
    from fidelity.system.settings import load_settings

    confirm_folder(path, option="--spec")
    return load_settings(path)


def _to_do(
    path: Path, specs: tuple[Path, ...], text: str | None
) -> tuple["Settings", list["Planned"]]:
    from fidelity.brief.load import load_brief
    from fidelity.insight.prediction.predicting import still_to_do

    settings = _settings(path)
    specs = specs or (settings.spec if text is None else ())
    return settings, still_to_do(load_brief(path, specs, text))


def _answer(
    organisation: str | None,
    ask: Callable[["Store"], Any],
    as_text: Callable[[Any, "View"], str],
    as_json: bool,
) -> Status:
    from msgspec import to_builtins

    from fidelity.cli.answers import answer, view
    from fidelity.ledger.opening import open_store
    from fidelity.ledger.store import Access

    with closing(open_store(organisation, Access.WRITE)) as store:
        found = ask(store)
    answer(to_builtins(found) if as_json else as_text(found, view()))
    return Status.NOTHING_FOUND
