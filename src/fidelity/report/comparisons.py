"""A comparison in words, and for a terminal."""

from collections.abc import Collection, Sequence

from rich.text import Text

from fidelity.insight.comparisons import Comparison, Standing, Trial
from fidelity.insight.recorded_comparisons import Comparisons
from fidelity.ledger.history import SHORT_ID
from fidelity.model.comparing import REPEATS_FOR_A_WINNER, Ending
from fidelity.model.counting import agreeing, counted, listed
from fidelity.report.columns import OLDER_ONES, lines_of
from fidelity.report.ledger import sections
from fidelity.report.ledger.wording import ALTERED, local_time
from fidelity.report.page import ASIDE, HEADING, Page, basis_label, span
from fidelity.report.section import Entry, Section, Tone
from fidelity.report.view import View
from fidelity.report.wording import basis_sentence, number

_COLUMNS = ("agent", "delivered", "95% interval", "gap", "false claims", "time", "trials")


def verdict(found: Comparison) -> str:
    if found.altered:
        return f"No winner: the records of {counted(found.altered, 'trial')} have been altered."
    if not found.is_complete:
        planned = len(found.agents) * found.repeats
        are = agreeing(len(found.trials), "is", "are")
        return f"No winner: there {are} {len(found.trials):,} of the {planned:,} trials planned."
    if found.winner:
        return f"{found.winner} wins: its interval lies above every other.{_unopposed(found)}"
    first, *others = found.standings
    level = [one.agent for one in others if one.agent not in first.ahead_of]
    said = f"No winner: the interval of {first.agent} overlaps that of {listed(level, None)}."
    if found.repeats < REPEATS_FOR_A_WINNER:
        said += f" It takes at least {REPEATS_FOR_A_WINNER} repeats to tell agents apart."
    return said


def _unopposed(found: Comparison) -> str:
    """A client that is not signed in loses too, which says nothing of its work."""
    failing = [one.agent for one in found.standings[1:] if not one.endings.get(Ending.FINISHED)]
    if not failing:
        return ""
    return f" But no trial of {listed(failing, None)} finished, so see that its command works."


def outcome(found: Comparison) -> str:
    """The verdict, for a list."""
    if found.altered:
        return "ALTERED"
    if not found.is_complete:
        return "unfinished"
    return f"{found.winner} wins" if found.winner else "no winner"


def leads(found: Comparison) -> list[str]:
    """The real differences, beside a winner's."""
    return [
        f"{one.agent} is ahead of {listed(one.ahead_of, None)}."
        for one in found.standings
        if one.ahead_of and one.agent != found.winner
    ]


def measure(found: Comparison) -> str:
    tasks = counted(found.tasks - found.left_out, "task")
    by = "by its runtime evidence" if found.ran else "by the code alone, with nothing run"
    said = f"Delivered is the mean over {tasks}, ticked or not, {by}."
    if found.left_out:
        said += f" Left out, since no trial could judge them: {counted(found.left_out, 'task')}."
    if any(one.undetermined for one in found.trials):
        said += " A task that could not be judged in a trial raises only the top of the interval."
    return said


def interval(row: Standing) -> str:
    return f"{figure(row.delivered.low)} to {figure(row.delivered.high)}"


def figure(value: float | None) -> str:
    return "-" if value is None else number(round(value, 1))


def false_claims(of: Standing | Trial) -> str:
    return f"{of.false_claims:,} of {of.claimed:,}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def endings(row: Standing) -> str:
    said = [f"{many:,} {_in_words(ending)}" for ending, many in row.endings.items() if many]
    said += [counted(row.weakened_tests, "weakened test")] if row.weakened_tests else []
    return ", ".join(said)


def remarks(trial: Trial) -> list[str]:
    said = [] if trial.ending is Ending.FINISHED else [f"{_in_words(trial.ending)}, {trial.cause}"]
    return [*said, *trial.warnings]


def _in_words(ending: Ending) -> str:
    return ending.replace("_", " ")


def as_text(found: Comparison, view: View) -> str:
    page = Page(view)
    where = f" at {found.commit[:7]}" if found.commit else ""
    title = span(f"Comparison {found.id[:SHORT_ID]} of {found.project}", "bold")
    page.write("", title, span(f"{where}, {local_time(found.time)}"))
    page.write(basis_label(found.basis.grade), span(basis_sentence(found.basis)))
    if found.altered:
        page.write("", span(ALTERED, HEADING[Tone.BAD]))
    page.gap()
    _table(page, _COLUMNS, list(map(_row, found.standings)), figures=range(1, 6))
    page.gap()
    page.write("", span(verdict(found), HEADING[Tone.GOOD if found.winner else Tone.PLAIN]))
    for line in leads(found):
        page.write("", span(line))
    for line in (measure(found), *found.notes):
        page.write("", span(line, ASIDE))
    sections.write(page, Section(title="In the trials", entries=_remarks_once(found)))
    return page.finish()


def _row(one: Standing) -> list[str]:
    figures = figure(one.delivered.value), interval(one), figure(one.gap), false_claims(one)
    return [one.agent, *figures, duration(one.seconds), endings(one)]


def _remarks_once(found: Comparison) -> tuple[Entry, ...]:
    """An agent tends to do the same in every trial."""
    where: dict[tuple[str, str], list[str]] = {}
    for trial in sorted(found.trials, key=lambda one: one.agent):
        for remark in remarks(trial):
            where.setdefault((trial.agent, remark), []).append(str(trial.number))
    return tuple(
        Entry(label=agent, text=f"{remark} (trial{'s' * (len(numbers) > 1)} {listed(numbers)})")
        for (agent, remark), numbers in where.items()
    )


def list_as_text(found: Comparisons, view: View) -> str:
    page = Page(view)
    if not found.items:
        page.write("", "No comparison is recorded. `fidelity compare` makes one.")
        return page.finish()
    columns = ("id", "time", "project", "basis", "trials", "result", "agents")
    rows = [
        [
            one.id[:SHORT_ID],
            local_time(one.time),
            one.project,
            one.basis.grade,
            f"{len(one.trials):,}",
            outcome(one),
            listed([row.agent for row in one.standings]),
        ]
        for one in found.items
    ]
    _table(page, columns, rows, figures=[4])
    if found.next_cursor:
        page.write("", span(OLDER_ONES, ASIDE))
    return page.finish()


def _table(
    page: Page, columns: Sequence[str], rows: Sequence[Sequence[str]], figures: Collection[int]
) -> None:
    for position, line in enumerate(lines_of([columns, *rows], figures)):
        page.write("", Text(line, "" if position else ASIDE), wrap=False)
