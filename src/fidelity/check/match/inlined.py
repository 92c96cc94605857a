"""Looks for the work of an absent file inside another one, where it has no name of its own.

What is found here proves nothing. It is only enough not to call the work missing.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from fidelity.check.asks.ask import Clause, Verb
from fidelity.check.asks.vocabulary import FILLER, ROLES, UI_ROLES
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import Shelf, title_of
from fidelity.check.match.echoes import PUT_OFF
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, best, listed, unsure
from fidelity.check.match.paths import kind_of, same_side
from fidelity.check.match.prose import Prose
from fidelity.code.facts import Kind
from fidelity.code.roles import suffix_of
from fidelity.code.words import split, stem_set, stems
from fidelity.model.location import Location

# These say how a piece of a screen looks, and so are the first words to go when it is inlined.
_PIECES = stem_set("toggle selector picker switch indicator info section panel display control")
_ROWS = stem_set("list item card table")
_SCREENS = stem_set("view page screen")
_LISTS = r"\.map\(|v-for|Table\b"
# Code of another kind cannot do the work of these.
_OWN_FILES = stem_set("middleware hook store model page schema")
_CAPITALISED = r"[A-Z][A-Za-z]+"
_ENUMERATION = re.compile(rf"{_CAPITALISED}(?:(?:, |/| -> | → ){_CAPITALISED}){{2,}}")
_AN_ACT = re.compile(r"[a-z]{3,}[ts]ion")
_MARKUP = ("tsx", "jsx", "vue")
_ENOUGH_TERMS = 3
_MANY_WORDS = 400
"""A file with more has any three words somewhere."""
_ROOT = 5
"""The letters of a word that its other forms are taken to share."""


class Inlined:
    def __init__(self, names: Names, prose: Prose) -> None:
        self.names = names
        self.prose = prose
        self.corpus = names.corpus
        self.substance = names.substance

    def part(self, clause: Clause, hint: str) -> Part | None:
        sign = (
            self._piece_of_a_screen(hint)
            or self._spoken_of(clause, hint)
            or self._renamed_in_part(hint)
            or self._one_word_apart(hint)
            or self._made_general(clause, hint)
            or self._members(clause)
            or self._particulars(clause, hint)
        )
        if sign is None:
            return None
        what, place = sign
        return unsure(f"`{hint}` does not exist, but `{place.path}` {what}", place)

    def _running(self, hint: str, paths: Sequence[str]) -> Iterator[str]:
        is_markup = suffix_of(hint) in _MARKUP
        for path in paths:
            is_alike = suffix_of(path) in _MARKUP if is_markup else kind_of(path) == kind_of(hint)
            if is_alike and same_side(hint, path) and self.substance.file_runs(path):
                yield path

    def _piece_of_a_screen(self, hint: str) -> tuple[str, Location] | None:
        """A `ColourPicker` may be three lines of the form that was to hold it."""
        *words, last = split(title_of(hint)) or [""]
        is_a_row = not _ROWS.isdisjoint(stems(last))
        if suffix_of(hint) not in _MARKUP or not (is_a_row or _PIECES.intersection(stems(last))):
            return None
        name = set(stems(" ".join(words)))
        for path in self._running(hint, self.corpus.with_words(name)) if name else ():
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

    def unplaced(self, name: str, clause: Clause) -> Part | None:
        """For an absent name that the task gives no path."""
        sign = self._component(name) if "compon" in clause.roles else None
        sign = sign or self._captioned(name) or self._misnamed(name, clause)
        if sign := sign or self._with_its_parts(name, clause):
            return unsure(f"there is no `{name}`, but `{sign[1].path}` {sign[0]}", sign[1])
        return None

    def _component(self, name: str) -> tuple[str, Location] | None:
        words, hint = split(name), f"{name}.tsx"
        for path in self._running(hint, self.corpus.with_words(stems(name))) if words[1:] else ():
            if _ROWS.isdisjoint(stems(words[-1])) and (place := self._line_with(path, words)):
                return "may show it inline", place
        return self._piece_of_a_screen(hint)

    def _with_its_parts(self, name: str, clause: Clause) -> tuple[str, Location] | None:
        """A class may have become a module, which defines what the task says that it has."""
        for part in filter(None, map(self.names.defined, clause.mentioned)):
            if part.found and self.corpus.title_words(part.places[0].path) < set(stems(name)):
                return "defines what it was to have", part.places[0]
        return None

    def _made_general(self, clause: Clause, hint: str) -> tuple[str, Location] | None:
        """`DeleteUserDialog` beside `DeleteConfirmDialog`, or two editors on one library."""
        name = stems(title_of(hint))
        libraries = [term for term in clause.terms if term.library]
        for path in self._running(hint, self.corpus.with_words(name[-1:])) if name[1:] else ():
            own = stems(title_of(path))
            is_beside = (
                len(name) > 2
                and own[:1] == name[:1]
                and posixpath.dirname(path) == posixpath.dirname(hint)
            )
            is_built_alike = bool(libraries) and all(self.corpus.has(path, t) for t in libraries)
            if (
                own[-1:] == name[-1:]
                and name[-1] not in ROLES - UI_ROLES
                and (is_beside or is_built_alike)
            ):
                return "has a name like it", Location(path)
        return None

    def _captioned(self, name: str) -> tuple[str, Location] | None:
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

    def _misnamed(self, name: str, clause: Clause) -> tuple[str, Location] | None:
        """What is to be changed is there already, though the plan may not know its name."""
        core = set(stems(name)) - ROLES
        for path in self.corpus.shelves[Shelf.PRODUCT] if clause.verb is Verb.CHANGE else ():
            is_near = len(core) > 2 and not core.isdisjoint(self.corpus.title_words(path))
            if (
                is_near
                and 2 * len(core & self.corpus.words(path)) > len(core)
                and self.substance.file_runs(path)
            ):
                return "may be meant", Location(path)
        return None

    def _one_word_apart(self, hint: str) -> tuple[str, Location] | None:
        """`CsvImportDialog` may have become `CsvUploadDialog`, which still speaks of importing."""
        name = stems(title_of(hint))
        for path in self._running(hint, self.corpus.with_words(name)) if len(name) > 1 else ():
            own = stems(title_of(path))
            is_close = len(name) > 2 or posixpath.dirname(path) == posixpath.dirname(hint)
            if len(own) == len(name) and own[-1] == name[-1] and is_close:
                is_one_apart = sum(a != b for a, b in zip(own, name, strict=True)) == 1
                if is_one_apart and set(own).intersection(name) - ROLES:
                    return "has a name like it", Location(path)
        return None

    def _spoken_of(self, clause: Clause, hint: str) -> tuple[str, Location] | None:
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
        for path in self._running(hint, near):
            if place := self._line_with(path, words):
                return f"speaks of “{' '.join(words)}”", place
        return None

    def _line_with(self, path: str, words: Sequence[str]) -> Location | None:
        """The words in their order, with at most one other between any two."""
        between = r"[a-z]*?[\W_]{0,2}(?:[a-z]+ )?"
        phrase = re.compile(between.join(re.escape(word[:_ROOT]) for word in words))
        for number, line in enumerate(self.corpus.lowered(path).split("\n"), 1):
            if phrase.search(line) and PUT_OFF.isdisjoint(stem_set(line)):
                return Location(path, number)
        return None

    def _members(self, clause: Clause) -> tuple[str, Location] | None:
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

    def _renamed_in_part(self, hint: str) -> tuple[str, Location] | None:
        """`NoteCollection` may have become `MemoCollector`, which still speaks of notes."""
        *words, last = split(title_of(hint)) or [""]
        if not words or not _AN_ACT.fullmatch(last):
            return None
        for path in self._running(hint, self.corpus.with_words(stems(" ".join(words)))):
            own = split(title_of(path))
            if len(own) > 1 and own[-1] != last and own[-1].startswith(last[:-3]):
                return "has a name like it", Location(path)
        return None

    def _particulars(self, clause: Clause, hint: str) -> tuple[str, Location] | None:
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
