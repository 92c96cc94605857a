"""Checks a project against its brief."""

from collections.abc import Sequence
from pathlib import Path

from fidelity.brief.load import load_brief
from fidelity.check import quality
from fidelity.check.asks.reading import read_task
from fidelity.check.drift import find_drift
from fidelity.check.footprint import Matched, coarseness, footprint
from fidelity.check.match.corpus import Corpus, Shelf
from fidelity.check.match.matcher import Matcher
from fidelity.check.request import Request
from fidelity.check.since import ticked_without_change
from fidelity.check.task_types import plugin_of, task_type_of
from fidelity.code.extraction import Progress
from fidelity.code.index import CodeIndex
from fidelity.model.basis import BasisGrade, basis_of
from fidelity.model.brief import Brief
from fidelity.model.deliverable import Deliverable
from fidelity.model.errors import ProjectError
from fidelity.model.finding import FOUND
from fidelity.model.grading import grade
from fidelity.model.scorecard import Reading, Scorecard, Withheld
from fidelity.model.scores import score
from fidelity.system.history import Change, change_since
from fidelity.system.settings import Settings, load_settings


def check(request: Request, progress: Progress | None = None) -> Reading:
    """Raises FidelityError when the check cannot be made."""
    root = request.project
    if not root.is_dir():
        raise ProjectError("this is not a folder", "Give the project's folder.", path=str(root))
    # Whatever can be refused is read before the code, which is the slow part.
    settings = load_settings(root)
    brief = _supplied_brief(request, settings)
    change = change_since(root, request.since) if request.since is not None else None

    index = CodeIndex(root, progress)
    brief = brief or _discovered_brief(root, index)
    reading = _read(request, settings, brief, change, index)
    if request.recording is None:
        return reading
    from fidelity.check.recording import keep

    return keep(reading, brief, settings.scoring, index, request.recording)


def _read(
    request: Request,
    settings: Settings,
    brief: Brief | None,
    change: Change | None,
    index: CodeIndex,
) -> Reading:
    with index.tracing():
        readings = quality.measure(index, settings.quality.sarif)
        tasks = brief.tasks if brief else ()
        asks = [read_task(task) for task in tasks]
        matcher = Matcher(index, {task.source.path for task in tasks})
        matcher.look_ahead(asks)
    corpus = matcher.corpus
    plan = [Matched(task, ask, matcher.judge(ask)) for task, ask in zip(tasks, asks, strict=True)]
    basis = basis_of(brief, corroborated=_code_corroborates(corpus, plan))
    project, warnings = index.root.resolve().name, brief.warnings if brief else ()
    if brief is None or basis.grade is BasisGrade.WITHHELD:
        return Withheld(
            project=project,
            basis=basis,
            quality=readings,
            coverage=index.coverage(),
            warnings=warnings,
        )

    idle_ticks = ticked_without_change(corpus, plan, change) if change else set()
    deliverables = tuple(
        Deliverable(
            task=matched.task,
            task_type=matched.task.task_type or task_type_of(matched.ask),
            judgement=matched.judgement,
            graded=grade(matched.task.proposed, matched.judgement, settings.scoring),
            plugin=matched.task.plugin
            or plugin_of([*footprint(corpus, matched), *matched.ask.paths], settings.plugins),
            ticked_without_change=matched.task.source in idle_ticks,
        )
        for matched in plan
    )
    return Scorecard(
        project=project,
        basis=basis,
        policy=settings.scoring,
        scores=score(deliverables),
        deliverables=deliverables,
        scope_drift=find_drift(corpus, plan, brief.groups, settings.drift.ignore, change),
        since=request.since,
        quality=readings,
        coverage=index.coverage(),
        warnings=(*warnings, *(() if change else coarseness(corpus, plan))),
    )


def _supplied_brief(request: Request, settings: Settings) -> Brief | None:
    if request.specs or request.brief_text is not None:
        return load_brief(request.project, request.specs, request.brief_text)
    return load_brief(request.project, settings.spec, None) if settings.spec else None


def _discovered_brief(root: Path, index: CodeIndex) -> Brief | None:
    from fidelity.brief.discovery import discover

    return discover(root, list(index.listing.roles))


def _code_corroborates(corpus: Corpus, plan: Sequence[Matched]) -> bool:
    """Prose does not: a README agrees with itself."""
    return any(
        corpus.shelf_of.get(citation.location.path) in (Shelf.PRODUCT, Shelf.TEST)
        for matched in plan
        if matched.judgement.finding in FOUND
        for citation in matched.judgement.citations
    )
