"""Which commands there are, so that none escapes being stressed."""

from collections.abc import Iterable, Iterator

import click

from fidelity.cli.group import group_for

SIZELESS = ("completion", "keys create", "keys token", "rules", "statusline")
"""Nothing that they read can grow."""


def every_command() -> set[str]:
    return set(_below(group_for([])))


def unaccounted(stressed: Iterable[str]) -> set[str]:
    """Those that are neither stressed nor sizeless, and those that are said to be and are gone."""
    return every_command() ^ {*stressed, *SIZELESS}


def _below(group: click.Group) -> Iterator[str]:
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from (f"{name} {below}" for below in _below(command))
        else:
            yield name
