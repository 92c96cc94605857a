"""Whether code that was found counts: does it run, and is it more than a placeholder?"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from fidelity.check.match.admissions import admission
from fidelity.check.match.blind_spots import BlindSpots
from fidelity.check.match.corpus import Corpus, Shelf, plain_name, title_of
from fidelity.check.match.hollow import delegates
from fidelity.check.match.idle_classes import why_idle
from fidelity.check.match.invented import MADE_UP, invents_its_records
from fidelity.check.match.parts import Part, best, found, unsure
from fidelity.code.facts import CALLABLE, MODULE, Body, Kind, Symbol
from fidelity.code.linking import Ref
from fidelity.code.words import stems
from fidelity.model.finding import Finding
from fidelity.model.location import Location

_PLACEHOLDERS = {
    Body.EMPTY: "has an empty body",
    Body.NOT_IMPLEMENTED: "only says that it is not implemented",
    Body.LOGS_ONLY: "only logs",
    Body.IGNORES_INPUT: "ignores its arguments and returns fixed data",
    Body.FIXED: "returns fixed data",
}
_STEPS_DOWN = 2
_SEVERAL = 3
_SETTING_UP = re.compile(r"__\w+__|constructor|[Nn]ew\w*|init|default|close|dispose|fmt")
_ANSWERS_ERRORS = re.compile(r"(?i)error|exception|not_?found|[45]0\d")
_INCIDENTAL = re.compile(r"^New[A-Z]|(?:Error|Exception)$")
_LOGGER = re.compile(r"(?i)_?log(?:ger)?")
_PRINTS = re.compile(r"(?i)log|print|show|display|report|echo|help|usage|version|banner|warn|info")


class Substance:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.index = corpus.index
        self._blind_spots = BlindSpots(corpus)

    def of_symbol(self, ref: Ref, label: str = "") -> Part:
        symbol = self.index.symbol(ref)
        label = label or f"`{symbol.name}`"
        place = self.index.location(ref)
        if flaw := self.placeholder(ref):
            return Part(Finding.STUB, f"{label} {flaw}", (place,), (ref,))
        if symbol.body is Body.ABSTRACT and (unbacked := self._unbacked(ref, label)):
            return unbacked
        if not self.runs(ref) and not (symbol.body is Body.ABSTRACT and self.implementing(ref)):
            return self.idle(label, ref, place)
        if (line := self.admission(ref)) is not None:
            reason = f"{label} says itself that it is unfinished"
            return Part(Finding.PARTIAL, reason, (Location(ref.path, line), place), (ref,))
        if invents_its_records(self.corpus, ref):
            return Part(Finding.STUB, f"{label} {MADE_UP}", (place,), (ref,))
        if why := why_idle(self.corpus, ref, self.methods(ref)):
            return Part(Finding.UNREACHABLE, f"{label} {why}", (place,), (ref,))
        if hollow := self.hollow(ref, label):
            return hollow
        return Part(Finding.DELIVERED, f"{label} is defined and in use", (place,), (ref,))

    def _unbacked(self, ref: Ref, label: str) -> Part | None:
        """A declaration is as good as what implements it."""
        if bodies := self.implementing(ref):
            done = best(self.of_symbol(body, label) for body in bodies)
            return None if done.found else done
        name = self.index.symbol(ref).name
        word = re.compile(rf"\b{re.escape(name)}\b")
        uses = sum(
            len(word.findall(self.corpus.code(p))) for p in self.corpus.with_words(stems(name))
        )
        # Spring Data and MyBatis write the bodies themselves.
        if uses > 1 or self.index.files[ref.path].language == "java":
            return None
        reason = f"{label} is only declared, and nothing implements it"
        return Part(Finding.STUB, reason, (self.index.location(ref),), (ref,))

    def hollow(self, ref: Ref, label: str, about: frozenset[str] = frozenset()) -> Part | None:
        """Partial, if all that a function hands its work to is a placeholder."""
        if self.index.symbol(ref).kind not in CALLABLE:
            return None
        doers = [ref]
        for _ in range(_STEPS_DOWN):
            doers = [d for doer in doers for d in delegates(self.corpus, doer, about)]
            doers = [real for doer in doers for real in self.implementing(doer)]
            flaws = [self.placeholder(d) or self.admission(d) for d in doers]
            if flaws and all(flaws):
                flaw = self.placeholder(doers[0]) or "says itself that it is unfinished"
                reason = f"{label} relies on `{self.index.symbol(doers[0]).name}`, which {flaw}"
                places = self.index.location(doers[0]), self.index.location(ref)
                return Part(Finding.PARTIAL, reason, places, (ref, doers[0]))
        return None

    def implementing(self, ref: Ref) -> list[Ref]:
        """The method itself or, for a declaration, the product's methods of that name."""
        symbol = self.index.symbol
        if symbol(ref).body is not Body.ABSTRACT:
            return [ref]
        namesakes = [r for r in self.corpus.defined(symbol(ref).name) if self.runs(r)]
        return [r for r in namesakes if symbol(r).body is not Body.ABSTRACT]

    def of_file(self, path: str, about: frozenset[str] = frozenset()) -> Part:
        """Judged by the definitions that the file, or the stems in `about`, are named after."""
        label, facts = f"`{path}`", self.index.files.get(path)
        if path not in self.index.listing.roles:
            return found(f"{label} is there", Location(path))
        if not self.corpus.code(path).strip() and not path.endswith(("__init__.py", "keep")):
            return Part(Finding.STUB, f"{label} is empty", (Location(path),))
        if self._is_an_unused_stylesheet(path):
            reason = f"{label} is written, but no code imports it"
            return Part(Finding.UNREACHABLE, reason, (Location(path),))
        if facts is None or self.corpus.shelf_of.get(path) is not Shelf.PRODUCT:
            return found(f"{label} is there", Location(path))
        principals = self.principals(path, about)
        if not principals:
            return found(f"{label} is there", Location(path))
        principals.sort(key=lambda ref: self._prominence(ref, about), reverse=True)
        parts = [self.of_symbol(ref) for ref in principals]
        running = [p for p, ref in zip(parts, principals, strict=True) if self.runs(ref)]
        stubs = [part for part in running if part.finding is Finding.STUB]
        if stubs and len(running) > len(stubs) >= len(running) / 2:
            return Part(Finding.PARTIAL, stubs[0].reason, stubs[0].places, stubs[0].refs)
        whole = best(running or parts)
        if not whole.found:
            return whole
        refs = [*whole.refs, *(ref for part in running if part.found for ref in part.refs)]
        return self._riddled(path) or replace(whole, refs=tuple(dict.fromkeys(refs)))

    def _is_an_unused_stylesheet(self, path: str) -> bool:
        """A CSS module does nothing until it is imported, by the name of its file."""
        name = path.rpartition("/")[2]
        if not re.search(r"\.module\.s?css$", name):
            return False
        users = self.corpus.shelves[Shelf.PRODUCT]
        return not any(name in self.corpus.code(user) for user in users)

    def _prominence(self, ref: Ref, about: frozenset[str]) -> tuple[bool, int, int]:
        """Of a file's definitions, the one to cite does work, is named for it, and is large."""
        symbol = self.index.symbol(ref)
        does_work = symbol.kind is not Kind.VARIABLE and not _INCIDENTAL.search(symbol.name)
        shared = len((about | self.corpus.title_words(ref.path)).intersection(stems(symbol.name)))
        return does_work, shared, symbol.end_line - symbol.line

    def _riddled(self, path: str) -> Part | None:
        """Partial, when several of a file's running functions, and a fair share, are not real."""
        doers = [
            ref
            for ref, symbol in self.index.symbols(path)
            if symbol.kind in CALLABLE and symbol.name and symbol.body is not Body.ABSTRACT
            if self.runs(ref)
        ]
        fakes = [
            ref
            for ref in doers
            if self.index.symbol(ref).admission
            or self.index.symbol(ref).body is Body.NOT_IMPLEMENTED
        ]
        if len(fakes) < _SEVERAL or len(fakes) * 5 < len(doers):
            return None
        first = self.index.symbol(fakes[0]).name
        reason = (
            f"`{first}` and {len(fakes) - 1} more functions of `{path}` say they are unfinished"
        )
        return Part(Finding.PARTIAL, reason, tuple(map(self.index.location, fakes)), tuple(fakes))

    def principals(self, path: str, about: frozenset[str] = frozenset()) -> list[Ref]:
        top = [
            (ref, symbol)
            for ref, symbol in self.index.symbols(path)
            if symbol.parent == MODULE and symbol.name and not symbol.test_only and not symbol.owner
            if not symbol.name.endswith("__")
        ]
        doers = [(ref, s) for ref, s in top if s.kind in (Kind.FUNCTION, Kind.CLASS)]
        title = plain_name(title_of(path))
        namesakes = [ref for ref, symbol in doers if plain_name(symbol.name) == title]
        if namesakes and all(map(self.runs, namesakes)):
            return namesakes
        wanted = about | set(stems(title_of(path)))
        variables = [(ref, s) for ref, s in top if s.kind is Kind.VARIABLE and s.value is None]
        variables = [(ref, s) for ref, s in variables if not _LOGGER.fullmatch(s.name)]
        related = [ref for ref, s in doers + variables if not wanted.isdisjoint(stems(s.name))]
        if namesakes:
            # An unused class is not saved by its errors and helpers; an unused helper is by them.
            is_main = any(self.index.symbol(ref).name[0].isupper() for ref in namesakes)
            classes = [ref for ref in related if self.index.symbol(ref).kind is Kind.CLASS]
            return [ref for ref in related if not (is_main and ref in classes)] + namesakes
        does_work = any(self.index.symbol(ref).kind is not Kind.VARIABLE for ref in related)
        if does_work and any(map(self.runs, related)):
            return related
        return [ref for ref, _ in doers + variables or top]

    def runs(self, ref: Ref) -> bool:
        if ref in self.index.live:
            return True
        # A type leaves nothing to run, so it is as live as its file.
        return self.index.symbol(ref).kind is Kind.TYPE and self.file_runs(ref.path)

    def file_runs(self, path: str) -> bool:
        """Whether any definition in it runs. A file that is not parsed is taken to."""
        if path not in self.index.files:
            return True
        return path in self.index.running_files or len(self.index.files[path].symbols) == 1

    def idle(self, label: str, ref: Ref, place: Location) -> Part:
        """The finding for code that no entry point reaches, if the entry points can be trusted."""
        if self.corpus.shelf_of.get(ref.path) is Shelf.TEST:
            return Part(Finding.DELIVERED, f"{label} is defined among the tests", (place,), (ref,))
        if doubt := self._blind_spots.around(ref):
            return unsure(f"{label} {doubt}", place)
        reason = f"{label} is written, but nothing that runs uses it"
        return Part(Finding.UNREACHABLE, reason, (place,), (ref,))

    def placeholder(self, ref: Ref, *, serves: bool = False) -> str:
        """What makes the symbol a placeholder, if it is one. `serves`: it answers a request."""
        symbol = self.index.symbol(ref)
        if symbol.kind in CALLABLE:
            return _flaw(symbol, serves=serves)
        methods = [self.index.symbol(method) for method in self.methods(ref)]
        working = [
            m for m in methods if not _SETTING_UP.fullmatch(m.name) and m.name != symbol.name
        ]
        if working and not any(m.body is Body.ABSTRACT for m in methods):
            flaws = [_flaw(method) for method in working]
            if all(flaws) and not re.search(r"(?i)base|abstract|null|noop|mock|fake", symbol.name):
                return f"has only placeholders for methods: `{working[0].name}` {flaws[0]}"
        return ""

    def methods(self, ref: Ref) -> list[Ref]:
        symbol = self.index.symbol(ref)
        if symbol.kind is not Kind.CLASS:
            return []
        return [
            method
            for method, found_symbol in self.index.symbols(ref.path)
            if found_symbol.kind is Kind.METHOD
            and (found_symbol.parent == ref.number or found_symbol.owner == symbol.name)
        ]

    def admission(self, ref: Ref) -> int | None:
        """The line where a function, or most of a class, owns up to being unfinished."""
        members: Sequence[Ref] = self.methods(ref) or [ref]
        lines = [line for member in members if (line := admission(self.corpus, member))]
        return lines[0] if len(lines) * 2 >= len(members) else None


def _flaw(symbol: Symbol, *, serves: bool = False) -> str:
    if symbol.body is Body.FIXED and not (serves or symbol.admission):
        return ""
    is_fixed = symbol.body in (Body.FIXED, Body.IGNORES_INPUT)
    if is_fixed and _ANSWERS_ERRORS.search(f"{symbol.name} {symbol.decorators}"):
        return ""
    if symbol.body is Body.LOGS_ONLY and _PRINTS.search(symbol.name) and not symbol.admission:
        return ""
    return _PLACEHOLDERS.get(symbol.body, "")
