"""Finds tests that cannot fail whatever the product does, since they never touch it."""

import re
from collections.abc import Sequence

from fidelity.check.match.corpus import Corpus
from fidelity.code.facts import Import
from fidelity.code.linking import Ref

# Any other import may be a way to the product: a client, a browser, a file or a process.
_INWARD_MODULES = re.compile(
    r"vitest|@jest/globals|jest|chai|mocha|(?:@fast-check/.*|fast-check)|(?:node:)?assert(?:/strict)?"
    r"|node:test|bun:test|\^|(?:pytest|unittest|hypothesis|typing|__future__|datetime|decimal|math"
    r"|re|json|time|uuid|random|string|collections|dataclasses|enum|itertools)(?:\..*)?"
    r"|(?:org\.junit|org\.assertj|org\.hamcrest|net\.jqwik|java\.(?:util|time|math))(?:\..*)?"
)
_OUTWARD_NAMES = frozenset(
    """
    fetch require import page browser context request cy document window screen render global
    globalThis process wx uni this open exec eval __import__ requireActual importActual Class
    client live_server Selenium Thread
    """.split()
)
_ASSIGNED = re.compile(r"\b(\w+)\s*(?::[^=\n;]{1,80})?=(?![=>])|\b(?:let|var) (\w+)")
_FIXTURES = re.compile(r"\bdef test\w*\(\s*(?:self\s*,\s*)?(?!self\b)\w|usefixtures")


class Isolation:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.index = corpus.index
        self._ways_out: dict[str, frozenset[str] | None] = {}

    def is_isolated(self, case: Ref, helpers: Sequence[Ref]) -> bool:
        """`helpers` are the case itself and the test code that it calls."""
        path = case.path
        if path not in self._ways_out:
            self._ways_out[path] = self._find_ways_out(path)
        if (ways_out := self._ways_out[path]) is None:
            return False
        return all(ref.path == path and ways_out.isdisjoint(self._names(ref)) for ref in helpers)

    def _find_ways_out(self, path: str) -> frozenset[str] | None:
        """The names that may lead a case of this file to the product; None if any might."""
        facts = self.index.files[path]
        outward = [entry for entry in facts.imports if self._leads_out(entry)]
        refs = [ref for ref, _ in self.index.symbols(path)]
        if not facts.test or facts.syntax_error or facts.language in ("go", "rust"):
            return None  # These share their package's names with the product.
        if facts.language == "javascript":
            if any(not entry.alias or entry.name == "*" for entry in outward):
                return None
            names = _OUTWARD_NAMES | {entry.alias for entry in outward}
            if all(names.isdisjoint(self._names(ref)) for ref in refs):
                return names
            return names | self._shared_names(path)
        neighbours = (t.path for ref in refs for t in self.index.links.resolve_all(ref))
        if outward or any(other != path for other in neighbours):
            return None
        takes_fixtures = _FIXTURES.search(code := self.corpus.code(path)) and "@given" not in code
        names = _OUTWARD_NAMES - {"this"}
        is_closed = all(names.isdisjoint(self._names(ref)) for ref in refs)
        return names if is_closed and not takes_fixtures else None

    def _leads_out(self, entry: Import) -> bool:
        return not _INWARD_MODULES.fullmatch(entry.module)

    def _shared_names(self, path: str) -> set[str]:
        """What the file sets up outside its cases, which may hold anything."""
        lines = self.corpus.code(path).split("\n")
        names = set()
        for _, symbol in self.index.symbols(path):
            if symbol.test:
                lines[symbol.line - 1 : symbol.end_line] = [""] * (
                    symbol.end_line - symbol.line + 1
                )
            elif symbol.parent == 0:
                names.add(symbol.name)
        return names.union(*_ASSIGNED.findall("\n".join(lines))) - {""}

    def _names(self, ref: Ref) -> set[str]:
        chains = self.index.symbol(ref).references.split()
        return {name for chain in chains for name in chain.split(".")}
