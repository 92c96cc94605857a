"""Finds the file that an import's specifier means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from fidelity.code.files import Listing
from fidelity.code.languages.javascript.aliases import AliasFinder
from fidelity.code.languages.javascript.packages import (
    Package,
    Packages,
    join,
    mapped,
    targets,
)
from fidelity.code.manifests import table
from fidelity.code.roles import folders_above

FILE_NAME = "?"
"""Starts a specifier that is a file's name in a string, relative to some folder or other."""

_CODE = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_LAST_RESORTS = (".vue", ".d.ts", ".d.mts", ".d.cts")
_PLATFORMS = ("", ".native", ".ios", ".android", ".web")
_SCRIPT_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_OUTPUT = re.compile(r"^(?:dist[\w-]*|build|out|lib|esm|cjs|\.vite/build)/(?:(?:esm?|cjs|types)/)?")
_USUAL_ALIAS = re.compile(r"(?:@@?|~~?|\$lib)(?:/|$)")
_OF_NODE = set("assert dns fs path readline stream timers util".split())
_GENERATED = re.compile(
    r"(?i)generated|codegen|\.gen\b|[+$]types|prisma/client|wailsjs|aws-exports|amplify_outputs"
    r"|(?:^|/)(?:gen|dist|build|out|pkg|target|artifacts|typechain[\w-]*|node_modules|\.\w[\w-]*)(?:/|$)"
)


