"""Imports that lead nowhere known, and yet read like a path to the project's own idle code."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Set

from fidelity.code.facts import Import
from fidelity.code.index import CodeIndex
from fidelity.code.linking import Ref

_PACKAGE_ROOTS = ("index", "__init__")
_SIGILS = "@#~$"


def behind_unfollowed_imports(index: CodeIndex, running: Set[str]) -> dict[Ref, str]:
    """The symbols that may run through an alias that is not known, with the import's text.

    One such alias would otherwise accuse every task whose code lies behind it.
    """
    idle = defaultdict(list)
    for path, facts in index.files.items():
        if path not in running and not facts.test and facts.language in ("python", "javascript"):
            idle[_steps_to(path)[-1]].append(path)
    behind: dict[Ref, str] = {}
    for importer in sorted(running & index.files.keys()) if idle else ():
        for entry in index.files[importer].imports:
            name = entry.module.rpartition("/")[2].lstrip(_SIGILS)
            namesakes = [*idle.get(name.partition(".")[0], ()), *idle.get(name.split(".")[-1], ())]
            if namesakes and _leads_nowhere(index, importer, entry):
                pending = list(_meant(index, importer, entry, namesakes))
                while pending:
                    if (ref := pending.pop()) not in behind:
                        behind[ref] = entry.module
                        pending += [*index.links.resolve_all(ref), *_members(index, ref)]
    return behind


def _steps_to(path: str) -> list[str]:
    *folders, name = path.split("/")
    name = name.partition(".")[0]
    return folders if name in _PACKAGE_ROOTS and folders else [*folders, name]


def _leads_nowhere(index: CodeIndex, importer: str, entry: Import) -> bool:
    """Neither to a file, nor to a declared or standard package, nor to a known folder."""
    module, links = entry.module, index.links
    if entry.guessed or module.startswith((".", "node:")) or links.locate(importer, module):
        return False
    if importer.endswith(".py"):
        package = module.partition(".")[0]
        is_standard = package in sys.stdlib_module_names
    else:
        package = "/".join(module.split("/")[: 1 + module.startswith("@")])
        is_standard = module.isalpha()  # Such as `events`; an alias has a sigil or a path.
    declared = {_plain(name) for manifest in index.manifests for name in manifest.dependencies}
    is_others = is_standard or _plain(package) in declared
    return not is_others and not links.linker(importer).is_broken(importer, module)


def _plain(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _meant(index: CodeIndex, importer: str, entry: Import, paths: list[str]) -> Iterator[Ref]:
    """All but the import's first step, which is the alias, must be the end of the file's path."""
    if importer.endswith(".py"):
        steps = entry.module.split(".")
    else:
        steps = _steps_to(posixpath.normpath(entry.module.lstrip(_SIGILS)))
    tail = steps[1:] or steps
    for path in paths:
        is_alike = index.files[path].language == index.files[importer].language
        if is_alike and _steps_to(path)[-len(tail) :] == tail:
            if entry.name in ("", "*"):
                yield from (ref for ref, _ in index.symbols(path))
            else:
                yield from index.links.exported(path, entry.name.partition(".")[0])


def _members(index: CodeIndex, ref: Ref) -> list[Ref]:
    return index.links.children(ref) if index.symbol(ref).name else []
