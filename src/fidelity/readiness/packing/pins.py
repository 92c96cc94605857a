"""Every place that says which version of its runtime an app has, and how to change each."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from fidelity.code.manifests import table
from fidelity.code.roles import folders_above
from fidelity.model.location import Location
from fidelity.readiness.app import App, per_app
from fidelity.readiness.contracts import Edit, Refusal
from fidelity.readiness.json_edits import set_member
from fidelity.readiness.packing.dockerfile import Dockerfile, Image, Stage
from fidelity.readiness.packing.locating import dockerfile_of
from fidelity.readiness.packing.ranges import Line
from fidelity.readiness.packing.releases import NODE, PYTHON, Runtime, dotted
from fidelity.readiness.packing.workflows import (
    Job,
    entries,
    member,
    scalar,
    steps_in,
    workflows_of,
)
from fidelity.readiness.recipe.managers import document_at
from fidelity.readiness.source import Source

if TYPE_CHECKING:
    from yaml import Node

_ALONE = r"(?m)^[ \t]*([^#\s]+)"
# A file's name, where the version is in it, and whether it must be an exact one.
_FILES = {
    NODE: (
        (".nvmrc", _ALONE, False),
        (".node-version", _ALONE, False),
        (".tool-versions", r"(?m)^node(?:js)?[ \t]+(\S+)", True),
        ("mise.toml", r"""(?m)^node[ \t]*=[ \t]*["']([^"']+)""", False),
    ),
    PYTHON: (
        (".python-version", _ALONE, False),
        ("runtime.txt", r"python-(\S+)", True),
        (".tool-versions", r"(?m)^python[ \t]+(\S+)", True),
        ("mise.toml", r"""(?m)^python[ \t]*=[ \t]*["']([^"']+)""", False),
        ("Pipfile", r"""(?m)^python_version[ \t]*=[ \t]*["']([^"']+)""", False),
        ("Pipfile", r"""(?m)^python_full_version[ \t]*=[ \t]*["']([^"']+)""", True),
    ),
}
# No image of a current line is built on these.
_OLD_SYSTEM = r"-(?:jessie|stretch|buster|bullseye)|(?<=alpine)\d+\.\d+|(?<=-debian)1[01]\b"
_VERSION = r"\d+(?:\.\d+)*|(?<=[:=])[a-z]+"
# Those that are known to have a tag for every supported line.
_KEPT_UP = r"(?:^|/)(?:node|python)$|astral|distroless"


class Pin(NamedTuple):
    kind: str
    """`image`, `file` or `workflow`."""
    at: Location
    lines: tuple[Line, ...]
    """Several for a workflow's matrix."""
    move: Callable[[Line], list[Edit]]


def runtime_of(app: App) -> Runtime:
    return PYTHON if app.language == "python" else NODE


@per_app
def pins_of(app: App) -> list[Pin]:
    """Those that decide what ships come first. One that floats, such as `lts`, is no pin."""
    runtime = runtime_of(app)
    return [*_in_images(app, runtime), *_in_files(app, runtime), *_in_workflows(app, runtime)]


def _exact(runtime: Runtime, line: Line) -> str:
    release = runtime.release(line)
    return release.version if release else dotted(line)


def _replacing(
    source: Source, start: int, end: int, spell: Callable[[Line], str]
) -> Callable[[Line], list[Edit]]:
    """`start` and `end` count characters."""
    first, last = (len(source.text[:at].encode()) for at in (start, end))
    return lambda line: [Edit(source.path, first, last, spell(line))]


def _in_files(app: App, runtime: Runtime) -> Iterator[Pin]:
    folders = list(folders_above(app.path("package.json")))
    for name, pattern, is_exact in _FILES[runtime]:
        own = folders[:1] if name in ("Pipfile", "runtime.txt") else folders
        sources = (app.workspace.source(posixpath.join(folder, name)) for folder in own)
        source = next(filter(None, sources), None)
        found = re.search(pattern, source.text) if source else None
        if source and found and (line := runtime.line_in(found[1])):
            spell = partial(_exact, runtime) if is_exact else dotted
            move = _replacing(source, *found.span(1), spell)
            yield Pin("file", source.at(found.start(1)), (line,), move)
    for folder in folders if runtime is NODE else ():
        version = table(document_at(app, folder, "package.json"), "volta").get("node")
        source = app.workspace.source(posixpath.join(folder, "package.json"))
        if source and (line := runtime.line_in(str(version))):
            at = source.at(source.data.find(b'"volta"'))
            yield Pin("file", at, (line,), partial(_move_volta, source))
            return


