"""The words of the files that are not parsed: templates, styles, settings, other languages."""

import re
from collections.abc import Iterable

from fidelity.code.extraction import extractor_version
from fidelity.code.files import Listing
from fidelity.code.roles import Role
from fidelity.code.tree import digest_of
from fidelity.code.words import stem_set
from fidelity.system.cache import Cache

_HASH = r"^[ \t]*+#(?![!\w])[^\n]*"
_SLASHES = r"(?<!\S)/\*\s.*?(?:\*/|\Z)|^[ \t]*+(?://|-- )[^\n]*"
_MARKUP = r"<!--.*?(?:-->|\Z)"
# A comment that is never closed runs to the end, so that the search stays linear.
_COMMENTS = {
    Role.SCRIPT: _HASH,
    Role.CONFIG: rf"{_HASH}|{_MARKUP}|^[ \t]*+//[^\n]*",
    Role.TEMPLATE: rf"{_MARKUP}|{_SLASHES}|\{{#\s.*?(?:#\}}|\Z)",
    Role.STYLE: _SLASHES,
    Role.SCHEMA: f"{_SLASHES}|{_HASH}",
    Role.OTHER_CODE: f"{_SLASHES}|{_HASH}",
}


def without_comments(listing: Listing, path: str) -> str:
    """On the same lines. All of a document counts."""
    text, comment = listing.text(path), _COMMENTS.get(listing.roles.get(path, Role.DATA))
    if comment is None:
        return text
    return re.sub(comment, lambda found: "\n" * found[0].count("\n"), text, flags=re.S | re.M)


def words_of_texts(listing: Listing, paths: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Each file's digest and its stems, space-separated, cached by content."""
    cache = Cache(listing.root, "words", extractor_version(), tuple[str, str])
    stored, found = cache.load(), {}
    for path in paths:
        digest = digest_of(listing.text(path).encode())
        if path in stored and stored[path][0] == digest:
            found[path] = stored[path]
        else:
            found[path] = digest, " ".join(stem_set(without_comments(listing, path)))
    if found != stored:
        cache.save(found)
    return found
