"""The files that hold each stem, kept between runs. A few edited files are looked at apart."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from fidelity.code.extraction import extractor_version
from fidelity.system.cache import Cache

_KEY = "concordance"
_SHARE_LOOKED_AT_APART = 0.1


class _Kept(Struct, array_like=True, gc=False):
    marks: dict[str, str] = {}
    places: dict[str, bytes] = {}
    """For each stem, its files by their order in `marks`, as an array of unsigned ints."""


class Concordance:
    def __init__(
        self,
        root: Path,
        name: str,
        marks: Mapping[str, str],
        stems_in: Callable[[str], Iterable[str]],
    ) -> None:
        """`marks` has, for each file, a text that changes whenever its stems may."""
        cache = Cache(root, f"stems-{name}", extractor_version(), _Kept)
        kept = cache.load().get(_KEY) or _Kept()
        edited = [path for path, mark in marks.items() if kept.marks.get(path) != mark]
        if len(edited) > _SHARE_LOOKED_AT_APART * len(marks):
            places = _places(marks, stems_in).items()
            kept = _Kept(dict(marks), {stem: array("I", at).tobytes() for stem, at in places})
            cache.save({_KEY: kept})
            edited = []
        self._paths, self._places = list(kept.marks), kept.places
        self._outdated = (kept.marks.keys() - marks.keys()).union(edited)
        self._edited, self._places_in_edited = edited, _places(edited, stems_in)

    def holding(self, stem: str) -> set[str]:
        numbers = memoryview(self._places.get(stem, b"")).cast("I")
        found = set(map(self._paths.__getitem__, numbers))
        found -= self._outdated
        found.update(map(self._edited.__getitem__, self._places_in_edited.get(stem, ())))
        return found


def _places(paths: Iterable[str], stems_in: Callable[[str], Iterable[str]]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for number, path in enumerate(paths):
        for stem in stems_in(path):
            places[stem].append(number)
    return places
