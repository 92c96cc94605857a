"""Looks for the work of an absent file inside another one, where it has no name of its own."""

import posixpath
import re
from collections.abc import Sequence

from fidelity.check.asks.ask import Clause
from fidelity.check.asks.vocabulary import FILLER, ROLES
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import Shelf, title_of
from fidelity.check.match.echoes import PUT_OFF
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, best, listed
from fidelity.check.match.paths import COMPONENT_SUFFIXES, same_side
from fidelity.check.match.prose import Prose
from fidelity.check.match.signs import Sign, running_like
from fidelity.check.match.wording import ROOT_LETTERS
from fidelity.code.facts import Kind
from fidelity.code.roles import suffix_of
from fidelity.code.words import split, stem_set, stems
from fidelity.model.location import Location

# These say how a piece of a screen looks, and so are the first words to go when it is inlined.
_PIECES = stem_set("toggle selector picker switch indicator info section panel display control")
_ROWS = stem_set("list item card table")
_SCREENS = stem_set("view page screen")
_ABOUT_ALL_OF_THEM = stem_set("management manager manage admin index")
_SUBMITS = r"<(?:\w+-)?[fF]orm\b|\bset[fF]orm(?:Data|Values|State)?\(|\bonSubmit=|\buseForm\b"
_FIELD = re.compile(r"<(?:\w+-)?(?:[fF]orm|[iI]nput|TextField)\b")
_LISTS = r"\.map\(|v-for|Table\b"
# Code of another kind cannot do the work of these.
_OWN_FILES = stem_set("middleware hook store model page schema")
_CAPITALISED = r"[A-Z][A-Za-z]+"
_ENUMERATION = re.compile(
    rf"(?<![A-Za-z])[a-z]*+({_CAPITALISED}(?:(?:, |/| -> | → ){_CAPITALISED}){{2,}})"
)
_ENOUGH_TERMS = 3
_MANY_WORDS = 400
"""A file with more has any three words somewhere."""


