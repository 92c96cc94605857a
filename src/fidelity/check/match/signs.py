"""A sign proves nothing. It is only enough not to call some work missing."""

from collections.abc import Iterable, Iterator

from fidelity.check.match.parts import Part, unsure
from fidelity.check.match.paths import COMPONENT_SUFFIXES, kind_of, same_side
from fidelity.check.match.substance import Substance
from fidelity.code.roles import suffix_of
from fidelity.model.location import Location

Sign = tuple[str, Location]
"""What was seen, and where."""


def despite(absence: str, sign: Sign | None) -> Part | None:
    if sign is None:
        return None
    what, place = sign
    return unsure(f"{absence}, but `{place.path}` {what}", place)


def running_like(substance: Substance, hint: str, paths: Iterable[str]) -> Iterator[str]:
    """Those of the files that run, and are of the kind and on the side of the absent one."""
    is_markup = suffix_of(hint) in COMPONENT_SUFFIXES
    for path in paths:
        is_alike = (
            suffix_of(path) in COMPONENT_SUFFIXES if is_markup else kind_of(path) == kind_of(hint)
        )
        if is_alike and same_side(hint, path) and substance.file_runs(path):
            yield path
