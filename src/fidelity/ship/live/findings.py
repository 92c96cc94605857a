"""What a smoke test found."""

from collections.abc import Sequence

from msgspec import Struct

HEALTH = "health"
_LISTED = 3


class Finding(Struct, frozen=True, kw_only=True):
    name: str
    passed: bool
    is_required: bool
    """Whether its failure means that the service is broken or unsafe."""
    summary: str


class Smoke(Struct, frozen=True, kw_only=True):
    passed: bool
    """No required finding has failed."""
    findings: tuple[Finding, ...]
    broken_paths: dict[str, str] = {}
    """Those that worked locally, each with what it does now."""
    health_path: str

    @property
    def is_down(self) -> bool:
        return any(one.name == HEALTH and not one.passed for one in self.findings)


def holds(name: str, summary: str, *, is_required: bool = True) -> Finding:
    return Finding(name=name, passed=True, is_required=is_required, summary=summary)


def fails(name: str, summary: str, *, is_required: bool = True) -> Finding:
    return Finding(name=name, passed=False, is_required=is_required, summary=summary)


def unjudged(name: str, why: str) -> Finding:
    """It is no pass, and it rolls nothing back."""
    return fails(name, f"not judged: {why}", is_required=False)


def some_of(items: Sequence[str], separator: str = "; ") -> str:
    rest = [f"and {len(items) - _LISTED:,} more"] if len(items) > _LISTED else []
    return separator.join([*items[:_LISTED], *rest])
