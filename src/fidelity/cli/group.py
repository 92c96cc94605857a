"""Finds the command. Each imports its workflow only when it runs, so help is instant."""

import gc
from collections.abc import Sequence
from importlib import import_module

import click

from fidelity import __version__
from fidelity.cli.exits import Status, report_crashes
from fidelity.cli.streams import write_stderr, write_stdout

# A command is the function of its name, in the module of that name or the one before its colon.
_JOBS = {
    "Check the work": "check gate lsp",
    "Watch agents": "setup:init setup:doctor session compare mcp hook hook:statusline",
    "Make it ready for production": "audit fix rehearse rules reliability",
    "Ship it": "ship watch local refit",
    "Read the record": "history:log history:show trends search graph",
    "Learn from it": "learning:predict learning:lessons learning:ceilings learning:rewards",
    "Prove it": "integrity:verify integrity:seal integrity:export compliance",
    "Run it for a team": "service:serve service:keys upkeep:migrate upkeep:archive upkeep:erase",
    "Set up your shell": "completion",
}
_MODULES = {
    entry.rpartition(":")[2]: entry.partition(":")[0]
    for entries in _JOBS.values()
    for entry in entries.split()
}
_PRINTED_BY_CLICK = frozenset({"-h", "--help", "--version"})


class _ByJob(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        column = max(map(len, self.commands))
        for job, entries in _JOBS.items():
            named = (self.commands[entry.rpartition(":")[2]] for entry in entries.split())
            with formatter.section(job):
                formatter.write_dl([(f"{it.name:<{column}}", it.short_help or "") for it in named])


def group_for(arguments: Sequence[str]) -> click.Group:
    """With the command that they name, or else with all."""

    @click.group(
        cls=_ByJob,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        epilog="Start with `fidelity check --spec tasks.md`. `fidelity COMMAND --help` tells more.",
    )
    @click.version_option(__version__, prog_name="fidelity", message="%(prog)s %(version)s")
    def commands() -> None:
        """Check what a coding agent says is done against the code."""

    for name in [name for name in arguments[:1] if name in _MODULES] or _MODULES:
        commands.add_command(getattr(import_module(f"fidelity.cli.{_MODULES[name]}"), name))
    return commands


def run(arguments: Sequence[str]) -> int:
    """Gives the exit status."""
    report_crashes(as_json=False)
    commands = group_for(arguments)
    gc.freeze()
    gc.enable()
    # Left to itself, click would answer Ctrl-C with status 1, which here means a false claim.
    try:
        status: int = commands.main(prog_name="fidelity", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = Status.COULD_NOT_CHECK
    except (click.Abort, KeyboardInterrupt):
        status = Status.INTERRUPTED
    except SystemExit:
        # And so it does when the reader of its help has left, as `head` does.
        if _PRINTED_BY_CLICK.isdisjoint(arguments):
            raise
        status = Status.NOTHING_FOUND
    except OSError as error:
        if _PRINTED_BY_CLICK.isdisjoint(arguments) or not write_stdout(""):
            raise
        write_stderr(f"error: cannot write the answer: {error.strerror}\n")
        status = Status.COULD_NOT_CHECK
    gc.freeze()  # Spares Python a last search of the whole heap for garbage.
    return status
