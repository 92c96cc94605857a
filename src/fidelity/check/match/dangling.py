"""Imports of a name that the project's own module does not have."""

import posixpath

from fidelity.check.match.corpus import Corpus, title_of
from fidelity.check.match.parts import Part, missing
from fidelity.code.words import stem_set, stems
from fidelity.model.location import Location


def dangling_import(corpus: Corpus, name: str) -> Part | None:
    """To import and call a function is no sign of it, once its definition is gone."""
    index = corpus.index
    for path in corpus.with_words(stems(name)):
        for entry in index.files[path].imports if path in index.files else ():
            sources = index.links.locate(path, entry.module) if entry.name == name else ()
            if len(sources) == 1 and _plainly_lacks(corpus, sources[0], name):
                reason = f"`{path}` imports `{name}` from `{sources[0]}`, which does not have it"
                return missing(reason, Location(path, entry.line), Location(sources[0]))
    return None


def _plainly_lacks(corpus: Corpus, path: str, name: str) -> bool:
    facts = corpus.index.files.get(path)
    if facts is None or facts.syntax_error or name in f"{path} {corpus.code(path)}":
        return False
    may_hold_any = facts.language not in ("python", "javascript") or path.endswith("__init__.py")
    passes_on = any(entry.name == "*" for entry in facts.imports)
    return not (may_hold_any or passes_on or corpus.shows(path, r"__getattr__|module\.exports"))


def behind_a_lost_init(corpus: Corpus) -> dict[str, str]:
    """The files that may run through an `__init__.py` that was not committed, with its path.

    `from .routes import orders_router` means `routes/orders.py` only by way of such a file.
    """
    index = corpus.index
    python = [path for path, facts in index.files.items() if facts.language == "python"]
    folders = {path.rpartition("/")[0] for path in python}
    bare = {f.rpartition("/")[2] for f in folders if f and f"{f}/__init__.py" not in index.files}
    behind: dict[str, str] = {}
    for importer in (p for p in python if p in index.running_files):
        for entry in index.files[importer].imports:
            if not entry.name or entry.module.rpartition(".")[2] not in bare:
                continue
            modules = index.links.locate(importer, entry.module)
            meant = [p for p in modules if stem_set(title_of(p)) < stem_set(entry.name)]
            is_a_module = any(p.endswith(f"/{entry.name}.py") for p in modules)
            if meant and not is_a_module and entry.name not in corpus.code(meant[0]):
                lost = f"{posixpath.dirname(meant[0])}/__init__.py"
                behind |= dict.fromkeys(corpus.vicinity(corpus.vicinity(meant)), lost)
    return behind
