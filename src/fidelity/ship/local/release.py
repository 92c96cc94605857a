"""One deploy's files, or its image: their build, and the app that runs from them."""

import hashlib
import os
import shutil
from contextlib import ExitStack
from threading import Event

from fidelity.model import limits
from fidelity.model.errors import ShipError
from fidelity.readiness.rehearsing.shell import QUIET
from fidelity.ship.local.logs import Log
from fidelity.ship.local.sealing import Surroundings, unseal
from fidelity.ship.local.state import Attempt, Place
from fidelity.ship.provider import BIND, Runtime
from fidelity.ship.repository import run_git
from fidelity.ship.trial import engines, environment
from fidelity.ship.trial.waiting import await_answer, is_healthy
from fidelity.system.ports import LOOPBACK, free_port
from fidelity.system.process import Process, run


class LocalRelease:
    """Each method may raise FidelityError."""

    def __init__(self, place: Place, attempt: Attempt) -> None:
        self.attempt, self._place, self._blueprint = attempt, place, attempt.blueprint
        self._given = given = unseal(attempt.sealed, Surroundings)
        secrets = environment.secrets_among(given.variables)
        self.log = Log(place, attempt.id, secrets | environment.secrets_among(given.for_the_build))
        self._folder = place.releases / attempt.release
        self._files = self._folder / "files"
        self._is_an_image = attempt.blueprint.runtime is Runtime.DOCKER
        # Two homes on one machine share an engine.
        own = f"fidelity-local-{hashlib.sha256(os.fsencode(place.folder)).hexdigest()[:12]}"
        self._image, self._container = f"{own}:{attempt.release}", f"{own}-{attempt.id}"

    def build(self) -> None:
        if (self._folder / "built").exists():
            self.log.tell(f"Using the build of {self.attempt.release}")
            return
        self._check_out()
        if self._is_an_image:
            command = engines.build_command(self.attempt.program, self._blueprint, self._image)
            folder, settings = self._files, self._given.for_the_build
        else:
            command = ["/bin/sh", "-c", self._blueprint.build]
            folder = self._files / self._blueprint.folder
            settings = self._environment(self._given.for_the_build)
        self.log.tell(f"Building: {self._blueprint.build or self._blueprint.dockerfile}")
        seconds = limits.INSTALL_SECONDS + limits.BUILD_SECONDS
        if (status := run(command, folder, settings, seconds, self.log.write).status) != 0:
            how = f"exited with {status}" if status else f"took over {seconds} s"
            raise ShipError("build", f"the build {how}")
        (self._folder / "built").touch()

    def start(self, running: ExitStack, ending: Event) -> tuple[Process, int]:
        """With its port, once it is healthy. Closing `running` stops it; `ending`, the wait."""
        port, path = free_port(), self._blueprint.health_path
        if self._is_an_image:
            given = engines.passed_on(self._blueprint, self._given.variables)
            ports = (port, given["PORT"])
            program = self.attempt.program
            command = engines.run_command(program, self._image, self._container, ports, given)
            folder, settings = self._files, self._given.for_the_app | given
            self.remove_container()
            running.callback(self.remove_container)
        else:
            command = ["/bin/sh", "-c", environment.start_line(self._blueprint)]
            folder = self._files / self._blueprint.folder
            own = {"PORT": str(port), BIND: LOOPBACK}
            settings = self._environment(self._given.for_the_app) | own
        self.log.tell(f"Starting: {self._blueprint.start or self._blueprint.runtime}")
        app = running.enter_context(Process(command, folder, settings, self.log.write))
        answer = await_answer(app, port, path, lambda one: is_healthy(one) or ending.is_set())
        if (status := app.wait(0)) is not None:
            raise ShipError("start", f"the app exited with {status} before it was healthy")
        if not is_healthy(answer):
            how = f"answered {answer.status}" if answer.status else "got no answer on PORT"
            raise ShipError("start", f"{path} still {how} after {limits.BOOT_SECONDS} s")
        return app, port

    def remove_container(self) -> None:
        if self._is_an_image:
            engines.remove_container(self.attempt.program, self._container, self._given.for_the_app)

    def discard(self) -> None:
        if self._is_an_image:
            engines.remove_image(self.attempt.program, self._image, self._given.for_the_app)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _check_out(self) -> None:
        """Not `git archive`, which would leave out what is marked `export-ignore`."""
        self.log.tell(f"Checking out {self.attempt.commit}")
        shutil.rmtree(self._folder, ignore_errors=True)
        self._files.mkdir(parents=True)
        settings = {
            "GIT_DIR": str(self._place.repository),
            "GIT_WORK_TREE": str(self._files),
            "GIT_INDEX_FILE": str(self._folder / "index"),
        }
        run_git(self._files, "read-tree", "--reset", "-u", self.attempt.commit, settings=settings)

    def _environment(self, machine: dict[str, str]) -> dict[str, str]:
        path, shims = machine.get("PATH", os.defpath), self._folder / "shims"
        own = {
            "PATH": environment.path_for(self._blueprint, self.attempt.program, shims, path),
            "GIT_CEILING_DIRECTORIES": str(self._folder),
        }
        app = environment.of_the_app(self._blueprint, self._given.variables)
        return machine | QUIET | app | own
