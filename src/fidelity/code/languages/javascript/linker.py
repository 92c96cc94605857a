"""Links JavaScript and TypeScript files: imports, shared globals and auto-imports."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from fidelity.code.facts import FileFacts, Route
from fidelity.code.files import Listing
from fidelity.code.languages.base import Entry, Linker
from fidelity.code.languages.javascript import file_routes, mini_programs, page_scripts, unparsed
from fidelity.code.languages.javascript.entries import Entries
from fidelity.code.languages.javascript.packages import GLOBAL_SCOPE, Packages
from fidelity.code.languages.javascript.resolution import Resolver
from fidelity.code.manifests import Manifest
from fidelity.code.roles import folders_above

_AUTO_IMPORTED = re.compile(r"(?:^|/)(?:composables|utils|stores?|hooks)/")
_AUTO_SETTINGS = re.compile(r"(?:^|/)(?:vite|nuxt)\.config\.")
_DIRS = re.compile(r"\bdirs:\s*\[([^\]]*)")
_AUTO_COMPONENTS = ("nuxt", "unplugin-vue-components", "@dcloudio/")


class JavaScriptLinker(Linker):
    modules_are_values = True

    def __init__(
        self, files: Mapping[str, FileFacts], listing: Listing, manifests: Sequence[Manifest]
    ) -> None:
        super().__init__(files, listing, manifests)
        self._packages = Packages(listing, manifests)
        self._resolver = Resolver(files, listing, self._packages)
        self._package_of = {path: self._packages.of(path) for path in files}

    def groundwork(self) -> object:
        packages = [(p.folder, sorted(p.needs)) for p in self._packages.by_folder.values()]
        # `submodule` is not asked for a name that the file exports.
        own_defaults = [
            path
            for path, facts in self.files.items()
            if facts.exports and all(export.name != "default" for export in facts.exports)
            if path in self._default_imported
        ]
        sharing = self._shared, sorted(self._unloaded)
        return packages, self._resolver.aliases.all(), own_defaults, sharing, self._components

    def locate(self, importer: str, module: str) -> Sequence[str]:
        return self._resolver.locate(importer, module)

    def is_broken(self, importer: str, module: str) -> bool:
        return self._resolver.is_broken(importer, module)

    def submodule(self, path: str, name: str) -> Sequence[str]:
        # To `import x from`, a CommonJS module is its own default export.
        return [path] if name == "default" and self.has_submodules(path) else ()

    def has_submodules(self, path: str) -> bool:
        return bool(self.files[path].exports) and path in self._default_imported

    @cached_property
    def _default_imported(self) -> set[str]:
        return {
            target
            for path, facts in self.files.items()
            for entry in facts.imports
            if entry.name == "default" and not facts.test
            for target in self.locate(path, entry.module)
        }

    def neighbours(self, path: str) -> Sequence[str]:
        shared = self._shared.get(self._package_of[path].folder, ())
        if not self._unloaded or path in self._unloaded or self.files[path].test:
            return shared
        return [other for other in shared if other not in self._unloaded]

    @cached_property
    def _unloaded(self) -> set[str]:
        """Scripts that no page loads, so that no running script sees their names."""
        return page_scripts.unloaded(self.files, self.listing, self._resolver)

    @cached_property
    def _shared(self) -> dict[str, list[str]]:
        """By package, the files whose top-level names need no import."""
        shared = defaultdict(list)
        for path, facts in self.files.items():
            package = self._package_of[path]
            auto = package.uses("nuxt", "nitropack", "nitro", "unplugin-auto-import") and (
                _AUTO_IMPORTED.search(path) or self._is_scanned(path)
            )
            if not facts.test and (auto or facts.package == GLOBAL_SCOPE):
                shared[package.folder].append(path)
        return shared

    @cached_property
    def _scanned(self) -> tuple[str, ...]:
        """The folders that the settings of auto-imports add with `dirs`."""
        return tuple(
            f"/{folder.strip('./')}/"
            for path in filter(_AUTO_SETTINGS.search, self.files)
            for listed in _DIRS.findall(self.listing.text(path))
            for folder in re.findall(r"""["'][~@]?([\w./-]+)""", listed)
        )

    def _is_scanned(self, path: str) -> bool:
        return any(folder in f"/{path}" for folder in self._scanned)

    def global_module(self, path: str, name: str) -> Sequence[str]:
        if not self._components or not name[:1].isupper():
            return ()
        key = name.removeprefix("Lazy").lower()
        # A Nuxt layer lies inside the app whose components it may use.
        nearest = (self._components.get((folder, key)) for folder in folders_above(path))
        return next(filter(None, nearest), ())

    @cached_property
    def _components(self) -> dict[tuple[str, str], list[str]]:
        """Auto-imported components, by package and each name that their folders could give."""
        found = defaultdict(list)
        programs = tuple(mini_programs.manifests(self.listing).values())
        for path, package in self._package_of.items():
            _, inside, rest = f"/{package.relative(path)}".partition("/components/")
            if not inside and self._is_scanned(path):
                inside, rest = "/", path.rpartition("/")[2]
            is_component = inside and path.endswith(".vue")
            if is_component and (package.uses(*_AUTO_COMPONENTS) or path.startswith(programs)):
                stem = rest.partition(".")[0].removesuffix("/index")
                *folders, last = (re.sub(r"[\W_]", "", part).lower() for part in stem.split("/"))
                names = {"".join([*folders[:size], last]) for size in range(len(folders) + 1)}
                for name in names:
                    found[package.folder, name].append(path)
        return found

    def file_routes(self, path: str) -> Iterator[Route]:
        return file_routes.routes_of(self.files[path], self._package_of[path])

    def entries(self) -> Iterator[Entry]:
        unloaded = self._unloaded
        yield from Entries(self.files, self.listing, self._packages, self._resolver, unloaded)
        yield from unparsed.entries(self.files, self.listing, self._resolver, unloaded)


LINKER = JavaScriptLinker
