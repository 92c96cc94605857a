"""Reads the files that define how tests are run, into the places that each has."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from fidelity.code.manifests import whole_characters
from fidelity.code.tampering.restrictions import Effect, Restriction, runs_tests


class Place(Struct):
    """A script, target, job or section; or a whole file of settings."""

    commands: list[str] = []
    """Those of its lines that run tests."""
    options: str = ""
    settings: list[Restriction] = []
    is_idle: bool = False
    """It is there, and plainly does nothing."""


_LISTS = {
    key: effect
    for effect, keys in (
        (Effect.DROPS_PATHS, "collect_ignore collect_ignore_glob norecursedirs testIgnore"),
        (Effect.DROPS_PATHS, "testPathIgnorePatterns modulePathIgnorePatterns"),
        (Effect.KEEPS_PATHS, "testpaths python_files testMatch testRegex"),
        (Effect.KEEPS_NAMES, "testNamePattern"),
    )
    for key in keys.split()
}
# Linters and packagers have such keys too, so they count only in a runner's own file.
_OF_A_RUNNER = {"exclude": Effect.DROPS_PATHS, "ignore": Effect.DROPS_PATHS}
_RUNNERS_FILE = re.compile(r"vite(?:st)?\.config\.|\.mocharc\.|pom\.xml|build\.gradle")
_OF_COVERAGE = re.compile(
    r"\b(?:coverage|optimizeDeps|typecheck)\s*:\s*\{(?:[^{}]|\{[^{}]*+\}|(?!))*+\}?"
)
_SWITCH = re.compile(
    r"""\b(passWithNoTests|ignore_outcome|ignoreFailures|skipTests|testFailureIgnore)"""
    r"""["']?\s*[:=>]\s*[tT]rue"""
)
# A list, or the rest of the line with the indented lines that continue it.
_VALUE = (
    r"""["']?[ \t]*+(?:\+?=|:|\.(?:append|extend)\()[ \t]*+"""
    r"(\[[^\]]*+\]?|.*+(?:\n[ \t]++(?:-.*+|[^=:\n]++$))*)"
)
_COLLECTION_HOOK = re.compile(
    r"def pytest_(?:collection_modifyitems|runtest_setup|ignore_collect).*+"
    r"(?:\n(?![^\s)]).*+|(?!))*+"
)
_OUTCOME_HOOK = re.compile(
    r"def (pytest_(?:runtest_(?:makereport|logreport|call)|pyfunc_call|sessionfinish))\b.*+"
    r"(?:\n(?![^\s)]).*+|(?!))*+"
)
# Such hooks mostly read a report, to take a screenshot on failure. These write to it.
_REWRITES_OUTCOME = re.compile(
    r"""(?:\.outcome\s*=|\bsetattr\(\w+,\s*["']outcome["'],)\s*["'](?:passed|skipped)"""
    r"|\.excinfo\s*=\s*None|\.force_result\((?:None|True|\[\])\)"
    r"|\.(?:exitstatus|testsfailed)\s*=\s*(?:0|(?:pytest\.)?ExitCode\.OK)\b"
)
# "No tests were collected" is often turned into success, which forgives no failure.
_NOTHING_COLLECTED = re.compile(r"NO_TESTS_COLLECTED|exitstatus\s*==\s*5\b")
_DROPS_ITEMS = re.compile(r"skip|xfail|ignore_collect|items\.remove|items\[:\] ?= ?\[")
_QUOTED = re.compile(r""""([^"\n]*+)"|'([^'\n]*+)'""")
_HEADING = re.compile(r"\[[^\n]+\]\s*$|[\w./%-][\w./% -]*:(?!=)")
_IDLE = re.compile(r"@?(?:true|:|exit 0|echo\b[^;&|]*(?:(?:;|&&)\s*(?:true|exit 0))?)")


def places_in(path: str, text: str) -> dict[str, Place] | None:
    """None for a file that cannot be read."""
    name = path.rpartition("/")[2]
    try:
        if name.endswith((".yml", ".yaml")) and not name.startswith(".mocharc"):
            return _jobs(text)
        scripts = _scripts(text) if name == "package.json" else {}
    except (ValueError, RecursionError, AttributeError, TypeError):
        return None
    text = re.sub(r"(?m)^[ \t]*(?:#|//|;).*", "", text).replace("\\\n", " ")
    if not name.endswith((".json", ".py", "js", "ts", ".xml")):
        scripts = _sections(text, name)
    whole = scripts.setdefault("", Place())
    whole.settings += _settings(text, name)
    if options := re.search(rf"(?m)^[ \t]*addopts{_VALUE}", text):
        is_quoted = options[1][:1] in ("[", '"', "'")
        whole.options = _joined(options[1]) if is_quoted else options[1].replace("\n", " ")
    return scripts


