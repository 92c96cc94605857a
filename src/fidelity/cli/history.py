"""`fidelity log` and `fidelity show`."""

from contextlib import closing

import click

from fidelity.cli.exits import Status
from fidelity.cli.options import organisation_option, text_or_json

_LISTED = 20


@click.command(short_help="List the recorded scorecards.")
@click.option("--project", metavar="NAME", help="Only this project's.")
@click.option("--branch", metavar="NAME", help="Only this branch's.")
@click.option("--session", metavar="ID", help="Only this session's.")
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1, 10**9),
    metavar="N",
    default=_LISTED,
    help=f"List at most this many; by default, {_LISTED}.",
)
@click.option("--all", "everything", is_flag=True, help="List every one.")
@organisation_option
@text_or_json
def log(
    *, limit: int, everything: bool, organisation: str | None, as_json: bool, **filters: str | None
) -> Status:
    """List the scorecards in the ledger, newest first.

    Exits 1 if one that is listed does not match its hash.
    """
    from fidelity.cli.answers import answer, view
    from fidelity.ledger.opening import open_store
    from fidelity.ledger.records import ScorecardRecord
    from fidelity.model.errors import NoLedgerError
    from fidelity.report.ledger import as_json as to_json
    from fidelity.report.ledger import log_text

    wanted = {name: value for name, value in filters.items() if value is not None}
    try:
        with closing(open_store(organisation)) as store:
            found = store.find(ScorecardRecord, wanted, limit=None if everything else limit + 1)
    except NoLedgerError:
        found = []
    entries = found if everything else found[:limit]
    more = len(found) > len(entries)
    if as_json:
        answer(to_json.listing(entries, more=more))
    elif entries:
        answer(log_text.render(entries, view(), more=more))
    else:
        answer("No scorecard matches.\n" if wanted else "No scorecard yet. Run `fidelity check`.\n")
    return _status(intact=all(entry.intact for entry in entries))


@click.command(short_help="Show a scorecard, one of its tasks, or what changed between two.")
@click.argument("scorecard", default="latest")
@click.argument("later", required=False)
@click.option("--task", metavar="KEY", help="Show this deliverable, with its evidence.")
@click.option("--diff", is_flag=True, help="Show what changed since the scorecard before it.")
@organisation_option
@text_or_json
def show(
    *,
    scorecard: str,
    later: str | None,
    task: str | None,
    diff: bool,
    organisation: str | None,
    as_json: bool,
) -> Status:
    """Show SCORECARD or, given LATER too, what changed between them.

    A scorecard is named by the start of its id, or `latest`, which is the default.
    Exits 1 if what is shown does not match its hash.
    """
    if (later is not None) + (task is not None) + diff > 1:
        raise click.UsageError("Give only one of a second scorecard, --task and --diff.")
    from fidelity.cli.answers import answer, view
    from fidelity.ledger import difference, history
    from fidelity.ledger.opening import open_store
    from fidelity.report.ledger import as_json as to_json
    from fidelity.report.ledger import show_text

    with closing(open_store(organisation)) as store:
        card = history.kept(store, history.scorecard_named(store, scorecard))
        if task is not None:
            shown = history.task_named(store, card, task)
            answer(to_json.deliverable(shown) if as_json else show_text.deliverable(shown, view()))
            return _status(intact=shown.intact)
        if later is None and not diff:
            answer(to_json.scorecard(card) if as_json else show_text.scorecard(card, view()))
            return _status(intact=card.intact)
        other = history.kept(store, history.scorecard_named(store, later or history.before(card)))
    found = difference.between(other, card) if diff else difference.between(card, other)
    answer(to_json.difference(found) if as_json else show_text.difference(found, view()))
    return _status(intact=card.intact and other.intact)


def _status(*, intact: bool) -> Status:
    return Status.NOTHING_FOUND if intact else Status.FINDING


COMMANDS = (log, show)
