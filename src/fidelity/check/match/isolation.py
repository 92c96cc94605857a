"""Finds tests that cannot fail whatever the product does, since they never touch it."""

import re
from collections.abc import Sequence

from fidelity.check.match.corpus import Corpus
from fidelity.code.facts import MODULE, Import, Kind
from fidelity.code.linking import Ref
from fidelity.code.words import stems

# Any other import may be a way to the product: a client, a browser, a file or a process.
_INWARD_MODULES = re.compile(
    r"vitest|@jest/globals|jest|chai|mocha|@fast-check/.*|fast-check|(?:node:)?assert(?:/strict)?"
    r"|@testing-library/.*|react|zod|electron|node:test|bun:test|(?:pytest|unittest|hypothesis|typing|__future__|datetime|decimal|math"
    r"|re|json|time|uuid|random|string|collections|dataclasses|enum|itertools|io|pydantic|zipfile"
    r"|org\.junit|org\.assertj|org\.hamcrest|net\.jqwik|java\.(?:util|time|math))(?:\..*)?"
    r"|testing|bytes|strings|fmt|errors|context|strconv|encoding/json|net/http(?:/httptest)?"
    r"|github\.com/(?:stretchr/testify/\w+|gin-gonic/gin|google/uuid)"
)
_SCRIPTS_WAYS_OUT = frozenset(
    """
    fetch require import page browser context request cy document window screen render global
    globalThis process wx uni this eval requireActual importActual
    """.split()
)
_LOADED = re.compile(r"""\b(?:from|import) ["']([^"']+)""")
_REACHES_OUT = re.compile(
    r"\b(?:require|import|fetch|request|eval|\w+Actual) ?\(|\b(?:page|browser|cy|wx|uni)\.\w+\("
)
_OWN_SUBJECT = re.compile(
    r"(?m)^(?:export )?(?:class [A-Z]|(?:const|function) Mock[A-Z])"
    r"|^[ \t]*const mock[A-Z]\w* = \{\s*async \w+\("
)
_OF_THE_SCREEN = frozenset("screen render document window".split())
_WAYS_OUT = frozenset("open exec eval __import__ Class".split())
_GO_CLIENT = re.compile(r"\bhttp\.(?:Get|Post|PostForm|Head|Client|DefaultClient)\b")
_ASSIGNED = re.compile(r"\b(\w+)\s*(?::[^=\n;]{1,80})?=(?![=>])|\b(?:let|var) (\w+)")
_UNPACKED = re.compile(r"[{\[]([\w\s,:]{1,400})[}\]]\s*=(?![=>])")
_TAKES_FIXTURES = re.compile(r"(?:fixture.*\n\s*(?:async )?def \w+|def test\w*)\(([^)]*)")
_PYTESTS_FIXTURES = frozenset("self tmp_path tmpdir monkeypatch capsys caplog mocker".split())
_LEADS_NOWHERE = re.compile(r".*\.(?:\w*(?:Error|Exception|Timeout)|Response)|process\.env\b.*")


