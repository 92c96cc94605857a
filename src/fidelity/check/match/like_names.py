"""Looks for an absent file or definition under a name that is only somewhat like its own."""

import posixpath
import re

from fidelity.check.asks.ask import Clause, Verb
from fidelity.check.asks.vocabulary import ROLES, UI_ROLES
from fidelity.check.match.corpus import Shelf, plain_name, title_of
from fidelity.check.match.likeness import are_opposites
from fidelity.check.match.signs import Sign, running_like
from fidelity.check.match.substance import Substance
from fidelity.code.facts import Kind
from fidelity.code.linking import Ref
from fidelity.code.words import split, stem_set, stems
from fidelity.model.location import Location

_NOUN_OF_AN_ACT = re.compile(r"[a-z]{3,}[ts]ion")
_HOLDS_CASES = stem_set("test spec")
_DOUBLES = stem_set("mock fake stub")
_GENERAL = stem_set("any base common confirm confirmation generic shared item entity record")


class LikeNames:
    def __init__(self, substance: Substance) -> None:
        self.substance = substance
        self.corpus = substance.corpus
        self.index = substance.index

    def renamed_in_part(self, hint: str) -> Sign | None:
        """`NoteCollection` may have become `MemoCollector`, which still speaks of notes."""
        *words, last = split(title_of(hint)) or [""]
        if not words or not _NOUN_OF_AN_ACT.fullmatch(last):
            return None
        holders = self.corpus.with_words(stems(" ".join(words)))
        for path in running_like(self.substance, hint, holders):
            own = split(title_of(path))
            if len(own) > 1 and own[-1] != last and own[-1].startswith(last[:-3]):
                return "has a name like it", Location(path)
        return None

    def one_word_apart(self, hint: str) -> Sign | None:
        """`CsvImportDialog` may have become `CsvUploadDialog`, which still speaks of importing."""
        name = stems(title_of(hint))
        if len(name) < 2:
            return None
        for path in running_like(self.substance, hint, self.corpus.with_words(name)):
            own = stems(title_of(path))
            is_close = len(name) > 2 or posixpath.dirname(path) == posixpath.dirname(hint)
            if len(own) == len(name) and own[-1] == name[-1] and is_close:
                is_one_apart = sum(a != b for a, b in zip(own, name, strict=True)) == 1
                is_alike = is_one_apart and not are_opposites(title_of(hint), title_of(path))
                if is_alike and set(own).intersection(name) - ROLES:
                    return "has a name like it", Location(path)
        return None

    def made_general(self, clause: Clause, hint: str) -> Sign | None:
        """`DeleteUserDialog` beside `DeleteConfirmDialog`, or two editors on one library."""
        name = stems(title_of(hint))
        if len(name) < 2:
            return None
        libraries = [term for term in clause.terms if term.library]
        for path in running_like(self.substance, hint, self.corpus.with_words(name[-1:])):
            own = stems(title_of(path))
            is_beside = (
                len(name) > 2
                and own[:1] == name[:1]
                and _GENERAL.issuperset(set(own).difference(name))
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

    def a_double(self, hint: str) -> Sign | None:
        """A mock may be made in any form: `payment_mock.go` as `testdata/mock_payment.sh`."""
        name = set(stems(title_of(hint)))
        for path in self.corpus.shelves[Shelf.TEST] if name & _DOUBLES else ():
            own = self.corpus.title_words(path)
            if own & _DOUBLES and own - _DOUBLES - ROLES == name - _DOUBLES - ROLES != set():
                return "may be that double", Location(path)
        return None

    def settings_of(self, name: str, clause: Clause) -> Sign | None:
        """A tool reads a file with its name, or its first word: `sonar-project.properties`."""
        whole, first = plain_name(name), split(name)[:1]
        is_code = bool(clause.roles) or f"`{name}`" in clause.text
        is_a_tool = clause.verb is Verb.SET_UP and not is_code
        is_a_tool = is_a_tool and not self.corpus.with_words(stems(name)[:1])
        for path in self.corpus.shelves[Shelf.CONFIG] if first else ():
            file = path.rpartition("/")[2]
            opening, may_be_a_tool = split(file)[:1], file[0] == "." or clause.verb is Verb.SET_UP
            if (may_be_a_tool and opening == [whole]) or (is_a_tool and opening == first):
                return "may hold its settings", Location(path)
        return None

    def misnamed(self, name: str, clause: Clause) -> Sign | None:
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

    def namesake(self, name: str) -> Sign | None:
        """A helper of the tests, a function with one word more, or a package."""
        for ref in self.corpus.defined(name):
            if (
                self.index.symbol(ref).name == name
                and self.corpus.shelf_of[ref.path] is Shelf.TEST
                and not self._is_a_double(ref)
            ):
                return "the tests have one", self.index.location(ref)
        wanted = stems(name)
        for path in self.corpus.with_words(wanted) if len(wanted) > 2 else ():
            for ref, own in self.corpus.names_with(path, set(wanted)):
                if len(own) == len(wanted) + 1 and self.substance.runs(ref):
                    return f"`{self.index.symbol(ref).name}` runs", self.index.location(ref)
        for manifest in self.index.manifests:
            if manifest.folder.rpartition("/")[2] == name:
                return "a package has that name", Location(manifest.path)
        return None

    def _is_a_double(self, ref: Ref) -> bool:
        """A class that stands among test cases only plays the part of the real one."""
        is_among_cases = not _HOLDS_CASES.isdisjoint(self.corpus.title_words(ref.path))
        return is_among_cases and self.index.symbol(ref).kind is Kind.CLASS
