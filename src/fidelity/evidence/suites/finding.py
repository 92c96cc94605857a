"""The suites that bear on some code."""

from collections.abc import Collection
from importlib import import_module

from fidelity.code.index import CodeIndex
from fidelity.evidence.suites.base import Suite

RUNNERS = {"python": "python", "javascript": "javascript", "go": "go", "rust": "cargo"}


def suites_for(index: CodeIndex, paths: Collection[str]) -> list[Suite]:
    """Those of a file's language whose folder holds it or, if none does, all of that language."""
    chosen: list[Suite] = []
    for language, module in RUNNERS.items():
        own = [path for path in paths if index.files[path].language == language]
        found = import_module(f"{__package__}.{module}").find(index) if own else []
        for path in own:
            around = [one for one in found if not one.folder or path.startswith(f"{one.folder}/")]
            chosen += [one for one in around or found if one not in chosen]
    return chosen
