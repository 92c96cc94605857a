"""A run of fixes, for people."""

from collections.abc import Iterator, Sequence

from fidelity.model.counting import counted
from fidelity.model.readiness.audit import AppAudit
from fidelity.model.readiness.fixing import UNPROVED, Attempt, FixRun, Outcome, Proof
from fidelity.model.readiness.rehearsal import Rehearsal
from fidelity.report.document import Document, Part
from fidelity.report.readiness import audit
from fidelity.report.readiness.audit import filled
from fidelity.report.section import Entry, Layout, Section, Tone


def document_of(run: FixRun, *, everything: bool) -> Document:
    kept = [one for one in run.attempts if one.outcome is Outcome.VERIFIED]
    named = [app.path for app in run.after.apps] + [one.app for one in run.attempts]
    named += [one.app for one in run.left_open]
    parts = (_part(run, path) for path in dict.fromkeys(named))
    return Document(
        action="fix",
        project=run.after.project,
        headline=_headline(run, kept),
        tone=Tone.GOOD if run.after.is_ready and not _is_unproved(run) else Tone.DOUBTFUL,
        parts=tuple(parts),
        diff="".join(f"# {one.rule}\n{one.diff}" for one in kept) * (run.is_dry or everything),
        closing=filled(
            audit.not_audited(run.after),
            audit.warnings_in((*run.warnings, *run.after.warnings)),
            _next_steps(run, kept),
        ),
    )


def _headline(run: FixRun, kept: Sequence[Attempt]) -> str:
    state = audit.headline(run.after) if run.after.apps else ""
    fixes = counted(len(kept), "fix", "fixes")
    if not kept:
        return f"Nothing was changed. {state}".strip()
    if run.is_dry:
        return f"Dry run: {fixes} would be tried. If all hold: {state[:1].lower()}{state[1:]}"
    doubt = f" ({UNPROVED}: see the warnings)" if _is_unproved(run) else ""
    return f"Kept {fixes}, in {counted(len(run.changed), 'file')}{doubt}. {state}".strip()


def _is_unproved(run: FixRun) -> bool:
    return any(warning.startswith(UNPROVED) for warning in run.warnings)


def _part(run: FixRun, path: str) -> Part:
    before, after = run.before.app(path), run.after.app(path)
    attempts = [one for one in run.attempts if one.app == path]
    kept = [one for one in attempts if one.outcome is Outcome.VERIFIED]
    undone = [one for one in attempts if one.outcome in (Outcome.REVERTED, Outcome.UNVERIFIED)]
    proof = next((one for one in run.proofs if one.before.app == path), None)
    left = (
        Entry(label=_label(one.rule), text=_said(one.rule, one.reason), remarks=_some(one.remedy))
        for one in run.left_open
        if one.app == path
    )
    return Part(
        heading=audit.heading_of(after) if after else "Claimed tasks",
        summary=_scores(before, after) if before and after else f"{len(kept)} delivered",
        tone=Tone.GOOD if after and after.is_ready(run.after.min_score) else Tone.DOUBTFUL,
        pressing=filled(
            Section(
                title="To be tried" if run.is_dry else "Kept",
                tone=Tone.GOOD,
                entries=tuple(map(_kept, kept)),
            ),
            Section(title="Not kept", tone=Tone.BAD, entries=tuple(map(_undone, undone))),
            Section(title="Left for a person", tone=Tone.DOUBTFUL, entries=tuple(left)),
            Section(title="Proof", entries=tuple(_proved(proof))) if proof else None,
        ),
    )


def _scores(before: AppAudit, after: AppAudit) -> str:
    change = "" if before.score == after.score else f"{before.score} to "
    return f"score {change}{audit.scored(after)}"


def _some(*remarks: str) -> tuple[str, ...]:
    return tuple(filter(None, remarks))


def _label(rule: str) -> str:
    return rule.partition(":")[0]


def _said(rule: str, text: str) -> str:
    """A task's key is the project's text, and so is no label."""
    return f"{key}: {text}" if (key := rule.partition(":")[2]) else text


def _kept(attempt: Attempt) -> Entry:
    score = "" if attempt.score is None else f"; score {attempt.score}"
    return Entry(
        label=_label(attempt.rule),
        text=_said(attempt.rule, attempt.terms.summary if attempt.terms else attempt.reason),
        remarks=(", ".join(attempt.files) + score,),
    )


def _undone(attempt: Attempt) -> Entry:
    return Entry(
        label=_label(attempt.rule),
        text=_said(attempt.rule, f"attempt {attempt.number}, {attempt.outcome}: {attempt.reason}"),
        remarks=_some(attempt.claim and f"The agent said: {attempt.claim}"),
    )


def _proved(proof: Proof) -> Iterator[Entry]:
    yield Entry(label="before", text=_rehearsed(proof.before))
    yield Entry(label="after", text=_rehearsed(proof.after), remarks=proof.after.notes)
    if proof.tests:
        yield Entry(label="tests", text=proof.tests)


def _rehearsed(rehearsal: Rehearsal) -> str:
    if failure := rehearsal.failure:
        return f"failed to {failure.stage}: {failure.problem}"
    working = sum(not probe.problem for probe in rehearsal.probes)
    return f"installed and started; {working} of {counted(len(rehearsal.probes), 'probe')} passed"


def _next_steps(run: FixRun, kept: Sequence[Attempt]) -> Section:
    terms = [one.terms for one in kept if one.terms]
    keys = dict.fromkeys(key for one in terms for key in one.env)
    steps = []
    if run.is_dry and kept:
        steps.append(
            "`fidelity fix` runs the app with these, updates lockfiles, and keeps what holds."
        )
    elif kept:
        if any(one.packages for one in terms):
            steps.append("Install the project's packages again: some were added.")
        if keys:
            steps.append(f"Decide what production needs for {', '.join(keys)}.")
        steps.append("Review the changes and commit them. `fidelity fix --undo` takes them back.")
    entries = tuple(Entry(text=step) for step in steps)
    return Section(title="Next", layout=Layout.STEPS, entries=entries)