class Resolver:
    def __init__(self, files: Collection[str], listing: Listing, packages: Packages) -> None:
        self._files = files
        self._listing = listing
        self._packages = packages
        self.aliases = AliasFinder(listing, packages)
        self._located: dict[tuple[str, str], list[str]] = {}

    def locate(self, importer: str, module: str) -> list[str]:
        key = posixpath.dirname(importer), module
        if key not in self._located:
            self._located[key] = self._locate(importer, module)
        return self._located[key]

    def _locate(self, importer: str, module: str) -> list[str]:
        if module.startswith(FILE_NAME):
            return self._named(importer, module.removeprefix(FILE_NAME))
        module = module.partition("?")[0]
        stems = [*self._own_stems(importer, module), *self._possible_stems(importer, module)]
        if "*" in module:
            return next(filter(None, map(self._matching, stems)), [])
        return self._first(stems) or self._in_workspace(module) or self._likely(importer, module)

    def _likely(self, importer: str, module: str) -> list[str]:
        """An alias may be set anywhere, by any code. What no manifest lists is likely to be one."""
        package = self._packages.of(importer)
        for target in mapped(table(package.document, "imports"), module):
            if found := self.source_of(package, target):
                return found
        if module.startswith((".", "/")) or ":" in module or _USUAL_ALIAS.match(module):
            return []
        first, *rest = module.split("/")
        name = first.lstrip("@#$~")
        if not self._installed.isdisjoint((first, "/".join([first, *rest[:1]]))):
            return []
        tails = [[name, *rest]] if rest or name != first else []
        tails += [rest] if rest and (name != first or rest[1:]) and package.document else []
        tails += [["payload.config"]] if module == "@payload-config" else []
        return next(filter(None, (self._ending_in("/".join(tail)) for tail in tails)), [])

    @cached_property
    def _installed(self) -> set[str]:
        return _OF_NODE.union(*(package.needs for package in self._packages.by_folder.values()))

    def _ending_in(self, name: str) -> list[str]:
        tail = "/" + _SCRIPT_EXTENSION.sub("", name)
        return [
            path
            for end in (tail, f"{tail}/index")
            for path in self._by_stem.get(posixpath.basename(end), ())
            if _SCRIPT_EXTENSION.sub("", f"/{path}").endswith(end)
        ]

    def _own_stems(self, importer: str, module: str) -> Iterator[str]:
        """Where a specifier that can only mean a file of the project points."""
        if module.startswith("."):
            yield join(posixpath.dirname(importer), module)
            return
        package = self._packages.of(importer)
        for aliases in self.aliases.above(importer):
            yield from mapped({k: v for k, v in aliases.paths.items() if k != "*"}, module)
        yield from map(package.path, mapped(table(package.document, "imports"), module))
        if usual := _USUAL_ALIAS.match(module):
            roots = ["src/lib"] if module[0] == "$" else ["src", "", "app"]
            for folder in [package.folder, *folders_above(importer)]:
                if folder.startswith(package.folder):
                    yield from (join(join(folder, root), module[usual.end() :]) for root in roots)

    def _possible_stems(self, importer: str, module: str) -> Iterator[str]:
        """Where a specifier that may as well name another package points."""
        if module.startswith("."):
            return
        for aliases in self.aliases.above(importer):
            yield from (target.replace("*", module) for target in aliases.paths.get("*", ()))
            yield from (join(base, module) for base in aliases.bases)
        if module.startswith("@site/"):  # Docusaurus gives the project's folder this name.
            yield self._packages.of(importer).path(module.removeprefix("@site/"))
        if module.startswith(("/", "src/")):
            yield from (
                join(folder, module)
                for folder in list(folders_above(importer))[::-1]
                if folder.startswith(self._packages.of(importer).folder)
            )

    def _first(self, stems: Iterable[str]) -> list[str]:
        return next(filter(None, map(self.at, stems)), [])

    def at(self, stem: str) -> list[str]:
        """The file at a path whose extension may be missing or that of compiled code."""
        if stem in self._files and not _SCRIPT_EXTENSION.search(stem):
            return [stem]
        for start in (_SCRIPT_EXTENSION.sub("", stem), posixpath.join(stem, "index")):
            # Which of `a.ts` and `a.js` is taken depends on the tool, so both may run.
            names = (start + platform + end for platform in _PLATFORMS for end in _CODE)
            if found := [name for name in names if name in self._files]:
                return found
            if found := [start + end for end in _LAST_RESORTS if start + end in self._files]:
                return found[:1]
        return []

    def source_of(self, package: Package, target: str) -> list[str]:
        """The source of a file that a manifest names, which is often a product of the build."""
        target = join("", target)
        inner = _OUTPUT.sub("", target)
        stems = [package.path(name) for name in (target, f"src/{inner}", inner)]
        if "*" in target:
            return next(filter(None, map(self._matching, stems)), [])
        return self._first(stems)

    def roots(self, package: Package) -> list[str]:
        """The files that importing a package by its name gives."""
        exports = package.document.get("exports")
        named = [table(exports).get(".") if "." in table(exports) else exports]
        named += [package.document.get(key) for key in ("source", "module", "main", "types")]
        found = (self.source_of(package, target) for target in targets(named))
        return next(filter(None, found), []) or self.source_of(package, "index")

    def _in_workspace(self, module: str) -> list[str]:
        parts = module.split("/")
        size = 2 if module.startswith("@") else 1
        package, rest = self._packages.by_name.get("/".join(parts[:size])), "/".join(parts[size:])
        if package is None:
            return []
        if not rest:
            return self.roots(package)
        named = [*mapped(table(package.document, "exports"), f"./{rest}"), rest]
        return next(filter(None, (self.source_of(package, target) for target in named)), [])

    def _matching(self, pattern: str) -> list[str]:
        pattern = re.sub(r"\{[^}]{0,200}\}", "*", _SCRIPT_EXTENSION.sub(".*", pattern))
        pattern = re.sub(r"\*\*/|\*+", "*", pattern).replace("[", "[[]")
        return [
            path
            for path in self._files
            if fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}.*")
        ]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._files:
            found[_SCRIPT_EXTENSION.sub("", posixpath.basename(path))].append(path)
        return found

    def _named(self, importer: str, name: str) -> list[str]:
        package = self._packages.of(importer)
        if "*" in name:
            beside = self._matching(join(posixpath.dirname(importer), name))
            return beside or self.source_of(package, name)
        found = self.at(join(posixpath.dirname(importer), name)) or self.source_of(package, name)
        if found:
            return found
        alike = self._ending_in(re.sub(r"^(?:\.{0,2}/)+", "", name))
        return [path for path in alike if path.startswith(package.folder)]

    def is_broken(self, importer: str, module: str) -> bool:
        module = module.partition("?")[0]
        scope = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
        package = self._packages.of(importer)
        if _GENERATED.search(module) or scope in package.needs or scope in self._packages.by_name:
            return False
        stems = list(self._own_stems(importer, module))
        if not module.startswith(".") and any(
            _GENERATED.search(package.relative(s)) for s in stems
        ):
            return False
        return bool(stems) and not any(map(self._may_exist, stems))

    def _may_exist(self, stem: str) -> bool:
        """As an asset, outside the project, or as a file that is skipped or ignored."""
        if stem.startswith("..") or "node_modules" in stem or stem in self._listing.roles:
            return True
        if any(f"{stem}/".startswith(f"{path}/") for path in self._listing.skipped):
            return True
        start = _SCRIPT_EXTENSION.sub("", stem)
        endings = (*_CODE, *_LAST_RESORTS, ".json", ".svelte", ".astro", ".mdx", ".node", ".coffee")
        names = [f"{start}{index}{end}" for index in ("", "/index") for end in endings]
        names += [stem, f"{stem}/package.json"]
        return any(posixpath.isfile(f"{self._listing.root}/{name}") for name in names)
