"""One rehearsal of an installed app: its build, its boot and its probes."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from fidelity.model import limits
from fidelity.model.counting import counted
from fidelity.model.readiness.audit import Stack
from fidelity.model.readiness.rehearsal import Failure, Kind, Production, Rehearsal, Stage
from fidelity.readiness.app import App
from fidelity.readiness.contracts import Refusal
from fidelity.readiness.packing.python_start import is_installed
from fidelity.readiness.python.entry import target
from fidelity.readiness.recipe.commands import build_command, run_tool, watching_script
from fidelity.readiness.recipe.scripts import scripts
from fidelity.readiness.rehearsing.booting import boot, choose_port
from fidelity.readiness.rehearsing.building import Builder
from fidelity.readiness.rehearsing.django_modes import debug_paths, has_own_settings
from fidelity.readiness.rehearsing.failures import StageFailedError, failure
from fidelity.readiness.rehearsing.plan import Visit
from fidelity.readiness.rehearsing.production import Command, production_commands
from fidelity.readiness.rehearsing.python import Python
from fidelity.readiness.rehearsing.site import serving_command
from fidelity.readiness.rehearsing.starting import (
    Start,
    node_start,
    paths_to_probe,
    python_start,
    site_of,
)
from fidelity.readiness.rehearsing.toolchain import Toolchain
from fidelity.readiness.rehearsing.variables import Variables, as_file


class Performance:
    def __init__(self, app: App, tools: Toolchain, variables: Variables) -> None:
        self._app, self._tools, self._variables = app, tools, variables
        self._shell, self._folder = tools.shell, tools.copy / app.folder
        self._settings = tools.settings(app) | import_path(app, tools.copy)
        self._port = choose_port(tools.shell)
        self._passed = [Stage.INSTALL]
        self._failed_build: Failure | None = None
        self._commands: dict[Stage, str] = {}
        self._notes = [*tools.notes, *variables.notes]

    def give(self, builder: Builder, also: Iterable[str]) -> Rehearsal:
        """Raises CannotRunError."""
        app, variables = self._app, self._variables
        paths = paths_to_probe(app, also)
        if rest := paths[limits.PROBED_PATHS :]:
            self._notes.append(f"{counted(len(rest), 'more route')} went without a probe.")
        paths = paths[: limits.PROBED_PATHS]
        try:
            self._build(builder)
            start = self._start()
        except StageFailedError as error:
            return self._result(Visit(failure=error.failure))
        self._tools.say(f"Probing {app.title}: {counted(len(paths), 'path')}")
        visit = self._boot(start, variables.values, paths, browses=True)
        bare = None
        if visit.probes and variables.new and not site_of(app):
            unset = variables.without(variables.new)
            bare = self._result(self._boot(start, unset, paths, browses=False))
        is_stuck = visit.failure and visit.failure.kind in (Kind.NEEDS_SERVICE, Kind.TIMEOUT)
        production = self._in_production(paths) if visit.probes or not is_stuck else ()
        return replace(self._result(visit), without_new_keys=bare, production=production)

    def _in_production(self, paths: list[str]) -> tuple[Production, ...]:
        """Without the keys that fixes add to the example file, which no host has been given."""
        app, tools = self._app, self._tools
        if not isinstance(tools, Python):
            return ()
        values = self._variables.without(self._variables.new)
        found: list[Production] = []
        visits: dict[str, Visit] = {}
        for command in production_commands(app, tools.copy, {*values, "PORT"}):
            if isinstance(command, str):
                self._notes.append(command)
                continue
            name = app.inside(command.file)
            if not self._shell.is_isolated:
                self._notes.append(f"With the network open, the command in {name} was not run.")
                continue
            if (key := _essence(command)) not in visits:
                tools.say(f"Probing {app.title} by the command in {name}")
                visits[key] = self._boot_in_production(tools, command, values, paths)
            result = replace(
                self._result(visits[key]), notes=(), commands={Stage.BOOT: command.line}
            )
            self._notes.append(f"By the command in {name}, {_outcome(result)}")
            found.append(
                Production(
                    file=name,
                    rehearsal=result,
                    has_own_settings=has_own_settings(app, command),
                    debug_paths=debug_paths(app),
                )
            )
        return tuple(found)

    def _boot_in_production(
        self, tools: Python, command: Command, values: dict[str, str], paths: list[str]
    ) -> Visit:
        app, server = self._app, command.server
        if not command.folder.is_dir():
            problem = "its working folder is not in the project"
            return Visit(failure=failure(Stage.BOOT, Kind.MISSING_FILE, problem))
        found = tools.settings(app)
        # A Dockerfile may install its server by itself.
        if server and not tools.has_module(server) and is_installed(app, server):
            try:
                found = tools.with_extras(app, [server])
            except StageFailedError as error:
                return Visit(failure=error.failure)
        lay_env_file(self._folder, values)
        settings = values | command.settings | {"PORT": str(self._port)} | found
        if command.setup:
            self._shell.offline(command.setup, command.folder, settings, limits.BOOT_SECONDS)
        # Only Django serves a page's files in one way in development, and another in production.
        browses = app.stack is Stack.DJANGO
        return boot(self._shell, command.line, command.folder, settings, paths, browses=browses)

    def _build(self, builder: Builder) -> None:
        """Where the app may run in spite of a failed build, the rehearsal goes on to see."""
        app, line = self._app, build_command(self._app)
        if line and ("build" in scripts(app) or not watching_script(app)):
            self._commands[Stage.BUILD] = line
            self._tools.say(f"Building {app.title}: {line}")
            values = self._variables.without(["NODE_ENV"])
            lay_env_file(self._folder, values)
            try:
                self._notes += builder.build(line, self._folder, values | self._settings)
            except StageFailedError as error:
                self._failed_build = error.failure
                if app.stack is Stack.REACT and error.failure.kind == Kind.TYPE_ERROR:
                    builder.build(
                        run_tool(app, "vite build"), self._folder, values | self._settings
                    )
                elif app.stack is not Stack.EXPRESS:
                    raise
                return
        self._passed.append(Stage.BUILD)

    def _start(self) -> Start:
        app, tools = self._app, self._tools
        if site := site_of(app):
            own, values = tools.own / "site", self._variables.values
            shutil.rmtree(own, ignore_errors=True)
            line, notes = serving_command(app, site, tools.copy, own, self._port, values)
            self._notes += notes
            self._commands[Stage.BOOT] = f"serving {app.inside(site.folder)}"
            return Start(line, app.folder)
        try:
            start = python_start(app, self._port) if isinstance(tools, Python) else node_start(app)
        except Refusal as refusal:
            problem = ": ".join(filter(None, (refusal.problem, ", ".join(refusal.candidates))))
            raise StageFailedError(failure(Stage.BOOT, Kind.NO_START, problem)) from refusal
        self._commands[Stage.BOOT] = start.line.replace(str(self._port), "$PORT")
        if (
            isinstance(tools, Python)
            and "uvicorn" in start.line
            and not tools.has_module("uvicorn")
        ):
            self._settings |= tools.with_extras(app, ["uvicorn"])
            self._notes.append("It declares no server, so uvicorn was installed for it.")
        return start

    def _boot(
        self, start: Start, values: dict[str, str], paths: list[str], *, browses: bool
    ) -> Visit:
        if self._app.stack is Stack.NEXT:
            values = {name: value for name, value in values.items() if name != "NODE_ENV"}
        port = {"PORT": str(self._port)}
        # pydantic-settings refuses a key in the file that it has no field for.
        lay_env_file(self._folder, values | port if "PORT" in values else values)
        folder, settings = self._tools.copy / start.folder, values | port | self._settings
        if start.setup and self._shell.is_isolated:
            self._shell.offline(start.setup, folder, settings, limits.BOOT_SECONDS)
        return boot(self._shell, start.line, folder, settings, paths, browses=browses)

    def _result(self, visit: Visit) -> Rehearsal:
        passed = self._passed + [Stage.BOOT] * bool(visit.probes)
        return Rehearsal(
            app=self._app.name,
            failure=self._failed_build or visit.failure,
            probes=visit.probes,
            host=visit.host,
            notes=(*self._notes, *visit.notes),
            passed=(*passed, *[Stage.PROBE] * (not visit.failure)),
            commands=self._commands,
        )


def _essence(command: Command) -> str:
    """Equal for two commands that would do the same."""
    settings = {k: v for k, v in command.settings.items() if k != "PYTHONUNBUFFERED"}
    steps = filter(None, (command.setup, command.line))
    return repr((" && ".join(steps), command.folder, settings))


def _outcome(result: Rehearsal) -> str:
    if result.failure:
        return f"it failed to {result.failure.stage}: {result.failure.problem}"
    return f"it started, and passed {counted(len(result.probes), 'probe')}."


def import_path(app: App, copy: Path) -> dict[str, str]:
    aim = target(app) if app.language == "python" else None
    return {"PYTHONPATH": str(copy / aim.folder)} if aim else {}


def lay_env_file(folder: Path, values: dict[str, str]) -> None:
    """As if the example had been copied. A folder of that name is a virtual environment."""
    file = folder / ".env"
    if not file.is_dir():
        file.unlink(missing_ok=True)
        file.write_bytes(as_file(values))
