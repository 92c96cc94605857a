"""Maps a path as another machine or tool wrote it to a file of the project."""

import posixpath
import re
from collections import defaultdict
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from fidelity.code.files import is_foreign
from fidelity.code.index import CodeIndex

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_DOTTED = re.compile(r"[\w$-]+(?:\.[\w$-]+)*")
_MODULE_FILES = (".py", "/__init__.py", ".java", ".kt", ".scala", ".groovy")


class Layout:
    """The project's files, arranged for these look-ups."""

    def __init__(self, index: CodeIndex) -> None:
        self.roots = {
            f"{root.as_posix()}/" for root in (index.root.absolute(), index.root.resolve())
        }
        self.by_name: dict[str, list[str]] = defaultdict(list)
        self.go_tests: dict[str, list[str]] = defaultdict(list)
        for path in index.listing.roles:
            self.by_name[posixpath.basename(path)].append(path)
            if path.endswith("_test.go") and path in index.files:
                self.go_tests[posixpath.dirname(path) or "."].append(path)
        self.go_modules = [m for m in index.manifests if m.language == "go" and m.name]


_LAYOUTS: WeakKeyDictionary[CodeIndex, Layout] = WeakKeyDictionary()


def layout_of(index: CodeIndex) -> Layout:
    if index not in _LAYOUTS:
        _LAYOUTS[index] = Layout(index)
    return _LAYOUTS[index]


def project_path(index: CodeIndex, given: str) -> str | None:
    """The one listed file that `given` means; None if there is none, or more than one."""
    path, listed, layout = normalised(given), index.listing.roles, layout_of(index)
    if path in listed:
        return path
    exact = next((path.removeprefix(root) for root in layout.roots if path.startswith(root)), None)
    exact = exact or go_path(index, path)
    if exact in listed:
        return exact
    if "site-packages/" in path:
        # The project as installed, as under tox. A bare module there is more likely another's.
        installed = path.rpartition("site-packages/")[2]
        return _only(_ending_with(layout, installed)) if "/" in installed else None
    if (exact is not None and path.endswith(".go")) or is_foreign(path) or _is_go_import(path):
        return None
    if posixpath.basename(path) in layout.by_name:
        return None if exact is not None else _by_shared_ending(layout, path)
    return _by_dotted_name(layout, path) if _DOTTED.fullmatch(path) else None


def normalised(given: str) -> str:
    path = unquote(given.removeprefix("file://")) if given.startswith("file://") else given
    return posixpath.normpath(path.replace("\\", "/"))


def is_absolute(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def go_path(index: CodeIndex, import_path: str) -> str | None:
    """Where a package, or a file in one, would lie in the project's modules."""
    modules = [m for m in layout_of(index).go_modules if f"{import_path}/".startswith(f"{m.name}/")]
    longest = max((len(module.name) for module in modules), default=0)
    folder = _only([module.folder for module in modules if len(module.name) == longest])
    return None if folder is None else f"{folder}{import_path[longest:]}".lstrip("/")


def shared_ending(one: str, other: str) -> int:
    """How many of their last segments two paths have in common."""
    pairs = list(zip(one.split("/")[::-1], other.split("/")[::-1], strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _is_go_import(path: str) -> bool:
    return path.endswith(".go") and re.match(r"[\w-]+\.[\w.-]+/", path) is not None


def _only(paths: list[str]) -> str | None:
    return paths[0] if len(paths) == 1 else None


def _ending_with(layout: Layout, path: str) -> list[str]:
    namesakes = layout.by_name.get(posixpath.basename(path), ())
    return [listed for listed in namesakes if f"/{listed}".endswith(f"/{path}")]


def _by_shared_ending(layout: Layout, path: str) -> str | None:
    path = re.sub(r"^(?:\.\./)+", "", path)
    if not is_absolute(path) and (longer := _ending_with(layout, path)):
        return _only(longer)
    shared = {p: shared_ending(p, path) for p in layout.by_name[posixpath.basename(path)]}
    most = max(shared.values())
    best = [listed for listed, count in shared.items() if count == most]
    if whole := [listed for listed in best if listed.count("/") + 1 == most]:
        return whole[0]
    # A sub-package that was mounted by itself, as `backend` is at /app in a container.
    return _only(best) if is_absolute(path) and most > 1 else None


def _by_dotted_name(layout: Layout, name: str) -> str | None:
    parts = name.partition("$")[0].split(".")
    while parts:
        stem = "/".join(parts)
        if found := [path for end in _MODULE_FILES for path in _ending_with(layout, stem + end)]:
            return _only([path for path in found if path.startswith(stem)] or found)
        # Only a class can be inside a file; a module that is not there is not its package.
        if not parts.pop()[:1].isupper() or (parts and _is_package(layout, parts)):
            break
    return None


def _is_package(layout: Layout, parts: list[str]) -> bool:
    return bool(_ending_with(layout, "/".join([*parts, "__init__.py"])))
