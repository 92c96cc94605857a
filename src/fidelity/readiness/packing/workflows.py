"""Reads the GitHub Actions workflows of the repository that holds an app."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from fidelity.model.errors import GitError
from fidelity.readiness.app import App, home_of, is_under, per_app
from fidelity.readiness.packing.path_filters import selects
from fidelity.readiness.recipe.managers import workspace_root
from fidelity.readiness.source import Source, per_file
from fidelity.readiness.workspace import Workspace
from fidelity.system.git import git

if TYPE_CHECKING:
    from yaml import Node

FOLDER = ".github/workflows"
_WORKFLOW = r"\.github/workflows/[^/]+\.ya?ml"
_ON_A_CHANGE = {"push", "pull_request", "pull_request_target", "merge_group", "release"}
_WORKS = {
    "javascript": r"\b(?:npm|npx|pnpm|yarn|bun|bunx|node|turbo|nx)\s",
    "python": r"\b(?:pip3?|python[\d.]*|pytest|uv|poetry|pipenv|pdm|hatch|tox|nox|ruff)\b",
}
_BUILDS = (
    r"(?m)\b(?:make|just|task|docker|podman|flyctl|vercel|netlify)\b|\.sh\b"
    r"|^[.$]/|build-push|deploy|/workflows/.*(?:ci|test|build|check|release)"
)


class Job(NamedTuple):
    node: "Node"
    work: str
    """What its steps run and use, one to a line."""
    text: str


class Workflow(NamedTuple):
    source: Source
    problem: str = ""
    """Why it does nothing when the code changes."""
    jobs: tuple[Job, ...] = ()
    root: "Node | None" = None


class Repository(NamedTuple):
    prefix: str
    """The project's folder in it, with a slash; empty if the project is at its root."""
    workflows: list[Source]


def member(node: "Node | None", *keys: str) -> "Node | None":
    for key in keys:
        pairs = node.value if node and _is_a_mapping(node) else []
        node = next((value for name, value in pairs if name.value == key), None)
    return node


def _is_a_mapping(node: "Node") -> bool:
    """Not by its tag, which the file may give as it likes."""
    from yaml import MappingNode

    return isinstance(node, MappingNode)


def entries(node: "Node | None") -> "list[Node]":
    """The items of a list, the values of a mapping, or a scalar alone."""
    if node is None or isinstance(node.value, str):
        return [node] if node else []
    return [one[1] if isinstance(one, tuple) else one for one in node.value]


def scalar(node: "Node | None", *keys: str) -> str:
    found = member(node, *keys)
    return found.value if found and isinstance(found.value, str) else ""


