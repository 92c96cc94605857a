"""The project as something to search: every file's words and names."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property, lru_cache

from fidelity.check.asks.ask import Term
from fidelity.check.match.sides import Sides
from fidelity.code.concordance import Concordance
from fidelity.code.contents import Contents
from fidelity.code.facts import Kind
from fidelity.code.index import SHELVED, CodeIndex
from fidelity.code.linking import Ref
from fidelity.code.phrases import Phrases
from fidelity.code.roles import Role, is_test_path
from fidelity.code.words import openings_of, stem_set, stems
from fidelity.model.location import Location
from fidelity.system.accents import composed

_PLANS = re.compile(
    r"(?:^|/)(?:\.kiro|\.specify|openspec|\.claude|\.cursor|\.codex|\.gemini|\.qwen|\.windsurf"
    r"|\.augment|\.opencode|\.kilocode|\.clinerules|\.trae|\.amazonq|\.codebuddy|\.bmad-core"
    r"|\.roo|\.agents?|\.serena|\.github/(?:prompts|agents|skills)|history/prompts|specs/\d[^/]*)/"
)
_NOT_IN_A_NAME = re.compile(r"[\W_]")
_TOOLS_REPORT = re.compile(
    r"(?:reports?|coverage)/(?!.*templates/).*\.html|coverage/[^/]*\.(?:js|css)"
)
_SETS_UP_TESTS = re.compile(r"(?:^|/)(?:(?:jest|vitest|test)[.-]setup|setupTests)\.[cm]?[jt]sx?$")
_WORDS_OF_MARKUP = frozenset(map(stems, "cursor offset pointer skip between preload".split()))
_GENERIC_FILE_NAMES = frozenset(
    "index page route main mod lib __init__ layout views models urls forms tests".split()
)


class Shelf(Enum):
    """Which tasks a file can deliver."""

    PRODUCT = auto()
    CONFIG = auto()
    TEST = auto()
    DOC = auto()


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """One spelling for `UserService`, `user_service` and `user.service`."""
    return _NOT_IN_A_NAME.sub("", composed(name)).lower()


def title_of(path: str) -> str:
    """What a file is called: its name, with its folder's when the name is only a convention."""
    folder, _, name = path.rstrip("/").rpartition("/")
    name = name.rpartition(".")[0] or name
    if name == "error" and re.search(r"(?:^|/)app/(?:.*/)?error\.[jt]sx$", path):
        return "error boundary"  # As Next.js defines it.
    if name[:1] == "." and name.endswith("rc"):
        return name[1:-2]  # `.prettierrc` need not say "prettier" inside.
    if name in _GENERIC_FILE_NAMES:
        named = [part for part in folder.split("/") if part[:1] not in "[{" and part != "src"]
        return f"{named[-1]} {name}" if named else name
    return name


