"""Finds an identifier that a task names: as written, or under a like name."""

import re
from collections.abc import Iterator, Sequence

from fidelity.check.asks.vocabulary import FILLER, ROLES, TELLING_ROLES, UI_ROLES
from fidelity.check.match.corpus import Shelf, plain_name, title_of
from fidelity.check.match.parts import Part, best, missing, unsure
from fidelity.check.match.paths import kind_of
from fidelity.check.match.substance import Substance
from fidelity.code.facts import MODULE, Body, Kind
from fidelity.code.linking import Ref
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding
from fidelity.model.location import Location

_ALIKE = [
    stem_set(group)
    for group in (
        "dialog modal form popup drawer sheet",
        "page view screen",
        "endpoint route router api controller handler view viewset",
        "model entity schema struct",
        "service manager engine usecase client",
        "store context provider slice",
        "repository dao store",
        "util utility helper",
    )
]
_LAYERS = [
    stem_set(layer)
    for layer in (
        "endpoint route router controller viewset api",
        "model entity schema dto",
        "service usecase",
        "repository dao",
        "middleware",
        "hook",
    )
]
_MAY_BE_INLINED = stem_set("service usecase repository dao controller")
# Idle in a sentence, but `CreateOrder` is not `UpdateOrder`.
_TELLING_FILLER = stem_set("create update")
_SEARCHED = (Shelf.PRODUCT, Shelf.CONFIG, Shelf.TEST)
_CALLABLE_ROLES = stem_set("method function")
_DOERS = stem_set("service function helper utility util engine module class method middleware")
_VERB_PREFIXES = frozenset(stems("get use is has handle do on"))


class Names:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.index = substance.index

    def defined(self, name: str, homes: Sequence[str] = (), kind: str = "") -> Part | None:
        """The definition of `name`, preferring one in `homes`; `kind` limits the language."""
        holder, _, last = name.rpartition(".")
        refs = [
            ref
            for ref in self.corpus.defined(last)
            if (not kind or kind_of(ref.path) == kind) and self._is_product(ref, homes)
        ]
        if holder:
            refs = [ref for ref in refs if self._belongs_to(ref, holder)]
        same_case = [ref for ref in refs if self.index.symbol(ref).name[0] == last[0]]
        refs = [ref for ref in refs if ref.path in homes] or same_case or refs
        # An interface is as good as what implements it.
        concrete = [ref for ref in refs if self.index.symbol(ref).kind is not Kind.TYPE]
        return best([self.substance.of_symbol(ref) for ref in concrete or refs]) if refs else None

    def _is_product(self, ref: Ref, homes: Sequence[str]) -> bool:
        in_product = self.corpus.shelf_of[ref.path] is Shelf.PRODUCT or ref.path in homes
        return in_product and not self.index.symbol(ref).test_only

    def _belongs_to(self, ref: Ref, holder: str) -> bool:
        symbol = self.index.symbol(ref)
        parent = self.index.symbol(Ref(ref.path, symbol.parent)).name
        owners = {plain_name(name) for name in (symbol.owner, parent, title_of(ref.path))}
        return plain_name(holder.rpartition(".")[2]) in owners

    def extended(self, name: str, homes: Sequence[str]) -> Part | None:
        """A function of several words, built as a family: `to_json_rows` and `to_json_header`."""
        wanted = stems(name.rpartition(".")[2])
        family = [
            ref
            for path in homes
            for ref, _ in self.corpus.names(path)
            if len(wanted) > 2 and stems(self.index.symbol(ref).name)[: len(wanted)] == wanted
            if self.index.symbol(ref).kind in (Kind.FUNCTION, Kind.METHOD)
        ]
        return best([self.substance.of_symbol(ref) for ref in family]) if family else None

    def used(self, name: str, paths: Sequence[str]) -> Part | None:
        """Where the files spell `name`: as a field, a key, a string or someone else's symbol."""
        last = name.rpartition(".")[2]
        pieces = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", last) or [re.escape(last)]
        spelt = "[_-]?".join(pieces)
        pattern = re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{spelt}s?)(?![a-z])")
        wanted = stems(last)
        holding = {path for shelf in _SEARCHED for path in self.corpus.with_words(wanted, shelf)}
        holders = [path for path in paths if path in holding]
        for path in sorted(holders, key=lambda path: not self.substance.file_runs(path)):
            if place := self.corpus.line_of(path, pattern):
                if not self.substance.file_runs(path):
                    return self.substance.of_file(path)
                return Part(
                    Finding.DELIVERED, f"`{name}` is in the code", (place,), only_spelt=True
                )
        return None

    def renamed(
        self, name: str, roles: frozenset[str] = frozenset(), kind: str = "", *, ui: bool = False
    ) -> Part | None:
        """A file or definition whose name has the same key words, and a role that fits."""
        words = set(stems(name))
        roles = roles | (words & (ROLES | UI_ROLES))
        core = words - ROLES - _VERB_PREFIXES
        core = core - (FILLER - _TELLING_FILLER) or core
        if not core:
            return None
        files = [
            path
            for path in self.corpus.with_words(core)
            if (not kind or kind_of(path) == kind) and (not ui or self.corpus.is_ui(path))
        ]
        fitting = [path for path in files if not in_another_layer(roles, path)]
        candidates = [c for path in fitting for c in self._alike(path, name, core, roles)]
        if not candidates:
            inlined = [p for p in files if self.corpus.title_words(p) - ROLES == core]
            inlined = [p for p in inlined if p not in fitting and self.substance.file_runs(p)]
            if inlined and roles & _MAY_BE_INLINED:
                reason = f"there is no `{name}`, but `{inlined[0]}` may do its work"
                return unsure(reason, Location(inlined[0]))
            return None
        nearest = min(distance for distance, _ in candidates)
        part = best([part for distance, part in candidates if distance <= nearest + 1])
        if part.absent and nearest > 1:
            return None
        return _taken_for(name, part)

    def _alike(
        self, path: str, name: str, core: set[str], roles: frozenset[str]
    ) -> Iterator[tuple[int, Part]]:
        """The file and its definitions, where their names are near enough, with the distance."""
        around = set(stems(path))
        title = set(self.corpus.title_words(path))
        if (distance := _distance(core, roles, title, around)) is not None:
            yield distance, self.substance.of_file(path, frozenset(core))
        for ref, own in self.corpus.names(path):
            distance = _distance(core, roles, set(own), around) if core <= own else None
            if distance is not None and self._can_stand_for(ref, name):
                yield distance, self.substance.of_symbol(ref)

    def _can_stand_for(self, ref: Ref, name: str) -> bool:
        symbol = self.index.symbol(ref)
        if symbol.test_only or symbol.kind is Kind.TYPE:
            return False
        is_a_thing = name[0].isupper() or not ROLES.isdisjoint(stems(name))
        is_an_act = symbol.kind is not Kind.CLASS and symbol.name[0].islower()
        if is_a_thing and is_an_act and not set(stems(symbol.name)) & ROLES & set(stems(name)):
            # One function is not a page or a service, unless it does all that the name says.
            return symbol.parent == MODULE and _is_agent_of(name, symbol.name)
        return symbol.parent == MODULE or (name[0].islower() and symbol.kind is not Kind.VARIABLE)

    def anywhere(self, name: str, roles: frozenset[str], homes: Sequence[str]) -> Part:
        """For a name with no path of its own."""
        shelves = self.corpus.shelves
        defined = self.defined(name, homes)
        if defined and defined.absent and self._is_interface(defined):
            return unsure(f"`{name}` is an unused interface; its work may have another name")
        is_test_support = re.search(r"(?i)mock|fake|fixture|test", name)
        among_tests = self.corpus.defined(name) if is_test_support and not defined else []
        part = (
            defined
            or (self.substance.of_symbol(among_tests[0]) if among_tests else None)
            or (self._shortened(name) if roles & _CALLABLE_ROLES else None)
            or self.used(name, [*homes, *shelves[Shelf.PRODUCT], *shelves[Shelf.CONFIG]])
            or self.renamed(name, roles, ui=not roles.isdisjoint(UI_ROLES))
        )
        if part:
            return part
        core = set(stems(name)) - ROLES - FILLER - _VERB_PREFIXES
        kin = (roles | set(stems(name))) & ROLES - UI_ROLES
        siblings = [
            p for p in self.corpus.with_words(core) if core and not kin.isdisjoint(stems(p))
        ]
        for path in (*homes, *filter(self.substance.file_runs, siblings)):
            if self.corpus.words(path).issuperset(core):
                return unsure(f"there is no `{name}`, but `{path}` may do its work", Location(path))
        return missing(f"nothing is called `{name}`, or anything like it")

    def _shortened(self, name: str) -> Part | None:
        """A method that leaves out what its class says: `Plugins.List` for `ListPlugins`."""
        wanted = set(stems(name)) - _VERB_PREFIXES
        refs = [
            ref
            for path in self.corpus.shelves[Shelf.PRODUCT]
            if wanted & self.corpus.title_words(path)
            for ref, own in self.corpus.names(path)
            if own - _VERB_PREFIXES == wanted - self.corpus.title_words(path) != set()
            and self.index.symbol(ref).kind is Kind.METHOD
            and self.index.symbol(ref).body is not Body.ABSTRACT
        ]
        return _taken_for(name, best(list(map(self.substance.of_symbol, refs)))) if refs else None

    def _is_interface(self, part: Part) -> bool:
        return all(self.index.symbol(ref).kind is Kind.TYPE for ref in part.refs)


