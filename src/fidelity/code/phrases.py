"""Finds stems that stand next to one another in code, in any case style."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from msgspec import Struct

from fidelity.code.contents import Contents
from fidelity.code.extraction import extractor_version
from fidelity.code.words import IDEOGRAPH, openings_of
from fidelity.system.cache import Cache


class _Sought(Struct, array_like=True, gc=False):
    """In one file."""

    digest: str
    answers: dict[str, bool]


class Phrases:
    """An answer holds until its file changes, and a plan asks the same at every check."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._cache = Cache(contents.root, "phrases", extractor_version(), _Sought)
        self._lowered: dict[str, str] = {}
        self._has_learned = False

    def is_in(self, path: str, spelling: tuple[str, ...]) -> bool:
        digest, phrase = self._contents.digest(path), " ".join(spelling)
        if path not in self._known or self._known[path].digest != digest:
            self._known[path] = _Sought(digest, {})
        answers = self._known[path].answers
        if phrase not in answers:
            answers[phrase], self._has_learned = self._search(path, spelling), True
        return answers[phrase]

    def save(self, paths: Iterable[str]) -> None:
        """Keep what is known of these files for the next run."""
        if self._has_learned:
            sound = (self._known.keys() & paths) - self._contents.edited
            self._cache.save({path: self._known[path] for path in sound})

    @cached_property
    def _known(self) -> dict[str, _Sought]:
        return self._cache.load()

    def _search(self, path: str, spelling: tuple[str, ...]) -> bool:
        code = self._contents.code(path)
        if not code.isascii() or not "".join(spelling).isascii():
            return phrase_pattern(spelling).search(code) is not None
        # Several times quicker than ignoring case, and in ASCII the same.
        if path not in self._lowered:
            self._lowered[path] = code.lower()
        lowered = tuple(map(str.lower, spelling))
        return phrase_pattern(lowered, re.NOFLAG).search(self._lowered[path]) is not None


@lru_cache(maxsize=4096)
def phrase_pattern(spelling: tuple[str, ...], flags: int = re.IGNORECASE) -> re.Pattern[str]:
    if IDEOGRAPH.match(spelling[0]):
        return re.compile(spelling[0] + "".join(pair[1:] for pair in spelling[1:]))
    starts = [f"(?:{'|'.join(map(re.escape, openings_of(stem)))})" for stem in spelling]
    return re.compile(r"[a-z]{0,8}?[\W_]{0,2}".join(starts), flags)