class Corpus:
    def __init__(self, index: CodeIndex, briefs: Iterable[str] = ()) -> None:
        self.index = index
        self.shelves: dict[Shelf, list[str]] = {shelf: [] for shelf in Shelf}
        self.shelf_of: dict[str, Shelf] = {}
        plans = set(briefs)
        data = Role.DATA
        for path, role in index.listing.roles.items():
            is_paper = role is data or path in plans or _PLANS.search(path)
            if not (is_paper or _TOOLS_REPORT.fullmatch(path) or SHELVED.match(path)):
                self.shelf_of[path] = self._shelf(path, role)
                self.shelves[self.shelf_of[path]].append(path)
        self.sides = Sides(index, self.shelf_of)
        searched = (path for path, shelf in self.shelf_of.items() if shelf is not Shelf.DOC)
        self._contents = Contents(index.listing, index.files, searched)
        self.phrases = Phrases(self._contents)
        self._words: dict[str, frozenset[str]] = {}
        self._concordances: dict[Shelf, Concordance] = {}
        self._titles: dict[str, frozenset[str]] = {}
        self._notes: dict[str, set[str]] = {}
        self._lowered: dict[str, str] = {}
        self._lines: dict[str, list[tuple[int, set[str]]]] = {}
        self._marks: dict[tuple[str, str, bool], bool] = {}
        self._used: dict[str, list[str]] = {}
        self._holders: dict[tuple[Term, Shelf], frozenset[str]] = {}
        self._names: dict[str, list[tuple[Ref, frozenset[str]]]] = {}

    def _shelf(self, path: str, role: Role) -> Shelf:
        if role is Role.DOC:
            return Shelf.DOC
        if role is Role.CONFIG:
            return Shelf.CONFIG
        if _SETS_UP_TESTS.search(path):
            return Shelf.TEST
        facts = self.index.files.get(path)
        return Shelf.TEST if (facts.test if facts else is_test_path(path)) else Shelf.PRODUCT

    def code(self, path: str) -> str:
        """A file's text without its comments, on the same lines."""
        return self._contents.code(path)

    def words(self, path: str) -> frozenset[str]:
        """The stems of a file's code, strings and own name."""
        if path not in self._words:
            self._words[path] = frozenset(self._stems_in(path))
        return self._words[path]

    def _stems_in(self, path: str) -> list[str]:
        return [*self._contents.stems(path), *self.title_words(path)]

    def with_words(self, wanted: Iterable[str], shelf: Shelf = Shelf.PRODUCT) -> list[str]:
        """The files of a shelf that hold all the stems, in order."""
        if shelf not in self._concordances:
            marks = {p: self._contents.digest(p) + title_of(p) for p in self.shelves[shelf]}
            self._concordances[shelf] = Concordance(
                self.index.root, shelf.name.lower(), marks, self._stems_in
            )
        found = list(map(self._concordances[shelf].holding, wanted))
        return sorted(set.intersection(*found)) if found else self.shelves[shelf]

    def title_words(self, path: str) -> frozenset[str]:
        if path not in self._titles:
            self._titles[path] = frozenset(stems(title_of(path)))
        return self._titles[path]

    def notes(self, path: str) -> set[str]:
        """The stems of all of a file, comments too."""
        if path not in self._notes:
            self._notes[path] = stem_set(self.index.listing.text(path))
        return self._notes[path]

    def lowered(self, path: str) -> str:
        """All of a file's text in lower case."""
        if path not in self._lowered:
            self._lowered[path] = self.index.listing.text(path).lower()
        return self._lowered[path]

    def has(self, path: str, term: Term) -> bool:
        words = self.words(path)
        for spelling in term.spellings:
            if words.issuperset(spelling):
                if _is_styling(term, spelling) and self.sides.is_ui(path):
                    continue
                if len(spelling) == 1 or self.phrases.is_in(path, spelling):
                    return True
            elif _is_foreign(term, spelling) and self.notes(path).issuperset(spelling):
                return True
        return False

    def holders(self, term: Term, shelf: Shelf = Shelf.PRODUCT) -> frozenset[str]:
        if (term, shelf) not in self._holders:
            plain = [s for s in term.spellings if len(s) == 1 and not _is_styling(term, s)]
            others = [self.with_words(s, shelf) for s in term.spellings if s not in plain]
            found = frozenset().union(*(self.with_words(s, shelf) for s in plain))
            doubtful = set(self.shelves[shelf] if term.foreign else ()).union(*others) - found
            self._holders[term, shelf] = found.union(p for p in doubtful if self.has(p, term))
        return self._holders[term, shelf]

    def weight(self, term: Term, shelf: Shelf = Shelf.PRODUCT) -> float:
        """From 1 for a term that is everywhere to 3 for one that is rare or absent."""
        total = len(self.shelves[shelf]) + 2
        return 1 + 2 * math.log(total / max(1, len(self.holders(term, shelf)))) / math.log(total)

    def line_of(self, path: str, pattern: re.Pattern[str]) -> Location | None:
        code = self.code(path)
        match = pattern.search(code)
        return Location(path, code.count("\n", 0, match.start()) + 1) if match else None

    def shows(self, path: str, pattern: str, *, lowered: bool = False) -> bool:
        """Whether a pattern is in a file's path or, from the second line on, in its code.

        To search them `lowered` is several times quicker than to ignore case.
        """
        if (key := (path, pattern, lowered)) not in self._marks:
            text = f"{path}\n{self.code(path)}"
            self._marks[key] = bool(re.search(pattern, text.lower() if lowered else text))
        return self._marks[key]

    def place_of(self, path: str, terms: Iterable[Term]) -> Location:
        """The line of a file that has the most of the terms."""
        wanted = list(terms)
        if path not in self._lines:
            self._lines[path] = [
                (number, stem_set(line))
                for number, line in enumerate(self.code(path).split("\n"), 1)
                if not line.lstrip().startswith(("import ", "from ", "use "))
            ]
        starts = {spelling[0] for term in wanted for spelling in term.spellings}
        lines = [
            (sum(spelt(term, words) for term in wanted), -number)
            for number, words in self._lines[path]
            if not starts.isdisjoint(words)
        ]
        return Location(path, -max(lines, default=(0, -1))[1])

    def names(self, path: str) -> list[tuple[Ref, frozenset[str]]]:
        """The named symbols of a file, each with the stems of its name."""
        if path not in self._names:
            symbols = self.index.symbols(path) if path in self.index.files else ()
            self._names[path] = [(ref, frozenset(stems(s.name))) for ref, s in symbols if s.name]
        return self._names[path]

    def names_with(self, path: str, wanted: set[str]) -> list[tuple[Ref, frozenset[str]]]:
        """Those of `names` that have all the stems, found without stemming the others."""
        openings = [opening[:4] for opening in openings_of(max(wanted, key=len))]
        return [
            (ref, own)
            for ref, symbol in (self.index.symbols(path) if path in self.index.files else ())
            if any(map(symbol.name.lower().__contains__, openings))
            and wanted <= (own := frozenset(stems(symbol.name)))
        ]

    def defined(self, name: str) -> list[Ref]:
        """The symbols called `name` in any case style, tests included."""
        wanted, plain = stems(name), plain_name(name)
        if not plain:
            return []
        return [
            Ref(path, number)
            for path in sorted(self.with_words(wanted) + self.with_words(wanted, Shelf.TEST))
            if path in self.index.files
            for number, symbol in enumerate(self.index.files[path].symbols)
            if len(plain) <= len(symbol.name) <= 2 * len(plain)
            and composed(symbol.name).replace("_", "").lower() == plain
            and symbol.kind is not Kind.WIRING
        ]

    def vicinity(self, paths: Iterable[str]) -> list[str]:
        """The files, and those whose definitions they use."""
        near, links = dict.fromkeys(paths), self.index.links
        for path in [path for path in near if path in self.index.files]:
            if path not in self._used:
                spelt_in = " ".join([one.references for one in self.index.files[path].symbols])
                chains = links.may_resolve(path, set(spelt_in.split()))
                used = {target.path for chain in chains for target in links.resolve(path, chain)}
                self._used[path] = sorted(used)
            near.update(dict.fromkeys(self._used[path]))
        return list(near)

    @cached_property
    def by_file_name(self) -> dict[str, list[str]]:
        """All files, readable or not, by their name without its case style or suffix."""
        listing, found = self.index.listing, defaultdict(list)
        for path in (*listing.roles, *listing.skipped):
            name = path.rpartition("/")[2]
            found[plain_name(name.rpartition(".")[0] or name)].append(path)
        return found


def _is_styling(term: Term, spelling: tuple[str, ...]) -> bool:
    """On the screen, `cursor-pointer` and `ring-offset-2` are no traces of paging."""
    return spelling in _WORDS_OF_MARKUP and spelling != term.spellings[0]


def _is_foreign(term: Term, spelling: tuple[str, ...]) -> bool:
    """A glossed term has English spellings too, which count only in code."""
    return term.foreign and (len(term.spellings) == 1 or not spelling[0].isascii())


def spelt(term: Term, words: frozenset[str] | set[str]) -> bool:
    return any(map(words.issuperset, term.spellings))
