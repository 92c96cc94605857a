"""What a hover, a code lens and a status bar say."""

from collections.abc import Callable

from msgspec import to_builtins

from fidelity.lsp.child import Refusal
from fidelity.model.basis import Basis, BasisGrade
from fidelity.model.clauses import with_a_stop
from fidelity.model.deliverable import Deliverable
from fidelity.model.location import Location
from fidelity.model.scorecard import Reading, Scorecard
from fidelity.report.citing import citations_of
from fidelity.report.diagnostics import Place
from fidelity.report.inert import inert
from fidelity.report.markdown import code, prose
from fidelity.report.plan_section import plan_tally
from fidelity.report.standing import Standing, standing_of
from fidelity.report.task_rules import rule_of
from fidelity.report.wording import NAME_OF_FINDING, basis_sentence, headline, number

_SCORES = ("proposed", "implemented", "deployed", "gap")


def hover(
    task: Deliverable, basis: Basis, find: Callable[[Location], Place | None], *, markdown: bool
) -> str:
    text, span = (prose, code) if markdown else (inert, inert)
    bold = "**" if markdown else ""
    rule = rule_of(task) if standing_of(task) in (Standing.FALSE, Standing.PARTLY) else None
    finding = NAME_OF_FINDING[task.judgement.finding]
    verdict = f"{task.graded.grade}{'' if task.claimed else ', not claimed'}"
    paragraphs = [f"{span(task.task.key)} {bold}{finding}{bold} ({text(verdict)})"]
    if basis.grade is not BasisGrade.MEASURED:
        paragraphs.append(f"{bold}{basis.grade}{bold}: {text(basis_sentence(basis))}")
    remedy = task.remedy or (rule.remedy if rule else "")
    said = [("Why", task.reason and with_a_stop(task.reason)), ("Remedy", remedy)]
    if task.claimed and not rule:
        said += [("Needs", need) for need in task.needs]
    said += [("Stale", one.observation.summary) for one in task.evidence if one.stale]
    paragraphs += [f"{bold}{name}:{bold} {text(words)}" for name, words in said if words]
    cited = []
    for citation in citations_of(task):
        name = span(str(citation.location))
        if markdown and (place := find(citation.location)):
            name = f"[{name}](<{place.uri}#L{place.range.start.line + 1}>)"
        cited.append(f"- {name} {text(citation.note)}".rstrip())
    return "\n\n".join(filter(None, [*paragraphs, "\n".join(cited), _figures(task.graded)]))


def lenses(outcome: Reading | Refusal, checkpoint: str | None) -> list[str]:
    """The score, and then what a reader of it should know."""
    if isinstance(outcome, Refusal):
        return [inert(f"Fidelity could not check: {_cause(outcome)}")]
    grade = outcome.basis.grade
    name = "Fidelity" if grade is BasisGrade.MEASURED else f"Fidelity, {grade}"
    if not isinstance(outcome, Scorecard):
        return [inert(f"{name}: {headline(outcome)} {outcome.basis.note}")]
    scores = outcome.scores
    figures = f" {_figures(scores).capitalize()} ({scores.band})." if scores else ""
    said = [f"{name}: {headline(outcome)}{figures}", *plan_tally(outcome.plan)]
    said += [outcome.keeping.problem or "", f"Last checkpoint: {checkpoint}." if checkpoint else ""]
    return [inert(one) for one in said if one]


def status(outcome: Reading | Refusal, checkpoint: str | None) -> dict[str, object]:
    """Fields that `check --format json` has too are as they are there."""
    reading = None if isinstance(outcome, Refusal) else outcome
    card = outcome if isinstance(outcome, Scorecard) else None
    false = card and sum(one.false_claim for one in card.deliverables)
    if card is None:
        text = "WITHHELD" if reading else "could not check"
    else:
        guessed = card.basis.grade is BasisGrade.PROVISIONAL
        text = f"PROVISIONAL, {false:,} may be false" if guessed else f"{false:,} false"
        if scores := card.scores:
            text += f", deployed {number(scores.deployed)}, gap {number(scores.gap)}"
    return {
        "text": f"Fidelity: {text}",
        "detail": " ".join(lenses(outcome, checkpoint)),
        "basis": reading and to_builtins(reading.basis),
        "scores": card and to_builtins(card.scores),
        "false_claims": false,
        "checkpoint": checkpoint,
        "error": None if reading else to_builtins(outcome),
    }


def _figures(scored: object) -> str:
    values = ((name, getattr(scored, name)) for name in _SCORES)
    return ", ".join(f"{name} {number(value)}" for name, value in values if value is not None)


def _cause(refusal: Refusal) -> str:
    place = f"{refusal.path}:{refusal.line}" if refusal.line else refusal.path
    return with_a_stop(f"{place}: {refusal.problem}" if place else refusal.problem)
