"""Builds an app's image, runs it on the loopback, probes it, and removes both."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from http import HTTPStatus
from pathlib import Path

from msgspec.structs import replace

from fidelity.evidence.causes import last_words, plain
from fidelity.evidence.collectors.browser import chromium_program
from fidelity.model import limits
from fidelity.model.counting import counted
from fidelity.model.errors import CannotRunError
from fidelity.model.readiness.rehearsal import Failure, Kind, Rehearsal, Stage
from fidelity.readiness.rehearsing.browsing import browse
from fidelity.readiness.rehearsing.failures import classify, failure
from fidelity.readiness.rehearsing.plan import Visit
from fidelity.readiness.rehearsing.probing import probe
from fidelity.readiness.rehearsing.visitor import worst_of
from fidelity.ship.provider import Blueprint
from fidelity.ship.trial import engines
from fidelity.ship.trial.waiting import await_answer
from fidelity.system.ports import LOOPBACK, free_port
from fidelity.system.process import Finished, Process, run

_NO_ENGINE = re.compile(
    r"Cannot connect to (?:the Docker daemon|Podman)|failed to connect to the docker API"
    r"|no space left on device"
)
_ENGINE_FAILED = 125
_OF_THE_IMAGE = (
    (
        Kind.BASE_IMAGE,
        r"failed to resolve source metadata|pull access denied|no match for platform"
        r"|manifest (?:for .* not found|unknown)|creating build container"
        r"|short-name .* did not resolve",
    ),
    (
        Kind.MISSING_FILE,
        r"(?:COPY|ADD) failed|failed to (?:compute cache key|calculate checksum)"
        r"|checking on sources under|failed to read dockerfile|unable to prepare context",
    ),
)
# How BuildKit, Docker's older builder and Podman each name the step that failed.
_FAILED_STEP = re.compile(
    r"""process "(.*)" did not complete|The command '(.*)' returned|building at STEP "(.*)":"""
)
_INSTALLS = re.compile(
    r"\b(?:npm (?:ci|i)|(?:npm|pnpm|yarn|bun|pip3?|poetry|pipenv|apt-get) install"
    r"|uv sync|apk add)\b"
)
_OPEN = "The container could reach the network, and so whatever its variables name."


def try_container(
    program: str,
    export: Path,
    blueprint: Blueprint,
    variables: Mapping[str, str],
    paths: list[str],
    say: Callable[[str], None],
) -> Rehearsal:
    """Raises CannotRunError."""
    name, port = f"fidelity-trial-{os.urandom(6).hex()}", free_port()
    client, given = engines.client_environment(), engines.passed_on(blueprint, variables)
    build = engines.build_command(program, blueprint, name)
    start = engines.run_command(program, name, name, (port, given["PORT"]), given)
    commands = {Stage.BUILD: shlex.join(build)}
    with ExitStack() as made:
        say(f"Building the image of {blueprint.name} with {program}")
        made.callback(engines.remove_image, program, name, client)
        built = run(build, export, client, limits.INSTALL_SECONDS + limits.BUILD_SECONDS)
        if built.status != 0:
            return Rehearsal(app=blueprint.app, failure=build_failure(built), commands=commands)
        say(f"Probing the container of {blueprint.name}: {counted(len(paths), 'path')}")
        made.callback(engines.remove_container, program, name, client)
        container = made.enter_context(Process(start, export, client | given))
        visit = _visit(container, port, given["PORT"], paths)
    passed = [Stage.BOOT] * bool(visit.probes) + [Stage.PROBE] * (not visit.failure)
    return Rehearsal(
        app=blueprint.app,
        failure=visit.failure,
        probes=visit.probes,
        notes=(_OPEN, *_unset_arguments(export / blueprint.dockerfile, variables), *visit.notes),
        passed=(Stage.INSTALL, Stage.BUILD, *passed),
        host=visit.host,
        commands=commands | {Stage.BOOT: shlex.join(start)},
    )


def build_failure(built: Finished) -> Failure:
    """Raises CannotRunError, if the fault is the engine's."""
    text, what = plain(built.output), "the image could not be built"
    if built.status is None:
        return failure(Stage.BUILD, Kind.TIMEOUT, f"{what} in time", text)
    if said := _NO_ENGINE.search(text):
        raise CannotRunError(f"{what}: {said[0]}", "See to the engine, and run it again.")
    for kind, pattern in _OF_THE_IMAGE:
        if telling := next(filter(re.compile(pattern).search, reversed(text.splitlines())), None):
            return failure(Stage.BUILD, kind, f"{what}: {telling.strip()}", text)
    step = "".join(next(reversed(_FAILED_STEP.findall(text)), ()))
    # BuildKit puts the step's number and the time before each line.
    output = re.sub(r"(?m)^(?:#\d+ )?\d+\.\d+ ", "", text)
    built_as = classify(Stage.BUILD, what, output)
    if not _INSTALLS.search(step):
        return built_as
    # One step may both install and build.
    installed_as = classify(Stage.INSTALL, what, output, Kind.BUILD_SCRIPT)
    if installed_as.kind != Kind.BUILD_SCRIPT:
        return installed_as
    is_only_an_install = built_as.kind == Kind.BUILD_SCRIPT and not re.search(r"\bbuild\b", step)
    return classify(Stage.INSTALL, what, output) if is_only_an_install else built_as


def _visit(container: Process, port: int, inner: str, paths: list[str]) -> Visit:
    if await_answer(container, port, paths[0], lambda one: bool(one.status)).status is None:
        return Visit(failure=_silence(container, inner))
    host = "localhost"
    if probe(f"http://{host}:{port}", paths[0], limits.PROBE_SECONDS).status in (
        None,
        HTTPStatus.BAD_REQUEST,
    ):
        host = LOOPBACK
    origin, pending, probes = f"http://{host}:{port}", list(paths), []
    for path in pending:
        probes.append(one := probe(origin, path, limits.PROBE_SECONDS))
        is_local = re.fullmatch(r"/(?!/)[^#]*", one.location)
        if is_local and one.location not in pending and len(pending) < limits.PROBED_PATHS:
            pending.append(one.location)
    probes, notes = browse(origin, probes, chromium_program())
    failed = worst_of(probes, container.output)
    if container.wait(0) is not None:
        what = "the container answered, and then stopped"
        failed = classify(Stage.PROBE, what, container.output, Kind.CRASH)
    return Visit(failure=failed, probes=tuple(probes), notes=tuple(notes), host=host)


def _silence(container: Process, port: str) -> Failure:
    status = container.wait(0)
    if status == _ENGINE_FAILED:
        problem = f"the container could not be started: {last_words(container.output)}"
        raise CannotRunError(problem, "See to the engine, and run it again.")
    if status:
        what = f"the container exited with {status} before it answered"
        return classify(Stage.BOOT, what, container.output)
    what = f"the container did not answer on port {port}"
    found = classify(Stage.BOOT, what, container.output, Kind.PORT)
    remedy = "Listen on 0.0.0.0, on the port that PORT gives."
    return replace(found, remedy=remedy) if found.kind == Kind.PORT else found


def _unset_arguments(dockerfile: Path, variables: Mapping[str, str]) -> list[str]:
    declared = re.findall(r"(?im)^\s*ARG\s+(\w+)", dockerfile.read_text(errors="replace"))
    named = ", ".join(sorted(variables.keys() & declared))
    return [f"No variable is given to a build, so it lacked the argument {named}."] * bool(named)
