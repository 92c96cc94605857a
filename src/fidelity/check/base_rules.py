"""The brief and settings as a trusted revision has them, so that a change cannot loosen its own."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from fidelity.brief.load import merge, name_of, parse_brief, read
from fidelity.ledger.pairing import pair
from fidelity.model.brief import Brief, Task
from fidelity.model.errors import BriefError
from fidelity.system.history import change_since
from fidelity.system.settings import FILE, Settings, settings_in


class BaseRules:
    def __init__(self, root: Path, revision: str) -> None:
        self._root = root
        self._revision = revision
        self._change = change_since(root, revision)

    def settings(self) -> Settings:
        content = self._change.before(FILE)
        return Settings() if content is None else settings_in(self._root, content)

    def brief(self, specs: Sequence[Path]) -> Brief:
        brief = merge([self._of_file(name_of(self._root, spec)) for spec in specs])
        if not brief.tasks:
            raise BriefError(f"{brief.source} holds no task, here or in {self._revision}")
        return brief

    def discovered(self, found: Brief) -> Brief:
        paths = dict.fromkeys(task.source.path for task in found.tasks)
        lists = [path for path in paths if path.endswith((".md", ".yaml", ".yml"))]
        if len(lists) < len(paths) or not all(self._parsed(path).tasks for path in lists):
            return replace(found, tasks=tuple(map(_untrusted, found.tasks)), app=None)
        return replace(merge(list(map(self._of_file, lists))), supplied=False, source=found.source)

    def _parsed(self, path: str) -> Brief:
        return parse_brief(path, read(path, self._root / path))

    def _of_file(self, path: str) -> Brief:
        content = self._change.before(path)
        is_gone = content is not None and not os.path.lexists(self._root / path)
        now = Brief(source=path, supplied=True, tasks=()) if is_gone else self._parsed(path)
        base = replace(now, tasks=(), app=None) if content is None else parse_brief(path, content)
        pairs = pair(base.tasks, now.tasks)
        kept = [
            _as_claimed(task, now.tasks[pairs[at]]) if at in pairs else task
            for at, task in enumerate(base.tasks)
        ]
        paired = set(pairs.values())
        new = [task for at, task in enumerate(now.tasks) if at not in paired]
        keys = {task.key for task in kept}
        added = [_untrusted(replace(t, key=f"{t.key}+") if t.key in keys else t) for t in new]
        altered = [
            task.key
            for at, task in enumerate(base.tasks)
            if at not in pairs or task.terms != now.tasks[pairs[at]].terms
        ]
        altered += [task.key for task in new if task.checks or task.limitation]
        said = f"This change alters {', '.join(altered[:8])} in {path}; {self._revision} decides."
        warnings = (*now.warnings, *([said] if altered else ()))
        return replace(base, tasks=(*kept, *added), groups=now.groups, warnings=warnings)


def _as_claimed(task: Task, now: Task) -> Task:
    """Ticks are the claims under test, so they come from the change. It cannot take one back."""
    claim = now if now.proposed > task.proposed else task
    return replace(task, source=now.source, mark=claim.mark, stated_score=claim.stated_score)


def _untrusted(task: Task) -> Task:
    return replace(task, checks=(), limitation=None)
