"""The things that a task names, each with what became of it, and how they add up."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from fidelity.check.asks.ask import Term
from fidelity.code.linking import Ref
from fidelity.model.finding import ABSENT, Citation, Finding, Judgement, Piece
from fidelity.model.location import Location

_MOST_CITATIONS = 6
_MOST_REASONS = 2
_REMEDIES = {
    Finding.MISSING: "Build it, or untick the task.",
    Finding.STUB: "Replace the placeholder with the real thing, or untick the task.",
    Finding.UNREACHABLE: "Wire it in: call, mount or render it from code that runs.",
    Finding.PARTIAL: "Finish the rest, or narrow the task to what was built.",
    Finding.UNDETERMINED: "A test of it would settle this, as would naming its file or symbol.",
}


class Part(Struct, frozen=True):
    finding: Finding
    reason: str
    places: tuple[Location, ...] = ()
    refs: tuple[Ref, ...] = ()
    only_spelt: bool = False
    """The name occurs, though nothing of the project's is called so."""
    by_words: bool = False
    """Only the task's words tie it to the task."""
    stands_in: bool = False
    """What was named is absent, and this other code may do its work."""
    is_unmounted: bool = False
    """A route, page or command that nothing serves."""
    lacking: tuple[Term, ...] = ()
    """The task's words that have no trace in the code."""
    doubt: str = ""
    """Why what was found is too weak to vouch for the task, though it is enough not to accuse."""

    @property
    def found(self) -> bool:
        return self.finding is Finding.DELIVERED

    @property
    def absent(self) -> bool:
        return self.finding in ABSENT or self.finding is Finding.PARTIAL


def found(reason: str, *places: Location) -> Part:
    return Part(Finding.DELIVERED, reason, places)


def missing(reason: str, *places: Location) -> Part:
    return Part(Finding.MISSING, reason, places)


def partial(reason: str, *places: Location) -> Part:
    return Part(Finding.PARTIAL, reason, places)


def unsure(reason: str, *places: Location) -> Part:
    return Part(Finding.UNDETERMINED, reason, places)


def stand_in(absence: str, place: Location) -> Part:
    reason = f"{absence}, but `{place.path}` may do its work"
    return Part(Finding.UNDETERMINED, reason, (place,), stands_in=True)


def doubted(part: Part, doubt: str, *places: Location) -> Part:
    return replace(part, doubt=doubt, places=(*part.places, *places))


def best(parts: Iterable[Part]) -> Part:
    """Of several candidates for one thing, the one most in the task's favour."""
    order = (
        Finding.DELIVERED,
        Finding.PARTIAL,
        Finding.UNDETERMINED,
        Finding.UNREACHABLE,
        Finding.STUB,
        Finding.MISSING,
    )
    others = []
    for part in parts:
        if part.found and not part.doubt:
            return part  # None could be better, so the rest need not be judged.
        others.append(part)
    return min(others, key=lambda part: (order.index(part.finding), bool(part.doubt)))


def add_up(main: Sequence[Part], extra: Sequence[Part] = ()) -> Judgement:
    """`main` is what the task is about; `extra` can only make it partial."""
    present = [p for p in main if p.found or p.finding is Finding.PARTIAL]
    lacking = [p for p in main if p.absent]
    if present:
        lacking += [p for p in extra if p.absent]
        present += [p for p in extra if p.found]
        if not lacking and all(part.doubt for part in main if part.found):
            weak = replace(present[0], reason=f"{present[0].reason}, but {present[0].doubt}")
            return _judgement(Finding.UNDETERMINED, [weak], present)
        if not lacking:
            return _judgement(Finding.DELIVERED, present[:1], present)
        share = len(present) / (len(present) + len(lacking))
        return _judgement(Finding.PARTIAL, lacking, [*lacking, *present], share)
    if len(lacking) < len(main):
        if seen := [p for p in lacking if p.finding in (Finding.UNREACHABLE, Finding.STUB)]:
            # Whatever became of the rest, this much is there to see, and does not work.
            return _judgement(Finding.PARTIAL, seen, main, 1 - len(lacking) / len(main))
        doubts = [p for p in main if not p.absent]
        return _judgement(Finding.UNDETERMINED, doubts[:1], doubts)
    kinds = [p.finding for p in lacking]
    worst = next(f for f in (Finding.UNREACHABLE, Finding.STUB, Finding.MISSING) if f in kinds)
    return _judgement(worst, [p for p in lacking if p.finding is worst], lacking)


def _judgement(
    finding: Finding, telling: Sequence[Part], cited: Sequence[Part], share: float = 1.0
) -> Judgement:
    reasons = list(dict.fromkeys(part.reason for part in telling))
    reason = "; ".join(reasons[:_MOST_REASONS])
    if len(reasons) > _MOST_REASONS:
        reason += f" (and {len(reasons) - _MOST_REASONS} more)"
    notes: dict[Location, str] = {}
    for part in (*telling, *cited):
        for number, place in enumerate(part.places):
            notes.setdefault(place, "" if number else part.reason)
    citations = tuple(Citation(*entry) for entry in notes.items())[:_MOST_CITATIONS]
    there = (part for part in cited if part.found or part.finding is Finding.PARTIAL)
    # Plain pairs, so that the process that records a reading need not import the linker.
    pieces = tuple(Piece(tuple((p, n) for p, n in part.refs), part.places) for part in there)
    return Judgement(finding, reason, citations, _REMEDIES.get(finding, ""), share, pieces=pieces)


def listed(names: Sequence[str], word: str = "or") -> str:
    quoted = [f"“{name}”" for name in names[:4]]
    return f"{', '.join(quoted[:-1])} {word} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)
