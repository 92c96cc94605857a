"""Where JavaScript programs start: manifests, conventions, scripts and unparsed pages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from fidelity.code.facts import HTTP_METHODS, MODULE, OBJECT_LITERAL, FileFacts, Kind
from fidelity.code.files import Listing
from fidelity.code.languages.base import Entry
from fidelity.code.languages.javascript import conventions, mini_programs
from fidelity.code.languages.javascript.packages import Package, Packages, targets
from fidelity.code.languages.javascript.resolution import Resolver
from fidelity.code.manifests import table

_MAIN_FILE = re.compile(r"(?:src/)?(?:index|main|server|app|cli)\.[cm]?[jt]sx?")
_SCRIPT_FILE = re.compile(r"(?:^|/)(?:scripts?|bin|examples?|tools)/")
_STARTS = frozenset({"listen", "serve", "createRoot", "registerComponent"})
_RUNNER = re.compile(
    r"\b(?:node|nodemon|tsx|ts-node(?:-dev|-esm)?|bun|deno|electron|pm2|babel-node|vite-node)"
    r"\s([^&|;]*)"
)
_APP_FRAMEWORKS = "next nuxt electron expo react-scripts @nestjs/core @sveltejs/kit astro".split()
_CALLS_EXPORTS = (
    "firebase-functions @google-cloud/functions-framework wrangler @types/vscode".split()
)
_PUBLISHING = ("exports", "types", "typings", "module", "peerDependencies", "publishConfig")


class Entries:
    def __init__(
        self,
        files: Mapping[str, FileFacts],
        listing: Listing,
        packages: Packages,
        resolver: Resolver,
        unloaded: Container[str],
    ) -> None:
        self.unloaded = unloaded
        self.files = {path: facts for path, facts in files.items() if not facts.test}
        self.listing = listing
        self.packages = packages
        self.resolver = resolver
        self.imported = {
            target
            for path, facts in self.files.items()
            for entry in facts.imports
            for target in resolver.locate(path, entry.module)
        }

    def __iter__(self) -> Iterator[Entry]:
        members = defaultdict(list)
        for path, facts in self.files.items():
            members[self.packages.of(path).folder].append(facts)
        for folder, package in self.packages.by_folder.items():
            yield from self._declared(package, members[folder])
            for facts in members[folder]:
                yield from self._by_convention(package, facts)
        yield from mini_programs.entries(self.files, self.listing, self.resolver)

    def _by_convention(self, package: Package, facts: FileFacts) -> Iterator[Entry]:
        path = facts.path
        unimported = path not in self.imported
        serverless = unimported and (
            any(export.name == "default" for export in facts.exports)
            or any(symbol.public and symbol.name in HTTP_METHODS for symbol in facts.symbols)
        )
        serverless = serverless or package.path("vercel.json") in self.listing.roles
        if conventions.is_loaded(package, path, serverless=serverless) or self._is_hosted(facts):
            yield Entry(path, "*", library=_offers_hooks(facts))
        elif self._lies_beside(path, "appsscript.json"):
            yield from (Entry(path, s.name) for s in facts.symbols if s.parent == MODULE)
        elif unimported and path not in self.unloaded and _is_script(package.relative(path), facts):
            yield from self._started(path)
        elif unimported and _exports_handler(facts):
            yield Entry(path, "handler")

    def _is_hosted(self, facts: FileFacts) -> bool:
        """Azure Functions, Fresh and k6 call what such a file exports."""
        app, is_a_route, _ = f"/{facts.path}".partition("/routes/")
        if is_a_route and "fresh" in self.listing.text(f"{app}/deno.json"[1:]):
            return True
        is_a_load_test = any(entry.module.partition("/")[0] == "k6" for entry in facts.imports)
        return is_a_load_test or self._lies_beside(facts.path, "function.json")

    def _lies_beside(self, path: str, name: str) -> bool:
        return posixpath.join(posixpath.dirname(path), name) in self.listing.roles

    def _started(self, path: str) -> Iterator[Entry]:
        """A host may call what a program's main file defines, but not all that it passes on."""
        if facts := self.files.get(path):
            yield Entry(path)
            own = [s.name for s in facts.symbols if s.public and s.parent == MODULE]
            yield from (Entry(path, name) for name in ["default", *own])
            if _offers_hooks(facts) and any(export.name == "default" for export in facts.exports):
                yield Entry(path, "*", library=True)

    def _declared(self, package: Package, members: Sequence[FileFacts]) -> Iterator[Entry]:
        document, resolver = package.document, self.resolver
        commands = " ; ".join(targets(document.get("scripts")))
        words = [word.strip("\"'") for run in _RUNNER.findall(commands) for word in run.split()]
        named = [word for word in words if word[:1] not in ("-", "") and "*" not in word]
        named += targets([document.get(key) for key in ("bin", "main", "browser")])
        for target in named:
            for path in resolver.source_of(package, target):
                yield from self._started(path)
        if _is_library(package, members, self.listing):
            offered = [resolver.source_of(package, t) for t in targets(document.get("exports"))]
            for path in [*resolver.roots(package), *(path for paths in offered for path in paths)]:
                yield Entry(path, "*", library=True)
        elif package.uses(*_CALLS_EXPORTS) or "vscode" in table(document, "engines"):
            yield from (Entry(path, "*") for path in resolver.roots(package))


def _offers_hooks(facts: FileFacts) -> bool:
    """Whether it exports an object with methods, which the tool that loads the file calls."""
    return any(s.public and s.bases == OBJECT_LITERAL for s in facts.symbols)


def _exports_handler(facts: FileFacts) -> bool:
    """Function hosts call the export of this name."""
    names = {export.name for export in facts.exports if export.local == "handler"}
    if names:
        return not names.isdisjoint(("handler", "default"))
    return any(s.name == "handler" and s.public and s.parent == MODULE for s in facts.symbols)


def _is_library(package: Package, members: Sequence[FileFacts], listing: Listing) -> bool:
    document = package.document
    if any(key in document for key in _PUBLISHING):
        return True
    runs = "start" in table(document, "scripts") or "bin" in document
    serves = any(facts.routes for facts in members if "example" not in facts.path)
    shows = any(package.path(f"{f}index.html") in listing.roles for f in ("", "public/", "src/"))
    return bool(document) and not (runs or serves or shows or package.uses(*_APP_FRAMEWORKS))


def _is_script(name: str, facts: FileFacts) -> bool:
    """Whether a file that nothing imports is there to be run."""
    if name.endswith(".vue") or facts.symbols[MODULE].test_only:
        return False
    exports = facts.exports or any(s.public and s.parent == MODULE for s in facts.symbols)
    if not exports and not any(entry.public for entry in facts.imports):
        # A router that its file forgets to export is served by nothing.
        registers = any(symbol.kind is Kind.WIRING for symbol in facts.symbols)
        starts = any(_STARTS.intersection(symbol.members.split()) for symbol in facts.symbols)
        return starts or not (registers and facts.routes) or bool(_MAIN_FILE.fullmatch(name))
    starts = not _STARTS.isdisjoint(facts.symbols[MODULE].members.split())
    return starts or bool(_MAIN_FILE.fullmatch(name) or _SCRIPT_FILE.search(name))
