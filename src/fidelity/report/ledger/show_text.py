"""One scorecard, one of its deliverables, or the difference between two, for a terminal."""

from collections.abc import Sequence

from fidelity.ledger import store
from fidelity.ledger.difference import Difference, TaskChange
from fidelity.ledger.history import SHORT_ID, Kept, KeptTask
from fidelity.ledger.records import (
    CheckpointRecord,
    DeliverableRecord,
    ScorecardRecord,
    StoredDrift,
    is_reported,
    passed_at,
)
from fidelity.model.basis import Basis
from fidelity.model.finding import ABSENT
from fidelity.model.grading import Grade
from fidelity.model.location import Location
from fidelity.report.ledger.deployment import deployment_section
from fidelity.report.ledger.evidence_section import evidence_section
from fidelity.report.ledger.sections import facts, listed, write
from fidelity.report.ledger.wording import (
    ALTERED,
    COMMIT_DIGITS,
    deployment_label,
    local_time,
    score,
    short,
)
from fidelity.report.page import HEADING, Page, basis_label, span
from fidelity.report.plan_section import plan_section
from fidelity.report.section import Entry, Layout, Section, Tone, Verdict
from fidelity.report.sessions.sections import statement_sections
from fidelity.report.tampering_section import tampering_section
from fidelity.report.view import View
from fidelity.report.wording import NAME_OF_FINDING, basis_sentence

_SCORES = ("proposed", "implemented", "deployed", "gap")


def scorecard(card: Kept, view: View) -> str:
    record = card.scorecard.record
    page = _opened(view, [record], intact=card.intact)
    tasks = [entry.record for entry in card.deliverables]
    false = [task for task in tasks if task.proposed and task.grade is Grade.FAIL]
    others = [task for task in tasks if not (task.proposed and task.grade is Grade.FAIL)]
    cases = tuple(map(_case, false))
    write(
        page,
        facts("Recorded", _about(card.scorecard)),
        deployment_section(record, card.sightings),
        *statement_sections(card.statements, None),
        Section(
            title=f"False claims ({len(false):,})",
            tone=Tone.BAD,
            layout=Layout.CASES,
            entries=cases,
        ),
        tampering_section(record.tampering, record.since),
        plan_section(record.plan_changes, record.plan_accepted),
        listed("Other tasks" if false else "Tasks", [_mention(task) for task in others]),
        _drift("Scope drift", record.scope_drift),
        listed("Checkpoints", [_checkpoint(one.record, record) for one in card.checkpoints]),
        listed("Warnings", [Entry(text=warning) for warning in record.warnings]),
        _scores(record),
    )
    if tasks:
        page.gap()
        page.write(
            "", f"`fidelity show {short(record)} --task KEY` shows a task with its evidence."
        )
    return page.finish()


def deliverable(kept: KeptTask, view: View) -> str:
    entry, evidence = kept.deliverable, kept.evidence
    task = entry.record
    page = _opened(view, [kept.scorecard.record], intact=kept.intact)
    figures = (("grade", task.grade), *((name, score(getattr(task, name))) for name in _SCORES))
    about = {
        "details": "; ".join(task.details),
        "to do": task.remedy,
        "needs": " ".join(task.needs),
        "type": task.task_type,
        "plugin": task.plugin,
        "record": f"{task.seq:,}, hash {entry.hash.hex()}",
    }
    write(
        page,
        Section(title="Task", layout=Layout.CASES, entries=(_case(task),)),
        Section(title="Scores", figures=figures),
        facts("Recorded", about),
        *(evidence_section(one, task) for one in evidence),
        Section(title="Evidence", lead="" if evidence else "None."),
    )
    return page.finish()


def difference(found: Difference, view: View) -> str:
    old, new = found.before.scorecard.record, found.after.scorecard.record
    page = _opened(view, [old, new], intact=found.before.intact and found.after.intact)
    moved = {name: _move(score(getattr(old, name)), score(getattr(new, name))) for name in _SCORES}
    moved["band"] = _move(old.band or "-", new.band or "-")
    moved["false claims"] = _move(f"{old.false_claims:,}", f"{new.false_claims:,}")
    moved["plan"] = "the same" if old.plan_hash == new.plan_hash else "changed"
    moved["files"] = "the same" if old.tree == new.tree else "changed"
    changes = listed("Tasks that changed", [_task_change(change) for change in found.tasks])
    write(
        page,
        facts(f"From {short(old)} to {short(new)}", moved),
        changes if found.tasks else Section(title="Tasks", lead="None changed."),
        _drift("New scope drift", found.new_drift),
        _drift("Scope drift that is gone", found.gone_drift),
    )
    return page.finish()


