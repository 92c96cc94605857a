"""What kind of work a task is, and which component of the project it belongs to."""

import fnmatch
import re
from collections.abc import Mapping, Sequence

from fidelity.check.asks.ask import Ask, Verb
from fidelity.check.asks.vocabulary import SERVER_ROLES, UI_ROLES
from fidelity.code.roles import Role, role_of, suffix_of
from fidelity.model.brief import TaskType

_MIGRATION = re.compile(r"(?i)migration|\.sql\b|\.prisma\b|database schema|迁移|マイグレーション")


def task_type_of(ask: Ask) -> TaskType:
    if ask.verb is Verb.TEST:
        return TaskType.TEST
    if ask.verb is Verb.DOCUMENT:
        return TaskType.DOCS
    if _MIGRATION.search(ask.title.text):
        return TaskType.MIGRATION
    roles = frozenset().union(*(clause.roles for clause in ask.clauses))
    on_screen = not roles.isdisjoint(UI_ROLES) or any(map(_is_markup, ask.paths))
    routes = [route for clause in ask.clauses for route in clause.routes]
    on_server = any(route.method for route in routes) or not roles.isdisjoint(SERVER_ROLES)
    if on_screen:
        return TaskType.FULL_STACK if on_server else TaskType.UI
    if routes or not roles.isdisjoint({"endpoint", "rout", "control"}):
        return TaskType.ENDPOINT
    in_settings = bool(ask.paths) and all(role_of(path) is Role.CONFIG for path in ask.paths)
    return TaskType.CONFIG if in_settings or ask.verb is Verb.SET_UP else TaskType.LOGIC


def _is_markup(path: str) -> bool:
    return role_of(path) in (Role.TEMPLATE, Role.STYLE) or suffix_of(path) in ("jsx", "tsx", "vue")


def plugin_of(paths: Sequence[str], plugins: Mapping[str, Sequence[str]]) -> str | None:
    """The component that holds the first of the paths that any component holds."""
    for path in paths:
        for name, patterns in plugins.items():
            for pattern in patterns:
                if fnmatch.fnmatchcase(path, pattern) or path.startswith(f"{pattern.rstrip('/')}/"):
                    return name
    return None
