"""Asks the gate before a configured deploy command, which is refused while it is closed."""

from contextlib import closing
from typing import TYPE_CHECKING

from msgspec import Struct

from fidelity.agents.hook_call import HookCall
from fidelity.agents.live.places import root_of
from fidelity.model.errors import FidelityError, LedgerError
from fidelity.system.settings import load_settings

if TYPE_CHECKING:
    from fidelity.check.gate import Verdict


class Passage(Struct, frozen=True):
    command: str
    reasons: tuple[str, ...]
    """Why it is refused; none if it may go ahead."""
    verdict: "Verdict | None" = None


def passage_of(call: HookCall, *, enforce: bool) -> Passage | None:
    """None for a command that is not guarded. Raises SettingsError."""
    if (root := root_of(call.cwd)) is None:
        return None
    rules = load_settings(root).agents
    if not rules.deploy or not (enforce or rules.enforce):
        return None
    from fidelity.agents.deploying import deploy_command_in

    if (command := deploy_command_in(call.command, rules.deploy)) is None:
        return None
    from fidelity.check import gate
    from fidelity.ledger.opening import open_store

    try:
        with closing(open_store()) as store:
            verdict = gate.decide(root, store)
    except FidelityError as error:
        return Passage(command, (f"The gate could not be asked: {error}. {error.remedy}".strip(),))
    reasons = tuple(f"{one.problem} {one.remedy}".strip() for one in verdict.objections)
    return Passage(command, reasons, verdict)


def record(verdict: "Verdict") -> None:
    """As `fidelity gate` does, so that the deploy is known to have been gated."""
    from fidelity.check import gate
    from fidelity.ledger.opening import open_store
    from fidelity.ledger.store import Access

    with closing(open_store(access=Access.WRITE)) as store:
        if problem := gate.record(store, verdict):
            raise LedgerError(problem.removesuffix("."))
