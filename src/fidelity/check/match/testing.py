"""Judges a task that asks for tests: are there any about its subject, and can they fail?"""

import re
from collections.abc import Sequence
from functools import cached_property

from fidelity.check.asks.ask import Ask, Clause, RouteAsk, Term
from fidelity.check.asks.verbs import only_says_try
from fidelity.check.match.corpus import Shelf, spelt, title_of
from fidelity.check.match.parts import Part, add_up, best, listed, missing, unsure
from fidelity.check.match.paths import is_folder, kind_of, resolve
from fidelity.check.match.prose import all_terms, name_term
from fidelity.check.match.substance import Substance
from fidelity.code.facts import Body, Kind
from fidelity.code.linking import Ref
from fidelity.code.roles import is_test_path
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding, Judgement
from fidelity.model.location import Location

_ABOUT_TESTING = frozenset(
    stem_set("""
    test unit integration contract property based end e2e suite coverage cover verify assert check
    spec validate validation works expected edge happy path failing pass tdd performance load
    """)
)
# A kind of test, and the marks of a file that holds that kind.
_KINDS = {
    "property": (
        r"property[ -](?:based )?test|proptest|属性测试|屬性測試|プロパティ",
        r"hypothesis|fast-check|proptest!|proptest::|quickcheck|jqwik|testing/quick|gopter|rapid\."
        r"|\bProperty \d|[pP]ropert(?:y|ies)[._-]?[tT]est|[_.]propert(?:y|ies)\b",
    ),
    "end-to-end": (
        r"\be2e\b|end-to-end|端到端",
        r"(?i)e2e|end.to.end|playwright|cypress|selenium|puppeteer|detox|integration",
    ),
    "performance": (
        r"(?:performance|load|stress) test|benchmark|性能测试",
        r"(?i)perf|bench|load.?test|stress|locust|k6|latency|elapsed",
    ),
}
_HELPER_DEPTH = 2


