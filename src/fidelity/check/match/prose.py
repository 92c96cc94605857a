"""Finds work that a task describes in words and does not name."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from fidelity.check.asks.ask import Clause, Term
from fidelity.check.match.corpus import Shelf, spelt, title_of
from fidelity.check.match.substance import Substance
from fidelity.code.facts import Kind
from fidelity.code.linking import Ref
from fidelity.code.words import stems
from fidelity.model.location import Location

_FILES_READ_CLOSELY = 12


class Hit(Struct, frozen=True, kw_only=True):
    """How well one file answers some terms. Shares are by weight, from 0 to 1."""

    path: str
    in_file: float
    in_name: float
    """In the file's name, or one symbol's."""
    in_symbol: float
    ref: Ref | None
    runs: bool

    @property
    def score(self) -> float:
        return self.in_file + 0.6 * self.in_name + 0.4 * self.in_symbol


def name_term(name: str) -> Term:
    return Term(name, (stems(name.rpartition(".")[2]) or (name,),))


def all_terms(clause: Clause) -> list[Term]:
    return [*clause.terms, *map(name_term, (*clause.made, *clause.mentioned))]


class Prose:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.index = substance.index

    def share(self, terms: Sequence[Term], paths: Iterable[str]) -> float:
        """Of the terms' weight, the share that the files hold between them."""
        files = list(paths)
        held = [t for t in terms if any(self.corpus.has(path, t) for path in files)]
        return self._weigh(held) / self._weigh(terms) if terms else 1.0

    def _weigh(self, terms: Iterable[Term], shelf: Shelf = Shelf.PRODUCT) -> float:
        return sum(self.corpus.weight(term, shelf) for term in terms)

    def nowhere(self, terms: Iterable[Term], shelves: Sequence[Shelf]) -> list[Term]:
        return [t for t in terms if not any(self.corpus.holders(t, shelf) for shelf in shelves)]

    def search(
        self, terms: Sequence[Term], shelves: Sequence[Shelf], *, ui: bool | None = None
    ) -> list[Hit]:
        """The files that answer the terms best, best first."""
        weights = {term: self.corpus.weight(term, shelves[0]) for term in terms}
        total = sum(weights.values())
        held: dict[str, float] = {}
        for term, weight in weights.items():
            for path in (path for shelf in shelves for path in self.corpus.holders(term, shelf)):
                held[path] = held.get(path, 0) + weight / total

        def titled(path: str) -> float:
            title = set(stems(title_of(path)))
            return sum(w for term, w in weights.items() if spelt(term, title)) / total

        paths = [path for path in held if ui is None or self.corpus.is_ui(path) is ui]
        paths.sort(key=lambda path: (-round(held[path] + titled(path), 6), path))
        hits = [self.read(path, weights, held[path]) for path in paths[:_FILES_READ_CLOSELY]]
        return sorted(hits, key=lambda hit: (-round(hit.score, 6), not hit.runs, hit.path))

    def read(self, path: str, weights: dict[Term, float], in_file: float) -> Hit:
        total = sum(weights.values())

        def share(words: frozenset[str] | set[str]) -> float:
            return sum(weight for term, weight in weights.items() if spelt(term, words)) / total

        title = frozenset(stems(title_of(path)))
        in_name, in_symbol, top = share(title), 0.0, (0.0, False)
        chosen = None
        for ref, symbol in self.index.symbols(path) if path in self.index.files else ():
            if symbol.test_only or symbol.kind is Kind.TYPE:
                continue
            own = frozenset(stems(symbol.name))
            named = share(own | title) if share(own) else 0.0
            inside = share(own.union(symbol.words.split()))
            in_name, in_symbol = max(in_name, named), max(in_symbol, inside)
            if (rank := (round(named + inside, 6), self.substance.runs(ref))) > top:
                top, chosen = rank, ref
        return Hit(
            path=path,
            in_file=in_file,
            in_name=in_name,
            in_symbol=in_symbol if path in self.index.files else in_file,
            ref=chosen,
            runs=self.substance.file_runs(path),
        )

    def place(self, hit: Hit, terms: Sequence[Term]) -> Location:
        if hit.ref and self.index.symbol(hit.ref).name:
            return self.index.location(hit.ref)
        return self.corpus.place_of(hit.path, terms)
