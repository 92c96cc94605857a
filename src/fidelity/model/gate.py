"""The rule by which a scorecard opens the gate."""

from enum import StrEnum

from msgspec import Struct

from fidelity.model.basis import BasisGrade
from fidelity.model.checks import Percent
from fidelity.model.counting import agreeing

_NAMED = 5
_NEEDS = "`fidelity show --task KEY` says what a task still needs."


class GateLimits(Struct, frozen=True, forbid_unknown_fields=True):
    approval_over: Percent = 30.0
    block_over: Percent = 50.0


class Why(StrEnum):
    NO_SCORECARD = "no_scorecard"
    LEDGER = "ledger"
    WITHHELD = "withheld"
    NOTHING_CHECKED = "nothing_checked"
    REFUTED = "refuted"
    GAP = "gap"
    PLAN_CHANGED = "plan_changed"
    NOT_AUDITED = "not_audited"
    CRITICAL = "critical"
    UNKNOWN = "unknown"
    READINESS = "readiness"
    BOOT_CHANCE = "boot_chance"


class Objection(Struct, frozen=True):
    kind: Why
    problem: str
    remedy: str
    approvable: bool = False
    """A person's recorded approval sets it aside."""


class Facts(Struct, frozen=True, kw_only=True):
    source: str
    basis: BasisGrade
    basis_note: str
    judged: int
    """Claims that the code or some evidence bears on."""
    false_claims: tuple[str, ...]
    loosened: int
    """Changes to the locked plan, other than new tasks, that nobody has accepted."""
    gap: float
    refuted: float
    limits: GateLimits
    awaits_a_run: bool = True
    """Whether `--run` could add any evidence."""


def objections_to(facts: Facts) -> list[Objection]:
    if facts.basis is BasisGrade.WITHHELD:
        return [Objection(Why.WITHHELD, "The basis is WITHHELD.", facts.basis_note)]
    if not facts.judged:
        problem = f"No claim in {facts.source} was confirmed or refuted, so nothing was checked."
        remedy = f"Tick what is done. {_NEEDS}"
        if facts.awaits_a_run:
            remedy = "Tick what is done. `fidelity check --run` says what each task still needs."
        return [Objection(Why.NOTHING_CHECKED, problem, remedy)]
    found = [
        Objection(Why.REFUTED, f"A claim is refuted: {claim}.", "Mend it, or take it back.")
        for claim in facts.false_claims[:_NAMED]
    ]
    if more := len(facts.false_claims[_NAMED:]):
        found.append(
            Objection(
                Why.REFUTED,
                f"So {agreeing(more, 'is', 'are')} {more:,} more.",
                "`fidelity show` lists them.",
            )
        )
    if facts.loosened:
        problem = f"{facts.source} or the policy has changed since it was locked."
        remedy = "`fidelity show` says how. A person can approve that: `fidelity gate --approve`."
        found.append(Objection(Why.PLAN_CHANGED, problem, remedy, approvable=True))
    gap = f"The gap is {facts.gap:g}, of which {facts.refuted:g} is refuted"
    narrow = "Narrow it with evidence: `fidelity check --run`."
    if not facts.awaits_a_run:
        narrow = f"Narrow it with tests or checks. {_NEEDS}"
    if facts.refuted >= facts.gap:
        narrow = "Mend what is refuted, or take it back."
    if facts.gap > facts.limits.block_over:
        problem = f"{gap}; over {facts.limits.block_over:g}, nothing passes."
        found.append(Objection(Why.GAP, problem, narrow))
    elif facts.gap > facts.limits.approval_over:
        problem = f"{gap}; over {facts.limits.approval_over:g}, a person must approve."
        remedy = f"{narrow} Or approve it: `fidelity gate --approve`."
        found.append(Objection(Why.GAP, problem, remedy, approvable=True))
    return found
