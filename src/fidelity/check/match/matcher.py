"""Gives each task its finding."""

from collections.abc import Iterable

from msgspec.structs import replace

from fidelity.check.asks.ask import Ask, Verb
from fidelity.check.match.building import Building
from fidelity.check.match.corpus import Corpus, Shelf
from fidelity.check.match.documenting import Documenting
from fidelity.check.match.doubts import despite_a_sign, doubt_about_absence, doubt_about_emptiness
from fidelity.check.match.in_documents import InDocuments
from fidelity.check.match.nearest import nearest
from fidelity.check.match.removal import Removal
from fidelity.check.match.substance import Substance
from fidelity.check.match.testing import Testing
from fidelity.code.index import CodeIndex
from fidelity.code.roles import Role, role_of
from fidelity.model.finding import Finding, Judgement


class Matcher:
    def __init__(self, index: CodeIndex, briefs: Iterable[str] = ()) -> None:
        """`briefs` are the plans' own paths, which prove nothing."""
        self.corpus = Corpus(index, briefs)
        substance = Substance(self.corpus)
        self._building = Building(substance)
        self._testing = Testing(self.corpus)
        self._documenting = Documenting(self.corpus)
        self._in_documents = InDocuments(self.corpus)
        self._removal = Removal(self._building.names, self._building.setup)

    def look_ahead(self, asks: Iterable[Ask]) -> None:
        """Do now the searching that does not depend on which code runs."""
        for clause in (clause for ask in asks for clause in ask.clauses):
            for term in clause.terms:
                for path in self.corpus.holders(term):
                    self.corpus.title_words(path)
                self.corpus.holders(term, Shelf.CONFIG)

    def judge(self, ask: Ask) -> Judgement:
        """From the code alone: whether the box is ticked plays no part."""
        judgement = self._by_verb(ask)
        if judgement.finding in (Finding.MISSING, Finding.PARTIAL) and ask.verb is not Verb.REMOVE:
            judgement = doubt_about_absence(self.corpus, ask, judgement) or judgement
            if judgement.finding is Finding.MISSING and (sign := self._in_documents.sign_of(ask)):
                judgement = despite_a_sign(judgement, sign)
        if judgement.finding is Finding.STUB:
            judgement = doubt_about_emptiness(self.corpus, judgement) or judgement
        if judgement.finding is Finding.MISSING and not judgement.citations:
            return replace(judgement, citations=nearest(self.corpus, ask))
        if judgement.finding is Finding.DELIVERED and _is_only_a_file(ask, judgement):
            return replace(judgement, only_a_file=True)
        return judgement

    def _by_verb(self, ask: Ask) -> Judgement:
        match ask.verb:
            case Verb.BY_HAND:
                reason = "a step taken by hand, which leaves nothing in the repository"
                return Judgement(Finding.NOT_CODE, reason)
            case Verb.TEST:
                return self._testing.judge(ask)
            case Verb.DOCUMENT:
                return self._documenting.judge(ask)
            case Verb.REMOVE:
                return self._removal.judge(ask)
            case Verb.ADD | Verb.CHANGE | Verb.SET_UP:
                return self._building.judge(ask)


def _is_only_a_file(ask: Ask, judgement: Judgement) -> bool:
    if ask.verb is Verb.DOCUMENT:
        return True
    paths = [*ask.paths, *(citation.location.path for citation in judgement.citations)]
    plain = all(role_of(path) in (Role.DOC, Role.CONFIG) for path in paths)
    return bool(ask.title.paths) and plain and ask.verb is not Verb.REMOVE
