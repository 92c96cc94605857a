"""Finds the commands that run tests in a package's scripts. The steps around them are not run."""

import fnmatch
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

JEST, VITEST, NODE = "jest", "vitest", "node:test"
_RUNNER_OF_PROGRAM = {
    **dict.fromkeys(("jest", "react-scripts", "craco", "react-app-rewired"), JEST),
    **{name: name for name in "vitest mocha ava tap tape jasmine karma uvu playwright".split()},
    "cypress": "cypress",
    "ng": "karma",
}
_NEED_A_VERB = frozenset({"react-scripts", "craco", "react-app-rewired", "ng"})
_NODES = frozenset({"node", "tsx"})
_MANAGERS = frozenset({"npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all", "concurrently"})
_ENVIRONMENT_LOADERS = frozenset({"dotenv", "dotenvx", "env-cmd"})
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
_SCRIPT_OF_PACKAGE = re.compile(r"node_modules/(?:\.bin/)?([\w-]+)")
_ASIDE = re.compile(r"watch|debug|e2e|update|\bui\b")


class Command(Struct, frozen=True, kw_only=True):
    runner: str
    program: str
    """The name of the package or program that runs them."""
    start: tuple[str, ...]
    """The words up to the runner's own arguments."""
    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()


def plain_command(program: str) -> Command:
    """For a package whose scripts do not say."""
    verb = ("test",) if program in _NEED_A_VERB else ()
    runner = NODE if program in _NODES else _RUNNER_OF_PROGRAM.get(program, program)
    return Command(runner=runner, program=program, start=(program, *verb))


def commands_in(scripts: Mapping[str, object]) -> list[Command]:
    """Those of `test`; for a runner that it lacks, those of the first `test:…` script with any."""
    found = list(dict.fromkeys(_commands(scripts, "test", ())))
    others = [name for name in scripts if name.startswith("test") and not _ASIDE.search(name)]
    for name in sorted(others, key=lambda name: "unit" not in name):
        known = {command.runner for command in found}
        found += [new for new in _commands(scripts, name, ()) if new.runner not in known]
    return found


def _commands(scripts: Mapping[str, object], name: str, seen: Sequence[str]) -> Iterator[Command]:
    script = scripts.get(name)
    if name in seen or not isinstance(script, str):
        return
    exported: list[tuple[str, str]] = []
    for words in _steps(script):
        if words[0] == "cd":
            return  # What follows belongs to another folder, which has a suite of its own.
        at = next((n for n, word in enumerate(words) if _is_start(word, words[n + 1 :])), None)
        assigned = [word.partition("=")[::2] for word in words[:at] if _ASSIGNMENT.fullmatch(word)]
        if at is None:
            exported += assigned if words[0] in ("export", "set") else []
            continue
        program, rest = words[at], words[at + 1 :]
        if program in _MANAGERS:
            names, extra = _scripts_named(scripts, rest)
            found = [c for inner in names for c in _commands(scripts, inner, [*seen, name])]
        else:
            found, extra = list(_command(program, rest)), []
        for command in found:
            yield Command(
                runner=command.runner,
                program=command.program,
                start=(*_loader(words[:at]), *command.start),
                arguments=(*command.arguments, *extra),
                variables=(*exported, *assigned, *command.variables),
            )


def _steps(script: str) -> list[list[str]]:
    # A shell would have to run `$(…)`. A lone `$` is left, so that it is known to be missing.
    lexer = shlex.shlex(re.sub(r"\$\([^)]*\)|`[^`]*`", "$", script), None, True, "&|;<>")
    lexer.whitespace_split, lexer.commenters = True, ""
    steps: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("&|;<>"):
                if ">" in word and steps[-1][-1:] in (["1"], ["2"]):
                    steps[-1].pop()
                steps.append([])
            else:
                steps[-1].append(word)
    except ValueError:
        return []
    return [step for step in steps if step]


def _is_start(word: str, rest: Sequence[str]) -> bool:
    """Whatever comes before it, such as `npx`, `cross-env` or `c8`, is left out."""
    if word in _MANAGERS:
        return not any(_program(later) in _RUNNER_OF_PROGRAM for later in rest[:2]) or (
            rest[0] == "run"
        )
    return _program(word) in _RUNNER_OF_PROGRAM or _program(word) in _NODES


def _program(word: str) -> str:
    inside = _SCRIPT_OF_PACKAGE.search(word)
    return inside[1] if inside else word.partition("@")[0]


def _command(word: str, rest: list[str]) -> Iterator[Command]:
    program = _program(word)
    start = [program]
    if program in _NODES:
        at = next((n for n, w in enumerate(rest) if _SCRIPT_OF_PACKAGE.search(w)), None)
        if "--test" in rest or at is None or _program(rest[at]) not in _RUNNER_OF_PROGRAM:
            if "--test" in rest:
                yield Command(runner=NODE, program=program, start=(program,), arguments=(*rest,))
            return
        start, program, rest = [program, *rest[: at + 1]], _program(rest[at]), rest[at + 1 :]
    if program in _NEED_A_VERB:
        if "test" not in rest:
            return
        at = rest.index("test") + 1
        start, rest = [*start, *rest[:at]], rest[at:]
    if rest[:1] != ["bench"]:
        runner = _RUNNER_OF_PROGRAM[program]
        yield Command(runner=runner, program=program, start=(*start,), arguments=(*rest,))


def _loader(words: Sequence[str]) -> Sequence[str]:
    """A program that reads variables from a file is kept, with its own arguments."""
    at = next((n for n, word in enumerate(words) if word in _ENVIRONMENT_LOADERS), len(words))
    kept = [word for word in words[at:] if not _ASSIGNMENT.fullmatch(word)]
    wrappers = ("npx", "pnpm", "yarn", "cross-env", "c8", "nyc")
    return kept[: next((n for n, word in enumerate(kept) if word in wrappers), None)]


def _scripts_named(scripts: Mapping[str, object], words: list[str]) -> tuple[list[str], list[str]]:
    """The scripts that a package manager is asked to run, and the arguments passed on to them."""
    at = words.index("--") if "--" in words else len(words)
    own, extra = words[:at], words[at + 1 :]
    if any(re.match(r"-(?:r|w|ws|C)$|--(?:work|recur|filter|prefix|cwd)|worksp", w) for w in own):
        return [], []
    # pnpm takes a regular expression between slashes; the usual ones only fix how a name starts.
    globs = [re.sub(r"^/\^(.*?)(?:\.[*+])?/$", r"\1*", w).removeprefix("npm:") for w in own]
    return [name for glob in globs for name in fnmatch.filter(scripts, glob)], extra
