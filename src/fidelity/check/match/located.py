"""Judges a clause that says where its work goes. The path is a hint; the work is what counts."""

import posixpath
import re
from collections.abc import Sequence
from itertools import filterfalse

from fidelity.check.asks.ask import Clause, Term, Verb
from fidelity.check.match.answers import is_telling
from fidelity.check.match.corpus import Shelf, spelt, title_of
from fidelity.check.match.echoes import says
from fidelity.check.match.names import Names
from fidelity.check.match.parts import Part, best, doubted, found, listed, missing, partial, unsure
from fidelity.check.match.paths import is_folder, is_tool_config, resolve
from fidelity.check.match.prose import Prose, all_terms
from fidelity.check.match.qualifiers import is_themed
from fidelity.check.match.relocated import Relocated
from fidelity.check.match.substance import Substance
from fidelity.code.facts import CALLABLE, Kind
from fidelity.code.roles import Role, role_of, suffix_of
from fidelity.code.words import IDEOGRAPH, stem_set, stems
from fidelity.model import limits
from fidelity.model.finding import Finding
from fidelity.model.location import Location

_A_PACKAGE = re.compile(r"/(?:index\.[jt]s|__init__\.py|mod\.rs)$")
_ONLY_LAYS_OUT = re.compile(r"(?i)structure|director|folder|layout|skeleton|scaffold|package")
_MIGRATIONS = re.compile(r"(?:migrations?|alembic|versions)/\W*$")
_RUNS_THEM = re.compile(r"/(?:env\.py|__init__\.py|script\.py\.mako|README)$")
_OF_MIGRATING = stem_set("migration database table sql")
_ASKS_TO_ENSURE = re.compile(r"(?i)^(?:ensure|verify|confirm|check)\b|^\S+ (?:contains|has|is)\b")
_ADDS_IN_CHINESE = re.compile(r"新增|添加|增加|整合|集成")
_SEEN = stem_set("branding tagline slogan headline")
_ENOUGH = 0.66
_A_LIST = 5
_KINDS_OF_FILE = stem_set("skeleton shell boilerplate dataset loader bootstrap")


