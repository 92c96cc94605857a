"""Resolves the names that a file uses to the symbols that they mean, across files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from fidelity.code.facts import MODULE, FileFacts, Import, Kind, Symbol
from fidelity.code.languages.base import Linker

_LONGEST_ALIAS_CHAIN = 40
_CONSTANT = re.compile(r"\$\{([\w.$]+)\}")
_CONSTANTS_DEEP = 3
_LONGEST_CONSTANT = 1000


class Ref(NamedTuple):
    """A symbol of the project."""

    path: str
    number: int


class _Scope:
    """The top-level names of one file."""

    def __init__(self, facts: FileFacts) -> None:
        self.defined: dict[str, list[int]] = {}
        for number, symbol in enumerate(facts.symbols):
            top_level = symbol.parent == MODULE and not symbol.owner
            if top_level and symbol.name and symbol.kind is not Kind.WIRING:
                self.defined.setdefault(symbol.name, []).append(number)
        self.imported: dict[str, list[Import]] = {}
        self.stars = [entry for entry in facts.imports if entry.name == "*"]
        for entry in facts.imports:
            if entry.alias and entry.name != "*":
                self.imported.setdefault(entry.alias, []).append(entry)
        self.names = self.defined.keys() | self.imported.keys()
        self.exported: dict[str, list[str]] = {}
        for export in facts.exports:
            self.exported.setdefault(export.name, []).append(export.local)


class _Scopes(dict[str, _Scope]):
    def __init__(self, files: Mapping[str, FileFacts]) -> None:
        self.files = files

    def __missing__(self, path: str) -> _Scope:
        self[path] = _Scope(self.files[path])
        return self[path]


class Links:
    def __init__(self, files: Mapping[str, FileFacts], linkers: Mapping[str, Linker]) -> None:
        self.files = files
        self.linkers = linkers
        self._scopes = _Scopes(files)
        self._located: dict[tuple[str, str], Sequence[str]] = {}
        self._names: dict[tuple[str, str], tuple[Ref, ...]] = {}
        self._members: dict[tuple[str, str], tuple[Ref, ...]] = {}
        self._children: dict[str, dict[int, list[int]]] = {}
        self._depth = 0

    def symbol(self, ref: Ref) -> Symbol:
        return self.files[ref.path].symbols[ref.number]

    def children(self, ref: Ref) -> list[Ref]:
        path, number = ref
        if path not in self._children:
            by_parent = self._children.setdefault(path, defaultdict(list))
            for child, symbol in enumerate(self.files[path].symbols):
                by_parent[symbol.parent].append(child)
        found = self._children[path].get(number)
        return [Ref(path, child) for child in found] if found else []

    def linker(self, path: str) -> Linker:
        return self.linkers[self.files[path].language]

    def locate(self, path: str, module: str) -> Sequence[str]:
        if (path, module) not in self._located:
            self._located[path, module] = self.linker(path).locate(path, module)
        return self._located[path, module]

    def resolve(self, path: str, chain: str) -> tuple[Ref, ...]:
        """What a dotted name in the file leads to, as far as it passes through modules."""
        head, _, rest = chain.partition(".")
        found = self._name(path, head) if head else ()
        return self._descend(found, rest) if rest and found else found

    def exported(self, path: str, name: str) -> tuple[Ref, ...]:
        """What another file gets when it asks this one for `name`."""
        if (path, name) not in self._members:
            self._members[path, name] = ()  # Ends cycles of re-exports.
            self._members[path, name] = self._find_member(path, name)
        return self._members[path, name]

    def public_names(self, path: str, seen: frozenset[str] = frozenset()) -> set[str]:
        facts, scope = self.files[path], self._scopes[path]
        names = {n for n, all_ in scope.defined.items() if facts.symbols[all_[0]].public}
        names.update(entry.alias for entry in facts.imports if entry.public and entry.alias)
        names.update(scope.exported)
        for star in scope.stars:
            for target in self.locate(path, star.module) if star.public else ():
                if target not in seen:
                    names |= self.public_names(target, seen | {path})
        return names

    def follow(self, path: str, entry: Import) -> tuple[Ref, ...]:
        """What an import binds."""
        targets = self.locate(path, entry.module)
        if not entry.name or entry.name == "*" or not targets:
            return tuple([Ref(target, MODULE) for target in targets])
        head, _, rest = entry.name.partition(".")
        found = tuple([ref for target in targets for ref in self.exported(target, head)])
        if not found and list(targets) == [path]:
            found = self._global(path, head)
        return self._descend(found, rest) if rest else found

    def expand(self, path: str, text: str, depth: int = _CONSTANTS_DEEP) -> str:
        """Put in the value of each `${NAME}`. One that stays unknown is left out."""

        def value(name: re.Match[str]) -> str:
            return (self.constant(path, name[1], depth - 1) or "") if depth else ""

        return _CONSTANT.sub(value, text)[:_LONGEST_CONSTANT]

    def constant(self, path: str, chain: str, depth: int = _CONSTANTS_DEEP) -> str | None:
        """The literal value of a name, followed through imports and into classes."""
        last = chain.rpartition(".")[2]
        for ref in self.resolve(path, chain):
            for name in chain.split(".")[1:-1]:
                ref = next((c for c in self.children(ref) if self.symbol(c).name == name), ref)
            holders = [ref, *self.resolve_all(ref)] if "." in chain else [ref]
            fields = [child for holder in holders for child in self.children(holder)]
            for field in [ref, *fields]:
                symbol = self.symbol(field)
                if symbol.value is not None and ("." not in chain or symbol.name == last):
                    is_built = "${" in symbol.value
                    return (
                        self.expand(field.path, symbol.value, depth) if is_built else symbol.value
                    )
        return None

    def resolve_all(self, ref: Ref) -> list[Ref]:
        """The symbols that a symbol's own text names."""
        chains = sorted(self.may_resolve(ref.path, self.symbol(ref).references.split()))
        return [target for chain in chains for target in self.resolve(ref.path, chain)]

    def may_resolve(self, path: str, chains: Iterable[str]) -> Iterable[str]:
        """Leaves out, quickly, the local names that make up most of any code."""
        scope = self._scopes[path]
        if scope.stars or self.linker(path).sees_unimported(path):
            return chains
        return [chain for chain in chains if chain.partition(".")[0] in scope.names]

    def _descend(self, found: tuple[Ref, ...], rest: str) -> tuple[Ref, ...]:
        for name in rest.split("."):
            modules = [ref for ref in found if ref.number == MODULE]
            inner = tuple(ref for module in modules for ref in self.exported(module.path, name))
            if not inner:
                break
            found = inner
        return found

    def _name(self, path: str, name: str) -> tuple[Ref, ...]:
        if (path, name) not in self._names:
            self._names[path, name] = ()
            self._names[path, name] = (
                self._declared(path, name)
                or self._shared(path, name)
                or self._starred(path, name)
                or self._global(path, name)
            )
        return self._names[path, name]

    def _find_member(self, path: str, name: str) -> tuple[Ref, ...]:
        if locals_ := self._scopes[path].exported.get(name):
            return tuple(ref for local in locals_ for ref in self.resolve(path, local))
        return (
            self._declared(path, name)
            or tuple(Ref(sub, MODULE) for sub in self.linker(path).submodule(path, name))
            or self._starred(path, name)
        )

    def _declared(self, path: str, name: str) -> tuple[Ref, ...]:
        scope = self._scopes[path]
        found = [Ref(path, number) for number in scope.defined.get(name, ())]
        if name in scope.imported and self._depth < _LONGEST_ALIAS_CHAIN:
            self._depth += 1
            found += [ref for entry in scope.imported[name] for ref in self.follow(path, entry)]
            self._depth -= 1
        return tuple(found)

    def _shared(self, path: str, name: str) -> tuple[Ref, ...]:
        return tuple(
            Ref(other, number)
            for other in self.linker(path).neighbours(path)
            for number in self._scopes[other].defined.get(name, ())
        )

    def _starred(self, path: str, name: str) -> tuple[Ref, ...]:
        stars = self._scopes[path].stars
        if not stars or self._depth >= _LONGEST_ALIAS_CHAIN:
            return ()
        self._depth += 1
        targets = [target for star in stars for target in self.locate(path, star.module)]
        found = tuple(ref for target in targets for ref in self.exported(target, name))
        self._depth -= 1
        return found

    def _global(self, path: str, name: str) -> tuple[Ref, ...]:
        return tuple(Ref(other, MODULE) for other in self.linker(path).global_module(path, name))
