"""Judges a task that asks for tests: are there any about its subject, and can they fail?"""

import re
from collections.abc import Sequence
from itertools import filterfalse

from fidelity.check.asks.ask import Ask, RouteAsk
from fidelity.check.match.cases import ISOLATED, Cases
from fidelity.check.match.corpus import Corpus, Shelf, spelt, title_of
from fidelity.check.match.kinds_of_test import of_the_kind
from fidelity.check.match.parts import Part, add_up, best, missing, unsure
from fidelity.check.match.paths import COMPONENT_SUFFIXES, is_folder, kind_of, resolve, same_side
from fidelity.check.match.prose import name_term
from fidelity.check.match.scripted_tests import ScriptedTests
from fidelity.check.match.tested import named_by, topic_of
from fidelity.check.match.topics import Topics
from fidelity.code.roles import Role, is_test_path, role_of, suffix_of
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding, Judgement
from fidelity.model.location import Location

_MAY_BE_A_FEATURE = re.compile(
    r"(?i)implement (?!.*\b(?:unit|integration|e2e|end-to-end|automated|comprehensive)\b).+ testing"
)
_TESTS_OTHERWISE = re.compile(r"(?i)bench|test|smoke|stress|locust")
_AMONG_BENCHMARKS = re.compile(r"(?:^|/)bench(?:es|marks?)?/(?!__init__)")
_ABOUT_STARTING = re.compile(r"(?i)context|start|smoke|boot")
_OF_COMPONENTS = re.compile(r"\b(?:React|Vue) (?:components?|hooks?)\b|\bUI$")
_A_CASE = re.compile(r"\b(?:[xf]?it|test|specify|expect|assert)\b[.(]|[tT]ests?\(")
_OPENING = 100
_NOT_FOUND = (Finding.MISSING, Finding.PARTIAL, Finding.UNDETERMINED)
_NEGATIONS = stem_set("no not non never without")
_CASE_NAME = re.compile(r"test_\w+|[tT]est[A-Z]\w+|[a-z\d]+(?:_[a-z\d]+){3,}")