class Testing:
    def __init__(self, substance: Substance) -> None:
        self.corpus = substance.corpus
        self.index = substance.index

    @cached_property
    def cases(self) -> dict[str, list[Ref]]:
        """The test cases of each file that has any."""
        found = {
            path: [Ref(path, n) for n, symbol in enumerate(facts.symbols) if symbol.test]
            for path, facts in self.index.files.items()
            if path in self.corpus.shelf_of
        }
        return {path: refs for path, refs in found.items() if refs}

    def judge(self, ask: Ask) -> Judgement:
        hints = [path for path in ask.title.paths if is_test_path(path) or is_folder(path)]
        hints = hints or [path for path in ask.paths if is_test_path(path)]
        parts = [self._at(ask, hint) for hint in hints] or [self._anywhere(ask, "")]
        tried = only_says_try(ask.title.text) and not hints
        if tried and not parts[0].found:
            reason = "a trial that may be made by hand; no test of it was found"
            return Judgement(Finding.NOT_CODE, reason)
        return add_up(parts)

    def _at(self, ask: Ask, hint: str) -> Part:
        files = [path for path in resolve(self.corpus, hint) if path in self.corpus.shelf_of]
        if is_folder(hint) or "*" in hint:
            files = [path for path in files if path in self.cases]
        if not files:
            return self._anywhere(ask, hint)
        return best([self._in_named_file(ask, path) for path in files])

    def _in_named_file(self, ask: Ask, path: str) -> Part:
        if path not in self.cases:
            facts = self.index.files.get(path)
            if not self.corpus.code(path).strip():
                return Part(Finding.STUB, f"`{path}` holds no test", (Location(path),))
            if facts is None or any(symbol.assertions for symbol in facts.symbols):
                return Part(Finding.DELIVERED, f"`{path}` is there", (Location(path),))
            return unsure(f"no test case was recognised in `{path}`", Location(path))
        title = ask.title
        own_file = set(stems(title_of(path)))
        for name in title.made + title.mentioned[:1]:
            term = name_term(name)
            named = spelt(term, own_file) or self.corpus.holders(term, Shelf.TEST)
            if not named and self.corpus.words(path).isdisjoint(term.spellings[0][-1:]):
                return missing(f"`{path}` is there, but no test names `{name}`", Location(path))
        return self._assess(self.cases[path])

    def _anywhere(self, ask: Ask, hint: str) -> Part:
        absent = f"`{hint}` does not exist, and " if hint else ""
        files = [
            p for p in self.cases if not hint or is_folder(hint) or kind_of(p) == kind_of(hint)
        ]
        if not files:
            others = [p for p in self.corpus.shelves[Shelf.TEST] if p not in self.index.files]
            if not hint and (scripts := [p for p in others if p.endswith((".sh", ".bats"))]):
                return unsure(f"the tests are not parsed: `{scripts[0]}`", Location(scripts[0]))
            return missing(f"{absent}the project has no such tests")
        for kind, (asked, marks) in _KINDS.items():
            if re.search(asked, ask.title.text, re.IGNORECASE):
                files = [p for p in files if re.search(marks, f"{p}\n{self.corpus.code(p)}")]
                if not files:
                    return missing(f"{absent}the project has no {kind} tests")
        if ask.title.routes:
            return best([self._of_route(route, files, absent) for route in ask.title.routes])
        return self._of_subject(ask, hint, files, absent)

    def _of_route(self, route: RouteAsk, files: Sequence[str], absent: str) -> Part:
        pieces = [
            part for part in route.path.split("/") if part and not re.match(r"api$|v\d", part)
        ]
        pattern = "".join(
            r"""/[^/\n]{1,60}?""" if re.search(r"[{\[<:]", piece) else f"/{re.escape(piece)}"
            for piece in pieces
        )
        request = re.compile(pattern + r"""/?["'`?)]""")
        verb = re.compile(rf"(?i)\b(?:method)?{route.method}" if route.method else "")
        for path in files:
            code = self.corpus.code(path)
            for match in request.finditer(code):
                if verb.search(code, max(0, match.start() - 120), match.end() + 120):
                    return self._assess(self._around(path, code.count("\n", 0, match.start()) + 1))
        words = set(stems(" ".join(piece for piece in pieces if piece[0] not in "{[<:")))
        for path in files:
            if words and words <= set(stems(title_of(path))):
                return unsure(f"`{path}` may test `{route}`, but never names it", Location(path))
        return missing(f"{absent}no test requests `{route}`")

    def _around(self, path: str, line: int) -> list[Ref]:
        spans = [(ref, self.index.symbol(ref)) for ref in self.cases[path]]
        return [ref for ref, case in spans if case.line <= line <= case.end_line] or self.cases[
            path
        ]

    def _of_subject(self, ask: Ask, hint: str, files: Sequence[str], absent: str) -> Part:
        title = ask.title
        names = [*title.made, *title.mentioned][:1]
        terms = [name_term(name) for name in names] or _topic(title)
        terms = terms or [
            Term(s, ((s,),)) for s in stems(title_of(hint)) if s not in _ABOUT_TESTING
        ]
        terms = terms or [term for detail in ask.details for term in _topic(detail)]
        if not terms:
            return best([self._assess(self.cases[path]) for path in files])
        ranked = [(*self._aim(path, terms), path) for path in files]
        aimed, held, refs, path = max(
            ranked, key=lambda row: (round(row[0] + row[1] / 2, 6), row[3])
        )
        words = listed([term.label for term in terms], "and")
        backing = self._backing(ask, files)
        if aimed >= 0.66 or (held >= 0.75 and aimed >= 0.3) or (names and held == 1):
            if backing >= 0.5:
                return self._assess(refs)
        elif backing >= 0.75 and len(ask.details) > 1 and aimed > 0.3:
            return self._assess(refs)
        off = (aimed < 0.5 and (held < 0.6 or hint) and not title.foreign) or (
            aimed == held == 0 and hint
        )
        if off and (backing < 0.5 or not ask.details or hint):
            return missing(f"{absent}no test is about {words}")
        return unsure(f"`{path}` comes closest to testing {words}", Location(path))

    def _aim(self, path: str, terms: Sequence[Term]) -> tuple[float, float, list[Ref]]:
        """The share of the terms in a file's and one case's names, and in the file; those cases."""
        title = set(stems(title_of(path)))
        weights = {term: self.corpus.weight(term, Shelf.TEST) for term in terms}
        total = sum(weights.values())
        shares = {}
        for ref in self.cases[path]:
            words = title | self._name_of(ref)
            shares[ref] = sum(w for term, w in weights.items() if spelt(term, words)) / total
        top = max(shares.values())
        held = sum(w for term, w in weights.items() if self.corpus.has(path, term)) / total
        if self._is_foreign(terms):
            top = max(top, held)
        return top, held, [ref for ref, share in shares.items() if share == max(shares.values())]

    def _is_foreign(self, terms: Sequence[Term]) -> bool:
        return not all(term.label.isascii() for term in terms)

    def _name_of(self, case: Ref) -> set[str]:
        symbol = self.index.symbol(case)
        return {*stems(symbol.name), *stems(self.index.symbol(Ref(case.path, symbol.parent)).name)}

    def _backing(self, ask: Ask, files: Sequence[str]) -> float:
        """The share of the sub-bullets that some test's names answer; 1 when there are none."""
        topics = [terms for detail in ask.details if (terms := _topic(detail))]
        answered = [
            any(aimed >= 0.5 or held > 0.99 for aimed, held, _ in (self._aim(p, t) for p in files))
            for t in topics
        ]
        return sum(answered) / len(answered) if answered else 1.0

    def _assess(self, cases: Sequence[Ref]) -> Part:
        flaws = {case: self._flaw(case) for case in cases}
        sound = [case for case in cases if not flaws[case]]
        first = (sound or cases)[0]
        places, path = (self.index.location(first),), first.path
        if not sound:
            return Part(Finding.STUB, f"the tests in `{path}` {flaws[first]}", places, tuple(cases))
        count = "1 test" if len(sound) == 1 else f"{len(sound)} tests"
        reason = f"`{path}` has {count} of it with assertions"
        return Part(Finding.DELIVERED, reason, places, tuple(sound))

    def _flaw(self, case: Ref) -> str:
        symbol = self.index.symbol(case)
        if symbol.skipped:
            return "are skipped"
        helpers = self._with_helpers(case)
        if any(self.index.symbol(ref).body is Body.NOT_IMPLEMENTED for ref in helpers):
            return "only reach code that says it is not implemented"
        if not any(self.index.symbol(ref).assertions for ref in helpers):
            return "assert nothing that can fail"
        return ""

    def _with_helpers(self, case: Ref) -> list[Ref]:
        """A case, its closures, and the test helpers that it calls."""
        links, reached = self.index.links, [case]
        for _ in range(_HELPER_DEPTH + 1):
            for ref in list(reached):
                members = self.index.symbol(ref).members.split()
                siblings = links.children(Ref(ref.path, self.index.symbol(ref).parent))
                called = links.resolve_all(ref)
                called += [s for s in siblings if self.index.symbol(s).name in members]
                helpers = [r for r in called if self._is_helper(r)] + links.children(ref)
                reached += [r for r in helpers if r not in reached]
        return reached

    def _is_helper(self, ref: Ref) -> bool:
        symbol = self.index.symbol(ref)
        among_tests = self.index.files[ref.path].test or symbol.test_only
        return among_tests and symbol.kind in (Kind.FUNCTION, Kind.METHOD) and not symbol.test


def _topic(clause: Clause) -> list[Term]:
    """What is to be tested: the clause's terms, less those about testing itself."""
    return [
        term
        for term in all_terms(clause)
        if not (len(term.spellings[0]) == 1 and term.spellings[0][0] in _ABOUT_TESTING)
    ]
