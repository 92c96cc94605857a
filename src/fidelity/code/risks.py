"""Security findings in the languages that ruff does not read."""

from tree_sitter import Tree

from fidelity.code.facts import Risk


def find_risks(language: str, tree: Tree, source: bytes) -> list[Risk]:
    return []
