"""What a task wants tested, apart from its words about testing."""

import re
from collections.abc import Sequence

from fidelity.check.asks.ask import Clause, Term
from fidelity.check.match.corpus import title_of
from fidelity.check.match.parts import listed
from fidelity.check.match.prose import all_terms
from fidelity.code.words import stem_set

ABOUT_TESTING = frozenset(
    stem_set("""
    test unit integration contract property based end e2e suite coverage cover verify assert check
    spec validate validation works expected edge happy path failing pass tdd performance load rest
    correctness crud accuracy consistency completeness invariant fixture class automated fill
    documentation trait regression harness skeleton benchmark simulate return
    jest vitest pytest junit mockito mocha supertest cypress playwright detox hypothesis
    react native red written uncovered
    """)
)
_OF_ANY_USER = re.compile(r"\buser (?:flow|journey|workflow|scenario)s\b")
_ANY_CODE = frozenset(stem_set("critical complex business important remaining major key"))


def topic_of(clause: Clause) -> list[Term]:
    """What is to be tested: the clause's terms, less those about testing itself."""
    terms = [
        term
        for term in all_terms(clause)
        if not ABOUT_TESTING.issuperset(term.spellings[0]) and term.label.lower() != "e2e"
    ]
    # The tests of "user registration" seldom say who registers.
    is_wider = len(terms) > 1 or _OF_ANY_USER.search(clause.text)
    return terms[1:] if terms and is_wider and terms[0].label == "user" else terms


def named_by(path: str) -> set[str]:
    """The stems of a test file's name, less those that only mark it as one."""
    return stem_set(title_of(path)) - {"test", "spec"}


def is_vague(terms: Sequence[Term]) -> bool:
    """No test says of itself that it covers a critical path."""
    return all(_ANY_CODE.issuperset(term.spellings[0]) for term in terms)


def in_words(terms: Sequence[Term]) -> str:
    return listed([term.label for term in terms], "and")
