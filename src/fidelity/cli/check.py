"""`fidelity check`."""

import gc
import sys
from contextlib import nullcontext
from pathlib import Path

import click

from fidelity.cli.exits import Status, report_crashes, report_error, stop_tidily_on_signals
from fidelity.cli.hurrying import import_msgspec_lightly
from fidelity.cli.options import ANY_PATH, organisation_option, output_option, specs_option
from fidelity.cli.streams import is_hosted_ci, is_terminal
from fidelity.report import Format


@click.command(short_help="Say which claimed tasks are really delivered.")
@click.argument("path", type=ANY_PATH, default=".")
@specs_option("A task list or YAML brief, looked for from here, then under PATH.")
@click.option("--brief", metavar="TEXT", help="What was asked for, in place of a file.")
@click.option(
    "--since",
    metavar="REV",
    help="Limit scope drift to what changed since this git revision, "
    "and flag boxes ticked since then with no related change.",
)
@click.option("--run", is_flag=True, help="Run the project's tests and the brief's checks.")
@click.option(
    "--knock-out",
    is_flag=True,
    help="As --run, then blank each task's code in a copy, to see that its tests notice.",
)
@click.option("--fresh", is_flag=True, help="As --run, and reuse no earlier evidence.")
@click.option(
    "--report",
    "reports",
    type=ANY_PATH,
    multiple=True,
    metavar="FILE",
    help="A test or coverage report of this code, made elsewhere. Repeatable.",
)
@click.option(
    "--rules-from",
    metavar="REV",
    help="Take the brief and fidelity.toml from this git revision, and only ticks from the files.",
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
@output_option
@click.option("--sarif", type=ANY_PATH, metavar="FILE", help="Also write SARIF to this file.")
@click.option("--all", "everything", is_flag=True, help="List every task, and cut no list short.")
@click.option("--no-record", is_flag=True, help="Keep this run out of the ledger.")
@click.option("--accept-plan", is_flag=True, help="Lock the plan as it is now, changes and all.")
@click.option("--session", metavar="ID", envvar="FIDELITY_SESSION", help="The session to record.")
@click.option(
    "--agent", metavar="NAME", envvar="FIDELITY_AGENT", help="The agent that did the work."
)
@click.option("--model", metavar="NAME", envvar="FIDELITY_MODEL", help="The model that it ran.")
@organisation_option
def check(
    *,
    path: Path,
    specs: tuple[Path, ...],
    brief: str | None,
    since: str | None,
    run: bool,
    knock_out: bool,
    fresh: bool,
    reports: tuple[Path, ...],
    rules_from: str | None,
    watch: bool,
    format_name: str,
    output: Path | None,
    sarif: Path | None,
    everything: bool,
    no_record: bool,
    accept_plan: bool,
    session: str | None,
    agent: str | None,
    model: str | None,
    organisation: str | None,
) -> Status:
    """Say which claimed tasks are really delivered in the project at PATH (by default, here).

    Nothing in the project is run without --run. Without --spec or --brief, the brief comes
    from fidelity.toml, or else is guessed and the report says so. The result is kept in the ledger.

    \b
    Exit status:
      0  no false claim, or the brief was only a guess
      1  a task claimed in a supplied brief is missing, a stub or unreachable, or fails
      2  the check could not be made
    """
    if accept_plan and (watch or no_record):
        raise click.UsageError("--accept-plan takes one recorded run: no --watch or --no-record.")
    if accept_plan and not (is_terminal(sys.stdin) or is_hosted_ci()):
        raise click.UsageError("--accept-plan is for a person: ask one to run it at a terminal.")
    if rules_from is not None and brief is not None:
        raise click.UsageError("--rules-from takes its brief from git, so it cannot take --brief.")
    if sarif and watch:
        raise click.UsageError("With --watch, use --format sarif in place of --sarif.")
    run = run or knock_out or fresh
    if run:
        stop_tidily_on_signals()
    if not watch:
        # A check builds many objects that live until it ends; scanning them for cycles is waste.
        gc.disable()
    chosen = Format(format_name)
    report_crashes(as_json=chosen is Format.JSON)

    import_msgspec_lightly()
    from fidelity.system.patterns import reuse_patterns

    reuse_patterns()

    from fidelity.check.head_start import HeadStart
    from fidelity.check.request import Recording, Request, When

    recording = Recording(
        when=When.NEVER if no_record else When.ON_CHANGE if watch else When.ALWAYS,
        organisation=organisation,
        session=session or None,
        agent=agent or None,
        model=model or None,
        accept_plan=accept_plan,
    )
    request = Request(
        project=path,
        specs=specs,
        brief_text=brief,
        since=since,
        run=run,
        knock_out=knock_out,
        fresh=fresh,
        reports=reports,
        rules_from=rules_from,
        recording=recording,
    )
    with nullcontext() if watch else HeadStart(request) as head_start:
        from fidelity.cli.checking import check_once, keep_checking
        from fidelity.cli.destination import Destination
        from fidelity.model.errors import FidelityError
        from fidelity.system.files import confirm_folder

        destination = Destination(chosen, output, everything)
        try:
            confirm_folder(path, option="--spec")
            briefs = (*specs, *(path / spec for spec in specs))
            destination.confirm_usable(briefs)
            if watch:
                return keep_checking(request, destination)
            also = None
            if sarif:
                also = Destination(Format.SARIF, sarif, everything=True)
                also.confirm_usable(briefs)
            return check_once(request, destination, also, head_start)
        except FidelityError as error:
            report_error(error, as_json=chosen is Format.JSON)
            return Status.COULD_NOT_CHECK
