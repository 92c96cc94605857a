"""Finds work that a task describes in words and does not name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from fidelity.check.asks.ask import Clause, Term
from fidelity.check.match.corpus import Shelf, spelt
from fidelity.check.match.substance import Substance
from fidelity.code.facts import MODULE, Kind
from fidelity.code.linking import Ref
from fidelity.code.words import stem_set, stems
from fidelity.model.location import Location

_FILES_READ_CLOSELY = 10
_CAPTION_STARTS = ("#", "/", "*", "@")


class Hit(Struct, frozen=True, kw_only=True):
    """How well the running code of a file, or its idle code, answers some terms.

    Shares are by weight, from 0 to 1.
    """

    path: str
    in_file: float
    in_name: float
    """In the file's name, and one symbol's."""
    in_symbol: float
    ref: Ref | None
    runs: bool

    @property
    def score(self) -> float:
        return self.in_file + 0.6 * self.in_name + 0.4 * self.in_symbol


class _Piece(NamedTuple):
    """A symbol, by the terms that it holds."""

    ref: Ref
    named: frozenset[Term]
    held: frozenset[Term]


def name_term(name: str) -> Term:
    return Term(name, (stems(name.rpartition(".")[2]) or (name,),))


def all_terms(clause: Clause) -> list[Term]:
    return [*clause.terms, *map(name_term, (*clause.made, *clause.mentioned))]


class Prose:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.index = substance.index
        self._holding: dict[tuple[str, Term], tuple[set[int], set[int]]] = {}
        self._commented: dict[str, list[str]] = {}

    def share(self, terms: Sequence[Term], paths: Iterable[str]) -> float:
        """Of the terms' weight, the share that the files hold between them."""
        files = list(paths)
        held = [t for t in terms if any(self.corpus.has(path, t) for path in files)]
        weight = self.corpus.weight
        return sum(map(weight, held)) / sum(map(weight, terms)) if terms else 1.0

    def nowhere(self, terms: Iterable[Term], shelves: Sequence[Shelf]) -> list[Term]:
        return [t for t in terms if not any(self.corpus.holders(t, shelf) for shelf in shelves)]

    def search(
        self,
        terms: Sequence[Term],
        shelves: Sequence[Shelf],
        *,
        among: frozenset[str] | None = None,
        subject: Sequence[Term] = (),
    ) -> list[Hit]:
        """The files that answer the terms best, best first. The `subject` counts double."""
        weights = {t: self.corpus.weight(t, shelves[0]) * (1 + (t in subject)) for t in terms}
        total = sum(weights.values())
        weights = {term: weight / total for term, weight in weights.items()}
        promise: dict[str, float] = {}
        for term, weight in weights.items():
            for path in (path for shelf in shelves for path in self.corpus.holders(term, shelf)):
                titled = spelt(term, self.corpus.title_words(path))
                promise[path] = promise.get(path, 0) + weight * (1 + titled)
        paths = [path for path in promise if among is None or path in among]
        paths.sort(key=lambda path: (-round(promise[path], 6), path))
        # Neither side may crowd the other out.
        running = [path for path in paths if self.substance.file_runs(path)]
        idle = [path for path in paths if not self.substance.file_runs(path)]
        close = running[:_FILES_READ_CLOSELY] + idle[: _FILES_READ_CLOSELY // 2]
        hits = [hit for path in close for hit in self._read(path, weights)]
        return sorted(hits, key=lambda hit: (-round(hit.score, 6), not hit.runs, hit.path))

    def _read(self, path: str, weights: Mapping[Term, float]) -> list[Hit]:
        held = frozenset(term for term in weights if self.corpus.has(path, term))
        titled = frozenset(term for term in held if spelt(term, self.corpus.title_words(path)))

        def share(terms: frozenset[Term]) -> float:
            return sum(weight for term, weight in weights.items() if term in terms)

        def hit(pieces: Sequence[_Piece], in_file: frozenset[Term], *, runs: bool) -> Hit:
            names = [share(p.named | titled) if p.named else 0.0 for p in pieces]
            bodies = [share(piece.held) for piece in pieces]
            ranked = zip(map(sum, zip(names, bodies, strict=True)), pieces, strict=True)
            chosen = max(ranked, key=lambda row: round(row[0], 6), default=(0, None))[1]
            return Hit(
                path=path,
                in_file=share(in_file),
                in_name=max([share(titled), *names]),
                in_symbol=max(bodies, default=0.0) if path in self.index.files else share(held),
                ref=chosen.ref if chosen else None,
                runs=runs,
            )

        pieces = self._pieces(path, held)
        if self._only_passes_on(path):
            return []
        if not self.substance.file_runs(path):
            return [hit(pieces, held, runs=False)]
        working = [piece for piece in pieces if self._works(piece.ref)]
        idle = [piece for piece in pieces if not self._works(piece.ref)]
        in_working = frozenset().union(*(piece.held for piece in working))
        only_idle = frozenset().union(*(piece.held for piece in idle)) - in_working - titled
        hits = [hit(working, held - only_idle, runs=True)]
        if idle := [piece for piece in idle if piece.named]:
            hits.append(hit(idle, titled.union(*(piece.held for piece in idle)), runs=False))
        return hits

    def _only_passes_on(self, path: str) -> bool:
        """A file of nothing but imports and exports names much and does none of it."""
        facts = self.index.files.get(path)
        if facts is None or facts.symbols[MODULE].references:
            return False
        return all(symbol.name.startswith("__") for symbol in facts.symbols[1:])

    def _works(self, ref: Ref) -> bool:
        if ref.number == MODULE:
            return True
        is_callable = self.index.symbol(ref).kind in (Kind.FUNCTION, Kind.METHOD)
        return self.substance.runs(ref) and not (is_callable and self.substance.placeholder(ref))

    def _pieces(self, path: str, terms: frozenset[Term]) -> list[_Piece]:
        if path not in self.index.files:
            return []
        holding = {term: self._symbols_holding(path, term) for term in terms}
        symbols = self.index.files[path].symbols
        return [
            _Piece(
                Ref(path, number),
                frozenset(term for term, (named, _) in holding.items() if number in named),
                frozenset(term for term, (_, held) in holding.items() if number in held),
            )
            for number in sorted(set().union(*(held for _, held in holding.values())))
            if not symbols[number].test_only and symbols[number].kind is not Kind.TYPE
        ]

    def _symbols_holding(self, path: str, term: Term) -> tuple[set[int], set[int]]:
        """The numbers of the symbols that are named after a term, and of those that hold it."""
        if (path, term) not in self._holding:
            symbols = self.index.files[path].symbols
            texts = self._with_comments(path) if term.foreign else [s.words for s in symbols]
            named, held = set(), set()
            for spelling in term.spellings:
                for number in [n for n, text in enumerate(texts) if spelling[0] in text]:
                    padded = f" {texts[number]} "
                    if all(f" {stem} " in padded for stem in spelling):
                        held.add(number)
                        if set(stems(symbols[number].name)).issuperset(spelling):
                            named.add(number)
            if term.foreign:
                named |= {n for n in held if spelt(term, self._caption(path, n))}
            self._holding[path, term] = named, held
        return self._holding[path, term]

    def _with_comments(self, path: str) -> list[str]:
        """Each symbol's words, with those of the comments in and above it."""
        if path not in self._commented:
            lines = self.index.listing.text(path).split("\n")
            symbols = self.index.files[path].symbols
            owners = [MODULE] * len(lines)
            for number, symbol in sorted(
                enumerate(symbols), key=lambda s: s[1].line - s[1].end_line
            ):
                start = _caption_start(lines, symbol.line)
                owners[start : symbol.end_line] = [number] * len(owners[start : symbol.end_line])
            words = [set(symbol.words.split()) for symbol in symbols]
            for owner, line in zip(owners, lines, strict=True):
                words[owner] |= stem_set(line)
            self._commented[path] = [" ".join(own) for own in words]
        return self._commented[path]

    def _caption(self, path: str, number: int) -> set[str]:
        """The comment above a symbol, which names it in the plan's language."""
        symbol = self.index.files[path].symbols[number]
        if not symbol.name or symbol.kind is Kind.VARIABLE:
            return set()
        lines = self.index.listing.text(path).split("\n", symbol.line + 2)
        below = [line for line in lines[symbol.line : symbol.line + 1] if '"""' in line]
        return stem_set(" ".join(lines[_caption_start(lines, symbol.line) : symbol.line] + below))

    def place(self, hit: Hit, terms: Sequence[Term]) -> Location:
        if hit.ref and self.index.symbol(hit.ref).name:
            return self.index.location(hit.ref)
        return self.corpus.place_of(hit.path, terms)


def _caption_start(lines: Sequence[str], line: int) -> int:
    start = line - 1
    while start and lines[start - 1].lstrip().startswith(_CAPTION_STARTS):
        start -= 1
    return start
