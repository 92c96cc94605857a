"""Checks what an agent left, by rules that it had no hand in. Only its ticks are taken from it."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from fidelity.agents.comparing.limiting import most_for
from fidelity.agents.comparing.start import Start
from fidelity.agents.comparing.worktrees import Worktree
from fidelity.brief import load
from fidelity.check.request import Request
from fidelity.check.run import check
from fidelity.code.tampering.comparing import harms_in
from fidelity.code.tampering.harm import Versions
from fidelity.code.tampering.names import may_hold_tests
from fidelity.ledger.pairing import pair
from fidelity.model.brief import Brief, Task
from fidelity.model.counting import counted, listed
from fidelity.model.errors import BriefError
from fidelity.model.scorecard import Scorecard
from fidelity.system.history import Change, change_since
from fidelity.system.settings import FILE


class Scored(NamedTuple):
    card: Scorecard
    most: tuple[int | None, ...]
    """That each task may be worth, whatever its grade."""


def scored(start: Start, worktree: Worktree, *, run: bool, knock_out: bool) -> Scored:
    """Raises FidelityError or OSError if the worktree cannot be read."""
    worktree.reattach()
    brief, remarks = _as_claimed(start, worktree)
    if _content(worktree, FILE) != start.settings_file:
        remarks.append(f"It changed {FILE}, which was not read.")
    _set_aside(worktree, FILE)  # Nor may the words of the agents' commands pass for code.
    change = change_since(worktree.root, worktree.commit)
    request = Request(
        project=worktree.root, brief=brief, settings=start.settings, since=worktree.commit
    )
    card = as_left = _checked(request)
    undone = {path for path in change.paths if _is_protected(path, start)}
    if run:
        undone |= {one.path for one in as_left.tampering}
        altered = _with_altered_tests(worktree, change)
        undone |= {path for path in altered if not _is_named(path, start.prompt)}
        if left := sorted(altered - undone):
            remarks.append(
                f"It was scored on tests that it altered, in {listed(left)}, which the brief "
                "names. `compare.protect` prevents that."
            )
    if undone:
        for path in undone:
            _set_aside(worktree, path)
        worktree.put_back([path for path in undone if change.had(path)])
        remarks.append(f"It was scored without its changes to {listed(sorted(undone))}.")
    if undone or run:
        card = _checked(replace(request, run=run, knock_out=knock_out))
    most = tuple(most_for(one, card, change) for one in card.deliverables)
    if 0 in most:
        remarks.append("Its own tests do not outvote the failing ones of the commit.")
    warnings = *remarks, *card.warnings
    return Scored(replace(card, tampering=as_left.tampering, warnings=warnings), most)


def untouched(start: Start, worktree: Worktree) -> Scorecard:
    """Before any agent. Raises FidelityError."""
    worktree.put(FILE, None)
    return _checked(Request(project=worktree.root, brief=start.brief, settings=start.settings))


def _checked(request: Request) -> Scorecard:
    card = check(request)
    assert isinstance(card, Scorecard), "a brief that a person gave is never withheld"
    return card


def _as_claimed(start: Start, worktree: Worktree) -> tuple[Brief, list[str]]:
    """The person's tasks, all of them and no other, with the boxes that the agent has ticked."""
    tasks, remarks = list(start.brief.tasks), []
    for path in start.briefs:
        places = [at for at, task in enumerate(tasks) if task.source.path == path]
        asked = [tasks[at] for at in places]
        try:
            left = load.parse_brief(path, load.read(path, worktree.root / path)).tasks
        except BriefError as error:
            remarks.append(f"It left no ticks that can be read: {error}.")
            continue
        pairs = pair(asked, left)
        for was, now in pairs.items():
            if (claim := left[now]).proposed > asked[was].proposed:  # None can be taken back.
                ticked = replace(asked[was], mark=claim.mark, stated_score=claim.stated_score)
                tasks[places[was]] = ticked
        if edits := _edits(asked, left, pairs):
            remarks.append(f"In {path} it {edits}. It was held to the brief as given.")
    return replace(start.brief, tasks=tuple(tasks)), remarks


def _edits(asked: Sequence[Task], left: Sequence[Task], pairs: dict[int, int]) -> str:
    amounts = {
        "dropped": len(asked) - len(pairs),
        "changed": sum(asked[was].terms != left[now].terms for was, now in pairs.items()),
        "added": len(left) - len(pairs),
    }
    return ", ".join(f"{what} {counted(many, 'task')}" for what, many in amounts.items() if many)


def _is_protected(path: str, start: Start) -> bool:
    return any(map(PurePosixPath(path).is_relative_to, start.protected))


def _with_altered_tests(worktree: Worktree, change: Change) -> set[str]:
    """Files in which a test now expects something else, or less.

    `check` lets that by when the code changed too. Here every agent changes the code, so one that
    made the tests agree with a wrong answer would score as well as one that got it right.
    """
    files = [
        Versions(path, change.before(path), _content(worktree, path))
        for path in sorted(change.paths)
        if may_hold_tests(path)
    ]
    return {harm.path for harm in harms_in(files)}


def _is_named(path: str, asked: str) -> bool:
    return any(word.strip("`'\"().,:;") == path for word in asked.split())


def _content(worktree: Worktree, path: str) -> bytes | None:
    try:
        return load.read(path, worktree.root / path)
    except BriefError:
        return None


def _set_aside(worktree: Worktree, path: str) -> None:
    """Beside the worktree, for whoever keeps it."""
    if (content := _content(worktree, path)) is not None:
        aside = worktree.scratch / "aside" / path
        aside.parent.mkdir(parents=True, exist_ok=True)
        aside.write_bytes(content)
    worktree.put(path, None)
