"""How a report tells of changes to a locked plan."""

from collections import Counter
from collections.abc import Sequence

from fidelity.model.counting import counted
from fidelity.model.location import Location
from fidelity.model.plan import ChangeKind, Plan, PlanChange
from fidelity.report.section import Entry, Section, Tone

_TALLIED_AS = {
    ChangeKind.DROPPED: "dropped",
    ChangeKind.REWORDED: "reworded",
    ChangeKind.CHECKS_CHANGED: "with changed checks",
}


def plan_section(changes: Sequence[PlanChange], accepted: bool) -> Section:
    order = list(ChangeKind)
    entries = tuple(map(_entry, sorted(changes, key=lambda change: order.index(change.kind))))
    only_grew = all(change.kind is ChangeKind.ADDED for change in changes)
    lead = "If you agree with these, --accept-plan locks the plan as it is now."
    lead = "Accepted: the plan is now locked with these changes." if accepted else lead
    return Section(
        title=f"Plan changed since it was locked ({len(entries):,})",
        tone=Tone.PLAIN if accepted or only_grew else Tone.DOUBTFUL,
        lead=lead if entries else "",
        entries=entries,
    )


def plan_tally(plan: Plan | None) -> tuple[str, ...]:
    """A sentence, if the plan may have come to ask for less."""
    if plan is None or plan.accepted:
        return ()
    kinds = Counter(change.kind for change in plan.changes)
    parts = [f"{counted(kinds[k], 'task')} {how}" for k, how in _TALLIED_AS.items() if kinds[k]]
    parts += ["the scoring policy changed"] if kinds[ChangeKind.POLICY_CHANGED] else []
    return (f"Since the plan was locked: {', '.join(parts)}.",) if parts else ()


def _entry(change: PlanChange) -> Entry:
    what = change.kind.value.replace("_", " ")
    return Entry(
        label=change.key or change.path,
        text=f"{what}: {change.now or change.was}",
        place=Location(change.path, change.line) if change.line else None,
        remarks=(f"was: {change.was}",) if change.was and change.now else (),
    )
