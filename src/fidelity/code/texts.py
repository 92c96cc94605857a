"""The words of the files that are not parsed: templates, styles, settings, other languages."""

import hashlib
import re
from collections.abc import Iterable

from fidelity.code.extraction import extractor_version
from fidelity.code.files import Listing
from fidelity.code.roles import Role
from fidelity.code.words import stem_set
from fidelity.system.cache import Cache

_COMMENT = re.compile(
    r"<!--.*?-->|/\*\s.*?\*/|\{#.*?#\}|^[ \t]*(?:#(?![!\w])|//|-- )[^\n]*", re.DOTALL | re.MULTILINE
)


def without_comments(listing: Listing, path: str) -> str:
    """On the same lines. All of a document counts."""
    if listing.roles.get(path) is Role.DOC:
        return listing.text(path)
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), listing.text(path))


def words_of_texts(listing: Listing, paths: Iterable[str]) -> dict[str, str]:
    """Each file's stems, space-separated, cached by content."""
    cache = Cache(listing.root, "words", extractor_version(), tuple[str, str])
    stored, found = cache.load(), {}
    for path in paths:
        digest = hashlib.sha256(listing.text(path).encode()).hexdigest()
        if path in stored and stored[path][0] == digest:
            found[path] = stored[path]
        else:
            found[path] = digest, " ".join(stem_set(without_comments(listing, path)))
    if found != stored:
        cache.save(found)
    return {path: words for path, (_, words) in found.items()}
