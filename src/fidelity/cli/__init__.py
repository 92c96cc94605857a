"""The command line. Little is imported until it is known which command is wanted."""

import gc
import sys


def main() -> None:
    gc.disable()  # Importing makes no garbage.
    try:
        _answer(sys.argv[1:])
    except KeyboardInterrupt:  # During the imports, before anything else would catch it.
        from fidelity.cli.exits import Status

        sys.exit(Status.INTERRUPTED)


def _answer(arguments: list[str]) -> None:
    if arguments[:1] == ["hook"]:
        from fidelity.cli.hook_event import answer_if_plain

        answer_if_plain(arguments[1:])
    elif arguments[:1] == ["session"]:
        from fidelity.cli import session_answer

        session_answer.answer_if_plain(arguments[1:])
    from fidelity.cli.group import run

    status = run(arguments)
    if arguments[:1] in (["check"], ["session"], ["audit"], ["lsp"]):
        from fidelity.cli.hurrying import exit_at_once

        exit_at_once(status)
    sys.exit(status)


def __getattr__(name: str) -> object:
    """`commands`, the group of them all."""
    if name != "commands":
        raise AttributeError(name)
    from fidelity.cli.group import group_for

    return group_for([])
