"""Looks for work whose path holds nothing."""

import os
import posixpath
import re

from fidelity.check.asks.ask import Clause
from fidelity.check.asks.named import SOURCE_ROOT
from fidelity.check.asks.vocabulary import FILLER, ROLES, UI_ROLES
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import Shelf, spelt, title_of
from fidelity.check.match.last_look import LastLook
from fidelity.check.match.likeness import in_another_layer
from fidelity.check.match.names import Names
from fidelity.check.match.other_means import OF_ANY_MIGRATION, by_other_means, handled_by_code
from fidelity.check.match.parts import Part, doubted, found, missing, stand_in, unsure
from fidelity.check.match.paths import (
    COMPONENT_SUFFIXES,
    is_folder,
    is_tool_config,
    kind_of,
    same_side,
)
from fidelity.check.match.prose import Hit, Prose, all_terms, name_term
from fidelity.check.match.substance import Substance
from fidelity.code.roles import Role, role_of, suffix_of
from fidelity.code.words import stem_set, stems
from fidelity.model.location import Location
from fidelity.model.scorecard import SurfaceKind

_DOING = stem_set("execute exec run cmd handle")
_SERVING = stem_set("handler controller route router endpoint api")
_EXAMPLES = re.compile(r"(?:^|/)examples?/")
_PAGE = re.compile(r"(?:^|/)(?:pages/.*|app/(?:.*/)?page\.\w+)$")
_FLAG = re.compile(r"(?<![\w-])--([a-z]+(?:-[a-z]+)+)")
_LOCAL_SECRETS = re.compile(r"(?:^|/)\.env(?:\.local)?$")
# Code of another kind cannot do the work of these.
_STANDING_ALONE = stem_set("hook middleware worker")


