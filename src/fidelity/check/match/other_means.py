"""A file of SQL, styles or settings may be absent since the project does its work another way."""

import re
from collections.abc import Iterator

from fidelity.check.asks.vocabulary import FILLER
from fidelity.check.match.corpus import Corpus, Shelf, title_of
from fidelity.check.match.parts import Part, unsure
from fidelity.check.match.signs import Sign, despite
from fidelity.check.match.substance import Substance
from fidelity.code.facts import CALLABLE, Kind
from fidelity.code.roles import Role, role_of
from fidelity.code.words import stem_set, stems
from fidelity.model.location import Location

OF_ANY_MIGRATION = stem_set("table schema migration init alter up down create add")
_MAKES_TABLES = re.compile(r"\bAutoMigrate\(|\.create_all\(|\bsynchronize: true|sequelize\.sync\(")
_STYLE_ELEMENT = re.compile(r"<style\b")
# The file that is asked for, one that serves instead, and what that must hold.
_INSTEAD = (
    (r"manifest\.json", r"\.webmanifest$", ""),
    (r"app\.json", r"(?:^|/)pages\.json$", ""),
    (r"tailwind\.config\.\w+", r"\.css$", r"""@import ["']tailwindcss["']"""),
)


def by_other_means(substance: Substance, hint: str) -> Part | None:
    search = {Role.SCHEMA: _in_code, Role.STYLE: _styles}.get(role_of(hint), _settings)
    return despite(f"`{hint}` does not exist", next(search(substance, hint), None))


def handled_by_code(corpus: Corpus, hint: str) -> Part | None:
    """A file whose name running code spells may be made only when the program runs."""
    name = hint.rpartition("/")[2]
    literal = re.compile(rf"""["'`/]{re.escape(name)}["'`]""")
    for path in corpus.with_words(stems(name)):
        if path in corpus.index.running_files and (place := corpus.line_of(path, literal)):
            return unsure(f"`{hint}` does not exist, but the code reads or writes one", place)
    return None


def _in_code(substance: Substance, hint: str) -> Iterator[Sign]:
    """An ORM makes the tables from its models, and a function may seed them."""
    corpus = substance.corpus
    name = {stem for stem in stems(title_of(hint)) if stem.isalpha()} - OF_ANY_MIGRATION
    if not name or ".down." in hint:
        return
    for path in filter(substance.file_runs, corpus.with_words(name)):
        place = corpus.line_of(path, _MAKES_TABLES) if path in corpus.index.files else None
        if place and _has_a_model(corpus, name):
            yield "makes tables from the models", place
        for ref, own in corpus.names(path) if len(name) > 1 else ():
            if own == name and corpus.index.symbol(ref).kind in CALLABLE and substance.runs(ref):
                yield "does it in code", corpus.index.location(ref)


def _has_a_model(corpus: Corpus, name: set[str]) -> bool:
    """A route or a function that speaks of orders makes no table of them."""
    return any(
        corpus.index.symbol(ref).kind not in (*CALLABLE, Kind.WIRING)
        for word in name
        for path in corpus.with_words([word])
        for ref, _ in corpus.names_with(path, {word})
    )


def _styles(substance: Substance, hint: str) -> Iterator[Sign]:
    corpus = substance.corpus
    sheets = [path for path in corpus.shelves[Shelf.PRODUCT] if role_of(path) is Role.STYLE]
    name = stem_set(title_of(hint)) - FILLER - stem_set("style module")
    for path in sheets if name and ".module." not in hint else ():
        for number, line in enumerate(corpus.index.listing.text(path).split("\n"), 1):
            if line.lstrip().startswith(("/*", "//")) and name <= stem_set(line):
                yield "has a section with that name", Location(path, number)
    for path in () if sheets else filter(substance.file_runs, corpus.with_words(stems("style"))):
        if place := corpus.line_of(path, _STYLE_ELEMENT):
            yield "has styles inline", place


def _settings(substance: Substance, hint: str) -> Iterator[Sign]:
    corpus, listing = substance.corpus, substance.index.listing
    for asked, other, mark in _INSTEAD:
        if re.fullmatch(asked, hint.rpartition("/")[2]):
            for path in filter(re.compile(other).search, (*listing.roles, *listing.skipped)):
                if not mark or (path in corpus.shelf_of and corpus.shows(path, mark)):
                    yield "may serve instead", Location(path)
