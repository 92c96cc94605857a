"""An audit, for people."""

from collections.abc import Iterator, Sequence

from fidelity.model.counting import agreeing, counted
from fidelity.model.finding import Citation
from fidelity.model.readiness.audit import (
    TITLES,
    AppAudit,
    Audit,
    Baseline,
    FixType,
    Priority,
    RuleResult,
    RuleStatus,
    band_of,
)
from fidelity.report.document import Document, Part
from fidelity.report.section import Entry, Layout, Section, Tone

_PLACES_SHOWN = 3


def document_of(audit: Audit, *, everything: bool) -> Document:
    is_good = not audit.baseline.regressions if audit.baseline else audit.is_ready
    return Document(
        action="audit",
        project=audit.project,
        headline=headline(audit),
        tone=Tone.GOOD if is_good and audit.is_whole else Tone.BAD,
        opening=filled(_regressions(audit, audit.baseline) if audit.baseline else None),
        parts=tuple(_part(audit, app, everything) for app in audit.apps),
        closing=filled(not_audited(audit), warnings_in(audit.warnings), _next_steps(audit)),
    )


def headline(audit: Audit) -> str:
    if not audit.is_whole:
        return "No score for the project: a manifest is broken."
    if len(audit.apps) > 1:
        ready = sum(app.is_ready(audit.min_score) for app in audit.apps)
        state = f"{ready} of {len(audit.apps)} apps {agreeing(ready, 'is', 'are')} ready."
    elif audit.is_ready:
        state = f"Ready for production, with a score of {audit.apps[0].score}."
    else:
        state = f"Not ready: {', '.join(_obstacles(audit.apps[0], audit.min_score))}."
    if not (baseline := audit.baseline):
        return state
    worse = counted(len(baseline.regressions), "regression") if baseline.regressions else None
    return f"{worse or 'No regression'} since {baseline.revision}. {state}"


def _obstacles(app: AppAudit, min_score: int) -> Iterator[str]:
    if app.critical:
        yield counted(len(app.critical), "critical failure")
    if app.unknown:
        yield f"{counted(len(app.unknown), 'rule')} that could not be judged"
    if app.score is None:
        yield "no rule applies"
    elif app.score < min_score:
        yield f"a score of {app.score} where {min_score} is needed"


def heading_of(app: AppAudit) -> str:
    stacks = " and ".join(TITLES[stack] for stack in app.stacks)
    return stacks if app.path == "." else f"{app.path} ({stacks})"


def scored(app: AppAudit) -> str:
    return "no score" if app.score is None else f"{app.score}, {band_of(app.score)}"


def filled(*sections: Section | None) -> tuple[Section, ...]:
    return tuple(one for one in sections if one and (one.entries or one.lead))


def _part(audit: Audit, app: AppAudit, everything: bool) -> Part:
    failing = [one for one in app.rules if one.is_open and one.status is RuleStatus.FAIL]
    lesser = [one for one in failing if one.priority is not Priority.P0]
    was = audit.baseline.scores.get(app.path) if audit.baseline else None

    def listed(title: str, tone: Tone, rules: Sequence[RuleResult]) -> Section:
        entries = tuple(_entry(rule, everything) for rule in rules)
        return Section(title=title, tone=tone, entries=entries)

    def settled(title: str, tone: Tone, status: RuleStatus) -> Section:
        rules = [one for one in app.rules if one.status is status]
        if everything:
            return listed(title, tone, rules)
        return Section(title=title, tone=tone, lead=" ".join(one.id for one in rules))

    return Part(
        heading=heading_of(app),
        summary=f"score {scored(app)}" + (f" (was {was})" if was is not None else ""),
        tone=Tone.GOOD if app.is_ready(audit.min_score) else Tone.BAD,
        pressing=filled(
            listed("Critical", Tone.BAD, app.critical),
            listed("Could not be judged", Tone.DOUBTFUL, app.unknown),
            listed("Failing", Tone.DOUBTFUL, lesser),
            listed("Waived", Tone.PLAIN, [one for one in app.rules if one.waiver]),
        ),
        background=filled(
            settled("Passing", Tone.GOOD, RuleStatus.PASS),
            settled("Not applicable", Tone.PLAIN, RuleStatus.NOT_APPLICABLE),
        ),
    )


def _entry(rule: RuleResult, everything: bool) -> Entry:
    remarks = [f"Required: {rule.requires}"] if rule.is_open else []
    if waiver := rule.waiver:
        remarks.append(f"Waived{f' until {waiver.until}' if waiver.until else ''}: {waiver.reason}")
    shown = rule.locations if everything else rule.locations[:_PLACES_SHOWN]
    more = len(rule.locations) - len(shown)
    notes = [""] * (len(shown) - 1) + [f"and {more} more" if more else ""]
    return Entry(
        label=f"{rule.id} {rule.priority}",
        text=rule.reason,
        place=shown[0] if shown else None,
        remarks=tuple(remarks),
        citations=tuple(map(Citation, shown[1:], notes[1:])),
    )


def _regressions(audit: Audit, baseline: Baseline) -> Section:
    def entries() -> Iterator[Entry]:
        for one in baseline.regressions:
            where = "" if len(audit.apps) == 1 else f"{one.app}: "
            was = f"Was: {one.was.replace('_', ' ')}." if one.was else "The app is new."
            yield Entry(label=one.rule, text=where + one.reason, remarks=(was,))

    return Section(title="Regressions", tone=Tone.BAD, entries=tuple(entries()))


def not_audited(audit: Audit) -> Section:
    entries = (Entry(text=f"{x.path}: {x.problem}", remarks=(x.remedy,)) for x in audit.unaudited)
    return Section(title="Not audited", tone=Tone.DOUBTFUL, entries=tuple(entries))


def warnings_in(warnings: Sequence[str]) -> Section:
    entries = tuple(Entry(text=warning) for warning in warnings)
    return Section(title="Warnings", tone=Tone.DOUBTFUL, entries=entries)


def _next_steps(audit: Audit) -> Section:
    rules = [rule for app in audit.apps for rule in app.rules if rule.is_open]
    failing = [rule for rule in rules if rule.status is RuleStatus.FAIL]
    delegated = sum(rule.fix_type is FixType.DELEGATED for rule in failing)
    steps = []
    if own := len(failing) - delegated:
        steps.append(
            f"`fidelity fix --dry-run` shows fixes for {counted(own, 'rule')}. "
            "`fidelity fix` keeps those that are proved not to break the app."
        )
    if delegated:
        steps.append(
            f"For {counted(delegated, 'rule')} a person or an agent must write the fix: "
            "see `fidelity fix --agent`."
        )
    if len(rules) > len(failing):
        steps.append(
            "Check by hand what could not be judged, and record it in fidelity.toml "
            "under [[readiness.waivers]], with the rule and a reason."
        )
    entries = tuple(Entry(text=step) for step in steps)
    return Section(title="Next", layout=Layout.STEPS, entries=entries)
