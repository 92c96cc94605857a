"""Gives each test file to a runner and a package, from its imports and the manifests above it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from fidelity.code.facts import FileFacts
from fidelity.code.index import CodeIndex
from fidelity.code.manifests import table
from fidelity.code.roles import folders_above
from fidelity.evidence.suites.base import Suite
from fidelity.evidence.suites.javascript.scripts import NODE, Command, commands_in, plain_command
from fidelity.evidence.suites.javascript.suite import JavaScriptSuite

_PROGRAM_OF_IMPORT = {
    "node:test": "node",
    "@jest/globals": "jest",
    "@playwright/test": "playwright",
    "bun:test": "bun",
    **{name: name for name in "vitest mocha ava tap tape uvu".split()},
}
_WITH_GLOBALS = "vitest react-scripts jest mocha karma jasmine".split()
"""The packages whose tests need import nothing, the likeliest first."""
_NAMED_AS_A_TEST = re.compile(r"(?:^|[/._-])(?:test|spec|cy)\.[cm]?[jt]sx?$")
_SAMPLE = re.compile(r"(?:^|/)(?:_*fixtures?_*|testdata)/")
_CYPRESS = re.compile(r"(?:^|/)cypress/|\.cy\.\w+$")


class _Package(NamedTuple):
    folder: str
    commands: Sequence[Command] = ()
    needs: Sequence[str] = ()


def find(index: CodeIndex) -> list[Suite]:
    packages = {"": _Package("")} | {
        manifest.folder: _Package(
            manifest.folder, commands_in(table(manifest.document, "scripts")), manifest.dependencies
        )
        for manifest in index.manifests
        if manifest.language == "javascript"
    }
    owned: dict[tuple[str, tuple[Command, ...]], list[str]] = defaultdict(list)
    for path, facts in index.files.items():
        if _holds_tests(facts):
            above = [packages[folder] for folder in folders_above(path) if folder in packages]
            if owner := next(_owners(_program_of(facts), above), None):
                owned[owner].append(path)
    every = frozenset(path for files in owned.values() for path in files)
    return [
        JavaScriptSuite(index, folder, command, tuple(files), every.difference(files))
        for (folder, commands), files in sorted(owned.items(), key=lambda entry: entry[0][0])
        for command in commands
    ]


def _holds_tests(facts: FileFacts) -> bool:
    if facts.language != "javascript" or _SAMPLE.search(facts.path):
        return False
    return any(symbol.test for symbol in facts.symbols) or bool(_NAMED_AS_A_TEST.search(facts.path))


def _program_of(facts: FileFacts) -> str:
    """Empty if the file does not say."""
    if _CYPRESS.search(facts.path):
        return "cypress"
    modules = {entry.module for entry in facts.imports if not entry.guessed}
    return next((program for name, program in _PROGRAM_OF_IMPORT.items() if name in modules), "")


def _owners(program: str, above: Sequence[_Package]) -> Iterator[tuple[str, tuple[Command, ...]]]:
    """Folders and commands that could run a file, the best first. A script beats a dependency."""
    programs = [program] if program else _WITH_GLOBALS
    runners = [plain_command(name).runner for name in programs]
    needed = [
        (package.folder, plain_command(name))
        for package in above
        for name in ["react-scripts"] * (program == "jest") + programs
        if name in package.needs
    ]
    for package in above:
        scripted = [command.runner for command in package.commands]
        # A helper may import the runner for it.
        fitting = [runner for runner in scripted if runner in runners] or (
            [] if program else [runner for runner in scripted if runner == NODE]
        )
        if fitting:
            yield package.folder, tuple(c for c in package.commands if c.runner == fitting[0])
        # A script further up does not run what needs another runner.
        own = [command for folder, command in needed if folder == package.folder][:1]
        if own and not any(c.runner == own[0].runner for p in above for c in p.commands):
            yield package.folder, (own[0],)
    if program == "node" and any("tsx" in package.needs for package in above):
        yield above[0].folder, (replace(plain_command(program), arguments=("--import", "tsx")),)
    elif program:
        yield above[0].folder, (plain_command(program),)