def _move_volta(source: Source, line: Line) -> list[Edit]:
    return [set_member(source, ("volta", "node"), _exact(NODE, line))]


def line_of_image(runtime: Runtime, image: Image) -> Line | None:
    if image.name.rpartition("/")[2] == runtime.image:
        return runtime.line_in(image.tag)
    sign = r"nodejs-?(\d+)" if runtime is NODE else r"python(3\.\d+)"
    found = re.search(sign, f"{image.name}:{image.tag}")
    return runtime.line_in(found[1]) if found else None


def _in_images(app: App, runtime: Runtime) -> Iterator[Pin]:
    file = dockerfile_of(app)
    for stage in file.used() if file else ():
        if file and not stage.parent and (line := line_of_image(runtime, stage.image)):
            move = partial(_move_image, runtime, file, stage, line)
            yield Pin("image", file.at(stage.opening), (line,), move)


def _move_image(
    runtime: Runtime, file: Dockerfile, stage: Stage, old: Line, new: Line
) -> list[Edit]:
    def swap(found: re.Match[str]) -> str:
        return dotted(new) if runtime.line_in(found[0]) == old else found[0]

    if not re.search(_KEPT_UP, stage.image.name):
        problem = f"cannot tell which tag of {stage.image.name} has {runtime.name(new)}"
        raise Refusal(problem, remedy=f"Change it in {file.path}, or use the official image.")
    used = set(re.findall(r"\$\{?(\w+)", stage.opening.value))
    arguments = [one for one in file.arguments if one.value.partition("=")[0] in used]
    edits = []
    for step in (stage.opening, *arguments):
        text = re.sub(rf"@sha256:\w+|{_OLD_SYSTEM}", lambda f: "12" * f[0].isdigit(), step.raw)
        if re.match(r"(?i)ALPINE\w*=", step.value):
            text = step.raw.partition("=")[0] + '=""'
        text = re.sub(rf"(?<!debian)(?<![\d.])(?:{_VERSION})(?![\w/])", swap, text)
        edits.append(Edit(file.path, step.start, step.end, text))
    # Packages are copied between stages by a path that has the version in it.
    paths = re.finditer(rf"(?<=lib/python){re.escape(dotted(old))}\b".encode(), file.source.data)
    return edits + [Edit(file.path, *found.span(), dotted(new)) for found in paths]


def _in_workflows(app: App, runtime: Runtime) -> Iterator[Pin]:
    for workflow in workflows_of(app):
        source = workflow.source
        for job in workflow.jobs if not source.path.startswith("../") else ():
            for step in steps_in(job.node):
                given = member(step, "with", f"{runtime.image}-version")
                nodes = _values(job, workflow.root, given)
                lines = [runtime.line_in(scalar(node)) for node in nodes]
                if lines and all(lines):
                    known = tuple(filter(None, lines))
                    yield _at_scalar(source, nodes[known.index(max(known))], known)


def _at_scalar(source: Source, node: "Node", lines: tuple[Line, ...]) -> Pin:
    end = node.end_mark.index
    written = re.sub(r"^&\S+\s+", "", source.text[node.start_mark.index : end])
    move = _replacing(source, end - len(written), end, partial(_spelt_as, written))
    return Pin("workflow", Location(source.path, node.start_mark.line + 1), lines, move)


def _values(job: Job, root: "Node | None", given: "Node | None") -> "list[Node]":
    found = re.fullmatch(r"\$\{\{\s*(matrix|env)\.([\w-]+)\s*\}\}", scalar(given))
    if not found:
        return entries(given)
    if found[1] == "matrix":
        return entries(member(job.node, "strategy", "matrix", found[2]))
    return entries(member(job.node, "env", found[2]) or member(root, "env", found[2]))


def _spelt_as(written: str, line: Line) -> str:
    # Unquoted, YAML would read 3.20 as 3.2.
    quote = written[0] if written[0] in "\"'" else '"' * (len(line) > 1)
    return f"{quote}{dotted(line)}{'.x' * ('.x' in written)}{quote}"
