"""What a report for people says, and in what order. Text, Markdown and HTML only lay it out."""

import math
from collections.abc import Iterator

from msgspec import Struct

from fidelity.model import limits
from fidelity.model.basis import BasisGrade
from fidelity.model.counting import agreeing, counted, listed
from fidelity.model.quality import Measure, NotMeasured, Quality
from fidelity.model.scorecard import Coverage, Reading, Scorecard, SkipReason
from fidelity.report import wording
from fidelity.report.plan_section import plan_section, plan_tally
from fidelity.report.section import Entry, Section, Tone
from fidelity.report.standing import Standing, standing_of
from fidelity.report.task_sections import TaskSections
from fidelity.report.wording import number

_EXAMPLES = 3


class Outline(Struct, frozen=True, kw_only=True):
    project: str
    basis_grade: BasisGrade
    basis: str
    headline: str
    tone: Tone
    tally: tuple[str, ...]
    pressing: tuple[Section, ...]
    """False claims first, if there are any, and what to do about them."""
    background: tuple[Section, ...]
    scores: Section | None


def outline_of(reading: Reading, *, everything: bool) -> Outline:
    most = None if everything else limits.REPORT_LIST_ENTRIES
    examples = None if everything else _EXAMPLES
    card = reading if isinstance(reading, Scorecard) else None
    pressing: list[Section] = []
    background: list[Section] = []
    if card:
        tasks = TaskSections(card, everything=everything)
        false_claims, *others = tasks.pressing()
        changed = plan_section(card.plan.changes, card.plan.accepted) if card.plan else None
        pressing += [false_claims, *([changed.cut_to(most)] if changed else []), *others]
        background += [*tasks.others(), _drift(card).cut_to(most)]
    tally = (*wording.tally(card), *plan_tally(card.plan)) if card else ()
    if reading.tampering:
        from fidelity.report.tampering_section import tampering_section, tampering_tally

        pressing.insert(1, tampering_section(reading.tampering, reading.since).cut_to(most))
        tally += (tampering_tally(reading.tampering, reading.since),)
    warnings = tuple(Entry(text=warning) for warning in reading.warnings)
    pressing.append(Section(title="Warnings", tone=Tone.DOUBTFUL, entries=warnings).cut_to(most))
    return Outline(
        project=reading.project,
        basis_grade=reading.basis.grade,
        basis=wording.basis_sentence(reading.basis),
        headline=wording.headline(reading),
        tone=_tone(card) if card else Tone.PLAIN,
        tally=tally,
        pressing=tuple(section for section in pressing if section.entries),
        background=(
            *(section for section in background if section.entries),
            _quality(reading.quality, examples),
            _coverage(reading.coverage, examples),
        ),
        scores=_scores(card) if card else None,
    )


def _tone(card: Scorecard) -> Tone:
    """Good only when a supplied brief has claims, and code confirms all that code could."""
    standings = {standing_of(one) for one in card.deliverables}
    measured = card.basis.grade is BasisGrade.MEASURED
    if Standing.FALSE in standings:
        return Tone.BAD if measured else Tone.DOUBTFUL
    if standings & {Standing.PARTLY, Standing.TICKED_WITHOUT_CHANGE} or plan_tally(card.plan):
        return Tone.DOUBTFUL
    if card.tampering:
        return Tone.DOUBTFUL
    confirmed = Standing.DELIVERED in standings and Standing.UNDETERMINED not in standings
    return Tone.GOOD if measured and confirmed else Tone.PLAIN


def _drift(card: Scorecard) -> Section:
    changed = f", changed since {card.since}" if card.since else ""
    return Section(
        title=f"Scope drift ({len(card.scope_drift):,})",
        lead=f"Reachable code that no task asks for{changed}.",
        entries=tuple(
            Entry(label=drift.kind.value, text=drift.name, place=drift.location)
            for drift in card.scope_drift
        ),
    )


def _quality(quality: Quality, examples: int | None) -> Section:
    names = quality.__struct_fields__
    entries = tuple(_measure(name, getattr(quality, name), examples) for name in names)
    return Section(title="Quality", entries=entries)


def _measure(name: str, measure: Measure, examples: int | None) -> Entry:
    if isinstance(measure, NotMeasured):
        return Entry(label=name, text=f"not measured: {measure.reason}")
    space = "" if measure.unit.startswith("%") else " "
    unit = agreeing(measure.value, measure.unit.replace("s per ", " per "), measure.unit)
    # Rounded down, so that 100% means all of it.
    percent = math.floor(round(measure.share_read * 100, 6))
    share = f"{percent}%" if percent else "under 1%"
    return Entry(
        label=name,
        text=f"{number(measure.value)}{space}{unit} ({share} of the code read)",
        remarks=(measure.summary,) if measure.summary else (),
        citations=measure.worst[:examples],
    )


def _coverage(coverage: Coverage, examples: int | None) -> Section:
    lead = (
        f"Parsed {counted(coverage.parsed_files, 'file')} "
        f"({counted(coverage.parsed_lines, 'line')}), "
        f"read {coverage.text_files:,} as text, skipped {len(coverage.skipped):,}."
    )
    entries = tuple(
        Entry(label=label, text=f"{len(paths):,}: {listed(paths, examples)}")
        for label, paths in _not_fully_read(coverage)
        if paths
    )
    return Section(title="What was read", lead=lead, entries=entries)


def _not_fully_read(coverage: Coverage) -> Iterator[tuple[str, tuple[str, ...]]]:
    yield "code read as text", coverage.unparsed_code
    yield "syntax errors", coverage.syntax_errors
    for reason in SkipReason:
        paths = tuple(skip.path for skip in coverage.skipped if skip.reason is reason)
        yield f"skipped, {reason.value.replace('_', ' ')}", paths


def _scores(card: Scorecard) -> Section:
    title = f"Scores ({card.basis.grade})"
    if (scores := card.scores) is None:
        lead = "None: no task that code could show is claimed or was found."
        return Section(title=title, lead=lead)
    implemented = "unknown" if scores.implemented is None else number(scores.implemented)
    figures = (
        ("proposed", number(scores.proposed)),
        ("implemented", implemented),
        ("deployed", number(scores.deployed)),
        ("gap", number(scores.gap)),
        ("band", scores.band.value),
    )
    lead = wording.gap_explained(scores, card)
    return Section(title=title, figures=figures, lead=lead)