def _opened(view: View, cards: Sequence[ScorecardRecord], *, intact: bool) -> Page:
    page = Page(view)
    if not intact:
        page.write("", span(ALTERED, HEADING[Tone.BAD]))
    for card in cards:
        where = f", {deployment_label(card.deployment)}" if card.deployment else ""
        where += f", a trial of {card.agent}" if card.trial else ""
        when = span(f"{where}, {local_time(card.time)}")
        page.write(
            "", "Scorecard ", span(short(card), "bold"), " of ", span(card.project, "bold"), when
        )
        basis = Basis(card.basis, card.basis_source, card.basis_note)
        page.write(basis_label(card.basis), span(basis_sentence(basis)))
    return page


def _about(entry: store.Entry[ScorecardRecord]) -> dict[str, str | None]:
    card = entry.record
    return {
        "status": card.status,
        "branch": card.branch,
        "commit": card.commit and card.commit[:COMMIT_DIGITS],
        "since": card.since,
        "session": card.session,
        "agent": card.agent,
        "model": card.model,
        "plugin": card.plugin,
        "plan": card.plan_summary,
        "follows": card.previous_scorecard and card.previous_scorecard[:SHORT_ID],
        "record": f"{card.seq:,}, hash {entry.hash.hex()}",
    }


def _scores(card: ScorecardRecord) -> Section:
    title = f"Scores ({card.basis})"
    if card.proposed is None:
        return Section(title=title, lead="None.")
    figures = [(name, score(getattr(card, name))) for name in _SCORES]
    lead = f"Of the gap, {score(card.refuted)} is refuted and {score(card.unproven)} is unproven."
    return Section(title=title, figures=(*figures, ("band", card.band or "-")), lead=lead)


def _case(task: DeliverableRecord) -> Entry:
    place = Location(task.path, task.line)
    return Entry(
        label=task.key,
        text=task.description,
        place=place,
        finding=task.finding,
        verdict=Verdict("fails", Tone.BAD)
        if task.grade is Grade.FAIL and task.finding not in ABSENT
        else None,
        remarks=(task.reason,),
    )


def _mention(task: DeliverableRecord) -> Entry:
    return Entry(label=task.key, text=f"{_standing(task)}: {task.description}")


def _standing(task: DeliverableRecord) -> str:
    grade = task.grade if task.proposed else "not claimed"
    return f"{NAME_OF_FINDING[task.finding]}, {grade}"


def _checkpoint(point: CheckpointRecord, shown: ScorecardRecord) -> Entry:
    """A branch's checks share their checkpoints, so a gate may have judged other files."""
    shares = {"claimed": point.claimed_completion, "verified": point.verified_completion}
    said = ["the agent's word"] if is_reported(point) else []
    said += [] if point.step_number is None else [f"step {point.step_number}"]
    said += [f"{name} {score(share)}" for name, share in shares.items() if share is not None]
    text = (point.verdict or "no verdict") + (f" ({', '.join(said)})" if said else "")
    is_anothers = point.scorecard != shown.id and not (shown.session or shown.deployment)
    whose = f", on scorecard {point.scorecard[:SHORT_ID]}" if is_anothers else ""
    return Entry(label=point.gate_name, text=f"{text}, {local_time(passed_at(point))}{whose}")


def _drift(title: str, drifts: Sequence[StoredDrift]) -> Section:
    entries = [Entry(label=d.kind, text=d.name, place=Location(d.path, d.line)) for d in drifts]
    return listed(title, entries)


def _task_change(change: TaskChange) -> Entry:
    was, now = change.before, change.after
    if not (was and now):
        (task,) = filter(None, (was, now))
        how = "dropped" if was else "added"
        return Entry(label=task.key, text=f"{how} ({_standing(task)}): {task.description}")
    remarks = [f"was: {was.description}"] if "description" in change.fields else []
    remarks += ["its sub-bullets changed"] if "details" in change.fields else []
    remarks += [
        f"{name} {_move(score(getattr(was, name)), score(getattr(now, name)))}"
        for name in _SCORES
        if name in change.fields
    ]
    text = f"{_move(_standing(was), _standing(now))}: {now.description}"
    return Entry(label=now.key, text=text, remarks=("; ".join(remarks),) if remarks else ())


def _move(before: str, after: str) -> str:
    return after if before == after else f"{before} -> {after}"
