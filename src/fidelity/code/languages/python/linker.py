"""Finds the files of Python modules."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from fidelity.code.languages.base import Entry, Linker
from fidelity.code.languages.python import OWN_PACKAGE
from fidelity.code.languages.python.entries import Entries
from fidelity.code.languages.python.modules import Modules

# Written by a build, or kept out of version control.
_NOT_CHECKED_IN = re.compile(r"_?version|local|local_settings|settings_local|\w+_pb2(?:_grpc)?")


class PythonLinker(Linker):
    modules_are_values = True

    @cached_property
    def _modules(self) -> Modules:
        return Modules(self.files, self.listing.root)

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for folder in self.by_folder:
            folders[folder.rpartition("/")[2]].append(folder)
        return folders

    @cached_property
    def _installed(self) -> set[str]:
        """The names that the declared dependencies are likely imported under."""
        names = {name for manifest in self.manifests for name in manifest.dependencies}
        names -= {manifest.name for manifest in self.manifests}
        return {name.lower().replace("-", "_") for name in names}

    def groundwork(self) -> object:
        return None

    def locate(self, importer: str, module: str) -> Sequence[str]:
        if module == OWN_PACKAGE:
            return self._package_above(importer)
        if module.endswith("*"):
            return self._any_under(importer, module[:-1])
        if module.startswith("."):
            return self._at(self._relative(importer, module))
        if module.partition(".")[0] in sys.stdlib_module_names:
            return self._at(_inside(_folder_of(importer), module))
        return self._absolute(importer, module)

    def _package_above(self, path: str) -> Sequence[str]:
        folder = path.removesuffix("/__init__.py")
        while folder:
            folder = _folder_of(folder)
            if (package := _inside(folder, "__init__.py")) in self.files:
                return [package] if package != path else []
        return ()

    def _absolute(self, importer: str, module: str) -> Sequence[str]:
        candidates = self._modules[module]
        if len(candidates) == 1 and not candidates[0][0] and candidates[0][1] != importer:
            return [candidates[0][1]]
        # Python looks in the folder of the started script; failing that, in what is installed.
        near = [c for c in candidates if not c[0] or importer.startswith(f"{c[0]}/")]
        far = [c for c in candidates if f"{c[0]}/__init__.py" not in self.files]
        if module.partition(".")[0] in self._installed:
            near = far = [c for c in near if c in far]
        # A package may import from itself; a module that seems to means a namesake elsewhere.
        is_package = importer.endswith("__init__.py")
        if usable := [c for c in near or far if c[1] != importer or is_package]:
            return [max(usable, key=lambda c: (c in far, len(c[0])))[1]]
        # A dotted name is too particular to fit by chance, as under a stray `src/__init__.py`.
        is_unclaimed = len(candidates) == 1 and module.partition(".")[0] not in self._installed
        if is_unclaimed and ("." in module or self._sets_path(importer)):
            return [candidates[0][1]]
        tail = module.replace(".", "/")
        alike = self._folders_by_name.get(tail.rpartition("/")[2], ())
        folders = [f for f in alike if f == tail or f.endswith(f"/{tail}")]
        closest = max(folders, key=lambda f: len(posixpath.commonprefix([f, importer])), default="")
        return self._at(closest) if closest and "__init__.py" not in self._at(closest)[0] else ()

    def _sets_path(self, importer: str) -> bool:
        """Whether the file may put any folder on `sys.path`. A manifest cannot."""
        imports = self.files[importer].imports if importer in self.files else ()
        return any(entry.module == "sys" for entry in imports)

    def _relative(self, importer: str, module: str) -> str:
        name = module.lstrip(".")
        parents = importer.split("/")[: -(len(module) - len(name))]
        return "/".join([*parents, *filter(None, name.split("."))])

    def _at(self, stem: str) -> Sequence[str]:
        for path in (_inside(stem.removesuffix("/"), "__init__.py"), f"{stem}.py"):
            if path in self.files:
                return [path]
        return self.by_folder.get(stem, [])

    def _any_under(self, importer: str, start: str) -> Sequence[str]:
        package = start.rpartition(".")[0]
        if not package.strip("."):
            holders = self.locate(importer, package or ".") or [importer]
        elif not (holders := self.locate(importer, package)):
            if "." in package or package in self._installed:
                return ()
            return [path for path in self.files if f"/{package}/" in f"/{path}"]
        elif holders[0].endswith(f"{package.rpartition('.')[2]}.py"):
            return holders
        folder = posixpath.dirname(holders[0])
        inside = f"{folder}/" if folder else ""
        return [path for path in self.files if path.startswith(inside)]

    def sees_unimported(self, path: str) -> bool:
        return path.endswith("__init__.py")

    def global_module(self, path: str, name: str) -> Sequence[str]:
        """A package's own submodule, which it imports or lists in `__all__`."""
        if not path.endswith("__init__.py") or not (found := self.submodule(path, name)):
            return ()
        facts = self.files[path]
        named = [export.local for export in facts.exports] + [e.name for e in facts.imports]
        return found if name in named else ()

    def submodule(self, path: str, name: str) -> Sequence[str]:
        return self._at(_inside(_folder_of(path), name)) if self.has_submodules(path) else ()

    def has_submodules(self, path: str) -> bool:
        in_namespace_package = _inside(_folder_of(path), "__init__.py") not in self.files
        return path.endswith("__init__.py") or in_namespace_package

    def is_broken(self, importer: str, module: str) -> bool:
        package, _, name = module.rpartition(".")
        if _NOT_CHECKED_IN.fullmatch(name):
            return False
        if module.startswith("."):
            return not self._is_unparsed(self._relative(importer, module))
        top = module.partition(".")[0]
        if not package or top in self._installed or top in sys.stdlib_module_names:
            return False
        found = self.locate(importer, package)
        if not found or not found[0].endswith("__init__.py"):
            return False
        folder = posixpath.dirname(found[0])
        # Inside another package, it may be the namesake of a library, as `config/django` is.
        root = folder.removesuffix(package.replace(".", "/")).rstrip("/")
        if root and f"{root}/__init__.py" in self.files:
            return False
        return not self._is_unparsed(posixpath.join(folder, name))

    def _is_unparsed(self, stem: str) -> bool:
        """Whether a module is there in another form: skipped, compiled, or a folder of folders."""
        paths = (*self.listing.skipped, *self.listing.roles)
        forms = (f"{stem}.{suffix}" for suffix in ("py", "pyi", "pyx", "so", "pyd", "c", "cp"))
        starts = (f"{stem}/", *forms)
        return any(path == stem or path.startswith(starts) for path in paths)

    def entries(self) -> Iterator[Entry]:
        return Entries(self, self._modules).find()

    def launched(self) -> Iterator[Entry]:
        return Entries(self, self._modules).launched()


def _folder_of(path: str) -> str:
    """Several times quicker than `posixpath`, which counts where every import is looked up."""
    return path.rpartition("/")[0]


def _inside(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


LINKER = PythonLinker
