"""Reasons not to call code unreachable: it may run in a way that could not be traced."""

import re
from functools import cached_property

from fidelity.check.match.corpus import Corpus
from fidelity.check.match.dangling import behind_a_lost_init
from fidelity.code.linking import Ref
from fidelity.code.roles import Role

_STARTS_ONLY_A_TOOL = re.compile(r"\.config\.|\.d\.ts$|(?:^|/)(?:setup\.py|build\.rs|\.\w+rc)")
_SHORTEST_TELLING_NAME = 4


class BlindSpots:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.index = corpus.index

    def around(self, ref: Ref) -> str:
        """What to say of an idle symbol, if it may run after all."""
        if not self._has_entry_point(ref.path):
            return "is there, but no entry point was found to trace it from"
        if user := self._unparsed_user(ref):
            return f"may be used by `{user}`, which is not parsed"
        if lost := self._behind_a_lost_init.get(ref.path):
            return f"may be used through `{lost}`, which is absent"
        return ""

    @cached_property
    def _behind_a_lost_init(self) -> dict[str, str]:
        return behind_a_lost_init(self.corpus)

    def _has_entry_point(self, path: str) -> bool:
        language = self.index.files[path].language
        folders = [
            f"{manifest.folder}/"
            for manifest in self.index.manifests
            if manifest.language == language and path.startswith(f"{manifest.folder}/")
        ]
        start = max(folders, key=len, default="")
        return any(
            other.startswith(start)
            and self.index.files[other].language == language
            and not _STARTS_ONLY_A_TOOL.search(other)
            for other in self.index.running_files
        )

    def _unparsed_user(self, ref: Ref) -> str:
        name = self.index.symbol(ref).name
        if len(name) < _SHORTEST_TELLING_NAME:
            return ""
        pattern = re.compile(rf"\b{re.escape(name)}\b")
        others = self.index.listing.with_role(Role.OTHER_CODE)
        return next((path for path in others if pattern.search(self.corpus.code(path))), "")
