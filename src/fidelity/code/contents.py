"""What each file says outside its comments, whether it is parsed or not."""

from array import array
from collections.abc import Iterable, Mapping
from functools import cached_property

from fidelity.code.facts import FileFacts
from fidelity.code.files import Listing
from fidelity.code.spans import blanked
from fidelity.code.texts import without_comments, words_of_texts
from fidelity.code.tree import digest_of
from fidelity.code.words import stem_set


class Contents:
    def __init__(
        self, listing: Listing, files: Mapping[str, FileFacts], searched: Iterable[str]
    ) -> None:
        """The words of those in `searched` are worth keeping between runs."""
        self.root = listing.root
        self._listing, self._files, self._searched = listing, files, searched
        self._code: dict[str, str] = {}
        self.edited: set[str] = set()
        """Files whose `code` was read after an edit, and so does not go with their `digest`."""

    def code(self, path: str) -> str:
        """A file's text without its comments, on the same lines."""
        if path not in self._code:
            facts = self._files.get(path)
            self._code[path] = (
                self._code_of(facts) if facts else without_comments(self._listing, path)
            )
        return self._code[path]

    def stems(self, path: str) -> Iterable[str]:
        if facts := self._files.get(path):
            return facts.words.split()
        return self._texts[path][1].split() if path in self._texts else stem_set(self.code(path))

    def digest(self, path: str) -> str:
        if facts := self._files.get(path):
            return facts.digest
        if path in self._texts:
            return self._texts[path][0]
        return digest_of(self._listing.text(path).encode())

    def _code_of(self, facts: FileFacts) -> str:
        source = self._listing.source(facts.path) or b""
        if digest_of(source) != facts.digest:
            self.edited.add(facts.path)
        offsets = array("I", facts.comments)
        comments = zip(offsets[::2], offsets[1::2], strict=True)
        return blanked(source, comments).decode(errors="replace")

    @cached_property
    def _texts(self) -> dict[str, tuple[str, str]]:
        return words_of_texts(self._listing, (p for p in self._searched if p not in self._files))