class Relocated:
    def __init__(self, substance: Substance, names: Names, prose: Prose) -> None:
        self.substance = substance
        self.names = names
        self.prose = prose
        self._last_look = LastLook(names, prose)
        self.corpus = substance.corpus
        self.index = substance.index

    def part(self, clause: Clause, hint: str) -> Part:
        """Nothing is at the path: the work may be renamed, merged into another file, or absent."""
        absent = f"`{hint}` does not exist"
        if os.path.isfile(self.index.root / hint):  # noqa: PTH113 (Path raises on a long name)
            return unsure(f"`{hint}` is there, but an ignore rule keeps it out of the repository")
        if _LOCAL_SECRETS.search(hint):
            return unsure(f"`{hint}` is not meant to be committed, so its absence says nothing")
        for manifest in self.index.manifests:
            if _as_a_package(hint) & set(manifest.dependencies):
                return found(f"`{hint}` is a declared dependency", Location(manifest.path))
            if hint.endswith(".json") and hint.removesuffix(".json") in manifest.dependencies:
                return unsure(f"`{hint}` is no file, and may be a function of that library")
        if not (imports := self._imports_of(hint)):
            return self._in_its_place(clause, hint)
        # A test that was written first may still import from where the plan put the code.
        in_product = [one for one in imports if self.corpus.shelf_of[one.path] is Shelf.PRODUCT]
        if not in_product and not (other := self._in_its_place(clause, hint)).absent:
            return doubted(other, f"`{imports[0].path}` still imports `{hint}`", imports[0])
        return missing(f"{absent}, though the code imports it", (in_product or imports)[0])

    def _in_its_place(self, clause: Clause, hint: str) -> Part:
        absent = f"`{hint}` does not exist"
        if (role_of(hint) is not Role.PARSED or is_tool_config(hint)) and not is_folder(hint):
            return self._other_file(clause, hint)
        ui = suffix_of(hint) in COMPONENT_SUFFIXES
        roles = clause.roles | (set(stems(posixpath.dirname(hint).rpartition("/")[2])) & ROLES)
        if alike := self._namesake(clause, hint, roles, ui=ui) or self._under_a_shorter_name(hint):
            return alike
        if re.search(r"(?i)\b(?:wire|integrate|connect)\b", clause.text):
            pieces = [part for name in clause.mentioned if (part := self.names.defined(name))]
            if pieces and all(part.found for part in pieces):
                return unsure(f"{absent}, but {pieces[0].reason}", *pieces[0].places)
        return self._merged(clause, hint, roles, ui=ui) or self._nowhere(clause, hint)

    def elsewhere(self, clause: Clause, hint: str) -> Part | None:
        """Running code of the same kind with every word of the subject in one definition."""
        terms = clause.subject
        for hit in self.prose.search(terms, [Shelf.PRODUCT]) if len(terms) > 1 else ():
            if (
                hit.runs
                and hit.in_file > 0.99
                and hit.in_name > 0
                and _is_alike(hit.path, hint)
                and suffix_of(hit.path) not in COMPONENT_SUFFIXES
            ):
                return stand_in(f"`{hint}` does not do it", self.prose.place(hit, terms))
        return None

    def _nowhere(self, clause: Clause, hint: str) -> Part:
        # One name says little, unless it is all that the task has to go by.
        names = clause.mentioned if len(clause.mentioned) > 1 or not clause.subject else ()
        names += tuple(_FLAG.findall(clause.text))
        pieces = [self.names.used(name, self.corpus.shelves[Shelf.PRODUCT]) for name in names]
        if pieces and all(part and part.found for part in pieces):
            places = [part.places[0] for part in pieces if part]
            return unsure(f"`{hint}` does not exist, but all that it names is elsewhere", *places)
        if self._may_be_no_path(hint):
            return unsure(f"`{hint}` is not in the project, and may not be meant as a path")
        if part := self._last_look.for_file(clause, hint) or self._only_a_role(clause, hint):
            return part
        return missing(f"`{hint}` does not exist, nor anything like it")

    def _only_a_role(self, clause: Clause, hint: str) -> Part | None:
        """ "The handlers in handler.go" may be in any file that serves routes."""
        if clause.subject or clause.made or not stem_set(_stem_of(hint)) <= _SERVING:
            return None
        for surface in self.index.surfaces:
            path = surface.location.path
            if surface.live and surface.kind is SurfaceKind.ROUTE and _is_alike(path, hint):
                reason = f"`{hint}` does not exist, but `{path}` serves routes"
                return unsure(reason, surface.location)
        return None

    def _under_a_shorter_name(self, hint: str) -> Part | None:
        """`api_client.js` may have become `api.ts`, and `FuelCostService` `FuelService`."""
        name = set(stems(title_of(hint)))
        for path in self.corpus.with_words(name) if len(name) > 1 else ():
            title = self.corpus.title_words(path)
            is_beside = len(title) > 1 and posixpath.dirname(path) == posixpath.dirname(hint)
            is_shorter = title and title < name and (name <= ROLES or is_beside)
            if is_shorter and _is_alike(path, hint) and self.substance.file_runs(path):
                return unsure(f"`{hint}` does not exist; `{path}` may stand for it", Location(path))
        return None

    def _may_be_no_path(self, hint: str) -> bool:
        """`on/off`, `actions/checkout` and `text/csv` are written just as a folder is."""
        if not re.fullmatch(r"[\w-]+/[\w-]+", hint) or SOURCE_ROOT.match(hint):
            return False
        top = f"/{hint.partition('/')[0]}/"
        return not any(top in f"/{path}" for path in self.index.listing.roles)

    def _namesake(
        self, clause: Clause, hint: str, roles: frozenset[str], *, ui: bool
    ) -> Part | None:
        kind, name = "" if is_folder(hint) else kind_of(hint), title_of(hint.rstrip("*"))
        spoken = " ".join(term.label for term in clause.subject)
        for candidate in dict.fromkeys([*clause.made, name, spoken]):
            part = self.names.renamed(candidate, roles, kind, ui=ui)
            if part is None or (part.found and _is_another_page(hint, part.places[0].path)):
                continue
            if part.found and not self._says_as_much(clause, part):
                return doubted(part, "it has few of the task's words")
            return self._unless_rivalled(part, hint, name)
        return None

    def _says_as_much(self, clause: Clause, namesake: Part) -> bool:
        """Whether code with a like name also has most of the words of the task."""
        terms = [term for term in all_terms(clause) if is_telling(term) and not term.foreign]
        notes = self.corpus.notes(namesake.places[0].path)
        if not all(spelt(name_term(name), notes) for name in clause.mentioned[:1]):
            return False
        notes = notes | self.corpus.title_words(namesake.places[0].path)
        return 3 * sum(spelt(term, notes) for term in terms) >= 2 * len(terms)

    def _unless_rivalled(self, namesake: Part, hint: str, name: str) -> Part:
        """An idle `ImportCommand` says little about `import.rs` while `execute_import` runs."""
        wanted = set(stems(name))
        for path in self.corpus.with_words(wanted) if namesake.absent else ():
            for ref, own in self.corpus.names(path):
                is_doer = len(own - wanted) == 1 and wanted < own and own - wanted <= _DOING
                if is_doer and (part := self.substance.of_symbol(ref)).found:
                    return unsure(f"`{hint}` does not exist, but {part.reason}", *part.places)
        return namesake

    def _merged(self, clause: Clause, hint: str, roles: frozenset[str], *, ui: bool) -> Part | None:
        terms = all_terms(clause)
        if not terms or re.search(r"(?:migrations|versions)/", hint):
            return None
        name = set(stems(" ".join(clause.made) or title_of(hint))) - ROLES - FILLER
        for hit in self.prose.search(terms, [Shelf.PRODUCT]):
            if not hit.runs or not self._could_hold(hit.path, hint, roles, ui=ui):
                continue
            place = self.prose.place(hit, terms)
            has_name = self.corpus.words(hit.path).issuperset(name)
            has_subject = self.prose.share(clause.subject, [hit.path]) > 0.99 and has_name
            if len(terms) > 2 and hit.in_symbol >= 0.75 and hit.in_name > 0 and has_subject:
                return found(f"`{hint}` does not exist, but `{hit.path}` does the work", place)
            if not ui and self._comes_near(clause, hit, name, roles):
                return stand_in(f"`{hint}` does not exist", place)
        return None

    def _could_hold(self, path: str, hint: str, roles: frozenset[str], *, ui: bool) -> bool:
        if ui and not self.corpus.sides.is_ui(path):
            return False
        if not is_folder(hint) and kind_of(path) != kind_of(hint):
            return False
        if (
            suffix_of(hint) in ("ts", "js")
            and suffix_of(path) in COMPONENT_SUFFIXES
            and _is_a_page(path)
        ):
            return False
        if bool(_EXAMPLES.search(hint)) != bool(_EXAMPLES.search(path)):
            return False
        alone = roles & _STANDING_ALONE
        is_such = bool(alone & self.corpus.words(path)) and not in_another_layer(roles, path)
        return is_such or not alone

    def _comes_near(self, clause: Clause, hit: Hit, name: set[str], roles: frozenset[str]) -> bool:
        core = [term for term in clause.subject if not spelt(term, UI_ROLES)]
        has_subject = bool(core) and self.prose.share(core, [hit.path]) == 1
        has_name = self.corpus.words(hit.path).issuperset(name)
        if hit.in_name >= 0.3 and hit.in_file >= 0.6 and (has_name or has_subject):
            return True
        title = self.corpus.title_words(hit.path) - ROLES
        if len(title) > 1 and title <= stem_set(clause.text):
            return True  # The work was split, and this file is named after one piece of it.
        defines_it = bool(name) and any(name <= own for _, own in self.corpus.names(hit.path))
        return defines_it and hit.in_file >= 0.5 and not roles & _STANDING_ALONE

    def _other_file(self, clause: Clause, hint: str) -> Part:
        """A template, migration or setting may go by another name, or lie inside another file."""
        name = set(stems(title_of(hint))) - FILLER
        name = {stem for stem in name if not stem.isdigit()}
        for path in self.corpus.shelf_of:
            title = {stem for stem in stems(title_of(path)) if not stem.isdigit()} - FILLER
            if name and title == name and role_of(path) is role_of(hint) is not Role.CONFIG:
                return found(f"`{path}` stands for `{hint}`", Location(path))
        if longer := self._under_a_longer_name(hint):
            return unsure(f"`{hint}` does not exist; `{longer}` may stand for it", Location(longer))
        if part := self._in_one_migration(hint) or self._made_at_run_time(hint):
            return part
        terms = clause.subject
        if role_of(hint) in (Role.CONFIG, Role.SCHEMA, Role.STYLE) and terms:
            shelves = [Shelf.CONFIG if role_of(hint) is Role.CONFIG else Shelf.PRODUCT]
            for hit in self.prose.search(terms, shelves):
                # A tool reads its settings from a file of its own, or from the manifest.
                may_hold = (
                    role_of(hint) is not Role.CONFIG
                    or hit.in_name > 0
                    or (any(manifest.path == hit.path for manifest in self.index.manifests))
                )
                if hit.in_file > 0.99 and role_of(hit.path) is role_of(hint) and may_hold:
                    place = self.prose.place(hit, terms)
                    return unsure(f"`{hint}` does not exist; `{hit.path}` may stand for it", place)
        return by_other_means(self.substance, hint) or missing(f"`{hint}` does not exist")

    def _under_a_longer_name(self, hint: str) -> str:
        """A neighbour with one word more or less: `config-minimal.toml` for `minimal.toml`.

        The only one of its kind in the folder needs to share just one word.
        """
        folder, name = posixpath.dirname(hint), set(stems(title_of(hint)))
        is_named_freely = role_of(hint) in (Role.CONFIG, Role.TEMPLATE)
        neighbours = [
            path
            for path in (self.corpus.shelf_of if is_named_freely else ())
            if folder in ("", posixpath.dirname(path)) and kind_of(path) == kind_of(hint)
        ]
        for path in neighbours:
            own = self.corpus.title_words(path)
            is_longer = name < own and bool(folder)
            is_near = len(name ^ own) == 1 and (is_longer or "workflows/" in path)
            if name & own and (is_near or (folder and len(neighbours) == 1)):
                return path
        return ""

    def _in_one_migration(self, hint: str) -> Part | None:
        tables = {stem for stem in stems(title_of(hint)) if stem.isalpha()} - OF_ANY_MIGRATION
        for path in self.corpus.with_words(tables) if tables else ():
            if role_of(path) is role_of(hint) is Role.SCHEMA:
                place = self.corpus.place_of(path, [name_term(table) for table in tables])
                return found(f"`{hint}` does not exist, but `{path}` holds its tables", place)
        return None

    def _made_at_run_time(self, hint: str) -> Part | None:
        if "/" in hint or role_of(hint) is not Role.CONFIG:
            return None
        return handled_by_code(self.corpus, hint)

    def _imports_of(self, hint: str) -> list[Location]:
        tail = stems(" ".join(hint.rpartition(".")[0].split("/")[-2:]))
        return [
            Location(path, entry.line)
            for path, entry in self.index.broken_imports
            if tail and stems(entry.module)[-len(tail) :] == tail and path in self.corpus.shelf_of
        ]


def _as_a_package(hint: str) -> set[str]:
    """Chart.js is installed as `chart.js`, Three.js as `three`, and Prism.js as `prismjs`."""
    return {re.sub(r"\.js$", ending, hint.lower()) for ending in (".js", "", "js")}


def _stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _is_alike(path: str, hint: str) -> bool:
    return kind_of(path) == kind_of(hint) and same_side(hint, path)


def _is_a_page(path: str) -> bool:
    return bool(_PAGE.search(path))


def _is_another_page(hint: str, path: str) -> bool:
    """Where files are routes, `orders/[id]` shows one order and is not the list of them."""
    return _is_a_page(hint) and _is_a_page(path) and ("]/" in hint) != ("]/" in path)
