"""The languages that are parsed. Each is a package with a `reader` and a `linker` module.

They are imported on first use: a run with a warm cache needs no grammar at all.
"""

from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from fidelity.code.languages.base import Linker, Reader

_SUFFIXES = {
    "python": "py",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue",
    "go": "go",
    "rust": "rs",
    "java": "java",
}
LANGUAGE_OF_SUFFIX = {suffix: name for name, all_ in _SUFFIXES.items() for suffix in all_.split()}


def reader_of(language: str) -> "Reader":
    return cast("Reader", import_module(f"{__name__}.{language}.reader"))


def linker_of(language: str) -> "type[Linker]":
    return cast("type[Linker]", import_module(f"{__name__}.{language}.linker").LINKER)
