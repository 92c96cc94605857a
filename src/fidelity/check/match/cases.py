"""A project's test cases, and whether they can fail."""

import re
from collections.abc import Sequence
from functools import cached_property

from fidelity.check.match.corpus import Corpus
from fidelity.check.match.isolation import Isolation
from fidelity.check.match.parts import Part
from fidelity.check.match.prose import caption_start
from fidelity.code.facts import CALLABLE, Body
from fidelity.code.linking import Ref
from fidelity.code.roles import Role
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding

ISOLATED = "check only their own code and never touch the product"
_HELPER_DEPTH = 2
_GIVES_UP = r"assert False\b|pytest\.fail\(|self\.fail\("
_STARTS_SPRING = "contextLoads"


class Cases:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.index = corpus.index
        self._isolation = Isolation(corpus)
        self._flaws: dict[Ref, str] = {}
        self._titles: dict[str, dict[Ref, frozenset[str]]] = {}

    @cached_property
    def by_file(self) -> dict[str, list[Ref]]:
        """The test cases of each file that has any."""
        found = {
            path: [Ref(path, n) for n, symbol in enumerate(facts.symbols) if symbol.test]
            for path, facts in self.index.files.items()
            if path in self.corpus.shelf_of
        }
        return {path: refs for path, refs in found.items() if refs}

    def titles(self, path: str) -> dict[Ref, frozenset[str]]:
        """The stems of what each case says it tests: its name, its suite's, and its caption."""
        if path not in self._titles:
            lines = self.index.listing.text(path).split("\n")
            self._titles[path] = {case: self._title(case, lines) for case in self.by_file[path]}
        return self._titles[path]

    def _title(self, case: Ref, lines: Sequence[str]) -> frozenset[str]:
        symbol = self.index.symbol(case)
        suite = self.index.symbol(Ref(case.path, symbol.parent))
        opening = lines[symbol.line - 1 : symbol.line + 3]
        caption = [line for line in opening if '"""' in line or "DisplayName" in line]
        above = lines[caption_start(lines, symbol.line) : symbol.line - 1]
        return frozenset(stem_set(" ".join([*above, *caption]))).union(
            stems(symbol.name), stems(suite.name)
        )

    def only_starts_the_app(self, path: str) -> bool:
        """As the test does that Spring Initializr writes, which is about no feature."""
        return all(self.index.symbol(case).name == _STARTS_SPRING for case in self.by_file[path])

    def is_self_contained(self, path: str) -> bool:
        return self._isolation.is_self_contained(path)

    def around(self, path: str, line: int) -> list[Ref]:
        """The case at a line; all the file's if the line is outside them."""
        cases = self.by_file[path]
        symbol = self.index.symbol
        return [ref for ref in cases if symbol(ref).line <= line <= symbol(ref).end_line] or cases

    def assess(self, cases: Sequence[Ref]) -> Part:
        flaws = self._flaws
        flaws.update((case, self._flaw(case)) for case in cases if case not in flaws)
        sound = [case for case in cases if not flaws[case]]
        first = (sound or cases)[0]
        places, path = (self.index.location(first),), first.path
        if not sound:
            return Part(Finding.STUB, f"the tests in `{path}` {flaws[first]}", places, tuple(cases))
        count = "1 test" if len(sound) == 1 else f"{len(sound)} tests"
        reason = f"`{path}` has {count} of it with assertions"
        return Part(Finding.DELIVERED, reason, places, tuple(sound))

    def asserts(self, case: Ref) -> bool:
        return any(self.index.symbol(ref).assertions for ref in self._with_helpers(case))

    def _flaw(self, case: Ref) -> str:
        if self.index.symbol(case).skipped and not (
            case.path.endswith(".rs") and self._runs_ignored
        ):
            return "are skipped"
        if self.index.symbol(case).name == _STARTS_SPRING:
            return ""  # Spring fails it when the application cannot start.
        helpers = self._with_helpers(case)
        if any(self.index.symbol(ref).body is Body.NOT_IMPLEMENTED for ref in helpers):
            return "only reach code that says it is not implemented"
        if not any(self.index.symbol(ref).assertions for ref in helpers):
            return "assert nothing that can fail"
        if self._isolation.is_isolated(case, helpers):
            return ISOLATED
        return "fail whatever the product does" if self._always_fails(case) else ""

    @cached_property
    def _runs_ignored(self) -> bool:
        """Rust's `#[ignore]` marks slow tests too, which a script or a pipeline then asks for."""
        roles = self.index.listing.roles
        scripts = (p for p in self.corpus.shelf_of if roles[p] in (Role.SCRIPT, Role.CONFIG))
        return any(self.corpus.shows(path, r"--(?:include-)?ignored\b") for path in scripts)

    def _always_fails(self, case: Ref) -> bool:
        """As one does that was written before the code, and never finished."""
        symbol = self.index.symbol(case)
        if not case.path.endswith(".py") or not self.corpus.shows(case.path, _GIVES_UP):
            return False
        lines = self.corpus.code(case.path).split("\n")[symbol.line - 1 : symbol.end_line]
        depth = len(lines[0]) - len(lines[0].lstrip())
        in_its_body = re.compile(rf" {{{depth + 4}}}(?:{_GIVES_UP})")
        may_leave = any(re.match(r"\s*return\b", line) for line in lines)
        return not may_leave and any(map(in_its_body.match, lines))

    def _with_helpers(self, case: Ref) -> list[Ref]:
        """A case, its closures, and the test helpers that it calls."""
        links, reached, done = self.index.links, [case], 0
        for _ in range(_HELPER_DEPTH + 1):
            fresh, done = reached[done:], len(reached)
            for ref in fresh:
                symbol = self.index.symbol(ref)
                named = {*symbol.members.split(), *symbol.references.split()}
                siblings = links.children(Ref(ref.path, symbol.parent))
                called = links.resolve_all(ref)
                called += [s for s in siblings if self.index.symbol(s).name in named]
                helpers = [r for r in called if self._is_helper(r)] + links.children(ref)
                reached += [r for r in dict.fromkeys(helpers) if r not in reached]
        return reached

    def _is_helper(self, ref: Ref) -> bool:
        symbol = self.index.symbol(ref)
        among_tests = self.index.files[ref.path].test or symbol.test_only
        return among_tests and symbol.kind in CALLABLE and not symbol.test
