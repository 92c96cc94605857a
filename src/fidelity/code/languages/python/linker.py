"""Finds Python modules, and the files that Python's tools and frameworks load unasked."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from fidelity.code.facts import MODULE, FileFacts, Kind
from fidelity.code.languages.base import Entry, Linker
from fidelity.code.manifests import Manifest, table
from fidelity.code.mentions import launchers

_LOADED_WHOLE = re.compile(
    r"(?:^|/)(?:manage|wsgi|asgi|setup|noxfile|fabfile|locustfile|gunicorn[\w.]*|lambda_function"
    r"|function_app|(?:alembic|migrations)/.*|docs/conf|management/commands/.*|templatetags/.*)\.py$"
)
_DJANGO_APP_FILE = re.compile(r"(?:^|/)(?:models|admin|apps|tasks|settings)(?:/\w+)?\.py$")
_SCRIPT_NAME = re.compile(r"(?:^|/)(?:__main__|main|app|run|server|scripts?/.*|pages/.*)\.py$")
_LAUNCH = re.compile(
    r"-[mA][\"', ]+([\w.]+)|(?<![\w./-])([a-z_][\w.]*):([a-z_]\w*)"
    r"|handler\"?: *\"?([\w./]+)\.(\w+)",
    re.IGNORECASE,
)


class PythonLinker(Linker):
    modules_are_values = True

    @cached_property
    def _by_dotted_suffix(self) -> dict[str, list[tuple[str, str]]]:
        """For each name that a module could be imported under: (import root, file)."""
        names = defaultdict(list)
        for path in self.files:
            parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
            if "__init__.py" in self.files:  # The project's folder is itself a package.
                whole = [self.listing.root.resolve().name, *parts]
                names[".".join(whole).removesuffix(".__init__")].append(("", path))
            for start in range(len(parts)):
                names[".".join(parts[start:])].append(("/".join(parts[:start]), path))
        return names

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for path in self.files:
            folders[posixpath.dirname(path)].append(path)
        return folders

    def locate(self, importer: str, module: str) -> Sequence[str]:
        if module.endswith("*"):
            return self._any_under(importer, module[:-1])
        if module.startswith("."):
            return self._at(self._relative(importer, module))
        if module.partition(".")[0] in sys.stdlib_module_names:
            return self._at(posixpath.join(posixpath.dirname(importer), module))
        return self._absolute(importer, module)

    def _absolute(self, importer: str, module: str) -> Sequence[str]:
        candidates = self._by_dotted_suffix.get(module, [])
        # Python looks in the folder of the started script; failing that, in what is installed.
        near = [c for c in candidates if not c[0] or importer.startswith(f"{c[0]}/")]
        far = [c for c in candidates if f"{c[0]}/__init__.py" not in self.files]
        if usable := [c for c in near or far if c[1] != importer]:
            return [max(usable, key=lambda c: (c in far, len(c[0])))[1]]
        tail = module.replace(".", "/")
        folders = [f for f in self._folders if f == tail or f.endswith(f"/{tail}")]
        closest = max(folders, key=lambda f: len(posixpath.commonprefix([f, importer])), default="")
        return self._at(closest) if closest and "__init__.py" not in self._at(closest)[0] else ()

    def _relative(self, importer: str, module: str) -> str:
        name = module.lstrip(".")
        parents = importer.split("/")[: -(len(module) - len(name))]
        return "/".join([*parents, *filter(None, name.split("."))])

    def _at(self, stem: str) -> Sequence[str]:
        for path in (posixpath.join(stem, "__init__.py"), f"{stem}.py"):
            if path in self.files:
                return [path]
        return self._folders.get(stem, [])

    def _any_under(self, importer: str, start: str) -> Sequence[str]:
        package = start.rpartition(".")[0]
        holders = self.locate(importer, package or ".") or [importer]
        folder = posixpath.dirname(holders[0])
        return [path for path in self.files if path.startswith(f"{folder}/" if folder else "")]

    def submodule(self, path: str, name: str) -> Sequence[str]:
        folder = posixpath.dirname(path)
        in_namespace_package = posixpath.join(folder, "__init__.py") not in self.files
        if path.endswith("__init__.py") or in_namespace_package:
            return self._at(posixpath.join(folder, name))
        return ()

    def is_broken(self, importer: str, module: str) -> bool:
        if module.startswith("."):
            stem = self._relative(importer, module)
            return not any(path.startswith(stem) for path in self.listing.skipped)
        package = module.rpartition(".")[0]
        found = self.locate(importer, package) if package else ()
        return bool(found) and found[0].endswith("__init__.py")

    def entries(self) -> Iterator[Entry]:
        imported = {
            part
            for facts in self.files.values()
            if not facts.test
            for entry in facts.imports
            for part in (entry.module.rpartition(".")[2], entry.name)
        }
        django = any(e.module.startswith("django") for f in self.files.values() for e in f.imports)
        for path, facts in self.files.items():
            if _LOADED_WHOLE.search(path) or (django and _DJANGO_APP_FILE.search(path)):
                yield Entry(path, "*")
            elif path.endswith("__main__.py") or (
                posixpath.basename(path)[:-3] not in imported and self._is_script(facts)
            ):
                yield Entry(path)
        for manifest in self.manifests:
            yield from self._offered_by(manifest)
        if "__init__.py" in self.files:
            yield from self._library("")
        for launcher in launchers(self.listing):
            for match in _LAUNCH.finditer(self.listing.text(launcher)):
                module = match[1] or match[2] or match[4].replace("/", ".")
                for _, path in self._by_dotted_suffix.get(module, ()):
                    yield Entry(path, match[3] or match[5] or "")

    def _is_script(self, facts: FileFacts) -> bool:
        """Whether a file that nothing imports does something when it is run."""
        if not facts.symbols[MODULE].references:
            return False
        in_package = posixpath.join(posixpath.dirname(facts.path), "__init__.py") in self.files
        registers = any(symbol.kind is Kind.WIRING for symbol in facts.symbols) or facts.routes
        return bool(_SCRIPT_NAME.search(facts.path)) or not (in_package or registers)

    def _offered_by(self, manifest: Manifest) -> Iterator[Entry]:
        project, poetry = (table(manifest.document, *k) for k in (["project"], ["tool", "poetry"]))
        groups = [
            table(project, "scripts"),
            table(project, "gui-scripts"),
            table(poetry, "scripts"),
        ]
        groups += [table(group) for group in table(project, "entry-points").values()]
        for target in (target for group in groups for target in group.values()):
            module, _, name = str(target).partition(":")
            for path in self.locate(manifest.path, module.strip()):
                yield Entry(path, name.partition(".")[0].strip() or "*")
        if not manifest.name:
            return
        start = f"{manifest.folder}/" if manifest.folder else ""
        inside = [facts for path, facts in self.files.items() if path.startswith(start)]
        if any(facts.routes for facts in inside if not facts.test and "example" not in facts.path):
            return  # A service has a name too, and nobody imports it.
        is_tool = any(groups)
        for facts in inside:
            name = facts.path.removeprefix(start).removeprefix("src/")
            if re.fullmatch(r"\w+/__init__\.py", name) and not facts.test:
                folder = posixpath.dirname(facts.path)
                yield from [Entry(facts.path, "*", True)] if is_tool else self._library(folder)
            elif name == f"{manifest.name.replace('-', '_')}.py":
                yield Entry(facts.path, "*", library=True)

    def _library(self, folder: str) -> Iterator[Entry]:
        """Users of a library import from its root, and from any module not marked private."""
        start = f"{folder}/" if folder else ""
        for path in self.files:
            inner = path.removeprefix(start).removesuffix("__init__.py")
            if path.startswith(start) and not re.search(r"(?:^|/)_", inner):
                yield Entry(path, "*", library=True)


LINKER = PythonLinker