def _taken_for(name: str, part: Part) -> Part:
    if f"`{name.lower()}`" in part.reason.lower():
        return part
    return Part(part.finding, f"{part.reason} (taken for `{name}`)", part.places, part.refs)


def _is_agent_of(thing: str, act: str) -> bool:
    """`PriceCalculator` and `calculate_price`."""
    return set(stems(thing)) - ROLES - FILLER == set(stems(act)) - _VERB_PREFIXES and (
        len(stems(act)) > 1 and not ROLES.intersection(stems(thing)) - _DOERS
    )


def in_another_layer(roles: frozenset[str], path: str) -> bool:
    """A service is not found among the models, nor middleware among the schemas."""
    own = set(stems(" ".join(path.split("/")[-2:])))
    wanted = [layer for layer in _LAYERS if layer & roles]
    theirs = [layer for layer in _LAYERS if layer & own]
    return bool(wanted and theirs) and not any(layer in wanted for layer in theirs)


def _distance(core: set[str], roles: frozenset[str], own: set[str], around: set[str]) -> int | None:
    """How many words apart two names are; None when they are not the same thing."""
    if not core <= own:
        return None
    wanted = roles & ROLES
    fitting = wanted.union(*(group for group in _ALIKE if group & wanted))
    extra = own - core - fitting - FILLER - _VERB_PREFIXES
    if len(core) == 1 and extra - ROLES - UI_ROLES:
        return None  # With one key word, any other makes it another thing.
    if not fitting.isdisjoint(own | around):
        distance = len(extra)
    elif wanted & TELLING_ROLES or (wanted and own & ROLES):
        return None
    else:
        distance = len(extra) + bool(wanted)
    return distance if distance <= min(len(core), 2) else None
