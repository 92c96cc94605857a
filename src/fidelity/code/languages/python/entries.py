"""The files that Python's tools and frameworks load unasked."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from fidelity.code.facts import MODULE, FileFacts, Import, Kind
from fidelity.code.languages.base import Entry, Linker
from fidelity.code.manifests import Manifest, table
from fidelity.code.mentions import launchers, uncommented

_LOADED_WHOLE = re.compile(
    r"(?:^|/)(?:manage|wsgi|asgi|setup|noxfile|fabfile|locustfile|gunicorn[\w.]*|lambda_function"
    r"|function_app|hatch_build|api/index|docs/(?:source/)?conf|(?:alembic|migrations)/.*"
    r"|management/commands/.*|templatetags/.*)\.py$"
)
_DJANGO_APP_FILE = re.compile(r"(?:^|/)(?:models|admin|apps|tasks|settings)(?:/\w+)?\.py$")
_CELERY_TASKS = re.compile(r"(?:^|/)tasks(?:/__init__)?\.py$")
_DJANGO_SETTINGS = frozenset({"INSTALLED_APPS", "ROOT_URLCONF", "DATABASES", "ALLOWED_HOSTS"})
_SCRIPT_NAME = re.compile(r"(?:^|/)(?:__main__|main|app|run|server|scripts?/.*|pages/.*)\.py$")
_LAUNCH = re.compile(
    r"-[mA][\"', ]+([\w.]+)|(?<![\w./-])([a-z_][\w.]*):([a-z_]\w*)"
    r"|handler\"?: *\"?([\w./]+)\.(\w+)",
    re.IGNORECASE,
)


class Entries:
    def __init__(self, linker: Linker, modules: Mapping[str, Sequence[tuple[str, str]]]) -> None:
        """`modules` gives the import roots and files that a dotted name could mean."""
        self.linker = linker
        self.files = linker.files
        self.modules = modules
        self.imports: dict[str, list[tuple[str, Import]]] = defaultdict(list)
        """Product code's imports, by the last word of what they may load."""
        for path, facts in self.files.items():
            for entry in () if facts.test else facts.imports:
                for word in (entry.module.rpartition(".")[2], entry.name):
                    self.imports[word].append((path, entry))

    def find(self) -> Iterator[Entry]:
        yield from self._conventional()
        yield from self._registered_subclasses()
        for manifest in self.linker.manifests:
            yield from self._offered_by(manifest)
        if "__init__.py" in self.files:
            yield from self._library("")
        listing = self.linker.listing
        for launcher in launchers(listing):
            for match in _LAUNCH.finditer(uncommented(listing, launcher)):
                module = match[1] or match[2] or match[4].replace("/", ".")
                for _, path in self.modules.get(module, ()):
                    yield Entry(path, match[3] or match[5] or "")

    def _conventional(self) -> Iterator[Entry]:
        django = any(e.module.startswith("django") for f in self.files.values() for e in f.imports)
        celery = any(
            "autodiscover_tasks" in symbol.members
            for facts in self.files.values()
            for symbol in facts.symbols
        )
        for path, facts in self.files.items():
            discovered = celery and _CELERY_TASKS.search(path)
            if discovered or _LOADED_WHOLE.search(path) or (django and _is_loaded_by_django(facts)):
                yield Entry(path, "*")
            elif path.endswith("__main__.py") or (
                self._is_script(facts) and not self._is_imported(path)
            ):
                yield Entry(path)

    def _is_script(self, facts: FileFacts) -> bool:
        """Whether a file does something when it is run."""
        if _SCRIPT_NAME.search(facts.path):
            # A router that nothing includes is an orphan, wherever it lies.
            doing = (Kind.MODULE,) if facts.routes else (Kind.MODULE, Kind.VARIABLE)
            return any(symbol.references for symbol in facts.symbols if symbol.kind in doing)
        in_package = posixpath.join(posixpath.dirname(facts.path), "__init__.py") in self.files
        registers = facts.routes or any(symbol.kind is Kind.WIRING for symbol in facts.symbols)
        return bool(facts.symbols[MODULE].references) and not (in_package or registers)

    def _is_imported(self, path: str) -> bool:
        name = posixpath.basename(path).removesuffix(".py")
        for importer, entry in self.imports.get(name, ()):
            for found in self.linker.locate(importer, entry.module):
                if found == path or path in self.linker.submodule(found, entry.name):
                    return True
        return False

    def _registered_subclasses(self) -> Iterator[Entry]:
        """A base class can keep a list of its subclasses, which then need no other mention."""
        keepers: set[str] = set()
        for facts in self.files.values():
            for symbol in () if facts.test else facts.symbols:
                if symbol.name == "__init_subclass__":
                    keepers.add(facts.symbols[symbol.parent].name)
                elif "__subclasses__" in symbol.members:
                    keepers.update(re.findall(r"(\w+)\.__subclasses__", symbol.references))
                    keepers.add(facts.symbols[symbol.parent].name)
        keepers.discard("")
        for path, facts in self.files.items() if keepers else ():
            for symbol in facts.symbols:
                if any(base.rpartition(".")[2] in keepers for base in symbol.bases):
                    yield Entry(path, symbol.name)

    def _offered_by(self, manifest: Manifest) -> Iterator[Entry]:
        targets = _targets(manifest)
        for target in targets:
            module, _, name = target.partition("[")[0].partition(":")
            for path in self.linker.locate(manifest.path, module.strip()):
                yield Entry(path, name.partition(".")[0].strip() or "*")
        if not manifest.name:
            return
        start = f"{manifest.folder}/" if manifest.folder else ""
        inside = [facts for path, facts in self.files.items() if path.startswith(start)]
        serves = any(f.routes for f in inside if not f.test and "example" not in f.path)
        if serves and not _says_it_is_a_library(manifest):
            return  # A service has a name too, and nobody imports it.
        for facts in inside:
            name = facts.path.removeprefix(start).removeprefix("src/")
            if re.fullmatch(r"\w+/__init__\.py", name) and not facts.test:
                folder = posixpath.dirname(facts.path)
                yield from [Entry(facts.path, "*", True)] if targets else self._library(folder)
            elif name == f"{manifest.name.replace('-', '_')}.py":
                yield Entry(facts.path, "*", library=True)

    def _library(self, folder: str) -> Iterator[Entry]:
        """Users of a library import from its root, and from any module not marked private."""
        start = f"{folder}/" if folder else ""
        for path in self.files:
            inner = path.removeprefix(start).removesuffix("__init__.py")
            if path.startswith(start) and not re.search(r"(?:^|/)_", inner):
                yield Entry(path, "*", library=True)


def _is_loaded_by_django(facts: FileFacts) -> bool:
    return bool(_DJANGO_APP_FILE.search(facts.path)) or any(
        symbol.name in _DJANGO_SETTINGS and symbol.parent == MODULE for symbol in facts.symbols
    )


def _says_it_is_a_library(manifest: Manifest) -> bool:
    tables = (table(manifest.document, *keys) for keys in (["project"], ["tool", "poetry"]))
    return any(":: Libraries" in str(fields.get("classifiers")) for fields in tables)


def _targets(manifest: Manifest) -> list[str]:
    """The `module:name` of each command and plugin that a manifest declares."""
    project, poetry = (table(manifest.document, *k) for k in (["project"], ["tool", "poetry"]))
    groups = [table(project, "scripts"), table(project, "gui-scripts"), table(poetry, "scripts")]
    groups += map(table, table(project, "entry-points").values())
    groups += map(table, table(poetry, "plugins").values())
    return [
        str(table(target).get("reference") or table(target).get("callable") or target)
        for group in groups
        for target in group.values()
    ]