class Located:
    def __init__(self, substance: Substance, names: Names, prose: Prose) -> None:
        self.substance = substance
        self.relocated = Relocated(substance, names, prose)
        self.names = names
        self.prose = prose
        self.corpus = substance.corpus
        self.index = substance.index

    def part(self, clause: Clause, hint: str) -> Part:
        files = [path for path in resolve(self.corpus, hint) if not self._is_a_sketch(path, hint)]
        if not files:
            return self.relocated.part(clause, hint)
        readable = [path for path in files if path in self.corpus.shelf_of]
        if not readable:
            return self._unread(hint, files)
        if is_folder(hint) or "*" in hint:
            terms = all_terms(clause)
            readable.sort(key=lambda path: -sum(self.corpus.has(path, term) for term in terms))
            return self._in_folder(clause, hint, readable[: limits.FOLDER_FILES])
        part = best(self._in_file(clause, path) for path in readable)
        is_a_guess = not any(path.endswith(hint) for path in readable)
        if is_a_guess and part.found and not part.refs and _A_PACKAGE.search(readable[0]):
            # The module grew into a package, whose root only passes its files on.
            return self.part(clause, f"{posixpath.dirname(readable[0])}/")
        if part.finding is Finding.STUB and not any(
            map(str.strip, map(self.corpus.code, readable))
        ):
            # An empty file may be left from a layout that was given up.
            elsewhere = self.relocated.elsewhere(clause, hint)
            if elsewhere and not elsewhere.absent:
                reason = f"{part.reason}, but `{elsewhere.places[0].path}` may do its work"
                return unsure(reason, *part.places, *elsewhere.places)
        if is_a_guess and part.finding is Finding.UNREACHABLE:
            return self._namesake_that_runs(part) or part
        return part

    def _is_a_sketch(self, path: str, hint: str) -> bool:
        """A plan's own folder may hold a contract with the name of the file that is to be built."""
        is_paper = path in self.index.files and path not in self.corpus.shelf_of
        return is_paper and not path.startswith(hint.rstrip("*"))

    def _namesake_that_runs(self, idle: Part) -> Part | None:
        """Neither file is at the task's path, so the one that runs is as likely to be meant."""
        path = idle.places[0].path
        title = self.corpus.title_words(path)
        for ref, name in self.corpus.names(path):
            twin = self.names.defined(self.index.symbol(ref).name) if name == title else None
            kinds = [self.index.symbol(other).kind for other in twin.refs] if twin else []
            if twin and twin.found and kinds == [self.index.symbol(ref).kind]:
                return unsure(f"`{path}` never runs, but {twin.reason}", *twin.places)
        return None

    def _unread(self, hint: str, files: Sequence[str]) -> Part:
        reason = self.index.listing.skipped.get(files[0])
        if reason and role_of(hint) in (Role.PARSED, Role.OTHER_CODE):
            why = reason.replace("_", " ")
            return unsure(f"`{files[0]}` was not read ({why})", Location(files[0]))
        return found(f"`{hint}` is there", Location(files[0]))

    def _in_folder(self, clause: Clause, hint: str, files: Sequence[str]) -> Part:
        product = [path for path in files if self.corpus.shelf_of[path] is not Shelf.TEST]
        if clause.verb is Verb.SET_UP or re.match(r"Create [\w ]+ structure\b", clause.text):
            there = found(f"`{hint}` is there", Location(files[0]))
            is_idle = bool(product) and not any(map(self.substance.file_runs, product))
            is_for_work = is_idle and not _ONLY_LAYS_OUT.search(clause.text)
            return doubted(there, "nothing in it runs") if is_for_work else there
        if _MIGRATIONS.search(hint) and (steps := list(filterfalse(_RUNS_THEM.search, product))):
            return self._in_migrations(clause, hint, steps)
        code = [path for path in product if self.corpus.names(path)] or product or files
        return best(self._in_file(clause, path, folder=hint) for path in code)

    def _in_migrations(self, clause: Clause, hint: str, steps: Sequence[str]) -> Part:
        """Every project with a database has some migration. This one must name its tables."""
        part = best(self._in_file(clause, path, folder=hint) for path in steps)
        terms = [t for t in all_terms(clause) if is_telling(t) and not t.foreign and not t.library]
        tables = [term for term in terms if not spelt(term, _OF_MIGRATING)]
        if part.found and tables and self.prose.share(tables, steps) == 0:
            return doubted(part, f"no migration names {listed([term.label for term in tables])}")
        return part

    def _in_file(self, clause: Clause, path: str, folder: str = "") -> Part:
        title = frozenset(stems(" ".join([title_of(path), *path.split("/")[-3:-1]])))
        terms = all_terms(clause)
        about = frozenset(stem for term in terms for stem in term.spellings[0])
        whole = self._as_types(clause, path) or self.substance.of_file(path, about)
        if whole.found and (flawed := self._flawed_focus(clause, path, title)):
            return flawed
        subject = [term for term in clause.subject if not spelt(term, title)]
        is_the_subject = len(subject) < len(clause.subject) or not subject
        if whole.found and (other := self._has_other_things(clause, path, title)):
            return other
        if _is_a_translation(clause, path) or (
            is_the_subject and len(subject) <= 1 + clause.foreign
        ):
            return self._unless_unset(clause, subject, path, whole)
        is_idle = not self.substance.file_runs(path) if path in self.index.files else whole.absent
        if is_idle or whole.finding is Finding.STUB:
            return whole
        beyond = [term for term in terms if not spelt(term, title)]
        is_held = self.prose.share(subject, [path]) >= _ENOUGH
        if is_held or (self.prose.share(beyond, [path]) >= _ENOUGH and len(beyond) > 2):
            return self._behaviour(clause, path) or whole
        is_settings = clause.verb is Verb.SET_UP and (
            path not in self.index.files or is_tool_config(path)
        )
        if whole.found and not is_the_subject and (unsaid := self._absent_additions(clause, path)):
            return doubted(whole, f"it never says {listed(unsaid)}")
        if is_the_subject or clause.foreign or clause.roles & title or is_settings:
            return self._unless_unset(clause, subject, path, whole)
        return self._lacking(clause, path, folder, subject, beyond) or whole

    def _lacking(
        self, clause: Clause, path: str, folder: str, subject: list[Term], beyond: list[Term]
    ) -> Part | None:
        """For a file with few of the task's words. `beyond` are all those that its name lacks."""
        near = self.corpus.vicinity([path])
        if self.prose.share(subject, near) >= 0.75:
            reason = f"`{path}` uses code that may do it, and does not speak of it itself"
            return unsure(reason, self.corpus.place_of(path, all_terms(clause)))
        lacking = [term for term in subject if not self.corpus.has(path, term)]
        if not folder and _are_asides(lacking, clause, path):
            return self._behaviour(clause, path)
        words = listed([term.label for term in lacking])
        reason = f"`{folder or path}` is there, but has no trace of {words}"
        lacks_all = (
            self.prose.share(subject, [path]) == 0 and self.prose.share(beyond, [path]) < 0.4
        )
        # "Ensure that other fields stay untouched" is done in words of the code's own.
        is_wordy = sum(map(is_telling, subject)) > 1 and not _ASKS_TO_ENSURE.search(clause.text)
        is_specific = is_wordy or any(term.firm for term in subject)
        if any(is_themed(self.corpus, term) for term in lacking):
            return unsure(f"{reason}, and may take its colours from the theme", Location(path))
        if self.corpus.sides.is_ui(path) and any(spelt(term, _SEEN) for term in lacking):
            return unsure(f"{reason}, which its text may show without saying", Location(path))
        if lacks_all and is_specific and not self._is_named_elsewhere(clause, path):
            return missing(reason, Location(path))
        firm = [term for term in lacking if term.firm and not self.prose.share([term], near)]
        return partial(reason, Location(path)) if firm else unsure(reason, Location(path))

    def _absent_additions(self, clause: Clause, path: str) -> list[str]:
        """The words of what is added that a file lacks, if it is written in the task's script."""
        words = [term for term in clause.subject if IDEOGRAPH.match(term.label)]
        is_added = _ADDS_IN_CHINESE.match(clause.text) and path in self.index.files
        if clause.roles or not is_added or not IDEOGRAPH.search(self.corpus.lowered(path)):
            return []
        unsaid = [term.label for term in words if not self.corpus.has(path, term)]
        return unsaid if len(unsaid) > 1 and 2 * len(unsaid) > len(words) else []

    def _unless_unset(
        self, clause: Clause, subject: Sequence[Term], path: str, whole: Part
    ) -> Part:
        """A tool's settings are there from the start, with or without what the task sets."""
        added = [term for term in subject if is_telling(term) and not term.foreign]
        is_one_setting = is_tool_config(path) and len(clause.paths) == 1 and len(added) == 1
        if not (is_one_setting and whole.found) or says(self.corpus, path, added[0]):
            return whole
        return doubted(whole, f"it has no trace of {listed([term.label for term in added])}")

    def _has_other_things(self, clause: Clause, path: str, title: frozenset[str]) -> Part | None:
        """ "The Invoice model in models.py" is not delivered by the User model there."""
        if clause.foreign or path not in self.index.files:
            return None
        named = [
            term
            for term in clause.subject
            if not spelt(term, title)
            and re.search(rf"\s{re.escape(term.label.title())}\b", clause.text)
        ]
        if not named or self.prose.share(named, self.corpus.vicinity([path])) > 0:
            return None
        words = listed([term.label for term in named])
        reason = f"`{path}` is there, but has no trace of {words}"
        is_nowhere = len(self.prose.nowhere(named, [Shelf.PRODUCT, Shelf.CONFIG])) == len(named)
        is_all = len(named) == len(clause.subject) and bool(clause.roles & title)
        if is_nowhere and is_all:
            return missing(reason, Location(path))
        return unsure(reason, Location(path)) if is_nowhere or is_all else None

    def _as_types(self, clause: Clause, path: str) -> Part | None:
        """A file of types is in use when running code imports it, whatever helpers it also has."""
        facts = self.index.files.get(path)
        if facts is None or not re.search(
            r"(?i)\b(?:types?|interfaces)\b|类型|型定義", clause.text
        ):
            return None
        if not any(symbol.kind is Kind.TYPE for symbol in facts.symbols):
            return None
        for user in filter(self.substance.file_runs, self.corpus.with_words(stems(title_of(path)))):
            imports = self.index.files[user].imports if user in self.index.files else ()
            if any(path in self.index.links.locate(user, entry.module) for entry in imports):
                return found(f"the types of `{path}` are used by `{user}`", Location(path))
        return None

    def _flawed_focus(self, clause: Clause, path: str, title: frozenset[str]) -> Part | None:
        """Partial, when the functions most like what the clause adds to a file are all fake."""
        terms = [term for term in all_terms(clause) if not spelt(term, title)]
        counts = {
            ref: sum(spelt(term, name) for term in terms)
            for ref, name in self.corpus.names(path)
            if self.index.symbol(ref).kind in CALLABLE and not self.index.symbol(ref).test_only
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
            and self.index.symbol(ref).kind in (*CALLABLE, Kind.CLASS)
            and not self.index.symbol(ref).test_only
        ]
        if namesakes and len(subject) > 1:
            return best(map(self.substance.of_symbol, namesakes))
        place = self.corpus.place_of(path, all_terms(clause))
        words = listed([t.label for t in clause.subject if self.corpus.has(path, t)], "and")
        reason = f"`{path}` runs, and deals with {words}"
        return Part(Finding.DELIVERED, reason, (place,), by_words=True) if words else None

    def _is_named_elsewhere(self, clause: Clause, path: str) -> bool:
        hits = self.prose.search(clause.subject, [Shelf.PRODUCT, Shelf.CONFIG])
        return any(hit.in_name > 0.99 and hit.path != path for hit in hits)


def _are_asides(lacking: Sequence[Term], clause: Clause, path: str) -> bool:
    """Whether the words that a file lacks only say what kind of file it is, or are the fewer."""
    kind = stem_set(suffix_of(path)) | _KINDS_OF_FILE
    telling = [term for term in lacking if is_telling(term) and not spelt(term, kind)]
    held = len(clause.subject) - len(lacking)
    if clause.subject[-1] in telling and len(clause.subject) < _A_LIST:
        return False  # The last word says what the thing is.
    return not any(term.firm for term in lacking) and (not telling or len(telling) < held)


def _is_a_translation(clause: Clause, path: str) -> bool:
    """`fr.json` holds the French translations, and says neither word."""
    is_a_catalogue = re.search(r"(?:^|/)(?:locales?|i18n|translations|messages)/", path)
    return bool(is_a_catalogue and re.search(r"(?i)translation|locale", clause.text.split("/")[0]))