class Isolation:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.index = corpus.index
        self._ways_out: dict[str, frozenset[str] | None] = {}
        self._self_contained: dict[str, bool] = {}

    def is_isolated(self, case: Ref, helpers: Sequence[Ref]) -> bool:
        """`helpers` are the case itself and the test code that it calls."""
        path = case.path
        if self.is_self_contained(path):
            return True
        if path not in self._ways_out:
            self._ways_out[path] = self._find_ways_out(path)
        if (ways_out := self._ways_out[path]) is None:
            return False
        return all(ref.path == path and ways_out.isdisjoint(self._names(ref)) for ref in helpers)

    def is_self_contained(self, path: str) -> bool:
        """A script that defines a class or component to test, and loads only tools for testing."""
        facts = self.index.files[path]
        if facts.language != "javascript" or not facts.test:
            return False
        if path not in self._self_contained:
            code = self.corpus.code(path)
            self._self_contained[path] = (
                all(map(_INWARD_MODULES.fullmatch, _LOADED.findall(code)))
                and not _REACHES_OUT.search(code)
                and bool(_OWN_SUBJECT.search(code))
            )
        return self._self_contained[path]

    def _find_ways_out(self, path: str) -> frozenset[str] | None:
        """The names that may lead a case of this file to the product; None if any might."""
        facts = self.index.files[path]
        if not facts.test or facts.syntax_error or facts.language == "rust":
            return None
        if facts.language == "go" and _GO_CLIENT.search(self.corpus.code(path)):
            return None
        outward = [entry for entry in facts.imports if self._leads_out(path, entry)]
        if any(not entry.alias or entry.name == "*" for entry in outward):
            return None
        is_script = facts.language == "javascript"
        names = (_SCRIPTS_WAYS_OUT if is_script else _WAYS_OUT) | {e.alias for e in outward}
        if not outward and any(e.module.startswith("@testing-library/") for e in facts.imports):
            names -= _OF_THE_SCREEN  # With nothing imported, it renders a component of its own.
        refs = [ref for ref, _ in self.index.symbols(path)]
        if any(not names.isdisjoint(self._names(ref)) for ref in refs):
            return names | self._shared_names(path) if is_script else None
        targets = (target for ref in refs for target in self.index.links.resolve_all(ref))
        neighbours = {target.path for target in targets if not self._is_inert(target, path)}
        return None if neighbours - {path} or self._takes_outside_fixtures(path) else names

    def _leads_out(self, path: str, entry: Import) -> bool:
        if entry.guessed:
            return bool(entry.name and self.index.links.locate(path, entry.module))
        if self.index.links.locate(path, entry.module):
            targets = self.index.links.resolve(path, entry.alias) if entry.name else ()
            return not targets or not all(self._is_inert(target, path) for target in targets)
        return not _INWARD_MODULES.fullmatch(entry.module)

    def _is_inert(self, ref: Ref, test: str) -> bool:
        """A type or a list of names has no behaviour to test, unless the test is named for it."""
        symbol = self.index.symbol(ref)
        if self.index.links.children(ref) and symbol.kind is not Kind.TYPE:
            members = map(self.index.symbol, self.index.links.children(ref))
            if any(member.complexity > 1 for member in members):
                return False
        if self._has_a_method_called(ref, test):
            return False
        if not self.corpus.title_words(test).isdisjoint(stems(symbol.name)[:1]):
            return False
        if self.index.files[ref.path].language == "javascript":
            return symbol.kind is Kind.TYPE
        return f"enum {symbol.name} " in self.corpus.code(ref.path)

    def _has_a_method_called(self, ref: Ref, test: str) -> bool:
        """An enum may carry the very values that a test is named for, such as a rate."""
        tested = self.corpus.title_words(test).difference(stems(self.index.symbol(ref).name))
        return any(
            not tested.isdisjoint(stems(member.name))
            and f".{member.name}(" in self.corpus.code(test)
            for member in map(self.index.symbol, self.index.links.children(ref))
            if member.kind is Kind.METHOD
        )

    def _takes_outside_fixtures(self, path: str) -> bool:
        code = self.corpus.code(path)
        own = {symbol.name for _, symbol in self.index.symbols(path)} | _PYTESTS_FIXTURES
        supplied = " ".join(re.findall(r"(?s)@(?:given|[\w.]*parametrize)\(.*?def ", code))
        taken = {
            name
            for parameters in _TAKES_FIXTURES.findall(code)
            for name in re.findall(r"(?:^|,)\s*(\w+)", parameters)
        }
        outside = [name for name in taken - own if name not in supplied and "mock" not in name]
        return bool(outside) or "usefixtures" in code

    def _shared_names(self, path: str) -> set[str]:
        """What the file sets up outside its cases, which may hold anything."""
        lines = dict(enumerate(self.corpus.code(path).split("\n"), 1))
        names = set()
        for _, symbol in self.index.symbols(path):
            if symbol.test:
                lines.update(dict.fromkeys(range(symbol.line, symbol.end_line + 1), ""))
            elif symbol.parent == MODULE:
                names.add(symbol.name)
        outside = "\n".join(lines.values())
        names.update(re.findall(r"\w+", " ".join(_UNPACKED.findall(outside))))
        return names.union(*_ASSIGNED.findall(outside)) - {""}

    def _names(self, ref: Ref) -> set[str]:
        chains = self.index.symbol(ref).references.split()
        return {
            n for chain in chains if not _LEADS_NOWHERE.fullmatch(chain) for n in chain.split(".")
        }
