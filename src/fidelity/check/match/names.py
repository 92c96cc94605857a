"""Finds an identifier that a task names: as written, or under a like name."""

import re
from collections.abc import Iterator, Sequence

from fidelity.check.asks.ask import Clause, Term
from fidelity.check.asks.vocabulary import FILLER, ROLES, UI_ROLES
from fidelity.check.match.corpus import Shelf, plain_name, spelt, title_of
from fidelity.check.match.dangling import dangling_import
from fidelity.check.match.like_names import LikeNames
from fidelity.check.match.likeness import (
    VERB_PREFIXES,
    are_opposites,
    fitting_roles,
    in_another_layer,
    is_agent_of,
    words_apart,
)
from fidelity.check.match.parts import Part, best, missing, stand_in, unsure
from fidelity.check.match.paths import kind_of
from fidelity.check.match.prose import name_term
from fidelity.check.match.substance import Substance
from fidelity.code.facts import CALLABLE, MODULE, Body, Kind
from fidelity.code.linking import Ref
from fidelity.code.roles import suffix_of
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding
from fidelity.model.location import Location

_MAY_BE_INLINED = stem_set("service usecase repository dao controller")
# Idle in a sentence, but `CreateOrder` is not `UpdateOrder`.
_TELLING_FILLER = stem_set("create update detail")
# Code that has one of these roles says so in its name or its path.
_PLAYED_OPENLY = _MAY_BE_INLINED | stem_set("endpoint adapter middleware handler")
_HOLD_DATA = stem_set("model entity schema")
_HANDLERS = stem_set("view viewset controller handler")
_OF_A_SCREEN = frozenset("tsx jsx vue svelte html css scss".split())
_SEARCHED = (Shelf.PRODUCT, Shelf.CONFIG, Shelf.TEST)
_AN_ACT = re.compile(r"(?:get|set|is|has|fetch|load|save|send)(?:_[a-z]|[A-Z])")
_OF_A_FORM = stem_set("form submit input field textarea dialog modal")
_CALLABLE_ROLES = stem_set("method function")


