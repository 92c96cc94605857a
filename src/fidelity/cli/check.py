"""`fidelity check`."""

import gc
from pathlib import Path

import click

from fidelity.cli.exits import Status, report_crashes, report_error
from fidelity.report import Format

# Whether a path is usable is left to the workflow, whose errors also come out as JSON.
_ANY_PATH = click.Path(path_type=Path, readable=False)


@click.command(short_help="Say which claimed tasks are really delivered.")
@click.argument("path", type=_ANY_PATH, default=".")
@click.option(
    "--spec",
    "specs",
    type=_ANY_PATH,
    multiple=True,
    metavar="FILE",
    help="A task list or YAML brief, looked for from here, then under PATH. Repeatable.",
)
@click.option("--brief", metavar="TEXT", help="What was asked for, in place of a file.")
@click.option(
    "--since",
    metavar="REV",
    help="Limit scope drift to what changed since this git revision, "
    "and flag boxes ticked since then with no related change.",
)
@click.option("--watch", is_flag=True, help="Check again whenever a file changes.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice([str(name) for name in Format]),
    default=str(Format.TEXT),
    show_default=True,
    help="The form of the report.",
)
@click.option("--output", type=_ANY_PATH, metavar="FILE", help="Write the report to this file.")
@click.option("--all", "everything", is_flag=True, help="List every task, and cut no list short.")
def check(
    *,
    path: Path,
    specs: tuple[Path, ...],
    brief: str | None,
    since: str | None,
    watch: bool,
    format_name: str,
    output: Path | None,
    everything: bool,
) -> Status:
    """Say which claimed tasks are really delivered in the project at PATH (by default, here).

    Nothing in the project is run. Without --spec or --brief, the brief comes from
    fidelity.toml, or else is guessed and the report says so.

    \b
    Exit status:
      0  no false claim, or the brief was only a guess
      1  a task claimed in a supplied brief is missing, a stub or unreachable
      2  the check could not be made
    """
    if not watch:
        # A check builds many objects that live until it ends; scanning them for cycles is waste.
        gc.disable()
    chosen = Format(format_name)
    report_crashes(as_json=chosen is Format.JSON)

    from fidelity.check.request import Request
    from fidelity.cli.checking import check_once, confirm_folder, keep_checking
    from fidelity.cli.destination import Destination
    from fidelity.model.errors import FidelityError

    request = Request(project=path, specs=specs, brief_text=brief, since=since)
    destination = Destination(chosen, output, everything=everything, repeating=watch)
    try:
        confirm_folder(path)
        destination.confirm_usable(request)
        return keep_checking(request, destination) if watch else check_once(request, destination)
    except FidelityError as error:
        report_error(error, as_json=chosen is Format.JSON)
        return Status.COULD_NOT_CHECK
