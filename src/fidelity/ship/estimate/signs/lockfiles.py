"""Packages of the manifest that the lockfile does not have as they are asked for."""

import json
import posixpath
import re
from collections.abc import Callable, Mapping
from typing import Any

from fidelity.code.manifests import rows, table
from fidelity.code.roles import folders_above
from fidelity.readiness.app import App, dependencies_of
from fidelity.readiness.contracts import Refusal
from fidelity.readiness.packing.ranges import numbers, read_range
from fidelity.readiness.recipe.managers import Manager, document_at, packaging
from fidelity.readiness.recipe.requirements import canonical

_CONFLICT_MARK = re.compile(r"(?m)^([<|=>])\1{6}.*")
_WITH_A_MARKER = re.compile(
    r"""(?m)["']([\w.-]++)[^"';\n]*+;|^"?([\w.-]++)"? *= *\{.*\b(?:python|markers) *="""
)


def unlocked_packages(app: App) -> int:
    try:
        own = packaging(app)
    except Refusal:
        return 0
    # One that is binary, or too large to read, shows nothing.
    if not own.lockfile or not (text := app.workspace.text(own.lockfile)) or "\0" in text:
        return 0
    if app.language == "python":
        return _of_python(app, text, own.manager)
    overridden = _overridden(document_at(app, own.root, "package.json"))
    kinds = (table(app.package_json, kind) for kind in ("devDependencies", "dependencies"))
    wanted = {
        name: span
        for kind in kinds
        for name, span in kind.items()
        if isinstance(span, str) and read_range(span) and name not in overridden
    }
    folder = posixpath.relpath(f"/{app.folder}", f"/{own.root}")
    if own.manager is Manager.NPM:
        return _of_npm(wanted, text, folder)
    if own.manager is Manager.BUN:
        return _of_bun(wanted, text, folder)
    if own.manager is Manager.PNPM:
        return _of_pnpm(wanted, text, folder)
    members = {one.name for one in app.workspace.manifests}
    return sum(
        not any(form in text for form in (f"{n}@{span}", f"{n}@npm:{span}"))
        for n, span in wanted.items()
        if n not in members
    )


def _overridden(manifest: Mapping[str, Any]) -> set[str]:
    places = (("overrides",), ("resolutions",), ("pnpm", "overrides"))
    return {name for keys in places for name in table(manifest, *keys)}


def _outside(wanted: Mapping[str, str], locked: Callable[[str], str | None]) -> int:
    """npm and Bun ask only that the locked version be in the range. A link has no version."""

    def is_locked(name: str, span: str) -> bool:
        if (written := locked(name)) is None:
            return False
        version, allowed = numbers(written), read_range(span)
        return not version or not allowed or allowed.admits(version)

    return sum(not is_locked(name, span) for name, span in wanted.items())


def _json(text: str) -> Mapping[str, Any]:
    try:
        return table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _of_npm(wanted: Mapping[str, str], text: str, folder: str) -> int:
    """npm merges the two sides of a conflict that git has left, and prefers ours."""
    sides = [_json(side) for side in dict.fromkeys(_side(text, one) for one in "<=")]
    folders = (folder, *folders_above(folder))

    def locked(name: str) -> str | None:
        places = [posixpath.normpath(posixpath.join(one, "node_modules", name)) for one in folders]
        entries = [table(lock, "packages", place) for place in places for lock in sides]
        # Version 2 has both tables, and this one of version 1 is then ignored.
        entries += [table(lock, "dependencies", name) for lock in sides if "packages" not in lock]
        return next((str(entry.get("version")) for entry in entries if entry), None)

    return _outside(wanted, locked)


def _side(text: str, mark: str) -> str:
    """What is outside all conflicts, and what follows this mark in each."""
    first, *rest = _CONFLICT_MARK.split(text)
    parts = zip(rest[::2], rest[1::2], strict=True)
    return first + "".join(part for after, part in parts if after in (mark, ">"))


def _of_bun(wanted: Mapping[str, str], text: str, folder: str) -> int:
    """A member's own release of a package is listed under the member's name."""
    lock = _json(re.sub(r",(?=\s*+[\]}])", "", text))
    packages, member = table(lock, "packages"), table(lock, "workspaces", folder).get("name")

    def locked(name: str) -> str | None:
        entry = (member and rows(packages, f"{member}/{name}")) or rows(packages, name)
        return str(entry[0]).rpartition("@")[2] if entry else None

    return _outside(wanted, locked)


def _of_pnpm(wanted: Mapping[str, str], text: str, folder: str) -> int:
    import yaml

    # The long list of packages is not needed. A first document may lock pnpm itself.
    head = text.rpartition("\n---\n")[2].partition("\npackages:")[0]
    try:
        lock = yaml.load(head, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return len(wanted)
    own = table(lock, "importers", folder) or table(lock)
    kinds = ("dependencies", "devDependencies", "optionalDependencies")
    spans = {
        n: table(one).get("specifier") for kind in kinds for n, one in table(own, kind).items()
    }
    spans |= table(own, "specifiers")
    return sum(spans.get(name) != span for name, span in wanted.items())


def _of_python(app: App, text: str, manager: Manager) -> int:
    """A package with a marker is left out where that cannot hold, and Poetry omits the app."""
    locked = re.findall(r'(?m)^(?:name = |\s+)"([\w.-]+)"', text)
    name = "Pipfile" if manager is Manager.PIPENV else "pyproject.toml"
    wanted: set[str] = set()
    for manifest in (one for one in app.manifests if posixpath.basename(one.path) == name):
        wanted.update(dependencies_of(manifest))
        marked = _WITH_A_MARKER.findall(app.workspace.text(manifest.path))
        locked += [manifest.name, *map("".join, marked)]
    return len(wanted - set(map(canonical, locked)))
