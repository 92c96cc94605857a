"""One deployable app of a project, in one workspace."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, wraps
from typing import Any, TypeVar

from fidelity.code.manifests import Manifest
from fidelity.code.roles import Role, is_test_path
from fidelity.model.readiness.audit import PYTHON_STACKS, Stack
from fidelity.readiness.contracts import Refusal
from fidelity.readiness.source import Source
from fidelity.readiness.workspace import Workspace

T = TypeVar("T")


class App:
    """Every path, here and in what rules return, is relative to the project's root."""

    def __init__(
        self,
        workspace: Workspace,
        folder: str,
        stacks: tuple[Stack, ...],
        answers: Mapping[str, str],
        foreign: tuple[str, ...] = (),
    ) -> None:
        self.workspace = workspace
        self.folder = folder
        """Empty for the root."""
        self.stacks = stacks
        """More than one where a server and the page that it serves share a manifest."""
        self.answers = answers
        self.foreign = foreign
        """Folders inside this one that hold other apps."""

    def within(self, workspace: Workspace) -> "App":
        return workspace.once(
            (App, self.folder),
            lambda: App(workspace, self.folder, self.stacks, self.answers, self.foreign),
        )

    @property
    def name(self) -> str:
        return self.folder or "."

    @property
    def title(self) -> str:
        """For a sentence, in which "." would read as a full stop."""
        return self.folder or "the app"

    @property
    def stack(self) -> Stack:
        """The one that is started."""
        return self.stacks[0]

    @property
    def language(self) -> str:
        return "python" if self.stack in PYTHON_STACKS else "javascript"

    def path(self, inside: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, inside))

    def inside(self, path: str) -> str:
        """The reverse of `path`."""
        return posixpath.relpath(f"/{path}", f"/{self.folder}")

    def source(self, inside: str) -> Source | None:
        return self.workspace.source(self.path(inside))

    def owns(self, path: str) -> bool:
        return is_under(path, self.folder) and not any(is_under(path, f) for f in self.foreign)

    @cached_property
    def files(self) -> list[str]:
        """Tests included; ignored and vendored files left out."""
        return [path for path in self.workspace.listing.roles if self.owns(path)]

    @cached_property
    def code(self) -> list[Source]:
        """Its files in its own language, but for tests."""
        listing = self.workspace.listing
        sources = (
            self.workspace.source(path)
            for path in self.files
            if listing.roles[path] in (Role.PARSED, Role.SCRIPT)
            if not is_test_path(self.inside(path)) and listing.text(path)
        )
        return [one for one in sources if one and one.language == self.language]

    @cached_property
    def manifests(self) -> list[Manifest]:
        return [
            one
            for one in self.workspace.manifests
            if one.language == self.language and home_of(one) == self.folder
        ]

    @cached_property
    def package_json(self) -> Mapping[str, Any]:
        return (
            self.manifests[0].document if self.language == "javascript" and self.manifests else {}
        )

    @cached_property
    def dependencies(self) -> frozenset[str]:
        """Of every kind. Python's are in lower case, with hyphens."""
        return frozenset(name for one in self.manifests for name in dependencies_of(one))

    def choose(self, question: str, candidates: Iterable[str], what: str) -> str:
        """The settings' answer, or else the only candidate. Raises Refusal.

        `what` is a noun phrase, such as "the file that starts the server".
        """
        known = list(dict.fromkeys(candidates))
        answer = self.answers.get(question)
        if answer is not None and (answer in known or not known):
            return answer
        if answer is not None:
            problem = f"the settings give {answer!r} as {what}, which is not among the candidates"
        elif len(known) == 1:
            return known[0]
        else:
            problem = f"cannot tell which is {what}" if known else f"cannot find {what}"
        raise Refusal(problem, question=question, candidates=known)


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def home_of(manifest: Manifest) -> str:
    """`requirements/base.txt` speaks for the folder above it."""
    above, name = posixpath.split(manifest.folder)
    return above if name == "requirements" and manifest.path.endswith(".txt") else manifest.folder


def dependencies_of(manifest: Manifest) -> list[str]:
    if manifest.language != "python":
        return list(manifest.dependencies)
    return [name.lower().replace("_", "-").replace(".", "-") for name in manifest.dependencies]


def per_app(work: Callable[[App], T]) -> Callable[[App], T]:
    """Done once for an app in one workspace."""

    @wraps(work)
    def remembering(app: App) -> T:
        return app.workspace.once((work, app.folder), lambda: work(app))

    return remembering
