"""How squarely each file of tests is aimed at some terms."""

from collections.abc import Sequence

from msgspec import Struct

from fidelity.check.asks.ask import Term
from fidelity.check.match.cases import Cases
from fidelity.check.match.corpus import Shelf, spelt
from fidelity.code.linking import Ref
from fidelity.code.words import stems

CASES_IN_A_SUITE = 3
"""The fewest that are taken for one."""


class Aim(Struct, frozen=True, kw_only=True):
    """How much of a topic one file holds, by weight."""

    path: str
    in_title: float
    """In the name of the file."""
    in_case: float
    """In that and the title of its nearest cases."""
    in_file: float
    cases: list[Ref]

    @property
    def rank(self) -> tuple[float, str]:
        return round(self.in_case + self.in_title / 2 + self.in_file / 2, 6), self.path


class Aims:
    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.corpus = cases.corpus
        self._words: dict[str, set[str]] = {}

    def nearest(self, files: Sequence[str], terms: Sequence[Term]) -> Aim:
        return self.ranked(files, terms)[0]

    def ranked(self, files: Sequence[str], terms: Sequence[Term]) -> list[Aim]:
        """Nearest first. Of the files that hold no term, one stands for all."""
        starts = {spelling[0] for term in terms for spelling in term.spellings}
        near = [path for path in files if not starts.isdisjoint(self._all_words(path))]
        aims = [self.of(path, terms) for path in near or files[-1:]]
        return sorted(aims, key=lambda aim: aim.rank, reverse=True)

    def suites(self, aim: Aim) -> set[str]:
        """The names of those that its nearest cases stand in."""
        symbol = self.corpus.index.symbol
        return {symbol(Ref(aim.path, symbol(case).parent)).name for case in aim.cases}

    def is_a_suite(self, aim: Aim, terms: Sequence[Term]) -> bool:
        names = (set(stems(suite)) for suite in self.suites(aim))
        return any(all(spelt(term, name) for term in terms) for name in names)

    def _all_words(self, path: str) -> set[str]:
        if path not in self._words:
            self._words[path] = self.corpus.notes(path) | self.corpus.title_words(path)
        return self._words[path]

    def of(self, path: str, terms: Sequence[Term]) -> Aim:
        weights = {term: self.corpus.weight(term, Shelf.TEST) for term in terms}
        total = sum(weights.values())

        def share(words: frozenset[str]) -> float:
            return sum(w for term, w in weights.items() if spelt(term, words)) / total

        title = self.corpus.title_words(path)
        starts, in_title = {s[0] for term in terms for s in term.spellings}, share(title)
        shares = {
            case: in_title if starts.isdisjoint(own) else share(title | own)
            for case, own in self.cases.titles(path).items()
        }
        top = max(shares.values())
        return Aim(
            path=path,
            in_title=in_title,
            in_case=top,
            in_file=sum(w for term, w in weights.items() if self.corpus.has(path, term)) / total,
            cases=[case for case, value in shares.items() if value == top],
        )
