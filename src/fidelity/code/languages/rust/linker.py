"""Finds Rust modules and crates, and tells a public library from one that serves an app."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from fidelity.code.facts import MODULE
from fidelity.code.languages.base import Entry, Linker
from fidelity.code.languages.rust import templates
from fidelity.code.manifests import Manifest, table

DECLARED = "./"
"""Starts the module of a `mod` line, which is a place on disk rather than a path in code."""
MACRO = "macro_rules"

_OWNS_ITS_FOLDER = ("lib.rs", "main.rs", "mod.rs", "build.rs")
_SHOWS_ITS_USE = re.compile(r"(?m)^//! ?```.*\n//! ?use ")
_ASIDE = re.compile(r"(?:^|/)(?:examples?|benches|xtask|fuzz)/|(?:^|/)build\.rs$")
_LONGEST_ALIAS_CHAIN = 8


class RustLinker(Linker):
    def _declared(self, path: str, module: str) -> list[str]:
        """The file of a `mod` line."""
        folder, name = posixpath.split(path)
        place = module.removeprefix(DECLARED)
        endings = [place] if place.endswith(".rs") else [f"{place}.rs", f"{place}/mod.rs"]
        # A crate root of any name, and a file given by `#[path]`, own their folder too.
        nested = [] if name in _OWNS_ITS_FOLDER else [path.removesuffix(".rs")]
        starts = [folder, *nested] if place.endswith(".rs") else [*nested, folder]
        places = (posixpath.normpath(posixpath.join(s, end)) for s in starts for end in endings)
        return [found for found in places if found in self.files and found != path][:1]

    @cached_property
    def _children(self) -> dict[tuple[str, str], list[str]]:
        children: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path, facts in self.files.items():
            for entry in facts.imports:
                if entry.module.startswith(DECLARED):
                    children[path, entry.alias] += self._declared(path, entry.module)
        declared = {child for paths in children.values() for child in paths}
        # A macro may hold the `mod` line, so a file that has none still has its usual place.
        for path in sorted(self.files.keys() - declared):
            folder, name = posixpath.split(path.removesuffix(".rs").removesuffix("/mod"))
            parents = [f"{folder}.rs", *(posixpath.join(folder, n) for n in _OWNS_ITS_FOLDER[:3])]
            for parent in parents if f"{name}.rs" not in _OWNS_ITS_FOLDER else ():
                if parent in self.files and self._hides_module(parent, name):
                    children[parent, name].append(path)
        return children

    def _hides_module(self, parent: str, name: str) -> bool:
        words = self.files[parent].symbols[MODULE].references.split()
        return "mod" in words and name in words

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        parents = defaultdict(list)
        for (parent, _), children in sorted(self._children.items()):
            for child in children:
                parents[child].append(parent)
        return parents

    def _roots(self, path: str) -> list[str]:
        """The crates that a file is part of: a package's library and binary may share it."""
        lineage = [path]
        for known in lineage:
            lineage += [parent for parent in self._parents.get(known, ()) if parent not in lineage]
        return [known for known in lineage if known not in self._parents]

    @cached_property
    def _libraries(self) -> dict[str, tuple[Manifest, str]]:
        """Each library's package and root file, by every name that code may call it."""
        libraries = {}
        for manifest in self.manifests:
            settings = table(manifest.document, "lib")
            place = posixpath.join(manifest.folder, str(settings.get("path", "src/lib.rs")))
            if (root := posixpath.normpath(place)) in self.files:
                for name in (manifest.name, str(settings.get("name", manifest.name))):
                    libraries[name.replace("-", "_")] = manifest, root
        for manifest in self.manifests:
            for holder in (manifest.document, table(manifest.document, "workspace")):
                for alias, settings in table(holder, "dependencies").items():
                    package = str(table(settings).get("package", "")).replace("-", "_")
                    if package and package in libraries:
                        libraries.setdefault(alias.replace("-", "_"), libraries[package])
        return libraries

    @cached_property
    def _macros(self) -> dict[str, list[str]]:
        """Where each macro is defined: one is seen far beyond its module."""
        macros = defaultdict(list)
        for path, facts in self.files.items():
            for symbol in facts.symbols:
                if MACRO in symbol.decorators and not facts.test and not symbol.test_only:
                    macros[symbol.name].append(path)
        return macros

    def groundwork(self) -> object:
        # A path can lead through any file's `use` lines.
        uses = [[(e.module, e.name, e.alias) for e in f.imports] for f in self.files.values()]
        return uses, sorted(item for item in self._children.items() if item[1]), self._macros

    def locate(self, importer: str, module: str) -> Sequence[str]:
        if module.startswith(DECLARED):
            return self._declared(importer, module)
        return self._walk(importer, module.split("."), _LONGEST_ALIAS_CHAIN)

    def _walk(self, importer: str, names: list[str], hops: int) -> list[str]:
        head, *rest = names
        found = self._step(importer, head, hops) or self._crate(importer, head)
        # The 2015 edition starts paths at the crate root.
        found = found or [
            c for r in self._roots(importer) for c in self._children.get((r, head), ())
        ]
        for name in rest:
            found = [inner for path in found for inner in self._step(path, name, hops)]
        return found

    def _step(self, path: str, name: str, hops: int) -> list[str]:
        if name == "self":
            return [path]
        if name == "super":
            return self._parents.get(path, [])
        return self._children.get((path, name)) or [
            found
            for entry in (self.files[path].imports if hops else ())
            if entry.alias == name != entry.module and not entry.module.startswith(DECLARED)
            for found in self._walk(
                path, f"{entry.module}.{entry.name}".strip(".").split("."), hops - 1
            )
        ]

    def _crate(self, path: str, name: str) -> list[str]:
        if name in ("crate", "$crate"):
            return self._roots(path)
        return [self._libraries[name][1]] if name in self._libraries else []

    def submodule(self, path: str, name: str) -> Sequence[str]:
        return self._step(path, name, hops=0) or self._macros.get(name, ())

    def has_submodules(self, path: str) -> bool:
        return True

    def global_module(self, path: str, name: str) -> Sequence[str]:
        found = self._children.get((path, name)) or self._crate(path, name)
        return found or self._macros.get(name, ())

    def is_broken(self, importer: str, module: str) -> bool:
        name = posixpath.basename(module).removesuffix(".rs")
        return module.startswith(DECLARED) and not any(name in p for p in self.listing.skipped)

    def entries(self) -> Iterator[Entry]:
        programs = [
            path
            for path, facts in self.files.items()
            if not facts.test
            and any(s.name == "main" and s.parent == MODULE and not s.owner for s in facts.symbols)
        ]
        yield from (Entry(path, "main") for path in programs)
        yield from templates.entries(self.files, self.listing)
        # A macro may write the `main` function.
        yield from (Entry(p) for p in self.files if p.endswith("src/main.rs") and p not in programs)
        serving = self._in_apps([path for path in programs if not _ASIDE.search(path)])
        for manifest, root in {m.path: (m, root) for m, root in self._libraries.values()}.values():
            if manifest.path not in serving or self._is_advertised(manifest, root):
                yield Entry(root, "*", library=True)
        if not programs and not self._libraries:
            yield from (Entry(p, "*", library=True) for p in self.files if p.endswith("lib.rs"))

    def _in_apps(self, programs: list[str]) -> set[str]:
        """The manifests of the packages that have a binary, and of those that they depend on."""
        packages = sorted(self.manifests, key=lambda m: len(m.folder), reverse=True)
        pending = [
            next((m for m in packages if not m.folder or path.startswith(f"{m.folder}/")), None)
            for path in programs
        ]
        serving: set[str] = set()
        while pending:
            if (manifest := pending.pop()) and manifest.path not in serving:
                serving.add(manifest.path)
                names = (
                    name.replace("-", "_") for name in table(manifest.document, "dependencies")
                )
                pending += [self._libraries[name][0] for name in names if name in self._libraries]
        return serving

    def _is_advertised(self, manifest: Manifest, root: str) -> bool:
        """Examples and API documentation are for other projects."""
        package = table(manifest.document, "package")
        examples = posixpath.join(manifest.folder, "examples/")
        documented = "docs.rs" in str(package.get("documentation")) or table(
            package, "metadata", "docs"
        )
        is_linked_to = "cdylib" in str(table(manifest.document, "lib").get("crate-type"))
        if is_linked_to and "tauri" not in manifest.dependencies:
            return True
        if _SHOWS_ITS_USE.search(self.listing.text(root)):
            return True
        return bool(documented) or any(path.startswith(examples) for path in self.files)


LINKER = RustLinker
