"""Judges a clause that says where its work goes. The path is a hint; the work is what counts."""

import posixpath
import re
from collections.abc import Sequence

from fidelity.check.asks.ask import Clause, Verb
from fidelity.check.asks.vocabulary import FILLER, ROLES, UI_ROLES
from fidelity.check.match.corpus import Shelf, spelt, title_of
from fidelity.check.match.names import Names, in_another_layer
from fidelity.check.match.parts import Part, best, found, listed, missing, unsure
from fidelity.check.match.paths import is_folder, is_tool_config, kind_of, resolve
from fidelity.check.match.prose import Prose, all_terms
from fidelity.check.match.substance import Substance
from fidelity.code.facts import Kind
from fidelity.code.roles import Role, role_of, suffix_of
from fidelity.code.words import stem_set, stems
from fidelity.model.finding import Finding
from fidelity.model.location import Location

_MOST_FILES_JUDGED = 40
# Code of another kind cannot do the work of these.
_STANDING_ALONE = stem_set("hook middleware worker")


class Located:
    def __init__(self, substance: Substance, names: Names, prose: Prose) -> None:
        self.substance = substance
        self.names = names
        self.prose = prose
        self.corpus = substance.corpus
        self.index = substance.index

    def part(self, clause: Clause, hint: str) -> Part:
        files = resolve(self.corpus, hint)
        if not files:
            return self._elsewhere(clause, hint)
        readable = [path for path in files if path in self.corpus.shelf_of]
        if not readable:
            return self._unread(hint, files)
        if is_folder(hint) or "*" in hint:
            return self._in_folder(clause, hint, readable[:_MOST_FILES_JUDGED])
        return best([self._in_file(clause, path) for path in readable])

    def _unread(self, hint: str, files: Sequence[str]) -> Part:
        reason = self.index.listing.skipped.get(files[0])
        if reason and role_of(hint) in (Role.PARSED, Role.OTHER_CODE):
            why = reason.replace("_", " ")
            return unsure(f"`{files[0]}` was not read ({why})", Location(files[0]))
        return found(f"`{hint}` is there", Location(files[0]))

    def _in_folder(self, clause: Clause, hint: str, files: Sequence[str]) -> Part:
        if clause.verb is Verb.SET_UP:
            return found(f"`{hint}` is there", Location(files[0]))
        product = [path for path in files if self.corpus.shelf_of[path] is not Shelf.TEST] or files
        code = [path for path in product if self.corpus.names(path)] or product
        return best([self._in_file(clause, path, folder=hint) for path in code])

    def _in_file(self, clause: Clause, path: str, folder: str = "") -> Part:
        title = frozenset(stems(" ".join([title_of(path), *path.split("/")[-3:-1]])))
        terms = all_terms(clause)
        about = frozenset(stem for term in terms for stem in term.spellings[0])
        whole = self.substance.of_file(path, about)
        if whole.found and (flawed := self._flawed_focus(clause, path, title)):
            return flawed
        subject = [term for term in clause.subject if not spelt(term, title)]
        is_the_subject = len(subject) < len(clause.subject) or not subject
        if is_the_subject and len(subject) <= 1 + clause.foreign:
            return whole
        if whole.finding is Finding.STUB or not self.substance.file_runs(path):
            return whole
        beyond = [term for term in terms if not spelt(term, title)]
        if self.prose.share(subject, [path]) >= 0.5 or self.prose.share(beyond, [path]) >= 0.6:
            return self._behaviour(clause, path) or whole
        if is_the_subject or clause.foreign or clause.roles & title or clause.verb is Verb.SET_UP:
            return whole
        near = self.corpus.vicinity([path])
        if self.prose.share(subject, near) >= 0.75:
            return found(f"`{path}` uses code that does it", self.corpus.place_of(path, terms))
        words = listed([term.label for term in subject if not self.corpus.has(path, term)])
        reason = f"`{folder or path}` is there, but has no trace of {words}"
        lacks_all = (
            self.prose.share(subject, [path]) == 0 and self.prose.share(beyond, [path]) < 0.4
        )
        if lacks_all and not self._is_named_elsewhere(clause, path):
            return missing(reason, Location(path))
        return unsure(reason, Location(path))

    def _flawed_focus(self, clause: Clause, path: str, title: frozenset[str]) -> Part | None:
        """Partial, when the functions most like what the clause adds to a file are all fake."""
        terms = [term for term in all_terms(clause) if not spelt(term, title)]
        counts = {
            ref: sum(spelt(term, name) for term in terms)
            for ref, name in self.corpus.names(path)
            if self.index.symbol(ref).kind in (Kind.FUNCTION, Kind.METHOD)
        }
        most = max(counts.values(), default=0)
        if most < 2:
            return None
        parts = [self.substance.of_symbol(ref) for ref, count in counts.items() if count == most]
        if all(part.finding in (Finding.STUB, Finding.PARTIAL) for part in parts):
            return Part(Finding.PARTIAL, parts[0].reason, parts[0].places, parts[0].refs)
        return None

    def _behaviour(self, clause: Clause, path: str) -> Part | None:
        """The finding for the one function that is plainly named after what the clause adds."""
        title = set(stems(title_of(path)))
        subject = [term for term in clause.subject if not spelt(term, title)]
        namesakes = [
            ref
            for ref, name in self.corpus.names(path)
            if all(spelt(term, name) for term in subject)
            and self.index.symbol(ref).kind in (Kind.FUNCTION, Kind.METHOD, Kind.CLASS)
        ]
        if namesakes and len(subject) > 1:
            return best([self.substance.of_symbol(ref) for ref in namesakes])
        place = self.corpus.place_of(path, all_terms(clause))
        words = listed([t.label for t in clause.subject if self.corpus.has(path, t)], "and")
        return found(f"`{path}` runs, and deals with {words}", place) if words else None

    def _is_named_elsewhere(self, clause: Clause, path: str) -> bool:
        hits = self.prose.search(clause.subject, [Shelf.PRODUCT, Shelf.CONFIG])
        return any(hit.in_name > 0.99 and hit.path != path for hit in hits)

    def _elsewhere(self, clause: Clause, hint: str) -> Part:
        """Nothing is at the path: the work may be renamed, merged into another file, or absent."""
        absent = f"`{hint}` does not exist"
        if (self.index.root / hint).is_file():
            return unsure(f"`{hint}` is there, but an ignore rule keeps it out of the repository")
        for manifest in self.index.manifests:
            if hint in manifest.dependencies:
                return found(f"`{hint}` is a declared dependency", Location(manifest.path))
        if broken := self._import_of(hint):
            return missing(f"{absent}, though the code imports it", broken)
        if (role_of(hint) is not Role.PARSED or is_tool_config(hint)) and not is_folder(hint):
            return self._other_file(clause, hint)
        kind, name = "" if is_folder(hint) else kind_of(hint), title_of(hint.rstrip("*"))
        ui = suffix_of(hint) in ("tsx", "jsx", "vue")
        roles = clause.roles | (set(stems(posixpath.dirname(hint).rpartition("/")[2])) & ROLES)
        spoken = " ".join(term.label for term in clause.subject)
        for candidate in dict.fromkeys([*clause.made, name, spoken]):
            if part := self.names.renamed(candidate, roles, kind, ui=ui):
                return part
        if re.search(r"(?i)\b(?:wire|integrate|connect)\b", clause.text):
            pieces = [part for name in clause.mentioned if (part := self.names.defined(name))]
            if pieces and all(part.found for part in pieces):
                return unsure(f"{absent}, but {pieces[0].reason}", *pieces[0].places)
        merged = self._merged(clause, hint, roles, ui=ui)
        return merged or missing(f"{absent}, nor anything like it")

    def _merged(self, clause: Clause, hint: str, roles: frozenset[str], *, ui: bool) -> Part | None:
        if re.search(r"(?:migrations|versions)/", hint):
            return None
        kind = "" if is_folder(hint) else kind_of(hint)
        core = [t for t in all_terms(clause)[: len(clause.subject)] if not spelt(t, UI_ROLES)]
        name = set(stems(" ".join(clause.made) or title_of(hint))) - ROLES - FILLER
        terms = all_terms(clause)
        for hit in self.prose.search(terms, [Shelf.PRODUCT]) if terms else ():
            if ui and not self.corpus.is_ui(hit.path):
                continue
            if not hit.runs or (kind and kind_of(hit.path) != kind):
                continue
            if (alone := roles & _STANDING_ALONE) and not alone & self.corpus.words(hit.path):
                continue
            if in_another_layer(roles, hit.path) and alone:
                continue
            place = self.prose.place(hit, terms)
            has_name = self.corpus.words(hit.path).issuperset(name)
            if len(terms) > 2 and hit.in_symbol >= 0.75 and hit.in_name > 0 and has_name:
                return found(f"`{hint}` does not exist, but `{hit.path}` does the work", place)
            whole_subject = bool(core) and self.prose.share(core, [hit.path]) == 1
            title = set(stems(title_of(hit.path))) - ROLES
            is_a_piece = len(title) > 1 and title <= stem_set(clause.text)
            is_near = hit.in_name >= 0.3 and hit.in_file >= 0.6 and (has_name or whole_subject)
            holds_it = hit.in_file >= 0.5 and any(
                name <= own for _, own in self.corpus.names(hit.path)
            )
            if (
                is_near or is_a_piece or (name and holds_it and not roles & _STANDING_ALONE)
            ) and not ui:
                return unsure(f"`{hint}` does not exist; `{hit.path}` may do its work", place)
        return None

    def _other_file(self, clause: Clause, hint: str) -> Part:
        """A template, migration or setting may go by another name, or lie inside another file."""
        name = set(stems(title_of(hint))) - FILLER
        name = {stem for stem in name if not stem.isdigit()}
        for path in self.corpus.shelf_of:
            title = {stem for stem in stems(title_of(path)) if not stem.isdigit()} - FILLER
            if name and title == name and role_of(path) is role_of(hint) is not Role.CONFIG:
                return found(f"`{path}` stands for `{hint}`", Location(path))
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
        return missing(f"`{hint}` does not exist")

    def _import_of(self, hint: str) -> Location | None:
        tail = stems(" ".join(hint.rpartition(".")[0].split("/")[-2:]))
        for path, entry in self.index.broken_imports:
            if tail and stems(entry.module)[-len(tail) :] == tail:
                return Location(path, entry.line)
        return None
