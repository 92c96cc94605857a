"""Which symbols can run, starting from the entry points.

Importing a module runs its top-level statements and nothing more. A function or class runs when
running code names it. A method runs when its class does and running code uses its name on
anything: types are not inferred, so doubt counts as use. Tests are never a starting point.
"""

from collections import defaultdict
from collections.abc import Container, Iterable

from fidelity.code.facts import MODULE, OBJECT_LITERAL, Import, Kind, Symbol, Trigger
from fidelity.code.languages.base import Entry
from fidelity.code.linking import Links, Ref

_TYPES = (Kind.CLASS, Kind.TYPE)


def reach(
    links: Links, entries: Iterable[Entry], members: Iterable[str], never_started: Container[str]
) -> frozenset[Ref]:
    """`members` are names used from outside the parsed code, as by templates."""
    walk = _Walk(links, members)
    starts_unasked = Trigger.ENTRY
    for path, facts in links.files.items():
        for number, symbol in enumerate(facts.symbols):
            if symbol.trigger is starts_unasked and not facts.test and path not in never_started:
                walk.enter(Entry(path))
                walk.mark(Ref(path, number))
    for entry in entries:
        walk.enter(entry)
    return walk.finish()


class _Walk:
    def __init__(self, links: Links, members: Iterable[str]) -> None:
        self.links = links
        self.files = links.files
        self.live: set[Ref] = set()
        self.queue: list[Ref] = []
        self.members = set(members)
        self.offered: set[Ref] = set()
        self.chains_seen: dict[str, set[str]] = defaultdict(set)
        self.awaiting_member: dict[str, list[Ref]] = defaultdict(list)
        self.awaiting_receiver: dict[Ref, list[Ref]] = defaultdict(list)
        self.detached: dict[Ref, list[Ref]] = defaultdict(list)
        self.imports: dict[Ref, list[Import]] = defaultdict(list)
        for path, facts in links.files.items():
            for entry in facts.imports:
                self.imports[Ref(path, entry.symbol)].append(entry)
            for number, symbol in enumerate(facts.symbols):
                if symbol.owner:
                    # A method on another project's type can be called wherever its file is.
                    for holder in links.resolve(path, symbol.owner) or [Ref(path, MODULE)]:
                        self.detached[holder].append(Ref(path, number))

    def mark(self, ref: Ref) -> None:
        if ref not in self.live and not self.files[ref[0]].symbols[ref[1]].test_only:
            self.live.add(ref)
            self.queue.append(ref)

    def enter(self, entry: Entry) -> None:
        module = Ref(entry.path, MODULE)
        self.mark(module)
        if entry.name == "*":
            self._use_whole(module, library=entry.library)
        elif entry.name:
            for ref in self.links.exported(entry.path, entry.name):
                self.mark(ref)
        else:
            # A script's variables are its statements: `server = start()`.
            for ref in self.links.children(module):
                if self.links.symbol(ref).kind is Kind.VARIABLE:
                    self.mark(ref)

    def finish(self) -> frozenset[Ref]:
        while self.queue:
            self._visit(self.queue.pop())
        return frozenset(self.live)

    def _use_whole(self, ref: Ref, *, library: bool) -> None:
        pending = [ref]
        seen = self.offered if library else set()
        while pending:
            if (ref := pending.pop()) in seen:
                continue
            seen.add(ref)
            self.mark(ref)
            if ref.number == MODULE:
                for name in self.links.public_names(ref.path):
                    pending += self.links.exported(ref.path, name)
            elif library:
                if (symbol := self.links.symbol(ref)).kind is Kind.METHOD:
                    # A caller that holds an interface reaches whatever implements it.
                    self._use_members({symbol.name})
                pending += [m for m in self._parts(ref) if self.links.symbol(m).public]
                # What a public function returns or inherits is public too.
                named = self.links.resolve_all(ref)
                pending += [n for n in named if self.links.symbol(n).kind in _TYPES]

    def _parts(self, ref: Ref) -> list[Ref]:
        inside = self.links.children(ref)
        if not self.detached:
            return inside
        return [c for c in inside if not self.links.symbol(c).owner] + self.detached.get(ref, [])

    def _visit(self, ref: Ref) -> None:
        path, number = ref
        symbol = self.files[path].symbols[number]
        if number != MODULE and (path, symbol.parent) not in self.live:
            self.mark(Ref(path, symbol.parent))
        self._follow_references(ref, symbol)
        for entry in self.imports.get(ref, ()):
            for target in self.links.locate(ref.path, entry.module):
                if entry.whole:
                    self._use_whole(Ref(target, MODULE), library=False)
                elif entry.runs:
                    self.mark(Ref(target, MODULE))
            if entry.runs and entry.name:
                for bound in self.links.follow(ref.path, entry):
                    self.mark(bound if entry.guessed else Ref(bound.path, MODULE))
        for part in self._parts(ref):
            if part not in self.live:
                self._consider(part, inside=symbol)
        for waiting in self.awaiting_receiver.pop(ref, ()):
            self.mark(waiting)

    def _use_members(self, names: set[str]) -> None:
        for name in names - self.members:
            self.members.add(name)
            for method in self.awaiting_member.pop(name, ()):
                self.mark(method)

    def _follow_references(self, ref: Ref, symbol: Symbol) -> None:
        if not self.members.issuperset(members := symbol.members.split()):
            self._use_members(set(members))
        seen = self.chains_seen[ref.path]
        fresh = set(symbol.references.split()) - seen
        seen |= fresh
        for chain in self.links.may_resolve(ref.path, fresh):
            for target in self.links.resolve(ref.path, chain):
                if target.number == MODULE and self.links.linker(ref.path).modules_are_values:
                    self._use_module_as_value(target, chain)
                else:
                    self.mark(target)
                    if "." not in chain and self.links.symbol(target).bases == OBJECT_LITERAL:
                        self._use_object(target)

    def _use_object(self, literal: Ref) -> None:
        for part in self.links.children(literal):
            self.mark(part)
            if self.links.symbol(part).bases == OBJECT_LITERAL:
                self._use_object(part)

    def _use_module_as_value(self, module: Ref, chain: str) -> None:
        """A module that is handed around whole may have any of its exports called."""
        self.mark(module)
        if "." not in chain and not self.links.exported(module.path, "default"):
            self._use_whole(module, library=False)
        for ref in self.links.exported(module.path, "default"):
            self.mark(ref)

    def _consider(self, ref: Ref, inside: Symbol) -> None:
        """Decide on a symbol whose parent has just been found to run."""
        symbol = self.links.symbol(ref)
        if symbol.trigger is Trigger.PARENT:
            self._await_receiver(ref, symbol)
        elif inside.kind is Kind.MODULE and not symbol.owner:
            return
        elif (
            symbol.kind is not Kind.METHOD
            or self._is_named(ref)
            or (symbol.owner and symbol.public and self._builds_on_a_library(ref.path, inside))
        ):
            self.mark(ref)
        else:
            self.awaiting_member[symbol.name].append(ref)

    def _builds_on_a_library(self, path: str, holder: Symbol) -> bool:
        """Whether a type embeds one of the project's that embeds a library's, which may call it."""
        embedded = (base for name in holder.bases for base in self.links.resolve(path, name))
        return any(
            "." in name and not name.startswith("sync.") and not self.links.resolve(base.path, name)
            for base in embedded
            for name in self.links.symbol(base).bases
        )

    def _is_named(self, method: Ref) -> bool:
        """After a dot anywhere, or bare in its own class, as in `x = property(getter)`."""
        symbol = self.links.symbol(method)
        holder = self.links.symbol(Ref(method.path, symbol.parent))
        return symbol.name in self.members or f" {symbol.name} " in f" {holder.references} "

    def _overridden(self, ref: Ref, method: Symbol) -> tuple[Ref, ...]:
        """The project's own declarations of a method, if all that it may override are its own."""
        links = self.links
        bases = [links.resolve(ref.path, base) for base in method.bases]
        if method.kind is not Kind.METHOD or not all(bases):
            return ()
        declared = (member for found in bases for base in found for member in links.children(base))
        return tuple(m for m in declared if m != ref and links.symbol(m).name == method.name)

    def _await_receiver(self, ref: Ref, symbol: Symbol) -> None:
        receivers = self.links.resolve(ref.path, symbol.receiver) if symbol.receiver else ()
        receivers = receivers or self._overridden(ref, symbol)
        if not receivers or any(receiver in self.live for receiver in receivers):
            self.mark(ref)
        for receiver in receivers:
            self.awaiting_receiver[receiver].append(ref)
