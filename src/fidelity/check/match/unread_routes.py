"""Reasons to think that a route which was not found may be served all the same."""

import re
from collections.abc import Sequence

from fidelity.check.match.corpus import Corpus, title_of
from fidelity.code.surfaces import Surface
from fidelity.code.words import stems
from fidelity.model.location import Location

_CATCH_ALL = re.compile(r"/(?:\[+\.\.\.|\*|\{[^}/]*(?::path|\*|\.\.\.)|<path:)")
_LIBRARYS_URLS = r"""/?["']\s*,\s*include\(\s*["'](?:django\.|allauth|rest_framework|djoser|dj_)"""


def may_serve(corpus: Corpus, known: Sequence[Surface], words: Sequence[str]) -> Location | None:
    """`words` are the fixed segments of the route's path."""
    first = set(stems(words[0]))
    for surface in (surface for surface in known if surface.live):
        start, *rest = _CATCH_ALL.split(surface.name)
        fixed = set(stems(start)) - {"api"}
        if rest and fixed and fixed <= set(stems(" ".join(words))):
            return surface.location
        # A router that is mounted in a loop has no prefix, and is named after it.
        is_bare = not set(stems(re.sub(r"[{\[<:][^/]*", "", surface.name))) - {"api"}
        if is_bare and len(words) == 1 and first == set(stems(title_of(surface.location.path))):
            return surface.location
    if place := _unread_children(corpus, known, words[0]):
        return place
    included = re.compile(re.escape(words[0]) + _LIBRARYS_URLS)
    # A table of routes spells their paths on lines where no route was read.
    spelt = re.escape("/".join(words))
    tabled = re.compile(rf"""(?m)^[ \t]*+[{{\[(].{{0,40}}["'](?:[A-Z]+ )?/{spelt}["']""")
    read = {surface.location for surface in known}
    for path in sorted({location.path for location in read}):
        place = corpus.line_of(path, included)
        row = corpus.line_of(path, tabled)
        if place or (row and all(abs(row.line - r.line) > 1 for r in read if r.path == path)):
            return place or row
    if words[0] == "actuator":
        return next(
            (Location(m.path) for m in corpus.index.manifests if m.language == "java"), None
        )
    return None


def _unread_children(corpus: Corpus, known: Sequence[Surface], prefix: str) -> Location | None:
    """Angular's `loadChildren` at that prefix, whose loader led to no page."""
    if any(surface.name.split("/")[1:2] == [prefix] for surface in known):
        return None
    loads = re.compile(rf"""path: ?["']{re.escape(prefix)}["'][^{{}}]{{0,200}}loadChildren""")
    holders = filter(corpus.index.running_files.__contains__, corpus.with_words(stems("children")))
    return next(filter(None, (corpus.line_of(path, loads) for path in holders)), None)
