"""The files that Python's tools and frameworks load unasked."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from fidelity.code.facts import MODULE, FileFacts, Kind
from fidelity.code.languages.base import Entry, Linker
from fidelity.code.languages.python.modules import Modules
from fidelity.code.languages.python.named_code import named_code
from fidelity.code.manifests import Manifest, table
from fidelity.code.mentions import launchers, uncommented
from fidelity.code.roles import Role
from fidelity.code.words import stems

_LOADED_WHOLE = re.compile(
    r"(?:^|/)(?:manage|wsgi|asgi|setup|noxfile|fabfile|locustfile|gunicorn[\w.]*|lambda_function"
    r"|function_app|hatch_build|api/index|docs/(?:source/)?conf|(?:alembic|migrations)/.*"
    r"|management/commands/.*|templatetags/.*|(?:dags|spiders|custom_components|features/steps)/.*"
    r"|plugins/(?:filter|lookup|modules|callback)/.*)\.py$"
)
_DJANGO_APP_FILE = re.compile(
    r"(?:^|/)(?:models|admin|apps|tasks|settings)(?:/\w+)?\.py$"
    r"|/(?:wagtail_hooks|translation|search_indexes|cms_\w+)\.py$"
)
_CELERY_TASKS = re.compile(r"(?:^|/)tasks(?:/__init__)?\.py$")
_DJANGO_SETTINGS = frozenset({"INSTALLED_APPS", "ROOT_URLCONF", "DATABASES", "ALLOWED_HOSTS"})
_SCRIPT_NAME = re.compile(r"(?:^|/)(?:__main__|main|app|run|server|scripts?/.*|pages/.*)\.py$")
_LAUNCH = re.compile(
    r"-[mA][\"', ]+([\w.]+)|(?<![\w./-])([a-z_][\w.]*):([a-z_]\w*)"
    r"|handler\"? *[:=] *\"?([\w./]+)\.(\w+)",
    re.IGNORECASE,
)
# Hosts look for these names in the file that they are pointed at.
_HOSTED = frozenset({"root_agent", "WorkerSettings"})


class Entries:
    def __init__(self, linker: Linker, modules: Modules) -> None:
        self.linker = linker
        self.files = linker.files
        self.modules = modules

    def find(self) -> Iterator[Entry]:
        yield from self._conventional()
        yield from self._registered_subclasses()
        for manifest in self.linker.manifests:
            yield from self._offered_by(manifest)
        if "__init__.py" in self.files:
            yield from self._library("")

    def launched(self) -> Iterator[Entry]:
        listing = self.linker.listing
        for launcher in launchers(listing):
            text = uncommented(listing, launcher)
            is_a_page = listing.roles[launcher] is Role.TEMPLATE
            for module, name in () if is_a_page else named_code(text):
                yield from (Entry(path, name) for _, path in self.modules[module])
            for match in _LAUNCH.finditer(text):
                module = match[1] or match[2] or match[4].replace("/", ".")
                for _, path in self.modules[module]:
                    yield Entry(path, match[3] or match[5] or "")

    def _conventional(self) -> Iterator[Entry]:
        django = any(e.module.startswith("django") for f in self.files.values() for e in f.imports)
        celery = any(
            "autodiscover_tasks" in symbol.members
            for facts in self._that_may_name("autodiscover_tasks")
            for symbol in facts.symbols
        )
        settings = {
            facts.path
            for facts in (self.files.values() if django else ())
            for symbol in facts.symbols
            if symbol.name in _DJANGO_SETTINGS and symbol.parent == MODULE
        }
        scripts = {path for path, facts in self.files.items() if self._is_script(facts)}
        scripts -= self._imported(scripts)
        for path in self.files:
            by_django = path in settings or (django and _DJANGO_APP_FILE.search(path))
            by_scrapy = path.endswith("settings.py") and any(
                symbol.name == "SPIDER_MODULES" for symbol in self.files[path].symbols
            )
            if (
                by_django
                or by_scrapy
                or (celery and _CELERY_TASKS.search(path))
                or _LOADED_WHOLE.search(path)
            ):
                yield Entry(path, "*")
            elif path.endswith("__init__.py") and self._is_an_add_on(path):
                yield Entry(path, "*", library=True)
            elif path.endswith("__main__.py") or path in scripts:
                yield Entry(path)
            elif "agent" in path or "worker" in path:
                hosted = (s.name for s in self.files[path].symbols if s.name in _HOSTED)
                yield from (Entry(path, name) for name in hosted)

    def _is_an_add_on(self, package: str) -> bool:
        """An Azure function or an Odoo module, which a file beside it declares."""
        start, roles = package.removesuffix("__init__.py"), self.linker.listing.roles
        return f"{start}function.json" in roles or f"{start}__manifest__.py" in roles

    def _that_may_name(self, name: str) -> list[FileFacts]:
        """A file's words rule out most files sooner than searching each symbol's text would."""
        files = list(self.files.values())
        for stem in sorted(stems(name), key=len, reverse=True):
            files = [facts for facts in files if stem in facts.words]
        return files

    def _is_script(self, facts: FileFacts) -> bool:
        """Whether a file does something when it is run."""
        if _SCRIPT_NAME.search(facts.path):
            # A router that nothing includes is an orphan, wherever it lies.
            doing = (Kind.MODULE,) if facts.routes else (Kind.MODULE, Kind.VARIABLE)
            return any(symbol.references for symbol in facts.symbols if symbol.kind in doing)
        if not facts.symbols[MODULE].references or facts.routes:
            return False
        in_package = posixpath.join(posixpath.dirname(facts.path), "__init__.py") in self.files
        return not in_package and not any(symbol.kind is Kind.WIRING for symbol in facts.symbols)

    def _imported(self, paths: Iterable[str]) -> set[str]:
        """Those of the files that product code imports under their own name."""
        by_name = defaultdict(set)
        for path in paths:
            by_name[posixpath.basename(path).removesuffix(".py")].add(path)
        imports = [
            (importer, entry, word)
            for importer, facts in (self.files.items() if by_name else ())
            if not facts.test
            for entry in facts.imports
            for word in (entry.module.rpartition(".")[2], entry.name)
            if word in by_name
        ]
        imported = set()
        for importer, entry, word in imports:
            for found in self.linker.locate(importer, entry.module) if by_name[word] else ():
                meant = by_name[word] & {found, *self.linker.submodule(found, entry.name)}
                imported |= meant
                by_name[word] -= meant
        return imported

    def _registered_subclasses(self) -> Iterator[Entry]:
        """A base class can keep a list of its subclasses, which then need no other mention."""
        keepers: set[str] = set()
        for facts in self._that_may_name("subclass"):
            for symbol in () if facts.test else facts.symbols:
                if symbol.name == "__init_subclass__":
                    keepers.add(facts.symbols[symbol.parent].name)
                elif "__subclasses__" in symbol.members:
                    keepers.update(re.findall(r"\b(\w+)\.__subclasses__", symbol.references))
                    keepers.add(facts.symbols[symbol.parent].name)
        keepers.discard("")
        for facts in self.files.values() if keepers else ():
            for symbol in facts.symbols:
                if symbol.bases and any(b.rpartition(".")[2] in keepers for b in symbol.bases):
                    yield Entry(facts.path, symbol.name)

    def _offered_by(self, manifest: Manifest) -> Iterator[Entry]:
        targets = _targets(manifest)
        for target in targets:
            module, _, name = target.partition("[")[0].partition(":")
            for path in self.linker.locate(manifest.path, module.strip()):
                yield Entry(path, name.partition(".")[0].strip() or "*")
        for runner in ("poe", "pdm", "hatch", "taskipy"):
            for match in _LAUNCH.finditer(str(table(manifest.document, "tool", runner))):
                for _, path in self.modules[match[1] or match[2] or ""]:
                    yield Entry(path, match[3] or "")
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