class Names:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.index = substance.index
        self._like_names = LikeNames(substance)

    def defined(
        self, name: str, homes: Sequence[str] = (), kind: str = "", about: Sequence[Term] = ()
    ) -> Part | None:
        """The definition of `name`: one in `homes`, or else the one with most of `about`.

        `kind` limits the language.
        """
        holder, _, last = name.rpartition(".")
        refs = [
            ref
            for ref in self.corpus.defined(last)
            if (not kind or kind_of(ref.path) == kind) and self._is_product(ref, homes)
        ]
        if holder:
            refs = [ref for ref in refs if self.belongs_to(ref, holder)]
        same_case = [ref for ref in refs if self.index.symbol(ref).name[0] == last[0]]
        # In Go, `store` beside the interface `Store` is what implements it.
        same_case += [r for r in refs if r.path.endswith(".go") and r.path in dict(same_case)]
        refs = [ref for ref in refs if ref.path in homes] or list(dict.fromkeys(same_case)) or refs
        if about and len(refs) > 1:
            refs.sort(key=lambda ref: self._aptness(ref, about), reverse=True)
        # An interface is as good as what implements it.
        concrete = [ref for ref in refs if self.index.symbol(ref).kind is not Kind.TYPE]
        return best(map(self.substance.of_symbol, concrete or refs)) if refs else None

    def _aptness(self, ref: Ref, terms: Sequence[Term]) -> tuple[int, bool]:
        """A term counts once in the file, and twice more in the definition or its path."""
        symbol, around = self.index.symbol(ref), self.corpus.notes(ref.path)
        lines = self.index.listing.text(ref.path).split("\n")[symbol.line - 1 : symbol.end_line]
        own = stem_set(" ".join([ref.path, *lines]))
        return sum(2 * spelt(t, own) + spelt(t, around) for t in terms), symbol.parent == MODULE

    def _is_product(self, ref: Ref, homes: Sequence[str]) -> bool:
        in_product = self.corpus.shelf_of[ref.path] is Shelf.PRODUCT or ref.path in homes
        return in_product and not self.index.symbol(ref).test_only

    def belongs_to(self, ref: Ref, holder: str) -> bool:
        symbol = self.index.symbol(ref)
        parent = self.index.symbol(Ref(ref.path, symbol.parent)).name
        owners = {plain_name(name) for name in (symbol.owner, parent, title_of(ref.path))}
        return plain_name(holder.rpartition(".")[2]) in owners

    def running_twin(self, idle: Part) -> Part | None:
        """The same definition in another file of the same side and layer, where it runs."""
        if idle.finding is not Finding.UNREACHABLE or not idle.refs:
            return None
        ref, sides = idle.refs[0], self.corpus.sides
        symbol, layer = self.index.symbol(ref), frozenset(stems(ref.path))
        for twin in self.corpus.defined(symbol.name) if symbol.kind in CALLABLE else ():
            is_beside = twin.path != ref.path and sides.is_ui(twin.path) == sides.is_ui(ref.path)
            is_named_alike = self.corpus.title_words(twin.path) & self.corpus.title_words(ref.path)
            is_alike = is_beside and is_named_alike and not in_another_layer(layer, twin.path)
            if is_alike and self._is_product(twin, ()) and self.substance.of_symbol(twin).found:
                reason = f"{idle.reason}, though `{twin.path}` has one that runs"
                return unsure(reason, *idle.places, self.index.location(twin))
        return None

    def extended(self, name: str, homes: Sequence[str]) -> Part | None:
        """A function of several words, built as a family: `to_json_rows` and `to_json_header`."""
        wanted = stems(name.rpartition(".")[2])
        family = [
            ref
            for path in homes
            for ref, _ in self.corpus.names(path)
            if len(wanted) > 2 and stems(self.index.symbol(ref).name)[: len(wanted)] == wanted
            if self.index.symbol(ref).kind in CALLABLE
        ]
        return best(map(self.substance.of_symbol, family)) if family else None

    def used(self, name: str, paths: Sequence[str]) -> Part | None:
        """Where the files spell `name`: as a field, a key, a string or someone else's symbol."""
        last = name.rpartition(".")[2]
        pieces = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", last) or [re.escape(last)]
        spelt = "[_-]?".join(pieces)
        pattern = re.compile(rf"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:{spelt}s?)(?![a-z])")
        holding = {
            path
            for wanted in (stems(last), *name_term(last).spellings[1:])
            for shelf in _SEARCHED
            for path in self.corpus.with_words(wanted, shelf)
        }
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
        core = words - ROLES - VERB_PREFIXES
        core = core - (FILLER - _TELLING_FILLER) or core
        if not core:
            return None
        files = [
            path
            for path in self.corpus.with_words(core)
            if (not kind or kind_of(path) == kind) and (not ui or self.corpus.sides.is_ui(path))
        ]
        if roles & _MAY_BE_INLINED and not ui and roles.isdisjoint(UI_ROLES):
            files = [path for path in files if suffix_of(path) not in _OF_A_SCREEN]
        if ui and "form" in roles:  # That both are components does not make a list a form.
            files = [path for path in files if not _OF_A_FORM.isdisjoint(self.corpus.words(path))]
        fitting = [path for path in files if not in_another_layer(roles, path)]
        candidates = [c for path in fitting for c in self._alike(path, name, core, roles, ui=ui)]
        if not candidates:
            inlined = [p for p in files if self.corpus.title_words(p) - ROLES == core]
            inlined = [p for p in inlined if p not in fitting and self.substance.file_runs(p)]
            if inlined and roles & _MAY_BE_INLINED:
                return stand_in(f"there is no `{name}`", Location(inlined[0]))
            return None
        nearest = min(distance for distance, _ in candidates)
        part = best([part for distance, part in candidates if distance <= nearest + 1])
        if part.absent and nearest > 1:
            return None
        if part.found and not self._plays(roles & _PLAYED_OPENLY, part):
            return stand_in(f"there is no `{name}`", part.places[0])
        return _taken_for(name, part)

    def _plays(self, roles: frozenset[str], part: Part) -> bool:
        """An `Invoice` shares its key word with an `InvoiceService`, and need not do its work."""
        names = [part.places[0].path, *(self.index.symbol(ref).name for ref in part.refs)]
        return not roles or not fitting_roles(roles).isdisjoint(stems(" ".join(names)))

    def _alike(
        self, path: str, name: str, core: set[str], roles: frozenset[str], *, ui: bool
    ) -> Iterator[tuple[int, Part]]:
        """The file and its definitions, where their names are near enough, with the distance."""
        around = set(stems(path))
        title = set(self.corpus.title_words(path))
        if (distance := words_apart(core, roles, title, around)) is not None:
            yield distance, self.substance.of_file(path, frozenset(core))
        for ref, own in self.corpus.names_with(path, core):
            distance = words_apart(core, roles, set(own), around)
            # A list called `orders`, in a file about other things, is not the code for orders.
            is_a_value = self.index.symbol(ref).kind is Kind.VARIABLE and len(own) == 1
            if is_a_value and own.isdisjoint(title) and roles.isdisjoint(_HOLD_DATA):
                continue
            if distance is not None and self._can_stand_for(ref, name, ui=ui):
                yield distance, self.substance.of_symbol(ref)

    def _can_stand_for(self, ref: Ref, name: str, *, ui: bool) -> bool:
        symbol = self.index.symbol(ref)
        if symbol.test_only or symbol.kind is Kind.TYPE or are_opposites(name, symbol.name):
            return False
        if symbol.body is Body.ABSTRACT and not self.substance.implementing(ref):
            return False
        if symbol.kind is Kind.CLASS and _AN_ACT.match(name):
            return False
        is_a_thing = name[0].isupper() or not ROLES.isdisjoint(stems(name))
        is_an_act = symbol.kind is not Kind.CLASS and symbol.name[0].islower()
        if is_a_thing and is_an_act and not set(stems(symbol.name)) & ROLES & set(stems(name)):
            # One function is not a page or a service, unless it does all that the name says.
            return symbol.parent == MODULE and not ui and is_agent_of(name, symbol.name)
        return symbol.parent == MODULE or (name[0].islower() and symbol.kind is not Kind.VARIABLE)

    def anywhere(self, name: str, clause: Clause, homes: Sequence[str]) -> Part:
        """For a name with no path of its own."""
        roles = clause.roles
        defined = self.defined(name, homes, about=clause.terms)
        if defined and defined.absent and self._is_interface(defined):
            return unsure(f"`{name}` is an unused interface; its work may have another name")
        is_test_support = re.search(r"(?i)mock|fake|fixture|test", name)
        among_tests = self.corpus.defined(name) if is_test_support and not defined else []
        part = (
            defined
            or (self.substance.of_symbol(among_tests[0]) if among_tests else None)
            or (self._shortened(name) if roles & _CALLABLE_ROLES else None)
            or dangling_import(self.corpus, name)
            or self.used(name, [*homes, *self.corpus.shelves[Shelf.PRODUCT], *self._settings(name)])
            or self.renamed(name, roles, ui=not roles.isdisjoint(UI_ROLES))
        )
        if part:
            return self._unless_a_fragment(name, part)
        core = set(stems(name)) - ROLES - FILLER - VERB_PREFIXES
        kin = (roles | set(stems(name))) & ROLES - UI_ROLES
        siblings = [
            path
            for path in (self.corpus.with_words(core) if core else ())
            if not kin.isdisjoint(stems(path))
            or (kin & _MAY_BE_INLINED and self._serves_its_words(path, core))
        ]
        for path in (*homes, *filter(self.substance.file_runs, siblings)):
            if self.corpus.words(path).issuperset(core):
                if (whole := self.substance.of_file(path)).finding is Finding.STUB:
                    return _taken_for(name, whole)
                return stand_in(f"there is no `{name}`", Location(path))
        if sign := self._like_names.namesake(name):
            return unsure(f"there is no `{name}` in the product, but {sign[0]}", sign[1])
        return missing(f"nothing is called `{name}`, or anything like it")

    def _unless_a_fragment(self, name: str, part: Part) -> Part:
        """`scan` is not `scan_full_repo`, though the other two words seldom tell things apart."""
        if not part.found or not part.refs or part.places[0].path not in self.index.files:
            return part
        symbol = self.index.symbol(part.refs[0])
        is_an_act = symbol.kind in CALLABLE and symbol.name[:1].islower()
        own = stem_set(f"{symbol.name} {title_of(part.places[0].path)}")
        wanted = set(stems(name.rpartition(".")[2])) - VERB_PREFIXES
        is_a_fragment = 2 * len(wanted & own) < len(wanted) + (name[0].isupper() and is_an_act)
        return stand_in(f"there is no `{name}`", part.places[0]) if is_a_fragment else part

    def _settings(self, name: str) -> list[str]:
        """The files of settings, less those that quote a definition of `name` in a string."""
        quoted = rf"(?:\b|\\n)(?:def|function|func|fn|class) +{re.escape(name)}\b"
        holders = self.corpus.with_words(stems(name), Shelf.CONFIG)
        quoting = {path for path in holders if self.corpus.shows(path, quoted)}
        return [path for path in self.corpus.shelves[Shelf.CONFIG] if path not in quoting]

    def _serves_its_words(self, path: str, core: set[str]) -> bool:
        """Whether a handler is named after what a service was to do, and so may do it itself."""
        return not self.corpus.sides.is_ui(path) and any(
            own - ROLES - VERB_PREFIXES == core
            for ref, own in self.corpus.names(path)
            if self.index.symbol(ref).kind is Kind.FUNCTION or own & _HANDLERS
        )

    def _shortened(self, name: str) -> Part | None:
        """A method that leaves out what its class says: `Plugins.List` for `ListPlugins`."""
        wanted = set(stems(name)) - VERB_PREFIXES
        refs = [
            ref
            for path in self.corpus.shelves[Shelf.PRODUCT]
            if wanted & self.corpus.title_words(path)
            for ref, own in self.corpus.names(path)
            if own - VERB_PREFIXES == wanted - self.corpus.title_words(path) != set()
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
