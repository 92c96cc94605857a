"""The rules of reachability: what follows when a symbol runs or is handed out.

Importing a module runs its top-level statements and nothing more. A function or class runs when
running code names it. A method runs when its class does and running code uses its name on
anything: types are not inferred, so doubt counts as use.

Other files are read only through `Links`, and only for what is in their `outline`.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, count

from fidelity.code.facts import (
    EVERY_METHOD,
    HANDED_TO,
    MODULE,
    OBJECT_LITERAL,
    Import,
    Kind,
    Symbol,
    Trigger,
)
from fidelity.code.graph.nodes import OFFERED, RUNS, USED_WHOLE, WAITS, Numbering, pack
from fidelity.code.languages.base import Entry
from fidelity.code.linking import Links, Ref

_MANY = 8
"""A script that assigns `x = f(x)` a thousand times must not make a million edges."""
_TYPES = (Kind.CLASS, Kind.TYPE)
_MODULE, _METHOD, _WITH_PARENT = Kind.MODULE, Kind.METHOD, Trigger.PARENT


class Edges:
    """Those that one file gives rise to."""

    def __init__(self, links: Links, numbering: Numbering, path: str) -> None:
        self._links = links
        self._numbering = numbering
        self._path = path
        self._module = Ref(path, MODULE)
        self._facts = links.files[path]

    def of_entry(self, entry: Entry) -> list[int]:
        links = self._links
        if entry.name == "*":
            return [self._numbering.node(self._module, OFFERED if entry.library else USED_WHOLE)]
        if entry.name:
            return self.run([self._module, *links.exported(self._path, entry.name)])
        # A script's variables are its statements: `server = start()`.
        inside = links.children(self._module)
        variables = [ref for ref in inside if links.symbol(ref).kind is Kind.VARIABLE]
        return self.run([self._module, *variables])

    def of_running(self) -> dict[int, bytes]:
        """For all the file's symbols at once, since they use much the same names."""
        symbols = self._facts.symbols
        first, stride = self._numbering.first[self._path], self._numbering.stride
        edges, packed = self._of_own_text()
        for number, symbol in enumerate(symbols[1:], 1):
            node, holder = first + number * stride, symbols[symbol.parent]
            if not holder.test_only:
                edges[number].append(first + symbol.parent * stride)
            is_a_part = symbol.trigger is _WITH_PARENT or holder.kind is not _MODULE
            if symbol.test_only or not (is_a_part or symbol.owner):
                continue
            if conditions := self._conditions(number, symbol):
                packed[node + WAITS] = pack(conditions)
            if not symbol.owner:
                edges[symbol.parent].append(node + WAITS if conditions else node)
        for entry in self._facts.imports:
            edges[entry.symbol] += self._load(entry)
        packed.update(zip(count(first, stride), map(pack, edges), strict=False))
        return packed

    def of_holders(self) -> Iterator[tuple[int, int]]:
        """From types, wherever they are, to the methods that this file declares apart from them."""
        links, node = self._links, self._numbering.node
        for number in [n for n, symbol in enumerate(self._facts.symbols) if symbol.owner]:
            method, symbol = Ref(self._path, number), self._facts.symbols[number]
            waits = bool(self._conditions(number, symbol))
            may_be_a_hook = symbol.public and symbol.trigger is not _WITH_PARENT
            # A method on another project's type can be called wherever its file is.
            for holder in links.resolve(self._path, symbol.owner) or [self._module]:
                is_hook = may_be_a_hook and self._builds_on_a_library(links.symbol(holder))
                if not symbol.test_only:
                    yield node(holder), node(method, WAITS if waits and not is_hook else RUNS)
                if symbol.public and holder.number != MODULE:
                    yield node(holder, OFFERED), node(method, OFFERED)
                    yield node(holder, USED_WHOLE), node(method)

    def of_using_whole(self, ref: Ref) -> list[int]:
        links, node = self._links, self._numbering.node
        if ref.number == MODULE:
            parts = self._exports()
            wholes = [
                part
                for part in parts
                if part.number == MODULE or links.symbol(part).bases == OBJECT_LITERAL
            ]
        else:
            parts = links.children(ref)
            wholes = [part for part in parts if links.symbol(part).bases == OBJECT_LITERAL]
            if _gives_an_instance(links.symbol(ref)):
                named = ((other, links.symbol(other)) for other in links.resolve_all(ref))
                wholes += [n for n, s in named if s.kind is Kind.CLASS or _is_a_constructor(s)]
        return [*self.run([ref, *parts]), *(node(whole, USED_WHOLE) for whole in wholes)]

    def of_offering(self, ref: Ref) -> list[int]:
        links, following = self._links, self.run([ref])
        if ref.number == MODULE:
            offered = self._exports()
        else:
            if (symbol := links.symbol(ref)).kind is _METHOD:
                # A caller that holds an interface reaches whatever implements it.
                following.append(self._numbering.members[symbol.name])
            inside = ((part, links.symbol(part)) for part in links.children(ref))
            offered = [part for part, found in inside if found.public and not found.owner]
            # What a public function returns or inherits is public too.
            offered += [n for n in links.resolve_all(ref) if links.symbol(n).kind in _TYPES]
        return following + [self._numbering.node(other, OFFERED) for other in offered]

    def run(self, refs: Iterable[Ref]) -> list[int]:
        symbol, node = self._links.symbol, self._numbering.node
        return [node(ref) for ref in refs if not symbol(ref).test_only]

    def _exports(self) -> list[Ref]:
        links, path = self._links, self._path
        return [ref for name in links.public_names(path) for ref in links.exported(path, name)]

    def _of_own_text(self) -> tuple[list[list[int]], dict[int, bytes]]:
        """For each symbol; and for the nodes, past the last symbol, of names with many meanings."""
        symbols, member = self._facts.symbols, self._numbering.members.__getitem__
        names = [symbol.references.split() for symbol in symbols]
        known = self._links.may_resolve(self._path, set(chain.from_iterable(names)))
        uses = {name: found for name in known if (found := self._use(name))}
        shared: dict[int, bytes] = {}
        for name in [name for name, found in uses.items() if len(found) > _MANY]:
            node = self._numbering.node(Ref(self._path, len(symbols) + len(shared)), USED_WHOLE)
            shared[node], uses[name] = pack(uses[name]), [node]
        edges = [list(map(member, s.members.split())) if s.members else [] for s in symbols]
        for following, own in zip(edges, names, strict=True):
            for name in filter(uses.__contains__, own):
                following += uses[name]
        return edges, shared

    def _use(self, name: str) -> list[int]:
        if HANDED_TO in name:
            return self._hand_over(*name.split(HANDED_TO, 1))
        links, following = self._links, []
        for target in links.resolve(self._path, name):
            symbol, node = links.symbol(target), self._numbering.node(target)
            if not symbol.test_only:
                following.append(node)
            if target[1] == MODULE and links.linker(self._path).modules_are_values:
                # A module that is handed around whole may have any of its exports called.
                if default := links.exported(target.path, "default"):
                    following += self.run(default)
                elif "." not in name:
                    following.append(node + USED_WHOLE)
            elif name.endswith(EVERY_METHOD) or (
                symbol.bases == OBJECT_LITERAL and "." not in name
            ):
                following.append(node + USED_WHOLE)
            elif symbol.bases == OBJECT_LITERAL:
                groups = self._groups(target, name.rpartition(".")[2])
                following += [self._numbering.node(group, USED_WHOLE) for group in groups]
        return following

    def _groups(self, literal: Ref, name: str) -> Iterator[Ref]:
        """The objects of that name inside another: `...resolvers.Query` hands on all its fields."""
        for part in self._links.children(literal):
            if (symbol := self._links.symbol(part)).bases == OBJECT_LITERAL:
                yield from [part] if symbol.name == name else self._groups(part, name)

    def _hand_over(self, name: str, taker: str) -> list[int]:
        """A library may call any method of what it is given. The project's own calls are seen."""
        links = self._links
        return [
            self._numbering.node(ref, USED_WHOLE)
            for ref in (() if links.resolve(self._path, taker) else links.resolve(self._path, name))
            if (symbol := links.symbol(ref)).kind in _TYPES or _gives_an_instance(symbol)
        ]

    def _load(self, entry: Import) -> list[int]:
        links, first = self._links, self._numbering.first
        if not (entry.runs or entry.whole) or not (paths := links.locate(self._path, entry.module)):
            return []
        if entry.whole:
            following = [first[path] + USED_WHOLE for path in paths]
        else:
            following = [first[p] for p in paths if not links.symbol((p, MODULE)).test_only]
        if entry.runs and entry.name:
            for bound in links.follow(self._path, entry):
                if entry.guessed or bound[0] not in paths:
                    following += self.run([bound if entry.guessed else Ref(bound[0], MODULE)])
        return following

    def _conditions(self, number: int, symbol: Symbol) -> list[int]:
        """What a symbol waits for once its holder runs. Any one will do."""
        if symbol.trigger is _WITH_PARENT:
            receivers = self._links.resolve(self._path, symbol.receiver) if symbol.receiver else ()
            receivers = receivers or self._overridden(Ref(self._path, number), symbol)
            return list(map(self._numbering.node, receivers))
        if symbol.kind is not _METHOD:
            return []
        # Its own class may name it bare, as in `x = property(getter)`.
        names = self._facts.symbols[symbol.parent].references
        if f" {symbol.name} " in f" {names} ":
            return []
        return [self._numbering.members[symbol.name]]

    def _builds_on_a_library(self, holder: Symbol) -> bool:
        """Whether a type embeds one of the project's that embeds a library's, which may call it."""
        links = self._links
        embedded = (base for name in holder.bases for base in links.resolve(self._path, name))
        return any(
            "." in name and not name.startswith("sync.") and not links.resolve(base.path, name)
            for base in embedded
            for name in links.symbol(base).bases
        )

    def _overridden(self, ref: Ref, method: Symbol) -> tuple[Ref, ...]:
        """The project's own declarations of a method, if all that it may override are its own."""
        if method.kind is not _METHOD or not method.bases:
            return ()
        links = self._links
        bases = [links.resolve(ref.path, base) for base in method.bases]
        if not all(bases):
            return ()
        declared = (member for found in bases for base in found for member in links.children(base))
        return tuple(m for m in declared if m != ref and links.symbol(m).name == method.name)


def _gives_an_instance(symbol: Symbol) -> bool:
    return symbol.kind is Kind.VARIABLE or _is_a_constructor(symbol)


def _is_a_constructor(symbol: Symbol) -> bool:
    return symbol.kind is Kind.FUNCTION and symbol.name.startswith(("New", "new"))
