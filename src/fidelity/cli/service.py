"""`fidelity serve` and `fidelity keys`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import click

from fidelity.cli.exits import Status, report_error, stop_tidily_on_signals
from fidelity.cli.options import ANY_PATH, every_option, organisation_option, text_or_json
from fidelity.model import limits

_SCOPES = click.Choice(["read", "report", "observe", "admin"])


@click.command(short_help="Open the dashboard, and keep a team's ledger.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65_535), default=9130, show_default=True)
@click.option(
    "--live-port",
    type=click.IntRange(0, 65_535),
    help="For Socket.IO alone; by default, the port after --port.",
)
@click.option(
    "--rate",
    type=click.IntRange(0),
    default=limits.REQUESTS_A_SECOND,
    show_default=True,
    help="Requests a second for each key or person; 0 for no limit.",
)
@click.option("--demo", is_flag=True, help="Check the bundled examples into a temporary ledger.")
@click.option("--targets", type=ANY_PATH, metavar="FILE", help="Run the health watch on these.")
@every_option
def serve(
    host: str,
    port: int,
    live_port: int | None,
    rate: int,
    demo: bool = False,
    targets: Path | None = None,
    every: float = 30,
) -> Status:
    """Serve the ledger: the dashboard, the API, live events, and Prometheus metrics.

    It uses FIDELITY_DATABASE_URL and FIDELITY_REDIS_URL if they are set, and needs neither.
    """
    from fidelity.cli.answers import tell
    from fidelity.model.errors import FidelityError
    from fidelity.system.extras import needing

    try:
        with needing("server"):
            from fidelity.server import app
        with _demo() if demo else nullcontext():
            app.serve(host, port, live_port, rate, tell, is_demo=demo, targets=targets, every=every)
    except FidelityError as error:
        report_error(error, as_json=False)
        return Status.COULD_NOT_CHECK
    return Status.NOTHING_FOUND


@click.group(short_help="Make, list and revoke the service's keys.")
def keys() -> None:
    """Run these where the service's ledger is, as its owner."""


@keys.command(short_help="Make a key, and show it once.")
@organisation_option
@click.option(
    "--scope",
    "scopes",
    type=_SCOPES,
    multiple=True,
    default=("report", "read"),
    help="Repeatable; by default, report and read. Never give an agent observe.",
)
@click.option("--name", default="", metavar="TEXT", help="Whose it is.")
@text_or_json
def create(
    *, organisation: str | None, scopes: tuple[str, ...], name: str, as_json: bool
) -> Status:
    """Make a key for one organisation. Only its hash is stored."""
    from msgspec import to_builtins

    from fidelity.cli.answers import answer, tell
    from fidelity.ledger.opening import open_database
    from fidelity.ledger.sql import service_keys
    from fidelity.ledger.store import Access

    with closing(open_database(organisation, Access.CREATE)) as database:
        key, secret = service_keys.create(database, [*map(service_keys.Scope, scopes)], name)
    answer({"key": secret, **to_builtins(key)} if as_json else f"{secret}\n")
    if not as_json:
        tell(f"Key {key.id} of {key.organisation}: {', '.join(key.scopes)}. It is not shown again.")
    return Status.NOTHING_FOUND


@keys.command("list", short_help="List an organisation's keys.")
@organisation_option
@text_or_json
def list_keys(*, organisation: str | None, as_json: bool) -> Status:
    """List an organisation's keys, without their secrets."""
    from msgspec import to_builtins

    from fidelity.cli.answers import answer, sentences
    from fidelity.ledger.opening import open_database, organisation_named
    from fidelity.ledger.sql import service_keys
    from fidelity.ledger.store import Access
    from fidelity.model.errors import NoLedgerError

    try:
        with closing(open_database(organisation, Access.READ)) as database:
            found = service_keys.listed(database)
    except NoLedgerError:
        found = []
    lines = [
        f"{k.id} {k.created[:10]} {'revoked' if k.revoked else ','.join(k.scopes)} {k.name}"
        for k in found
    ]
    none = (
        f"The organisation {organisation_named(organisation)} has no key. "
        "Make one with `fidelity keys create`, or name another organisation with --org."
    )
    answer({"keys": to_builtins(found)} if as_json else sentences(*lines or [none]))
    return Status.NOTHING_FOUND


@keys.command(short_help="Revoke a key, at once and for good.")
@click.argument("key_id", metavar="ID")
@organisation_option
@text_or_json
def revoke(*, key_id: str, organisation: str | None, as_json: bool) -> Status:
    """Revoke the key that `fidelity keys list` shows as ID."""
    from fidelity.cli.answers import answer
    from fidelity.ledger.opening import open_database
    from fidelity.ledger.sql import service_keys
    from fidelity.ledger.store import Access

    with closing(open_database(organisation, Access.WRITE)) as database:
        service_keys.revoke(database, key_id)
    answer({"revoked": key_id} if as_json else f"Key {key_id} is revoked.\n")
    return Status.NOTHING_FOUND


@keys.command(short_help="Make a token for a person.")
@click.argument("user")
@organisation_option
@click.option(
    "--scope", "scopes", type=_SCOPES, multiple=True, default=("read",), help="Repeatable."
)
@click.option(
    "--hours",
    type=click.IntRange(1, 24 * 366),
    default=12,
    show_default=True,
    help="How long it lasts. It cannot be revoked, but by changing the secret.",
)
@text_or_json
def token(
    *, user: str, organisation: str | None, scopes: tuple[str, ...], hours: int, as_json: bool
) -> Status:
    """Make a JSON Web Token for USER, by default to read.

    Run it with the service's FIDELITY_JWT_SECRET or, if it has none, its FIDELITY_HOME.
    """
    from fidelity.cli.answers import answer
    from fidelity.ledger.opening import organisation_named
    from fidelity.system.extras import needing

    with needing("server"):
        from fidelity.server.auth import tokens
    name = organisation_named(organisation)
    made = tokens.issue(tokens.own_secret(), user, name, scopes, hours * 3_600)
    answer({"token": made, "organisation": name, "scopes": scopes} if as_json else f"{made}\n")
    return Status.NOTHING_FOUND


@contextmanager
def _demo() -> Iterator[None]:
    from fidelity.cli.answers import tell
    from fidelity.cli.demo import demo_ledger

    stop_tidily_on_signals()
    with demo_ledger(tell):
        yield
