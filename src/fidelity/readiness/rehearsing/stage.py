"""A scratch copy in which a project's apps are run, before and after each change."""

import os
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from fidelity.model.errors import CannotRunError
from fidelity.model.readiness.rehearsal import Failure, Kind, Rehearsal, TestRun
from fidelity.model.readiness.rehearsal import Stage as Step
from fidelity.readiness.app import App
from fidelity.readiness.contracts import Refusal
from fidelity.readiness.recipe.commands import suite_command
from fidelity.readiness.recipe.install import install_command
from fidelity.readiness.recipe.managers import Packaging, packaging
from fidelity.readiness.rehearsing.building import Builder
from fidelity.readiness.rehearsing.failures import StageFailedError
from fidelity.readiness.rehearsing.inputs import has_new_needs, install_inputs
from fidelity.readiness.rehearsing.mirror import Mirror
from fidelity.readiness.rehearsing.node import Node
from fidelity.readiness.rehearsing.performance import Performance, import_path, lay_env_file
from fidelity.readiness.rehearsing.python import Python
from fidelity.readiness.rehearsing.scrubbing import Scrubber
from fidelity.readiness.rehearsing.shell import Shell
from fidelity.readiness.rehearsing.testing import run_suite
from fidelity.readiness.rehearsing.toolchain import Toolchain
from fidelity.readiness.rehearsing.variables import Variables, is_private, variables_of

_OPEN_NETWORK = "This system gives no network namespace, so the app could reach the network."


class Stage:
    """A context manager. The project itself is only read. Each method raises CannotRunError."""

    def __init__(self, root: Path, say: Callable[[str], None] = lambda _: None) -> None:
        self._root, self._say = Path(os.path.realpath(root)), say
        self._tools: dict[Packaging, Toolchain] = {}
        self._installed: dict[Packaging, tuple[object, Failure | None]] = {}
        self._hopeless: dict[object, Failure] = {}
        self._locked: dict[object, dict[str, bytes]] = {}

    def __enter__(self) -> Self:
        self._folder = tempfile.TemporaryDirectory(prefix="fidelity-", ignore_cleanup_errors=True)
        self._scratch = Path(os.path.realpath(self._folder.name))
        self._mirror = Mirror(self._root, self._scratch / "app")
        self._shell = Shell(self._root, self._scratch)
        self._builder = Builder(self._shell)
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def relock(self, app: App) -> dict[str, bytes]:
        """The lockfiles that the app's changed manifests alter, by their paths in the project."""
        if not has_new_needs(app):
            return {}
        tools = self._toolchain(app)
        inputs = install_inputs(app)
        if inputs not in self._locked:
            self._say(f"Updating the lockfile of {app.title}")
            self._sync(app)
            self._installed.pop(tools.packaging, None)  # Some managers install as they lock.
            try:
                self._locked[inputs] = tools.relock(app)
            except StageFailedError as error:
                told = self._scrubber(app).failure(error.failure)
                raise CannotRunError(told.problem, told.remedy) from error
        return self._locked[inputs]

    def rehearse(self, app: App, also: Iterable[str] = ()) -> Rehearsal:
        """`also` are paths to probe, whether or not the app's code still shows them."""
        try:
            tools, stale = self._install(app)
        except StageFailedError as error:
            result = Rehearsal(app=app.name, failure=error.failure)
        else:
            result = Performance(app, tools, self._variables(app)).give(self._builder, also)
            if stale:
                is_worse = result.failure and result.failure.stage is not Step.PROBE
                first = result.failure if is_worse else stale
                result = replace(result, failure=first, passed=result.passed[1:])
        result = replace(
            result,
            is_isolated=self._shell.is_isolated,
            commands={Step.INSTALL: install_command(app), **result.commands},
            notes=result.notes if self._shell.is_isolated else (_OPEN_NETWORK, *result.notes),
        )
        return self._scrubber(app).rehearsal(result)

    def run_tests(self, app: App) -> TestRun:
        self._toolchain(app)
        line = suite_command(app)
        if line is None:
            return TestRun(summary="it has no tests")
        try:
            tools, _ = self._install(app)
            settings = tools.settings(app)
            if isinstance(tools, Python):
                wanted = tools.packages_for_tests(app)
                wanted += ["pytest"] * ("pytest" in line and not tools.has_module("pytest"))
                settings = tools.with_extras(app, wanted) if wanted else settings
        except StageFailedError as error:
            run = TestRun(summary=f"they were not run: {error.failure.problem}")
        else:
            self._say(f"Testing {app.title}: {line}")
            folder, copy = self._mirror.root / app.folder, self._mirror.root
            values = self._variables(app).without(["NODE_ENV"])
            lay_env_file(folder, values)
            run = run_suite(
                app, line, self._shell, folder, values | settings | import_path(app, copy)
            )
        return self._scrubber(app).tests(run)

    def forget_failures(self) -> None:
        """An install that failed is tried again when it is next needed."""
        self._hopeless.clear()

    def _toolchain(self, app: App) -> Toolchain:
        try:
            own = packaging(app)
        except Refusal as refusal:
            remedy = (
                f"Remove a lockfile, or set `{refusal.question}` under [readiness.answers] "
                f"to one of: {', '.join(refusal.candidates)}."
            )
            raise CannotRunError(refusal.problem, remedy) from refusal
        if own not in self._tools:
            kind = Python if app.language == "python" else Node
            self._tools[own] = kind(self._shell, self._mirror.root, own, self._say)
        return self._tools[own]

    def _sync(self, app: App) -> None:
        is_open = not self._shell.is_isolated
        changes = app.workspace.changes
        # What a fix has just renamed from .env stays withheld.
        private = [path for path in changes if is_private(path.removesuffix(".defaults"))]
        self._mirror.sync(
            {path: raw for path, raw in changes.items() if not (is_open and path in private)},
            lambda path: is_open and is_private(path),
        )

    def _install(self, app: App) -> tuple[Toolchain, Failure | None]:
        """Raises StageFailedError."""
        tools, inputs = self._toolchain(app), install_inputs(app)
        own = tools.packaging
        if inputs in self._hopeless:
            raise StageFailedError(self._hopeless[inputs])
        self._sync(app)
        if own not in self._installed or self._installed[own][0] != inputs:
            self._installed.pop(own, None)
            self._mirror.forget_install(str(tools.own))
            try:
                self._installed[own] = (inputs, tools.install(app))
            except StageFailedError as error:
                if error.failure.kind != Kind.NEEDS_NETWORK:
                    self._hopeless[inputs] = error.failure
                raise
            self._mirror.keep_install(str(tools.own))
        return tools, self._installed[own][1]

    def _variables(self, app: App) -> Variables:
        return variables_of(app, is_isolated=self._shell.is_isolated)

    def _scrubber(self, app: App) -> Scrubber:
        return Scrubber(self._scratch, self._variables(app).secrets)
