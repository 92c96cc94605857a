"""Commands of click, typer and argparse."""

import re
from collections.abc import Sequence

from fidelity.code.draft import Draft, line_of
from fidelity.code.facts import MODULE, Command, Kind, Trigger
from fidelity.code.languages.python.syntax import Call, dotted

CALLS = frozenset({"add_parser", "set_defaults", "add_typer", "add_command", "command"})

_DJANGO_COMMAND = re.compile(r"(?:^|/)management/commands/([a-z]\w*)\.py$")
_CLICK_SUFFIX = re.compile(r"_(?:command|cmd|group|grp)$")


def read_decorators(draft: Draft, symbol: int, decorators: Sequence[Call]) -> None:
    function = draft.symbols[symbol]
    for decorator in function.decorators:
        receiver, _, name = decorator.rpartition(".")
        if name == "command" or (name == "group" and receiver not in ("", "click")):
            given = next((c.string(0, "name") for c in decorators if c.callee == decorator), None)
            default = _CLICK_SUFFIX.sub("", function.name).lower().replace("_", "-")
            draft.commands.append(Command(given or default, function.line, symbol))
        if receiver == "click" and name in ("command", "group"):
            # It hangs on no group, so only `add_command` or a call can start it.
            function.trigger, function.receiver = Trigger.REFERENCE, ""


def read_calls(draft: Draft, calls: Sequence[Call]) -> None:
    handlers = {
        call.receiver: dotted(call.argument(None, "func", "handler", "run"))
        for call in calls
        if call.name == "set_defaults"
    }
    for call in calls:
        name = handler = None
        if call.name == "add_parser":
            name, handler = call.string(0, "name"), handlers.get(call.target)
        elif call.name in ("add_typer", "add_command"):
            name, handler = call.string(1, "name"), dotted(call.argument(0))
        elif call.name == "command" and call.node.parent and call.node.parent.type == "call":
            name, handler = call.string(0, "name"), dotted(Call(call.node.parent).argument(0))
        if name:
            symbol = draft.symbol_at(call.node.start_byte)
            draft.commands.append(Command(name, line_of(call.node), symbol, handler or ""))
    if match := _DJANGO_COMMAND.search(draft.path):
        for number, found in enumerate(draft.symbols):
            if found.name == "Command" and found.kind is Kind.CLASS and found.parent == MODULE:
                draft.commands.append(Command(match[1], found.line, number))
