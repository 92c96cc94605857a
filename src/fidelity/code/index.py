"""One project, read once: its files, symbols, links, entry points and surfaces."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count, repeat
from pathlib import Path
from typing import Any, TypeVar

from fidelity.code.extraction import Extracted, Progress, extract_all
from fidelity.code.facts import Import, Kind, Symbol
from fidelity.code.files import Listing
from fidelity.code.graph.nodes import Live
from fidelity.code.languages import linker_of
from fidelity.code.languages.base import Entry
from fidelity.code.linking import Links, Ref
from fidelity.code.manifests import read_manifests
from fidelity.code.outside import OutsideUses, outside_uses
from fidelity.code.reachability import reach
from fidelity.code.roles import Role
from fidelity.code.surfaces import Surface, find_surfaces
from fidelity.code.tree import digests_of
from fidelity.model.location import Location
from fidelity.model.scorecard import Coverage
from fidelity.system.aside import Aside, in_turn

T = TypeVar("T")

_SYMBOLS_WORTH_A_CORE = 3_000
_LEFTOVER = re.compile(r"[._ -](?:old|backup|bak|copy|orig|original)(?=\.\w+$)")
SHELVED = re.compile(r"_(?:backups?|old|archived?)/")
_GENERATED = re.compile(r"/(?:gen|generated|pb|proto|oapi)(?:/|$)")


def _nothing() -> Any:
    return None


class CodeIndex:
    def __init__(
        self, root: Path, progress: Progress | None = None, read: Extracted | None = None
    ) -> None:
        """`read` is what another process has read of `root` already."""
        self.root = root
        self.listing = read.listing if read else Listing(root)
        self.files = read.files if read else extract_all(self.listing, progress)
        self.manifests = read_manifests(self.listing)
        linkers = {
            language: linker_of(language)(
                {path: facts for path, facts in self.files.items() if facts.language == language},
                self.listing,
                [manifest for manifest in self.manifests if manifest.language == language],
            )
            for language in sorted({facts.language for facts in self.files.values()})
        }
        self.links = Links(self.files, linkers)

    @cached_property
    def entries(self) -> list[Entry]:
        """Entry points known from manifests, conventions and the files that start code."""
        declared = [entry for entry in self._uses.declared if entry.path not in self._leftovers]
        mentioned = [entry for entry in self._uses.mentioned if not SHELVED.match(entry.path)]
        return [entry for entry in (*declared, *mentioned) if not self.files[entry.path].test]

    @cached_property
    def _uses(self) -> OutsideUses:
        return outside_uses(self.listing, self.links)

    @cached_property
    def _leftovers(self) -> frozenset[str]:
        """An `app_old.py` beside `app.py` could be run, and is not. Nor is a shelved folder."""
        twins = {path: _LEFTOVER.sub("", path) for path in self.files}
        copies = (path for path, twin in twins.items() if twin != path and twin in twins)
        return frozenset([*copies, *filter(SHELVED.match, self.files)])

    @cached_property
    def entry_files(self) -> frozenset[str]:
        marked = {path for path, facts in self.files.items() if facts.unasked and not facts.test}
        return frozenset(marked - self._leftovers | {entry.path for entry in self.entries})

    @cached_property
    def running_files(self) -> frozenset[str]:
        """Those that are started, or in which some definition runs."""
        return self.live.files | self.entry_files

    @cached_property
    def is_large(self) -> bool:
        """Enough to repay starting another process."""
        return sum(len(facts.symbols) for facts in self.files.values()) >= _SYMBOLS_WORTH_A_CORE

    @contextmanager
    def tracing(self, then: Callable[[], T] = _nothing) -> Iterator[Aside[T]]:
        """Work out `live` and `surfaces` on another core while the body does something else.

        That core goes on to `then`, whose result can be had after the body.
        """
        is_large = self.is_large
        traced, later = in_turn(
            lambda: (self.entries, self.entry_files, self.live, self.surfaces),
            then,
            is_worth_a_core=is_large,
        )
        try:
            yield later
            if is_large:
                self.entries, self.entry_files, self.live, self.surfaces = traced.result()
        except BaseException:
            later.close()
            raise

    @cached_property
    def live(self) -> Live:
        members = [*self._uses.template_names, *self._called_by_generated_code()]
        return reach(self.links, self.entries, members, self._leftovers)

    def _called_by_generated_code(self) -> set[str]:
        """Server code that a build generates is often not committed, and may call any method."""
        languages = {
            facts.language
            for path, facts in self.files.items()
            for entry in facts.imports
            if "/" in entry.module and not facts.test and _GENERATED.search(entry.module)
            if self.links.linker(path).is_broken(path, entry.module)
            and not self.links.locate(path, entry.module)
        }
        return {
            symbol.name
            for facts in self.files.values()
            if facts.language in languages
            for symbol in facts.symbols
            if symbol.public and symbol.kind is Kind.METHOD
        }

    @cached_property
    def surfaces(self) -> list[Surface]:
        return find_surfaces(self.links, self.live)

    @cached_property
    def broken_imports(self) -> list[tuple[str, Import]]:
        """Imports of the project's own modules that resolve to nothing, with their files."""
        links = self.links
        return [
            (path, entry)
            for path, facts in self.files.items()
            for entry in facts.imports
            if not entry.guessed
            and not links.locate(path, entry.module)
            and links.linker(path).is_broken(path, entry.module)
        ]

    def symbol(self, ref: Ref) -> Symbol:
        return self.files[ref[0]].symbols[ref[1]]

    def symbols(self, path: str) -> Iterator[tuple[Ref, Symbol]]:
        # As `Ref(path, number)`, without a call into Python for each.
        refs = map(tuple.__new__, repeat(Ref), zip(repeat(path), count()))
        return zip(refs, self.files[path].symbols, strict=False)

    def location(self, ref: Ref) -> Location:
        return Location(ref.path, self.symbol(ref).line)

    @cached_property
    def digests(self) -> dict[str, str]:
        return digests_of(self.listing, {path: facts.digest for path, facts in self.files.items()})

    def coverage(self) -> Coverage:
        listing = self.listing
        unread = self.files.keys() | listing.skipped.keys()
        return Coverage(
            parsed_files=len(self.files),
            parsed_lines=sum(facts.lines for facts in self.files.values()),
            text_files=len(listing.roles.keys() - unread),
            unparsed_code=tuple(listing.with_role(Role.OTHER_CODE)),
            syntax_errors=(
                *(path for path, facts in self.files.items() if facts.syntax_error),
                *(manifest.path for manifest in self.manifests if manifest.broken),
            ),
            skipped=listing.skips(),
        )
