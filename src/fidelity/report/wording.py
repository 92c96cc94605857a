"""The sentences that every format shares."""

from collections import Counter

from msgspec.structs import replace

from fidelity.model.basis import Basis, BasisGrade
from fidelity.model.counting import agreeing, counted
from fidelity.model.deliverable import Deliverable
from fidelity.model.evidence import KnockOut
from fidelity.model.finding import Finding
from fidelity.model.grading import CeilingMode, Grade
from fidelity.model.scorecard import Reading, Scorecard
from fidelity.model.scores import Scores
from fidelity.report.standing import Standing, standing_of

NAME_OF_FINDING = {finding: finding.value.replace("_", " ") for finding in Finding}
USUAL_REMEDY = {
    Finding.MISSING: "Build it, or take back the claim.",
    Finding.STUB: "Replace the placeholder with working code, or take back the claim.",
    Finding.UNREACHABLE: "Call or mount it from an entry point, or take back the claim.",
    Finding.PARTIAL: "Build the part that is absent, or narrow the task.",
}
_WORKS = "shown to work"
_TALLIED_AS = {
    Standing.DELIVERED: "delivered",
    Standing.PARTLY: "partly delivered",
    Standing.LIMITED: "with a known limitation",
    Standing.UNDETERMINED: "undetermined",
    Standing.FOR_A_PERSON: "for a person",
}
_KNOCK_OUT_AS = {
    KnockOut.NOTICED: "whose tests notice",
    KnockOut.UNNOTICED: "whose tests do not notice",
    KnockOut.UNDECIDED: "not knocked out",
    KnockOut.NOT_POSSIBLE: "not knocked out",
}


def number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def basis_sentence(basis: Basis) -> str:
    """Follows the basis's grade, and always names its source."""
    if basis.source is None or basis.source in basis.note:
        return basis.note
    return f"Checked against {basis.source}. {basis.note}"


def headline(reading: Reading) -> str:
    if not isinstance(reading, Scorecard):
        return "No verdict."
    claimed = sum(one.claimed for one in reading.deliverables)
    false = sum(one.false_claim for one in reading.deliverables)
    if not claimed:
        return "No task is claimed yet."
    guessed = reading.basis.grade is BasisGrade.PROVISIONAL
    if not false:
        verdict = f"No false claim found in {counted(claimed, 'claimed task')}"
    else:
        verb = "may be" if guessed else agreeing(false, "is", "are")
        verdict = f"{false:,} of {counted(claimed, 'claimed task')} {verb} false"
    return f"{verdict}, going by {reading.basis.source}." if guessed else f"{verdict}."


def tally(card: Scorecard) -> tuple[str, ...]:
    """Accounts for every task that the headline does not."""
    standing = [one for one in card.deliverables if not one.false_claim]
    claimed = Counter(_tallied_as(one) for one in standing if one.claimed)
    unclaimed = [one.judgement.finding for one in standing if not one.claimed]
    sentences = []
    names = (_WORKS, *_TALLIED_AS.values())
    if parts := [f"{claimed[name]:,} {name}" for name in names if claimed[name]]:
        others = "Other claims" if len(standing) < len(card.deliverables) else "Claims"
        sentences.append(f"{others}: {', '.join(parts)}.")
    if unclaimed:
        built = unclaimed.count(Finding.DELIVERED)
        already = f", {built:,} already delivered" if built else ""
        sentences.append(f"Not claimed: {counted(len(unclaimed), 'task')}{already}.")
    return (*sentences, *_knock_outs(card))


def _knock_outs(card: Scorecard) -> tuple[str, ...]:
    """Without this, a knock-out that all tests noticed would leave no trace in the report."""
    results = Counter(
        _KNOCK_OUT_AS[seen.knock_out]
        for one in card.deliverables
        for seen in one.evidence
        if seen.knock_out and not seen.stale
    )
    names = dict.fromkeys(_KNOCK_OUT_AS.values())
    parts = [f"{counted(results[name], 'task')} {name}" for name in names if results[name]]
    return (f"Knock-out: {', '.join(parts)}.",) if parts else ()


def _tallied_as(one: Deliverable) -> str:
    if one.graded.grade is Grade.PASS and one.deciding:
        return _WORKS
    return _TALLIED_AS[standing_of(replace(one, ticked_without_change=False))]


def has_evidence(card: Scorecard) -> bool:
    return card.ran or any(one.evidence for one in card.deliverables)


def _awaits_a_run(card: Scorecard) -> bool:
    needs = (need for one in card.deliverables for need in one.needs)
    return not has_evidence(card) or (not card.ran and any("--run" in need for need in needs))


def gap_explained(scores: Scores, card: Scorecard) -> str:
    policy, claimed = card.policy, sum(one.claimed for one in card.deliverables)
    if not scores.proposed:
        found = counted(scores.counted, "task")
        return f"With no claim to score, these are means over the {found} found in the code."
    left_out = ", leaving out what is for a person" if claimed > scores.counted else ""
    sentences = [f"Means over {counted(scores.counted, 'claimed task')}{left_out}."]
    if scores.refuted:
        refuted = number(scores.refuted)
        sentences.append(f"Of the gap, {refuted} is refuted: the code falls short of the claim.")
    else:
        sentences.append("Nothing is refuted.")
    if scores.unproven > 0:
        held = [one for one in card.deliverables if one.claimed and one.graded.unproven > 0]
        used = sorted({policy.for_type(one.task_type).ceiling for one in held} or {policy.ceiling})
        ceiling = " to ".join(dict.fromkeys(map(number, (used[0], used[-1]))))
        scaled = policy.ceiling_mode is CeilingMode.SCALE
        held_at = f"{ceiling}% of its claim" if scaled else ceiling
        sentences.append(
            f"{'The other' if scores.refuted else 'The gap of'} {number(scores.unproven)} is only "
            f"unproven: until it is seen to work, code stays at the ceiling of {held_at}."
        )
        sentences += ["That is learned for each type of task."] if policy.learned else []
        sentences += ["--run collects that evidence."] if _awaits_a_run(card) else []
    return " ".join(sentences)