class Testing:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.index = corpus.index
        self.cases = Cases(corpus)
        self.topics = Topics(self.cases)
        self.scripted = ScriptedTests(corpus)

    def judge(self, ask: Ask) -> Judgement:
        # In "Test that `out/` is made", the folder is what is tested.
        hints = [
            p for p in ask.title.paths if is_test_path(p) or (is_folder(p) and not ask.is_a_trial)
        ]
        hints = hints or [path for path in ask.paths if is_test_path(path)]
        parts = self._named_cases(ask) or [self._at(ask, hint) for hint in hints]
        parts = parts or self._kept_elsewhere(ask)
        parts = parts or [self._anywhere(ask, "")]
        tried = ask.is_a_trial and not hints and not ask.among_tests
        if tried and parts[0].finding in _NOT_FOUND:
            reason = "a trial that may be made by hand; no test of it was found"
            return Judgement(Finding.NOT_CODE, reason)
        if parts[0].finding is Finding.MISSING and not hints:
            scripted = self.scripted.about(ask)
            parts = [scripted] if scripted else self._as_a_feature(ask) or parts
        return add_up(parts)

    def _kept_elsewhere(self, ask: Ask) -> list[Part]:
        """A benchmark or load script that the task names lies where no test is looked for."""
        hints = [hint for hint in ask.title.paths if role_of(hint) is Role.PARSED]
        files = [path for hint in hints for path in resolve(self.corpus, hint)]
        return [
            unsure(f"`{path}` is there, but holds no test case that is known", Location(path))
            for path in files
            if _TESTS_OTHERWISE.search(title_of(path)) and path not in self.cases.by_file
        ]

    def _as_a_feature(self, ask: Ask) -> list[Part]:
        """In a monitor, "implement DNS testing" is the product's own work."""
        if not _MAY_BE_A_FEATURE.fullmatch(ask.title.text) or self.cases.by_file:
            return []
        return [unsure("the project has no tests, and this may name one of its features")]

    def _named_cases(self, ask: Ask) -> list[Part]:
        """Cases that the task calls by name, if they were written under such names."""
        names = filter(_CASE_NAME.fullmatch, ask.title.made + ask.title.mentioned)
        wanted = [stems(name) for name in names]
        return [
            self.cases.assess([case])
            for cases in (self.cases.by_file.values() if wanted else ())
            for case in cases
            if any(_is_called(self.index.symbol(case).name, name) for name in wanted)
        ]

    def _at(self, ask: Ask, hint: str) -> Part:
        files = [path for path in resolve(self.corpus, hint) if path in self.corpus.shelf_of]
        if is_folder(hint) or "*" in hint:
            files = [path for path in files if path in self.cases.by_file]
        if not files and "/tests/" in hint:
            # Django starts each app with a `tests.py`, which a plan would have be a folder.
            module = f"{hint.partition('/tests/')[0]}/tests.py"
            files = [path for path in self.cases.by_file if path == module]
        if not files and not is_folder(hint):
            # `test_cart.ts` is `cart.test.ts` in another convention.
            files = [path for path in self.cases.by_file if _is_respelt(path, hint)]
        if not files:
            return self._anywhere(ask, hint)
        return best([self._in_named_file(ask, path) for path in files])

    def _in_named_file(self, ask: Ask, path: str) -> Part:
        if path not in self.cases.by_file:
            facts = self.index.files.get(path)
            code = self.corpus.code(path)
            if not code.strip() or ("describe" in code and not _A_CASE.search(code)):
                return Part(Finding.STUB, f"`{path}` holds no test", (Location(path),))
            if facts and self.cases.is_self_contained(path):
                return Part(Finding.STUB, f"the tests in `{path}` {ISOLATED}", (Location(path),))
            if facts is None or any(symbol.assertions for symbol in facts.symbols):
                return Part(Finding.DELIVERED, f"`{path}` is there", (Location(path),))
            return unsure(f"no test case was recognised in `{path}`", Location(path))
        title = ask.title
        own_file = set(stems(title_of(path)))
        is_its_file = any(spelt(term, own_file) for term in topic_of(title))
        for name in title.made + title.mentioned[:1]:
            term = name_term(name)
            named = spelt(term, own_file) or self.corpus.holders(term, Shelf.TEST)
            if not named and self.corpus.words(path).isdisjoint(term.spellings[0][-1:]):
                # A name after the subject may only say who is to do the work, or with what.
                is_early = title.text.find(name) < _OPENING and not is_its_file
                outcome = missing if name in title.made or is_early else unsure
                return outcome(f"`{path}` is there, but no test names `{name}`", Location(path))
        return self.topics.within(ask, path)

    def _anywhere(self, ask: Ask, hint: str) -> Part:
        part = self._search(ask, hint)
        if part.finding is Finding.MISSING and (benchmark := self._a_benchmark(ask)):
            return benchmark
        if hint and part.finding is Finding.MISSING:
            if inline := self._inline(hint):
                return inline
            return missing(f"`{hint}` does not exist, and {part.reason}", *part.places)
        return part

    def _a_benchmark(self, ask: Ask) -> Part | None:
        """Such a program holds no test case, and lies in a folder of its own."""
        if "benchmark" not in ask.title.text.lower():
            return None
        topic = topic_of(ask.title)
        for path in filter(_AMONG_BENCHMARKS.search, self.index.files):
            is_about_it = not topic or any(spelt(term, self.corpus.notes(path)) for term in topic)
            if is_about_it and path not in self.cases.by_file:
                return unsure(f"`{path}` is a benchmark, which is not judged", Location(path))
        return None

    def _inline(self, hint: str) -> Part | None:
        """Unit tests that stand in the very file that they were to be named after."""
        subject = set(stems(title_of(hint))) - {"test"}
        for path, cases in self.cases.by_file.items() if "unit" in stems(hint) else ():
            if not self.index.files[path].test and subject == self.corpus.title_words(path):
                return self.cases.assess(cases)
        return None

    def _search(self, ask: Ask, hint: str) -> Part:
        any_language = not hint or is_folder(hint)
        files = [p for p in self.cases.by_file if any_language or kind_of(p) == kind_of(hint)]
        files = [path for path in files if same_side(hint, path)]
        if not _ABOUT_STARTING.search(ask.text):
            files = list(filterfalse(self.cases.only_starts_the_app, files))
        if not files:
            others = [p for p in self.corpus.shelves[Shelf.TEST] if p not in self.index.files]
            if not hint and (scripts := [p for p in others if p.endswith((".sh", ".bats"))]):
                return unsure(f"the tests are not parsed: `{scripts[0]}`", Location(scripts[0]))
            return missing("the project has no such tests")
        files = self.corpus.sides.on_side(ask.title.side, files)
        if not files:
            return missing(f"the {ask.title.side} has no tests")
        if self._is_of_components(ask):
            files = [path for path in files if self.index.files[path].language == "javascript"]
            if not files:
                return missing("no test is written in JavaScript or TypeScript")
        files, kind = of_the_kind(self.corpus, ask.title.text, files)
        if not files:
            return self._unrecognised(ask) or missing(f"the project has no {kind} tests")
        # A route that comes late in a long task is one step of the test, and not its subject.
        if any(0 <= ask.title.text.find(r.path) < _OPENING for r in ask.title.routes):
            return best([self._of_route(route, files) for route in ask.title.routes])
        requested = [self._of_route(r, files) for detail in ask.details for r in detail.routes]
        if 2 * len(requested) > len(ask.details):
            return best(requested)
        return self.topics.among(ask, hint, files)

    def _unrecognised(self, ask: Ask) -> Part | None:
        """A macro such as `proptest!` may hold cases that the index does not see."""
        tests = (p for p in self.corpus.shelves[Shelf.TEST] if p.endswith(".rs"))
        unread = [path for path in tests if path not in self.cases.by_file]
        for path in of_the_kind(self.corpus, ask.title.text, unread)[0]:
            return unsure(f"no test case was recognised in `{path}`", Location(path))
        return None

    def _is_of_components(self, ask: Ask) -> bool:
        has_components = any(suffix_of(path) in COMPONENT_SUFFIXES for path in self.index.files)
        return has_components and bool(_OF_COMPONENTS.search(ask.title.text))

    def _of_route(self, route: RouteAsk, files: Sequence[str]) -> Part:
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
                    line = code.count("\n", 0, match.start()) + 1
                    return self.cases.assess(self.cases.around(path, line))
        words = set(stems(" ".join(piece for piece in pieces if piece[0] not in "{[<:")))
        fixed = [re.escape(piece) for piece in pieces if piece[0] not in "{[<:"] or [""]
        # A URL may be built from a base, or looked up by the route's name.
        built = re.compile(
            rf"""(?:\}}|\+ *["'`])[^"'`\s]{{0,40}}/{fixed[-1]}["'`/?]"""
            rf"""|(?:reverse|url_for|url_path_for)\(\s*["'][^"']{{0,60}}{fixed[0].rstrip("s")}"""
        )
        for path in files:
            if (words and words <= set(stems(title_of(path)))) or self.corpus.line_of(path, built):
                return unsure(f"`{path}` may test `{route}`, but never names it", Location(path))
        return missing(f"no test requests `{route}`")


def _is_respelt(path: str, hint: str) -> bool:
    ours, theirs = named_by(hint), named_by(path)
    folders = (name.rpartition("/")[0].rpartition("/")[2] for name in (hint, path))
    is_beside = len(set(folders)) == 1 and same_side(hint, path)
    return bool(ours) and ours == theirs and is_beside and kind_of(path) == kind_of(hint)


def _is_called(case: str, name: tuple[str, ...]) -> bool:
    """A case's name is a sentence, and may gain a word. To change one makes it another case."""
    own = stems(case)
    is_padded = len(name) > 4 and len(own) == len(name) + 1 and set(name) < set(own)
    is_padded = is_padded and _NEGATIONS.isdisjoint(set(own) - set(name))
    return own == name or (len(name) > 2 and own[: len(name)] == name) or is_padded
