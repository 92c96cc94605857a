"""`fidelity init` and `fidelity doctor`."""

from pathlib import Path

import click

from fidelity.agents.hosts import known
from fidelity.cli.exits import Status
from fidelity.cli.options import ANY_PATH, text_or_json


@click.command(short_help="Have Fidelity watch this project's coding agents.")
@click.argument("path", type=ANY_PATH, default=".")
@click.option(
    "--agent",
    "agents",
    type=click.Choice(known.names()),
    multiple=True,
    help="Repeat it for several. By default, those that are in use here.",
)
@click.option(
    "--enforce",
    is_flag=True,
    help="Send an agent back over false statements, and refuse deploys while the gate is closed.",
)
@click.option("--run", is_flag=True, help="Let the hooks run tests and checks after a deploy.")
@click.option("--remove", is_flag=True, help="Take out what this command put in.")
@text_or_json
def init(
    *, path: Path, agents: tuple[str, ...], enforce: bool, run: bool, remove: bool, as_json: bool
) -> Status:
    """Write fidelity.toml, and add hooks and the MCP server to each agent's settings in the
    project at PATH (by default, here).

    All else in those files is kept, and they can be committed: without Fidelity, the hooks do
    nothing.
    """
    if remove and (enforce or run):
        raise click.UsageError("--remove takes out everything, so give no --enforce or --run.")
    from msgspec import to_builtins

    from fidelity.agents.hosts import installing
    from fidelity.agents.hosts.entries import Flags
    from fidelity.cli.answers import answer
    from fidelity.report.setup import outcome_as_text
    from fidelity.system.files import confirm_folder

    confirm_folder(path)
    if remove:
        outcome = installing.remove(path, agents)
    else:
        outcome = installing.install(path, agents, Flags(enforce, run))
    answer(to_builtins(outcome) if as_json else outcome_as_text(outcome))
    return Status.NOTHING_FOUND


@click.command(short_help="Say what is set up here, and what is broken.")
@click.argument("path", type=ANY_PATH, default=".")
@text_or_json
def doctor(*, path: Path, as_json: bool) -> Status:
    """Examine the settings, brief, ledger, hooks and MCP server of the project at PATH (by
    default, here). No command from its files is run.

    \b
    Exit status:
      0  all that is set up works
      1  something is broken, and the remedy is given
    """
    from msgspec import to_builtins

    from fidelity.agents.hosts.diagnosis import Health
    from fidelity.agents.hosts.doctor import examine
    from fidelity.cli.answers import answer
    from fidelity.report.setup import diagnoses_as_text
    from fidelity.system.files import confirm_folder

    confirm_folder(path)
    found = examine(path)
    healthy = all(line.status is not Health.BROKEN for line in found)
    fields: dict[str, object] = {"healthy": healthy, "checks": to_builtins(found)}
    answer(fields if as_json else diagnoses_as_text(found))
    return Status.NOTHING_FOUND if healthy else Status.FINDING
