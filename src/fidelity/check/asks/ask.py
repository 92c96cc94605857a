"""A task, taken apart into the things that can be looked for."""

from enum import StrEnum

from msgspec import Struct


class Verb(StrEnum):
    ADD = "add"
    CHANGE = "change"
    REMOVE = "remove"
    SET_UP = "set up"
    TEST = "test"
    DOCUMENT = "document"
    BY_HAND = "by hand"


class Side(StrEnum):
    FRONT = "front end"
    BACK = "back end"


class Term(Struct, frozen=True, cache_hash=True):
    """An idea in a task, and the ways that code may spell it."""

    label: str
    spellings: tuple[tuple[str, ...], ...]
    """Each is a run of stems."""
    firm: bool = False
    """Code cannot do this without leaving one of the spellings, so absence means something."""
    library: bool = False
    foreign: bool = False
    """Not English, so that comments are what ties it to the code."""


class RouteAsk(Struct, frozen=True):
    method: str
    """Empty when the task gives none."""
    path: str

    def __str__(self) -> str:
        return f"{self.method} {self.path}".strip()


class Clause(Struct, frozen=True, kw_only=True):
    """The task's own line, or one of its sub-bullets."""

    text: str
    verb: Verb
    paths: tuple[str, ...] = ()
    routes: tuple[RouteAsk, ...] = ()
    commands: tuple[str, ...] = ()
    made: tuple[str, ...] = ()
    """Identifiers that the clause is about."""
    mentioned: tuple[str, ...] = ()
    """Identifiers that qualify it."""
    subject: tuple[Term, ...] = ()
    """The key terms before its first preposition."""
    qualifiers: tuple[Term, ...] = ()
    roles: frozenset[str] = frozenset()
    """Stems that say what kind of thing the subject is: component, service, model."""
    side: Side | None = None
    """Where the clause itself says that it belongs."""
    foreign: bool = False
    """Some of it is not English, so its words need not appear in the code."""

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.subject + self.qualifiers


class Ask(Struct, frozen=True, kw_only=True):
    title: Clause
    details: tuple[Clause, ...] = ()
    wants_placeholder: bool = False
    among_tests: bool = False
    """Its heading says that it is one of a kind of automated tests."""
    among_documents: bool = False
    """Its heading speaks of documentation."""
    is_a_trial: bool = False
    """It says to try something, with no word on writing a test, and so may be done by hand."""
    section: tuple[Term, ...] = ()
    """For a task of testing, the terms of the heading or parent task above it."""
    within: tuple[str, ...] = ()
    """The identifiers in the heading or parent task above it."""
    numbered_property: tuple[int, str] | None = None
    """The number and title of the correctness property that a test is to check."""

    @property
    def verb(self) -> Verb:
        return self.title.verb

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return (self.title, *self.details)

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(path for clause in self.clauses for path in clause.paths))

    @property
    def text(self) -> str:
        return "\n".join(clause.text for clause in self.clauses)
