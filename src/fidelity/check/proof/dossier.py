"""The evidence that one deliverable calls for, and what it has so far."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import to_builtins

from fidelity.check.proof.subjects import Subject, subject_of
from fidelity.code.index import CodeIndex
from fidelity.model.brief import Task
from fidelity.model.checks import Check
from fidelity.model.evidence import Evidence, Purpose
from fidelity.model.finding import Judgement

Slot = tuple[Purpose, str]


class Dossier:
    def __init__(
        self, index: CodeIndex, task: Task, judgement: Judgement, *, approved: bool
    ) -> None:
        """`approved`: a person supplied the brief, and so its limitations."""
        self.task, self.judgement = task, judgement
        self._index = index
        self.checks: dict[Slot, Check] = dict(self._asked(approved))
        self.evidence: dict[Slot, Evidence] = {}

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self._index, self.judgement)

    @cached_property
    def tests_slot(self) -> Slot:
        """Another when the task is matched to other code."""
        index = self._index
        names = sorted(f"{ref.path} {index.symbol(ref).name}" for ref in self.subject.symbols)
        return Purpose.TESTS, _digest([self.task.description, names])

    @property
    def required(self) -> int:
        return sum(purpose is Purpose.REQUIRED for purpose, _ in self.checks)

    def take(self, earlier: Sequence[Evidence]) -> None:
        """What was collected for a check that the brief no longer has is left behind."""
        for one in earlier:
            slot = one.purpose, one.check
            if slot in self.checks or (self.subject and slot == self.tests_slot):
                self.evidence[slot] = one

    def in_order(self) -> tuple[Evidence, ...]:
        tests = [one for one in self.evidence.values() if one.purpose is Purpose.TESTS]
        return (*(self.evidence[slot] for slot in self.checks if slot in self.evidence), *tests)

    def _asked(self, approved: bool) -> Iterator[tuple[Slot, Check]]:
        for position, check in enumerate(self.task.checks):
            purpose = Purpose.OPTIONAL if check.optional else Purpose.REQUIRED
            # The same request twice is two checks: the second may be meant to be refused.
            yield (purpose, _digest([self.task.checks[:position].count(check), check])), check
        if approved and self.task.limitation and (proof := self.task.limitation.proof):
            yield (Purpose.LIMITATION, _digest(proof)), proof


def _digest(value: object) -> str:
    from fidelity.ledger.canonical import digest_of

    # Short, since a check may hold a password that a whole hash would confirm a guess at.
    return digest_of(repr(to_builtins(value, str_keys=True)))[:6]
