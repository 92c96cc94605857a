"""Finds Go packages, programs and libraries."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

from fidelity.code.languages.base import Entry, Linker

OWN_PACKAGE = "."

_ASIDE = re.compile(r"(?:^|/)(?:_?examples?|samples?|demos?|tools|scripts|hack|gen\w*)(?:/|\.go$)")
_INTERNAL = re.compile(r"(?:^|/)internal/")


class GoLinker(Linker):
    @cached_property
    def _packages(self) -> dict[tuple[str, str, bool], list[str]]:
        """By folder, package name, and whether the package is built with its tests."""
        packages = defaultdict(list)
        for path, facts in self.files.items():
            for with_tests in {True, path.endswith("_test.go")}:
                packages[posixpath.dirname(path), facts.package, with_tests].append(path)
        return packages

    def groundwork(self) -> object:
        return [facts.package for facts in self.files.values()]

    def neighbours(self, path: str) -> Sequence[str]:
        key = posixpath.dirname(path), self.files[path].package, path.endswith("_test.go")
        return self._packages[key]

    def _folder(self, importer: str, module: str) -> str | None:
        """Where a package of the project would be.

        Every go.mod counts, which covers what go.work and `replace` can bring together.
        """
        holders = [m for m in self.manifests if m.name and f"{module}/".startswith(f"{m.name}/")]
        if not holders:
            return None
        best = max(holders, key=lambda m: (len(m.name), importer.startswith(f"{m.folder}/")))
        return f"{best.folder}{module.removeprefix(best.name)}".strip("/")

    def locate(self, importer: str, module: str) -> Sequence[str]:
        if module == OWN_PACKAGE:
            return self.neighbours(importer)
        folder = self._folder(importer, module)
        if folder is None and not self.manifests:
            endings = [f for f in self.by_folder if module.endswith(f"/{f}")]
            folder = max(endings, key=len, default=None)
        paths = self.by_folder.get(folder, []) if folder is not None else []
        return [p for p in paths if not p.endswith("_test.go") and self.files[p].package != "main"]

    def global_module(self, path: str, name: str) -> Sequence[str]:
        """What the file imports by package name, which need not be the folder's."""
        if path not in self._imported_as:
            names = self._imported_as.setdefault(path, {})
            for entry in self.files[path].imports:
                for other in self.locate(path, entry.module) if entry.module != OWN_PACKAGE else ():
                    names.setdefault(self.files[other].package, []).append(other)
        return self._imported_as[path].get(name, ())

    @cached_property
    def _imported_as(self) -> dict[str, dict[str, list[str]]]:
        return {}

    def is_broken(self, importer: str, module: str) -> bool:
        folder = self._folder(importer, module)
        if folder is None or folder in self.by_folder:
            return False
        own = {manifest.name for manifest in self.manifests}
        required = {name for manifest in self.manifests for name in manifest.dependencies} - own
        return not any(f"{module}/".startswith(f"{name}/") for name in required) and not any(
            path.startswith(f"{folder}/") or f"{folder}/".startswith(f"{path}/")
            for path in self.listing.skipped
        )

    def entries(self) -> Iterator[Entry]:
        roots = sorted({"", *(m.folder for m in self.manifests)}, key=len, reverse=True)
        modules = defaultdict(list)
        for path, facts in self.files.items():
            if not facts.test:
                modules[next(r for r in roots if not r or path.startswith(f"{r}/"))].append(path)
        programs = {path for paths in modules.values() for path in paths if self._is_program(path)}
        yield from (Entry(path, "main") for path in sorted(programs))
        yield from self._called_by_a_host(programs)
        yield from self._used_by_templates()
        for root, paths in modules.items():
            inner = {path: path.removeprefix(root).lstrip("/") for path in paths}
            is_library = all(_ASIDE.search(inner[path]) for path in programs.intersection(paths))
            for path in paths:
                # A package at the module's root is there to be imported, even beside a program.
                offered = "/" not in inner[path] or (
                    is_library and not _INTERNAL.search(inner[path])
                )
                if offered and self.files[path].package != "main":
                    yield Entry(path, "*", library=True)

    def _called_by_a_host(self, programs: set[str]) -> Iterator[Entry]:
        """Plugins, magefiles, Vercel's functions, Goa's designs and the types that Wails binds."""
        started = {posixpath.dirname(path) for path in programs}
        bound = {
            posixpath.dirname(path)
            for path in programs
            if any("wailsapp" in entry.module for entry in self.files[path].imports)
        }
        for path, facts in self.files.items():
            folder, name = posixpath.split(path)
            if facts.package == "main":
                is_called = folder not in started or folder in bound or name == "magefile.go"
            else:
                is_called = facts.package == "handler" and f"{folder}/".startswith("api/")
                is_called = is_called and any(s.name == "Handler" for s in facts.symbols)
            is_a_design = any(
                entry.module.startswith("goa.design/") and entry.module.endswith("/dsl")
                for entry in facts.imports
            )
            if (is_called or is_a_design) and not facts.test:
                yield Entry(path, "*", library=True)

    def _used_by_templates(self) -> Iterator[Entry]:
        """A templ file is Go, whose translation is often not committed."""
        for template in [path for path in self.listing.roles if path.endswith(".templ")]:
            text, own = self.listing.text(template), posixpath.dirname(template)
            names = set(re.findall(r"\w+", text))
            imported = (self.locate(template, name) for name in re.findall(r'"([\w./-]+)"', text))
            for path in chain(self.by_folder.get(own, ()), *imported):
                defined = {symbol.name for symbol in self.files[path].symbols}
                yield from (Entry(path, name) for name in sorted(defined & names))

    def _is_program(self, path: str) -> bool:
        facts = self.files[path]
        return facts.package == "main" and any(symbol.name == "main" for symbol in facts.symbols)


LINKER = GoLinker
