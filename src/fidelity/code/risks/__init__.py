"""Security findings in the languages that ruff does not read: one module of rules for each."""

from importlib import import_module
from typing import TYPE_CHECKING

from fidelity.code.facts import Risk

if TYPE_CHECKING:
    from tree_sitter import Tree

LANGUAGES = frozenset({"javascript", "go", "rust", "java"})


def find_risks(language: str, tree: "Tree", source: bytes) -> list[Risk]:
    if language not in LANGUAGES:
        return []
    rules = import_module(f"{__name__}.{language}").RULES
    found = {risk for rule in rules for risk in rule.apply(tree, source)}
    return sorted(found, key=lambda risk: (risk.line, risk.rule))
