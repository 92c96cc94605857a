"""Checks a project against its brief."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fidelity.brief.load import load_brief
from fidelity.check import quality
from fidelity.check.asks.ask import Ask
from fidelity.check.asks.reading import read_task
from fidelity.check.drift import find_drift
from fidelity.check.footprint import Matched, coarseness, footprint, touched
from fidelity.check.head_start import HeadStart
from fidelity.check.match.corpus import Corpus, Shelf
from fidelity.check.match.matcher import Matcher
from fidelity.check.proof.dossier import Dossier
from fidelity.check.proof.needs import needs_of
from fidelity.check.proving import prove
from fidelity.check.quality import security
from fidelity.check.quality.scope import Scope
from fidelity.check.request import Recording, Request
from fidelity.check.since import ticked_without_change
from fidelity.check.task_types import plugin_of, task_type_of
from fidelity.code.extraction import Progress
from fidelity.code.index import CodeIndex
from fidelity.model.basis import BasisGrade, basis_of
from fidelity.model.brief import Brief
from fidelity.model.conduct import Tampering
from fidelity.model.deliverable import Deliverable
from fidelity.model.errors import GitError, LedgerError
from fidelity.model.evidence import Earlier, proof_of
from fidelity.model.finding import FOUND, Judgement
from fidelity.model.grading import Policy, grade
from fidelity.model.scorecard import Reading, Scorecard, Withheld
from fidelity.model.scores import score
from fidelity.system.files import confirm_folder
from fidelity.system.history import Change, change_since
from fidelity.system.settings import Settings, load_settings
from fidelity.system.sharing import from_both_ends

if TYPE_CHECKING:
    from fidelity.check.recording import Keeper

_TASKS_WORTH_A_CORE = 10


class _Check(NamedTuple):
    request: Request
    settings: Settings
    brief: Brief | None
    asks: list[Ask]
    change: Change | None
    code: CodeIndex
    narrate: Callable[[str], None]


def check(
    request: Request,
    progress: Progress | None = None,
    narrate: Callable[[str], None] = lambda _: None,
    head_start: HeadStart | None = None,
) -> Reading:
    """`narrate` is told what a run is busy with. Raises FidelityError if no check can be made."""
    root = request.project
    confirm_folder(root)
    # Whatever can be refused is read before the code, which is the slow part.
    rules = None
    if request.rules_from is not None:
        from fidelity.check.base_rules import BaseRules

        rules = BaseRules(root, request.rules_from)
    settings = request.settings or (rules.settings() if rules else load_settings(root))
    specs = request.specs or (settings.spec if request.brief_text is None else ())
    brief = request.brief
    if brief is None and (specs or request.brief_text is not None):
        brief = (
            rules.brief(specs) if rules and specs else load_brief(root, specs, request.brief_text)
        )
    change = change_since(root, request.since) if request.since is not None else None

    asks = _asks_in(brief)  # While the code is still being read.
    index = CodeIndex(root, progress, head_start.code(progress) if head_start else None)
    if brief is None and (brief := _discovered_brief(root, index)):
        brief = rules.discovered(brief) if rules else brief
        asks = _asks_in(brief)
    job = _Check(request, settings, brief, asks, change, index, narrate)
    if request.recording is None:
        return _read(job, lambda _: ({}, settings))[0]
    remote = head_start.keeper(index, brief, settings) if head_start else None
    with closing(remote or _keeper(index, request.recording)) as keeper:

        def recall(brief: Brief) -> tuple[Earlier, Settings]:
            found = keeper.recall(brief, settings)
            if request.run:
                keeper.close()  # A server may drop a connection that idles through a long run.
            return found

        reading, tree = _read(job, recall, remote.get_ready if remote else _nothing)
        return keeper.keep(reading, brief, settings, tree)


def _asks_in(brief: Brief | None) -> list[Ask]:
    return [read_task(task) for task in brief.tasks] if brief else []


def _nothing() -> None:
    pass


def _keeper(index: CodeIndex, recording: Recording) -> "Keeper":
    from fidelity.check.recording import Keeper

    return Keeper(index, recording)


def _read(
    job: _Check,
    recall: Callable[[Brief], tuple[Earlier, Settings]],
    when_idle: Callable[[], None] = _nothing,
) -> tuple[Reading, str | None]:
    """With the hash of the files, if a run has changed it."""
    request, settings, brief, asks, change, index, narrate = job
    scope = Scope(index)
    # The second core traces what runs, and then takes its readings while this one judges.
    with index.tracing(then=partial(quality.measure_upkeep, scope)) as upkeep:
        safety = security.measure(scope, settings.quality.sarif)
        tasks = brief.tasks if brief else ()
        matcher = Matcher(index, {task.source.path for task in tasks})
        matcher.look_ahead(asks)
        when_idle()
    _leave_to_the_collector(matcher)
    corpus = matcher.corpus
    plan = list(map(Matched, tasks, asks, _judgements(matcher, asks)))
    corpus.phrases.save(index.listing.roles)
    readings = quality.joined(safety, upkeep.result())
    basis = basis_of(brief, corroborated=_code_corroborates(corpus, plan))
    project, warnings = index.root.resolve().name, brief.warnings if brief else ()
    tampering, doubts = _tampering(index, change) if change else ((), ())
    warnings += doubts
    if brief is None or basis.grade is BasisGrade.WITHHELD:
        withheld = Withheld(
            project=project,
            basis=basis,
            quality=readings,
            coverage=index.coverage(),
            warnings=warnings,
            since=request.since,
            tampering=tampering,
        )
        return withheld, None

    idle_ticks = ticked_without_change(corpus, plan, change) if change else set()
    drift = find_drift(corpus, plan, brief.groups, settings.drift.ignore, change)
    earlier, settings = recall(brief)
    policy, unlearned = _policy(request, settings.scoring)
    warnings += unlearned
    proved = prove(request, settings, brief, corpus, plan, earlier, narrate)
    if request.elsewhere:
        request.elsewhere(index.listing, brief.app or settings.app, proved.dossiers)
    deliverables = tuple(
        _deliverable(settings, policy, corpus, matched, dossier, matched.task.source in idle_ticks)
        for matched, dossier in zip(plan, proved.dossiers, strict=True)
    )
    card = Scorecard(
        project=project,
        basis=basis,
        policy=policy,
        gate=settings.gate,
        scores=score(deliverables),
        deliverables=deliverables,
        scope_drift=drift,
        since=request.since,
        tampering=tampering,
        ran=request.run or bool(request.reports),
        quality=readings,
        coverage=index.coverage(),
        warnings=(*warnings, *proved.warnings, *(() if change else coarseness(corpus, plan))),
    )
    return card, proved.tree


def _policy(request: Request, policy: Policy) -> tuple[Policy, tuple[str, ...]]:
    """With a warning if its ceilings could not be learned."""
    if not (policy.adaptive and request.learn):
        return policy, ()
    organisation = request.recording.organisation if request.recording else None
    try:
        return request.learn(policy, organisation), ()
    except LedgerError as error:
        return policy, (f"The usual ceiling holds, since none could be learned: {error}.",)


def _judgements(matcher: Matcher, asks: Sequence[Ask]) -> list[Judgement]:
    index = matcher.corpus.index
    if not index.is_large or len(asks) < _TASKS_WORTH_A_CORE:
        return list(map(matcher.judge, asks))
    # A file that turns out to be unreadable casts doubt on the tasks that come later.
    return from_both_ends(matcher.judge, asks, state=lambda: len(index.listing.skipped))


def _leave_to_the_collector(large: object) -> None:
    """A cycle outlives the check, so a command that is about to exit spends no time freeing it."""
    cycle = [large]
    cycle.append(cycle)


def _tampering(index: CodeIndex, change: Change) -> tuple[tuple[Tampering, ...], tuple[str, ...]]:
    """With a warning if the tests could not be compared."""
    from fidelity.check.tampering import tampering_since

    try:
        return tampering_since(index, change), ()
    except GitError as error:
        return (), (f"The tests were not compared with their earlier versions: {error.problem}.",)


def _deliverable(
    settings: Settings,
    policy: Policy,
    corpus: Corpus,
    matched: Matched,
    dossier: Dossier,
    is_idle_tick: bool,
) -> Deliverable:
    task, evidence = matched.task, dossier.in_order()
    proof = proof_of(evidence, dossier.required)
    task_type, found = task.task_type or task_type_of(matched.ask), footprint(corpus, matched)
    graded = grade(task.proposed, matched.judgement, policy.for_type(task_type), proof)
    return Deliverable(
        task=task,
        task_type=task_type,
        judgement=matched.judgement,
        graded=graded,
        plugin=task.plugin or plugin_of([*found, *matched.ask.paths], settings.plugins),
        files=touched(matched, found),
        ticked_without_change=is_idle_tick,
        evidence=evidence,
        needs=needs_of(dossier, graded.grade),
    )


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
