"""Code that never runs accuses nobody when running code has plainly taken its place."""

import re
from collections.abc import Iterator
from itertools import chain

from fidelity.check.asks.ask import Clause
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.answers import is_telling
from fidelity.check.match.likeness import in_another_layer
from fidelity.check.match.parts import Part, unsure
from fidelity.check.match.paths import kind_of, same_side
from fidelity.check.match.substance import Substance
from fidelity.check.match.twins import Twins
from fidelity.code.facts import CALLABLE, MODULE, Kind
from fidelity.code.linking import Ref
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding

# With one of these more, a name is still that of the same thing.
_OF_A_SUCCESSOR = r"_?(?:view|new|v\d|impl)?"
_UNREAL = stem_set("mock fake stub dummy null noop test demo sample base abstract simple")


class Successors:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.index = substance.index
        self._twins = Twins(substance)

    def of(self, clause: Clause, idle: Part) -> Part:
        """The part as it was, unless it is unreachable and has a successor."""
        if idle.finding is not Finding.UNREACHABLE or len(idle.refs) != 1 or idle.is_unmounted:
            return idle
        ref = idle.refs[0]
        heirs = chain(
            self._renamed(ref),
            self._made_specific(clause, ref),
            self._passed_on(clause, ref),
            self._beside(clause, ref),
            self._for_the_subject(clause, ref),
            self._twins.of(clause, ref),
        )
        for heir in heirs:
            if heir != ref and self.substance.runs(heir) and self.substance.of_symbol(heir).found:
                name, place = self.index.symbol(heir).name, self.index.location(heir)
                reason = f"{idle.reason}, though `{name}` in `{heir.path}` runs"
                return unsure(reason, *idle.places, place)
        return idle

    def _named_with(self, words: set[str], like: str) -> Iterator[tuple[Ref, frozenset[str]]]:
        for path in self.corpus.with_words(words):
            if kind_of(path) == kind_of(like) and same_side(like, path):
                yield from self.corpus.names_with(path, words)

    def _renamed(self, ref: Ref) -> Iterator[Ref]:
        """`OrderSummaryView` for `OrderSummary`, or the same name where it is put to use."""
        symbol, layer = self.index.symbol(ref), frozenset(stems(ref.path))
        name = set(stems(symbol.name))
        if symbol.parent != MODULE or len(name - ROLES) < 2:
            return
        is_its_name = re.compile(f"(?i)(?:new)?{re.escape(symbol.name)}{_OF_A_SUCCESSOR}").fullmatch
        for other, _ in self._named_with(name, ref.path):
            heir = self.index.symbol(other)
            is_alike = heir.kind is symbol.kind and heir.parent == MODULE
            if is_alike and is_its_name(heir.name) and not in_another_layer(layer, other.path):
                yield other

    def _made_specific(self, clause: Clause, ref: Ref) -> Iterator[Ref]:
        """`StripePaymentService` for `PaymentService`, if it has what the task says of it."""
        terms = [term for term in clause.qualifiers if is_telling(term) and not term.foreign]
        if len(terms) < 2 or clause.made or self.substance.file_runs(ref.path):
            return
        for idle in map(self.index.symbol, self.substance.principals(ref.path)):
            name = stems(idle.name)
            if idle.kind is Kind.CLASS and len(name) > 1 and name[-1] in clause.roles:
                for other, _ in self._named_with(set(name), ref.path):
                    heir = self.index.symbol(other)
                    first, *rest = stems(heir.name)
                    is_alike = heir.kind is Kind.CLASS and (*rest,) == name and first not in _UNREAL
                    held = sum(self.corpus.has(other.path, term) for term in terms)
                    if is_alike and 2 * held >= len(terms):
                        yield other

    def _passed_on(self, clause: Clause, ref: Ref) -> Iterator[Ref]:
        """Most of a file's work may have moved to a shared module, whose names it exports."""
        imports = self.index.files[ref.path].imports if clause.paths and not clause.made else ()
        exported = [one.alias for one in imports if one.public and one.name not in ("", "*")]
        asked = self._asked(ref) if exported else set()
        for name in filter(asked.__contains__, exported):
            yield from self.index.links.resolve(ref.path, name)

    def _asked(self, ref: Ref) -> set[str]:
        """The names that running code imports from the file of a definition."""
        users = self.corpus.with_words(self.corpus.title_words(ref.path))
        return {
            entry.name
            for user in users
            if user in self.index.running_files
            for entry in self.index.files[user].imports
            if ref.path in self.index.links.locate(user, entry.module)
        }

    def _beside(self, clause: Clause, ref: Ref) -> Iterator[Ref]:
        """The file's work may be done by a definition that says more than the task's name."""
        symbol = self.index.symbol(ref)
        subject = {stem for term in clause.subject for stem in term.spellings[0]}
        if symbol.kind is Kind.VARIABLE and clause.paths and symbol.name not in clause.made:
            wanted = subject | {s for name in clause.made for s in stems(name)}
            if wanted := wanted - FILLER:
                yield from (other for other, _ in self.corpus.names_with(ref.path, wanted))

    def _for_the_subject(self, clause: Clause, ref: Ref) -> Iterator[Ref]:
        """A function elsewhere that is named for all that the named file was to do."""
        subject = {stem for term in clause.subject for stem in term.spellings[0]}
        if (
            clause.paths
            and len(subject) > 1
            and not (clause.roles or clause.made or clause.foreign)
        ):
            for other, _ in self._named_with(subject, ref.path):
                if other.path != ref.path and self.index.symbol(other).kind in CALLABLE:
                    yield other
