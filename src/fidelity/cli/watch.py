"""`fidelity watch`."""

import json
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fidelity.cli.exits import Status, stop_tidily_on_signals
from fidelity.cli.options import ANY_PATH, every_option, organisation_option, text_or_json
from fidelity.model.errors import LedgerError, NoTargetsError

if TYPE_CHECKING:
    from fidelity.ship.live.watch import Watch

_LONGEST_PAUSE_OF_ONE_LOOK = 5


@click.command(short_help="Watch what was shipped, and keep its deployed score true.")
@click.argument("path", type=ANY_PATH, required=False)
@click.option("--once", is_flag=True, help="Find out how each target is, and end.")
@every_option
@click.option(
    "--targets", "file", type=ANY_PATH, metavar="FILE", help="In place of PATH's fidelity.toml."
)
@organisation_option
@text_or_json
def watch(
    *,
    path: Path | None,
    once: bool,
    every: float,
    file: Path | None,
    organisation: str | None,
    as_json: bool,
) -> Status:
    """Ask the targets of the project at PATH (by default, here) whether they are well.

    An outage lowers the deployed score in the ledger and opens a drift incident, and recovery
    undoes both. One line at the top of fidelity.toml is enough:

    \b
      watch = "https://shop.example.com/health"

    \b
    Exit status, with --once:
      0  every target is up
      1  one is down
      2  one could not be asked or has no deployment, or the ledger could not be used
    """
    from fidelity.ledger.opening import open_store, organisation_named
    from fidelity.ledger.store import Access
    from fidelity.ship.live.targets import read_targets
    from fidelity.ship.live.watch import Watch
    from fidelity.system.checkout import checkout_of
    from fidelity.system.files import confirm_folder
    from fidelity.system.settings import FILE

    stop_tidily_on_signals()
    if path:
        confirm_folder(path, option="--targets")
    organisation_named(organisation)
    root = path or Path()
    identities = checkout_of(root).identities if path or not file else ()
    try:
        targets = read_targets(file or root / FILE)
    except NoTargetsError as error:
        error.remedy = _how_to_watch_what_was_shipped(identities, organisation) or error.remedy
        raise
    watching = Watch(
        targets, identities, lambda named: open_store(named or organisation, Access.WRITE)
    )
    return (_look if once else _keep_looking)(watching, every, as_json=as_json)


def _how_to_watch_what_was_shipped(identities: Sequence[str], organisation: str | None) -> str:
    """Others can write to a ledger, so an address in it is asked only once a person names it."""
    from fidelity.ledger.opening import open_store
    from fidelity.ledger.store import Access
    from fidelity.ship.live.deployments import last_health_address
    from fidelity.ship.live.targets import how_to_watch

    with suppress(LedgerError), closing(open_store(organisation, Access.READ)) as store:
        if address := last_health_address(store, identities):
            return f"{how_to_watch(address)} That is what this project shipped last."
    return ""


def _look(watching: "Watch", every: float, *, as_json: bool) -> Status:
    from fidelity.cli.answers import answer, sentences
    from fidelity.report import watch as told
    from fidelity.ship.live.watch import Health

    seen = watching.look_until_sure(min(every, _LONGEST_PAUSE_OF_ONE_LOOK))
    answer(told.as_json(seen) if as_json else sentences(*told.news_in(seen)))
    healths = {one.health for one in seen.targets}
    if Health.DOWN in healths:
        return Status.FINDING
    is_well = healths == {Health.UP} and not seen.problems
    return Status.NOTHING_FOUND if is_well else Status.COULD_NOT_CHECK


def _keep_looking(watching: "Watch", every: float, *, as_json: bool) -> Status:
    """It says only what is new; in JSON, as one object to a line."""
    from fidelity.cli.answers import answer, sentences
    from fidelity.report import watch as told

    before = None
    while True:
        due = time.monotonic() + every
        seen = watching.look()
        if news := told.news_in(seen, before):
            stamped = (f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {line}" for line in news)
            if not answer(
                f"{json.dumps(told.as_json(seen))}\n" if as_json else sentences(*stamped)
            ):
                return Status.NOTHING_FOUND
        before = seen
        time.sleep(max(0, due - time.monotonic()))
