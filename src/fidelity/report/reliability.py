"""Reliability in words, and for a terminal."""

from fidelity.insight.reliability import Group, Kind, Rate, Rates, Reliability
from fidelity.model import limits
from fidelity.model.counting import agreeing, counted, listed
from fidelity.model.evidence import Provenance
from fidelity.report.ledger.readiness_wording import NOT_REHEARSED
from fidelity.report.page import ASIDE, HEADING, Page, span, write_section
from fidelity.report.section import Entry, Section, Tone
from fidelity.report.view import View

NOT_MEASURED = "not measured"
TITLES = {
    Kind.STATIC: "Static",
    Kind.PARAMETRIC: "Parametric",
    Kind.DETERMINISTIC: "Static and parametric together",
    Kind.DELEGATED: "Delegated",
    Kind.DELIVERABLE: "Failing deliverables",
}
MEASURES = {
    "first_attempt_verified": "first attempt verified",
    "verified_within_budget": "verified within budget",
    "passing_at_the_end": "passing at the end",
    "applied_and_verified": "applied and verified",
    "reverted": "reverted",
    "refused": "refused",
}
_REASONS_SHOWN = 5
_RULES_NAMED = 4


def heading(group: Group) -> str:
    reported = "reported " if group.provenance is Provenance.REPORTED else ""
    runs = counted(group.runs, f"{reported}run")
    if group.rehearsed:
        return f"{runs} in which every kept fix was rehearsed"
    return f"{runs} that kept fixes without a rehearsal"


def caveat(group: Group) -> str:
    said = [] if group.rehearsed else [NOT_REHEARSED]
    if group.provenance is Provenance.REPORTED:
        said.append("They were sent without an observe key, so they are their sender's word.")
    return " ".join(said)


def notes(found: Reliability) -> list[str]:
    verify = "Run `fidelity verify`."
    said = {
        f"Only the last {limits.COUNTED_RUNS:,} runs are counted.": found.more,
        f"Left out as ALTERED: {counted(found.altered, 'run')}. {verify}": found.altered,
        f"Left out for a missing record: {counted(found.incomplete, 'run')}. "
        f"If nothing was archived, {verify.lower()}": found.incomplete,
    }
    return [note for note, applies in said.items() if applies]


def shown_kinds(group: Group) -> list[Rates]:
    """Few runs are given deliverables."""
    return [r for r in group.fix_types if r.fix_type is not Kind.DELIVERABLE or r.refused.of]


def percent(rate: Rate) -> str:
    """Never 100% of a rate that had a failure, nor 0% of one that had a case."""
    if rate.percent is None:
        return NOT_MEASURED
    between = 0 < rate.count < rate.of
    return f"{min(max(rate.percent, 0.1), 99.9) if between else rate.percent:g}%"


def rules_named(rules: tuple[str, ...]) -> str:
    return listed(rules, _RULES_NAMED)


def as_text(found: Reliability, view: View) -> str:
    page = Page(view)
    for position, group in enumerate(found.groups):
        if position:
            page.gap()
        where = f" in {found.project}" if found.project else ""
        page.write("", span(f"Fixes{where}: {heading(group)}", HEADING[Tone.PLAIN]))
        if not group.runs:
            page.write("  ", span(f"Reliability is {NOT_MEASURED}. `fidelity fix` records a run."))
            continue
        if said := caveat(group):
            page.write("", span(said, HEADING[Tone.DOUBTFUL]))
        for rates in shown_kinds(group):
            write_section(page, _section(rates))
    for note in notes(found):
        page.gap()
        page.write("", span(note, HEADING[Tone.BAD] if found.altered else ASIDE))
    return page.finish()


def _section(rates: Rates) -> Section:
    title = TITLES[rates.fix_type]
    if not rates.refused.of:
        return Section(title=title, lead=f"No case, so {NOT_MEASURED}.")
    entries = [
        Entry(label=name, text=_rate(getattr(rates, field))) for field, name in MEASURES.items()
    ]
    # Those of the sum stand under its two parts.
    reasons = () if rates.fix_type is Kind.DETERMINISTIC else rates.reasons
    entries += [
        Entry(text=f"{one.count:,} {one.outcome} ({rules_named(one.rules)}): {one.example}")
        for one in reasons[:_REASONS_SHOWN]
    ]
    if rest := len(reasons[_REASONS_SHOWN:]):
        them = agreeing(rest, "it", "them")
        entries.append(Entry(text=f"{counted(rest, 'other reason')}; --format json lists {them}."))
    return Section(title=title, entries=tuple(entries))


def _rate(rate: Rate) -> str:
    return f"{rate.count:,} of {rate.of:,} ({percent(rate)})" if rate.of else NOT_MEASURED
