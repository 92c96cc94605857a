"""Finds Java classes, and those that a container or another project starts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from fidelity.code.facts import MODULE, FileFacts, Kind, Symbol, Trigger
from fidelity.code.languages.base import Entry, Linker
from fidelity.code.languages.java import conventions
from fidelity.code.languages.java.context_path import context_path
from fidelity.code.roles import Role, is_test_path

_CLASS_NAME = re.compile(r"(?<![\w.])(?:[a-z]\w*\.)+[A-Z]\w*")
_ANDROID_NAME = re.compile(r'android:name="\.(?:\w+\.)*([A-Z]\w*)')
_REGISTERS = re.compile(
    r"META-INF/|\.(?:fxml|xhtml|jsp|xml|properties|ya?ml|gradle|kts|tf|mod\.json)$"
)
_BEAN_IN_A_PAGE = re.compile(r"[$#*]\{[^{}@]{0,200}@(\w+)\.")
_PROVIDED = re.compile(r"\bprovides\s[^;]*?\bwith\s([^;]*)")
# These name classes to describe them, not to load them.
_DESCRIBES = re.compile(
    r"(?i:log(?:back|4j)|mapper|checkstyle|spotbugs|jacoco)[^/]*$|(?:^|/)(?:\.\w|target/|build/)"
)
_ON_THE_JVM = (".kt", ".scala", ".groovy", ".clj")
_ASIDE = re.compile(r"(?:^|/)(?:examples|samples|\.mvn)/|(?:^|/)(?:example|sample)/src/")


class JavaLinker(Linker):
    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        packages = defaultdict(list)
        for path, facts in self.files.items():
            packages[facts.package].append(path)
        return packages

    @cached_property
    def _classes(self) -> dict[str, list[str]]:
        """The files of each top-level type, by its full name."""
        classes = defaultdict(list)
        for path, facts in self.files.items():
            for symbol in facts.symbols:
                if symbol.parent == MODULE:
                    classes[f"{facts.package}.{symbol.name}".lstrip(".")].append(path)
        return classes

    @cached_property
    def _types(self) -> dict[str, list[tuple[str, Symbol]]]:
        """The product's types by their simple names."""
        types = defaultdict(list)
        for facts in self._product():
            for symbol in facts.symbols:
                if symbol.kind in (Kind.CLASS, Kind.TYPE):
                    types[symbol.name].append((facts.path, symbol))
        return types

    @cached_property
    def _neighbours(self) -> dict[str, list[str]]:
        return {
            path: [
                other
                for package in (facts.package, *(e.module for e in facts.imports if not e.name))
                for other in self._packages.get(package, ())
                if facts.test or not self.files[other].test
            ]
            for path, facts in self.files.items()
        }

    def _product(self) -> Iterator[FileFacts]:
        return (facts for facts in self.files.values() if not facts.test)

    def groundwork(self) -> object:
        return self._packages, self._classes

    def neighbours(self, path: str) -> Sequence[str]:
        return self._neighbours[path]

    def locate(self, importer: str, module: str) -> Sequence[str]:
        return self._classes.get(module) or self._packages.get(module, ())

    def is_broken(self, importer: str, module: str) -> bool:
        package, _, name = module.rpartition(".")
        generated = re.fullmatch(r"Q[A-Z]\w*|\w+(?:_|Impl|Grpc|Proto|Builder)|R|BuildConfig", name)
        if generated or not name[:1].isupper() or package not in self._packages:
            return False
        unread = [*self.listing.skipped, *self.listing.with_role(Role.OTHER_CODE, Role.SCHEMA)]
        return not any(p.endswith((*_ON_THE_JVM, ".proto", f"/{name}.java")) for p in unread)

    def route_prefix(self, path: str) -> str:
        module = path.partition("src/main/")[0]
        if module not in self._context_paths:
            self._context_paths[module] = context_path(self.listing, module)
        return self._context_paths[module]

    @cached_property
    def _context_paths(self) -> dict[str, str]:
        return {}

    def entries(self) -> Iterator[Entry]:
        yield from self._beans_in_use()
        yield from self._named_in_other_files()
        core = [facts for facts in self._product() if not _ASIDE.search(facts.path)]
        if not any(map(_is_application, core or self._product())):
            for facts in self._product():
                if "internal" not in facts.package.split("."):
                    yield Entry(facts.path, "*", library=True)

    def _beans_in_use(self) -> Iterator[Entry]:
        """Those that a framework collects by their type, or that an expression names."""
        named = {
            name
            for facts in self._product()
            for symbol in facts.symbols
            if conventions.BEAN_NAME in symbol.references
            for name in symbol.references.split()
        }
        for page in self.listing.with_role(Role.TEMPLATE):
            beans = _BEAN_IN_A_PAGE.findall(self.listing.text(page))
            named.update(conventions.BEAN_NAME + bean for bean in beans)
        for facts in self._product():
            for bean in facts.exports:
                symbol = next(s for s in facts.symbols if s.name == bean.local)
                if bean.name in named or self._has_foreign_base(symbol, frozenset()):
                    yield Entry(facts.path, bean.name)

    def _has_foreign_base(self, symbol: Symbol, seen: frozenset[str]) -> bool:
        names = {base.rpartition(".")[2] for base in symbol.bases} - conventions.PASSIVE_BASES
        return any(
            name not in self._types
            or any(self._has_foreign_base(base, seen | names) for _, base in self._types[name])
            for name in names - seen
        )

    def _named_in_other_files(self) -> Iterator[Entry]:
        for path in self.listing.roles:
            if is_test_path(path) or _DESCRIBES.search(path):
                continue
            if path.endswith(_ON_THE_JVM):
                names = set(re.findall(r"\b[A-Z]\w*", self.listing.text(path)))
            elif path.endswith("module-info.java"):
                provided = " ".join(_PROVIDED.findall(self.listing.text(path)))
                names = set(re.findall(r"\b[A-Z]\w*", provided))
            elif _REGISTERS.search(path):
                text = self.listing.text(path)
                names = set(_ANDROID_NAME.findall(text))
                found = self._classes.keys() & _CLASS_NAME.findall(text)
                names.update(name.rpartition(".")[2] for name in found)
            else:
                continue
            for name in sorted(names & self._types.keys()):
                for holder, symbol in self._types[name]:
                    if symbol.parent == MODULE:
                        # Code that is not parsed may call any of its public methods.
                        yield Entry(holder, "*", library=True)


def _is_application(facts: FileFacts) -> bool:
    starts = any(s.name == "main" and s.trigger is Trigger.ENTRY for s in facts.symbols)
    return starts or bool(facts.routes)


LINKER = JavaLinker