@per_file
def read_workflow(source: Source) -> Workflow:
    import yaml

    try:
        root = yaml.compose(source.text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return Workflow(source, "is not valid YAML")
    jobs = tuple(job for node in entries(member(root, "jobs")) if (job := _job(source, node)).work)
    on = member(root, "on")
    is_map = on is not None and _is_a_mapping(on)
    events = {scalar(one) for one in ([k for k, _ in on.value] if on and is_map else entries(on))}
    if not jobs:
        return Workflow(source, "has no job with steps")
    if events.isdisjoint(_ON_A_CHANGE):
        return Workflow(source, "is not triggered by a push or a pull request", jobs, root)
    return Workflow(source, "", jobs, root)


def _job(source: Source, node: "Node") -> Job:
    steps = steps_in(node) if member(node, "runs-on") else []
    said = [
        scalar(step, key) for step in (node, *steps) if not _is_off(step) for key in ("run", "uses")
    ]
    lines = (line.strip() for text in said for line in text.splitlines())
    work = "\n".join(line for line in lines if line and not re.match(r"#|echo\b[^&;|]*$", line))
    text = source.text[node.start_mark.index : node.end_mark.index]
    return Job(node, "" if _is_off(node) else work, text)


def steps_in(job: "Node") -> "list[Node]":
    """Those in a `parallel` group too."""
    listed = entries(member(job, "steps"))
    return [one for step in listed for one in entries(member(step, "parallel")) or [step]]


def _is_off(node: "Node") -> bool:
    return scalar(node, "if").strip("${} \n").lower() == "false"


def repository_of(workspace: Workspace) -> Repository:
    if above := workspace.once_a_run(_above, lambda: _above(workspace)):
        return above
    listed = (path for path in workspace.listing.roles if path.startswith(FOLDER))
    sources = (workspace.source(path) for path in listed if re.fullmatch(_WORKFLOW, path))
    return Repository("", [source for source in sources if source])


def _above(workspace: Workspace) -> Repository | None:
    """GitHub reads only the root's workflows. Those lie outside the project, so git is asked."""
    if workspace.exists(".git"):
        return None
    folder, revision = workspace.repository, workspace.revision
    try:
        prefix = git(folder, "rev-parse", "--show-prefix").decode(errors="replace").rstrip("\n")
        if not prefix or not git(folder, "ls-tree", revision):
            return None
        listed = git(folder, "ls-tree", "-z", "--full-tree", "--name-only", revision, f"{FOLDER}/")
        up = "../" * prefix.count("/")
        sources = [
            Source(up + path, git(folder, "cat-file", "blob", f"{revision}:{path}"))
            for path in listed.decode(errors="replace").split("\0")
            if re.fullmatch(_WORKFLOW, path)
        ]
    except GitError:
        return None
    return Repository(prefix, sources)


@per_app
def workflows_of(app: App) -> list[Workflow]:
    """Each with only the jobs that install, test, build or ship this app."""
    found = map(read_workflow, repository_of(app.workspace).workflows)
    return [
        one._replace(jobs=tuple(_own_jobs(app, one)), problem=one.problem or _filtered(app, one))
        for one in found
    ]


def _filtered(app: App, workflow: Workflow) -> str:
    """A problem, if no change to the app's code passes the filters of any event."""
    prefix = repository_of(app.workspace).prefix
    events = [member(workflow.root, "on", name) for name in _ON_A_CHANGE]
    for event in filter(None, events):
        wanted = [scalar(one) for one in entries(member(event, "paths"))] or ["**"]
        ignored = [scalar(one) for one in entries(member(event, "paths-ignore"))]
        paths = (prefix + source.path for source in app.code)
        if any(selects(wanted, path) and not selects(ignored, path) for path in paths):
            return ""
    return "has path filters that leave out this app's code" if any(events) and app.code else ""


def _own_jobs(app: App, workflow: Workflow) -> Iterator[Job]:
    prefix = repository_of(app.workspace).prefix
    folder = (prefix + app.folder).strip("/")
    head = workflow.source.text
    for job in workflow.jobs:
        head = head.replace(job.text, "")
    homes = {home_of(one) for one in app.workspace.manifests} - {"", app.folder}
    others = [prefix + home for home in homes if not is_under(app.folder, home)]
    for job in workflow.jobs:
        is_native = re.search(_WORKS[app.language], job.work)
        if not (is_native or re.search(_BUILDS, job.work)):
            continue
        places = " ".join(re.findall(r"working-directory:.*", _defaults(job) or head))
        is_elsewhere = any(_mentions(places, other) for other in others)
        is_named = folder and _mentions(head + job.text, folder)
        # What runs at the root, such as `make` or a workspace's scripts, may well reach the app.
        is_general = not any(re.search(signs, job.work) for signs in _WORKS.values())
        reaches = not folder or is_general or (is_native and _is_run_from_the_root(app, prefix))
        if is_named or (reaches and not is_elsewhere and not _only_for(job, folder, others)):
            yield job


def _defaults(job: Job) -> str:
    folder = scalar(job.node, "defaults", "run", "working-directory")
    return folder and f"working-directory: {folder}"


def _only_for(job: Job, folder: str, others: list[str]) -> bool:
    return bool(folder) and any(_mentions(job.text, other) for other in others)


def _is_run_from_the_root(app: App, prefix: str) -> bool:
    if prefix:
        return False
    return not workspace_root(app) or _mentions(app.workspace.text("package.json"), app.folder)


def _mentions(text: str, folder: str) -> bool:
    plain = re.sub(r"(?m)^\s*(?:-\s*)?(?:#|name:).*", "", text)
    return bool(re.search(rf"(?<![\w-]){re.escape(folder)}(?![\w-])", plain))
