"""A rehearsal by the blueprint's own lines. What is given the app's secrets has no network."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec.structs import replace

from fidelity.model import limits
from fidelity.model.counting import counted
from fidelity.model.readiness.rehearsal import Kind, Rehearsal, Stage
from fidelity.readiness.rehearsing.booting import boot, choose_port
from fidelity.readiness.rehearsing.building import Builder
from fidelity.readiness.rehearsing.failures import StageFailedError, failure, insist
from fidelity.readiness.rehearsing.plan import Visit
from fidelity.readiness.rehearsing.shell import Shell
from fidelity.ship.blueprint.lines import without_migrations
from fidelity.ship.provider import BIND, Blueprint
from fidelity.ship.trial import environment
from fidelity.system.ports import LOOPBACK
from fidelity.system.process import run

_OPEN = "This system gives no network namespace, so the app could reach what its variables name."
_NO_DATABASE = "Its migrations need a database, so it was started without them."
_NOT_MIGRATED = "With the network open, its migrations were not run."
_ONLINE = "Its build needs the network, so it was run again with that, and with no secret."
_LACKS = (Kind.NEEDS_SERVICE, Kind.NEEDS_NETWORK)
_REMEDIES: dict[str, str] = {
    Kind.MISSING_ENVIRONMENT: "Give the key a value in the file of variables that is shipped.",
    Kind.MISSING_FILE: "Commit the file, or correct the path: only what git holds is shipped.",
}


class NativeTrial:
    def __init__(
        self,
        export: Path,
        scratch: Path,
        blueprint: Blueprint,
        variables: Mapping[str, str],
        say: Callable[[str], None],
    ) -> None:
        """Raises CannotRunError."""
        self._blueprint, self._say, self._folder = blueprint, say, export / blueprint.folder
        # Nothing need be read-only: the export is a copy.
        self._shell = Shell(scratch, scratch)
        program, note = environment.runtime_here(blueprint)
        path = os.environ.get("PATH", os.defpath)
        own = {
            "PATH": environment.path_for(blueprint, program, scratch / "shims", path),
            "GIT_CEILING_DIRECTORIES": str(export.parent),
        }
        self._private = environment.of_the_app(blueprint, variables) | own
        self._public = blueprint.settings | environment.public_among(variables) | own
        self._notes = [note] * bool(note) + [_OPEN] * (not self._shell.is_isolated)
        self._passed: list[Stage] = []
        self._commands: dict[Stage, str] = {}

    def give(self, paths: list[str]) -> Rehearsal:
        try:
            self._build()
            visit = self._visit(paths)
        except StageFailedError as error:
            visit = Visit(failure=error.failure)
        failed = visit.failure
        if failed and failed.kind in _REMEDIES:
            failed = replace(failed, remedy=_REMEDIES[failed.kind])
        return Rehearsal(
            app=self._blueprint.app,
            failure=failed,
            probes=visit.probes,
            is_isolated=self._shell.is_isolated,
            notes=(*self._notes, *visit.notes),
            passed=(
                *self._passed,
                *[Stage.BOOT] * bool(visit.probes),
                *[Stage.PROBE] * (not failed),
            ),
            host=visit.host,
            commands=self._commands,
        )

    def _build(self) -> None:
        """A build script may migrate a database, which must not happen before a yes."""
        whole = self._blueprint
        install = whole.install or whole.build
        rest = whole.build.removeprefix(install).removeprefix(" && ")
        if install:
            self._say(f"Installing {whole.name}")
            self._online(Stage.INSTALL, install)
        self._passed.append(Stage.INSTALL)
        if rest:
            self._say(f"Building {whole.name}")
            self._commands[Stage.BUILD] = rest
            settings = self._private | {"npm_config_offline": "true"}
            try:
                self._notes += Builder(self._shell).build(rest, self._folder, settings)
            except StageFailedError as error:
                if error.failure.kind != Kind.NEEDS_NETWORK:
                    raise _in_short(error, rest, "the build") from error
                self._notes.append(_ONLINE)
                self._online(Stage.BUILD, rest)
        self._passed.append(Stage.BUILD)

    def _online(self, stage: Stage, line: str) -> None:
        self._commands[stage] = line
        machine = environment.of_this_machine(for_a_build=True)
        settings = machine | self._shell.environment(self._public)
        finished = run(["/bin/sh", "-c", line], self._folder, settings, limits.INSTALL_SECONDS)
        try:
            insist(stage, line, finished)
        except StageFailedError as error:
            raise _in_short(error, line, f"the {stage}") from error

    def _visit(self, paths: list[str]) -> Visit:
        self._say(f"Probing {self._blueprint.name}: {counted(len(paths), 'path')}")
        line = environment.start_line(self._blueprint)
        bare = without_migrations(line)
        if bare != line and not self._shell.is_isolated:
            self._notes.append(_NOT_MIGRATED)
            line = bare
        visit = self._boot(line, paths)
        if bare != line and not visit.probes and visit.failure and visit.failure.kind in _LACKS:
            self._notes.append(_NO_DATABASE)
            visit = self._boot(bare, paths)
        elsewhere = next((one for one in visit.notes if one.startswith("It ignores PORT")), "")
        if elsewhere and not visit.failure:
            problem = f"the app {elsewhere.removeprefix('It ').rstrip('.')}"
            return replace(visit, failure=failure(Stage.BOOT, Kind.PORT, problem))
        return visit

    def _boot(self, line: str, paths: list[str]) -> Visit:
        publish = self._blueprint.publish
        self._commands[Stage.BOOT] = f"serving {publish}" if publish else line
        settings = self._private | {"PORT": str(choose_port(self._shell)), BIND: LOOPBACK}
        return boot(self._shell, line, self._folder, settings, paths, browses=True)


def _in_short(error: StageFailedError, line: str, name: str) -> StageFailedError:
    """The line is in `commands`, and would crowd the cause out of the sentence."""
    problem = error.failure.problem.replace(f"`{line}`", name)
    return StageFailedError(replace(error.failure, problem=problem))