class Inlined:
    def __init__(self, names: Names, prose: Prose) -> None:
        self.names = names
        self.prose = prose
        self.corpus = names.corpus
        self.substance = names.substance

    def piece_of_a_screen(self, hint: str) -> Sign | None:
        """A `ColourPicker` may be three lines of the form that was to hold it."""
        *words, last = split(title_of(hint)) or [""]
        is_a_row = not _ROWS.isdisjoint(stems(last))
        if suffix_of(hint) not in COMPONENT_SUFFIXES or not (
            is_a_row or _PIECES.intersection(stems(last))
        ):
            return None
        name = set(stems(" ".join(words)))
        holders = self.corpus.with_words(name) if name else []
        for path in running_like(self.substance, hint, holders):
            title = self.corpus.title_words(path)
            if is_a_row and len(name) == 1:
                is_near = title - _SCREENS - FILLER == name - FILLER and self.corpus.shows(
                    path, _LISTS
                )
            else:
                is_near = _folder(path) == _folder(hint) or name <= title or len(name) > 1
            if is_near and (place := self._line_with(path, words)):
                return "may show it inline", place
        return None

    def form_of_a_screen(self, hint: str) -> Sign | None:
        """The `UserForm` may be the fields of the page that is named for users."""
        *words, last = stems(title_of(hint)) or [""]
        name = set(words) - FILLER
        if suffix_of(hint) not in COMPONENT_SUFFIXES or last != "form" or not name:
            return None
        for path in running_like(self.substance, hint, self.corpus.with_words(words)):
            title = self.corpus.title_words(path)
            is_its_screen = name <= title and title - name <= _SCREENS | _ABOUT_ALL_OF_THEM
            if is_its_screen and self.corpus.shows(path, _SUBMITS):
                return "has a form of its own", self.corpus.line_of(path, _FIELD) or Location(path)
        return None

    def component(self, name: str) -> Sign | None:
        words, hint = split(name), f"{name}.tsx"
        holders = self.corpus.with_words(stems(name)) if words[1:] else []
        for path in running_like(self.substance, hint, holders):
            if _ROWS.isdisjoint(stems(words[-1])) and (place := self._line_with(path, words)):
                return "may show it inline", place
        return self.piece_of_a_screen(hint) or self.form_of_a_screen(hint)

    def with_its_parts(self, name: str, clause: Clause) -> Sign | None:
        """A class may have become a module, which defines what the task says that it has."""
        for part in filter(None, map(self.names.defined, clause.mentioned)):
            if part.found and self.corpus.title_words(part.places[0].path) < set(stems(name)):
                return "defines what it was to have", part.places[0]
        return None

    def captioned(self, name: str) -> Sign | None:
        """A file that is named after one word of a long name, and spells out all of it."""
        words = split(name)
        for path in self.corpus.shelves[Shelf.PRODUCT] if len(words) > 2 else ():
            is_near = self.corpus.title_words(path) <= set(stems(name))
            if (
                is_near
                and self.substance.file_runs(path)
                and (place := self._line_with(path, words))
            ):
                return "speaks of it", place
        return None

    def spoken_of(self, clause: Clause, hint: str) -> Sign | None:
        """All the words of its name on one line, in a neighbour or a file named after one."""
        name = title_of(hint)
        if not _OWN_FILES.isdisjoint({*clause.roles, *stems(f"{_folder(hint)} {name}")}):
            return None
        words = [word for word in split(name) if (ROLES | FILLER).isdisjoint(stems(word))]
        own = set(stems(" ".join(words)))
        near = [
            path
            for path in (self.corpus.shelves[Shelf.PRODUCT] if len(own) > 1 else ())
            if _folder(path) == _folder(hint) or own & self.corpus.title_words(path)
        ]
        for path in running_like(self.substance, hint, near):
            if place := self._line_with(path, words):
                return f"speaks of “{' '.join(words)}”", place
        return None

    def _line_with(self, path: str, words: Sequence[str]) -> Location | None:
        """The words in their order, with at most one other between any two."""
        between = r"[a-z]*?[\W_]{0,2}(?:[a-z]+ )?"
        phrase = re.compile(between.join(re.escape(word[:ROOT_LETTERS]) for word in words))
        for number, line in enumerate(self.corpus.lowered(path).split("\n"), 1):
            if phrase.search(line) and PUT_OFF.isdisjoint(stem_set(line)):
                return Location(path, number)
        return None

    def members(self, clause: Clause) -> Sign | None:
        """The file was to gather some things that the task lists, and each is in use."""
        for enumeration in _ENUMERATION.findall(clause.text):
            names = re.findall(_CAPITALISED, enumeration)
            parts = [self.names.defined(name) or self._a_kind_of(name) for name in names]
            places = [part.places[0] for part in parts if part and part.found]
            if len(places) == len(names):
                place = max(places, key=lambda one: sum(p.path == one.path for p in places))
                return f"and other files define {listed(names, 'and')}", place
        return None

    def _a_kind_of(self, name: str) -> Part | None:
        """The task's `Planner` may be the code's `RoutePlanner`."""
        kinds = [
            self.substance.of_symbol(ref)
            for path in self.corpus.with_words(stems(name))
            for ref, symbol in (
                self.corpus.index.symbols(path) if path in self.corpus.index.files else ()
            )
            if symbol.kind is Kind.CLASS and symbol.name.endswith(name)
        ]
        return best(kinds) if kinds else None

    def particulars(self, clause: Clause, hint: str) -> Sign | None:
        """Everything that the task says about the work is in one file, whatever its name."""
        terms = [term for term in clause.qualifiers if is_telling(term) and not term.foreign]
        # Among the words of another language, those in English are all names.
        if len(terms) < _ENOUGH_TERMS - clause.foreign:
            return None
        for hit in self.prose.search(terms, [Shelf.PRODUCT]):
            is_focused = len(self.corpus.words(hit.path)) < _MANY_WORDS
            if hit.runs and hit.in_symbol > 0.99 and is_focused and same_side(hint, hit.path):
                words = listed([term.label for term in terms], "and")
                return f"deals with {words}", self.prose.place(hit, terms)
        return None


def _folder(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))