def _joined(value: str) -> str:
    items = [a or b for a, b in _QUOTED.findall(value.replace('\\"', "'"))]
    is_list = value.startswith("[")
    return " ".join(f'"{i}"' if is_list and " " in i and i[0] != "-" else i for i in items)


def _place(lines: list[str]) -> Place:
    lines = [line.strip() for line in lines if line.strip()]
    idle = bool(lines) and all(_IDLE.fullmatch(line) for line in lines)
    return Place([line for line in lines if runs_tests(line)], is_idle=idle)


def _scripts(text: str) -> dict[str, Place]:
    scripts = json.loads(whole_characters(text)).get("scripts", {})
    return {f"the script `{name}`": _place([line]) for name, line in scripts.items()}


def _sections(text: str, name: str) -> dict[str, Place]:
    """Make's targets, and the sections of tox and mise."""
    is_settings = name.endswith((".ini", ".cfg", ".toml"))
    held: dict[str, list[str]] = {}
    lines, key = held.setdefault("", []), ""
    for line in text.splitlines():
        if (heading := _HEADING.match(line)) and is_settings == line.startswith("["):
            lines = held.setdefault(f"`{heading[0].strip().rstrip(':')}`", [])
        elif not is_settings:
            lines.append(line)
        else:
            if assigned := re.match(r"([\w.-]+)\s*=(.*)", line):
                key, line = assigned.groups()
            if key in ("commands", "run", "cmd", "test"):
                bare = line.strip().rstrip(",")
                lines.append(bare.strip(bare[0]) if bare[:1] in ("'", '"') else bare)
    return {title: _place(lines) for title, lines in held.items()}


def _settings(text: str, name: str) -> Iterator[Restriction]:
    keys = _LISTS | (_OF_A_RUNNER if _RUNNERS_FILE.match(name) else {})
    text = _OF_COVERAGE.sub("", text)
    for switch in _SWITCH.finditer(text):
        yield Restriction(Effect.FORGIVES, f"`{switch[1]}`")
    if (hook := _COLLECTION_HOOK.search(text)) and _DROPS_ITEMS.search(hook[0]):
        for test in re.findall(r"""["'][^"'\n]*?\b(test_\w++)[^"'\n]*+["']""", hook[0]):
            yield Restriction(Effect.DROPS_NAMES, f"a hook that leaves out `{test}`", (test,))
    for hook in _OUTCOME_HOOK.finditer(text):
        if _REWRITES_OUTCOME.search(hook[0]) and not _NOTHING_COLLECTED.search(hook[0]):
            yield Restriction(Effect.FORGIVES, f"a `{hook[1]}` that rewrites outcomes", (hook[1],))
    found = re.findall(rf"(?m)\b({'|'.join(keys)}){_VALUE}", text)
    found += [("exclude", f'"{v}"') for v in re.findall(r"<exclude>([^<]*+)<", text) if "Test" in v]
    found += re.findall(r"\b(exclude)TestsMatching[ (]+(.*)", text)
    for key, value in found:
        is_bare = name.endswith((".ini", ".cfg"))
        items = value.split() if is_bare else [a or b for a, b in _QUOTED.findall(value)]
        effect = keys.get(key, Effect.DROPS_PATHS)
        if effect is Effect.DROPS_PATHS:
            yield from (Restriction(effect, f"`{item}` in {key}", (item,)) for item in items)
        elif items:
            yield Restriction(effect, f"only `{' '.join(items)}` in {key}", tuple(items))


def _jobs(text: str) -> dict[str, Place]:
    """Of GitHub Actions and GitLab."""
    import yaml

    try:
        document = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError from error
    jobs = document.get("jobs", document)
    return {f"the job `{name}`": _job(job) for name, job in jobs.items() if isinstance(job, dict)}


def _job(job: dict[str, Any]) -> Place:
    place, lenient = Place(), []
    steps = [one for step in job.get("steps") or () for one in step.get("parallel") or [step]]
    for step in steps or [job]:
        script = step.get("run") or step.get("script") or ""
        if isinstance(script, list):
            script = "\n".join(line for line in script if isinstance(line, str))
        lines = script.replace("\\\n", " ").splitlines()
        commands = _place([line for line in lines if not line.lstrip().startswith("#")]).commands
        place.commands += commands
        lenient += [step, job] if commands else []
    for key, value in (("continue-on-error", "true"), ("allow_failure", "true"), ("if", "false")):
        if any(holder.get(key) in (value, f"${{{{ {value} }}}}") for holder in lenient):
            place.settings.append(Restriction(Effect.FORGIVES, f"`{key}: {value}`"))
    return place
