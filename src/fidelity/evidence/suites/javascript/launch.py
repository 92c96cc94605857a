"""The command line and environment with which each runner is started in a mirror."""

import glob
import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from fidelity.evidence.environment import environment_for
from fidelity.evidence.suites.javascript.links import prune
from fidelity.evidence.suites.javascript.options import Arguments, sort_arguments
from fidelity.evidence.suites.javascript.scripts import JEST, NODE, VITEST, Command

_RUNTIME = Path(__file__).with_name("runtime")
_LONGEST_PATTERN = 30_000
"""Linux takes 128 KiB in one argument, and a character may need four."""
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})")
_INHERITED_FROM_A_TEST = ("NODE_TEST_CONTEXT", "NODE_V8_COVERAGE", "_FIDELITY_TEST")


class Launch(Struct, frozen=True, kw_only=True):
    command: Command
    mirror: Path
    folder: str
    journal: Path
    cache: Path
    own_files: Sequence[str]
    """The suite's test files, relative to the project, as all paths here are."""
    files: Sequence[str]
    """The only files to run, if there are any."""
    titles: Sequence[Sequence[str]]
    """The only tests to run, if there are any."""

    @property
    def runtime(self) -> Path:
        """Among the packages, where no runner transforms it and it can import theirs."""
        return self.mirror / self.folder / "node_modules/.fidelity"

    def prepare(self) -> tuple[list[str], dict[str, str]]:
        self.runtime.parent.mkdir(exist_ok=True)
        prune(self.runtime, keep=())
        for script in _RUNTIME.iterdir():
            shutil.copyfile(script, self.runtime / script.name)
        environment = self._environment()
        words = [_expanded(word, environment) for word in self.command.arguments]
        given = sort_arguments(self.command.runner, words)
        ours = _ARGUMENTS[self.command.runner](self, given, environment)
        return [*self.command.start, *ours], environment

    def _environment(self) -> dict[str, str]:
        environment = environment_for(self.mirror, self.folder)
        above = [f"{place}/node_modules/.bin" for place in self.mirror.parents]
        environment["PATH"] = os.pathsep.join([environment["PATH"], *filter(os.path.isdir, above)])
        environment |= {"PWD": str(self.mirror / self.folder), "npm_lifecycle_event": "test"}
        for name in _INHERITED_FROM_A_TEST:
            environment.pop(name, None)
        for name, value in self.command.variables:
            environment[name] = _expanded(value, environment)
        preload = json.dumps(str(self.runtime / "preload.cjs"), ensure_ascii=False)
        options = f"--require {preload} {environment.get('NODE_OPTIONS', '')}".strip()
        return environment | {"NODE_OPTIONS": options, "_FIDELITY_JOURNAL": str(self.journal)}

    def absolute(self, paths: Sequence[str]) -> list[str]:
        return [str(self.mirror / path) for path in paths]


def _expanded(word: str, environment: dict[str, str]) -> str:
    return _VARIABLE.sub(lambda name: environment.get(name[1] or name[2], name[3] or ""), word)


def _name_pattern(launch: Launch, options: Sequence[str]) -> list[str]:
    """Runners join titles with a space or with ` > `. Tests that it lets by are left out later."""
    names = {
        "(?: | > )".join(re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", title) for title in titles)
        for titles in launch.titles
    }
    pattern = f"(?:^| )(?:{'|'.join(sorted(names))})$"
    has_own = any(re.match(r"(?i)-t(?:=|$)|--test-?name-?pattern", word) for word in options)
    fits = len(pattern) <= _LONGEST_PATTERN and "\0" not in pattern
    return [f"--testNamePattern={pattern}"] if names and fits and not has_own else []


def _jest(launch: Launch, given: Arguments, environment: dict[str, str]) -> list[str]:
    chain = "jest" if launch.command.program == "jest" else "react-scripts jest"
    environment["_FIDELITY_JEST_CHAIN"] = chain
    return [
        *given.options,
        # From this one on, they are hidden from the tests.
        f"--testRunner={launch.runtime / 'jest-runner.cjs'}",
        f"--reporters={launch.runtime / 'jest-reporter.cjs'}",
        f"--cacheDirectory={launch.cache / 'jest'}",
        *_name_pattern(launch, given.options),
        *"--watchAll=false --watch=false --watchman=false --coverage=false --bail=0".split(),
        "--forceExit",
        *(["--runTestsByPath", *launch.absolute(launch.files)] if launch.files else given.targets),
    ]


def _vitest(launch: Launch, given: Arguments, _: dict[str, str]) -> list[str]:
    return [
        "run",
        *(launch.absolute(launch.files) or given.targets),
        *given.options,
        f"--reporter={launch.runtime / 'vitest-reporter.mjs'}",
        *_name_pattern(launch, given.options),
        "--coverage.enabled=false",
        "--bail=0",
    ]


def _node(launch: Launch, given: Arguments, environment: dict[str, str]) -> list[str]:
    environment["_FIDELITY_NODE_TEST"] = "1"
    if launch.titles:
        selection = launch.journal.with_name("selection.json")
        selection.write_text(json.dumps(launch.titles))
        environment["_FIDELITY_SELECTION"] = str(selection)
    folder = launch.mirror / launch.folder
    # Node before 21 leaves globs to the shell, and finds no TypeScript by itself.
    named = [
        path
        for target in given.targets
        for path in sorted(glob.glob(target, root_dir=folder, recursive=True))  # noqa: PTH207
        if "node_modules" not in path
    ]
    is_typed = any(path.endswith(("ts", "tsx")) for path in launch.own_files)
    finds_them = not given.targets and "--test" in launch.command.arguments and not is_typed
    files = launch.files or ([] if named or finds_them else launch.own_files)
    return [
        *given.options,
        "--test",
        f"--test-reporter={(launch.runtime / 'node-reporter.cjs').as_uri()}",
        # Node from 21 on reads these as globs, so the mirror's own path is kept out of them.
        *([f"./{os.path.relpath(path, folder)}" for path in launch.absolute(files)] or named),
    ]


_ARGUMENTS: dict[str, Callable[[Launch, Arguments, dict[str, str]], list[str]]] = {
    JEST: _jest,
    VITEST: _vitest,
    NODE: _node,
}
SUPPORTED = frozenset(_ARGUMENTS)
