"""What installing takes, whatever the language."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from fidelity.model.errors import CannotRunError
from fidelity.model.readiness.rehearsal import Failure, Kind, Stage
from fidelity.readiness.app import App
from fidelity.readiness.recipe.install import install_command
from fidelity.readiness.recipe.managers import Packaging
from fidelity.readiness.rehearsing.failures import StageFailedError, insist
from fidelity.readiness.rehearsing.shell import Shell


class Toolchain(ABC):
    """One install in the scratch copy. Each method may raise CannotRunError."""

    def __init__(
        self, shell: Shell, copy: Path, packaging: Packaging, say: Callable[[str], None]
    ) -> None:
        self.shell, self.copy, self.packaging, self.say = shell, copy, packaging, say
        self.folder = copy / packaging.root
        self.own = shell.scratch / f"t{os.urandom(3).hex()}"
        """For what must not lie among the project's files."""
        self.own.mkdir()
        self.notes: list[str] = []

    @abstractmethod
    def settings(self, app: App) -> dict[str, str]:
        """The variables with which commands find what is installed."""

    @abstractmethod
    def relock(self, app: App) -> dict[str, bytes]:
        """Raises StageFailedError."""

    @abstractmethod
    def _fetch(self, app: App, *, is_frozen: bool) -> None:
        """Raises StageFailedError."""

    def install(self, app: App) -> Failure | None:
        """Gives the failure of a stale lockfile, in spite of which the packages are there.

        Raises StageFailedError.
        """
        self.notes = []
        self.say(f"Installing {app.title}: {install_command(app)}")
        try:
            self._fetch(app, is_frozen=bool(self.packaging.lockfile))
        except StageFailedError as error:
            if error.failure.kind != Kind.LOCKFILE:
                raise
            self._fetch(app, is_frozen=False)
            self.notes.append("The lockfile is out of date, so the rest ran without regard to it.")
            return error.failure
        return None

    def online(self, app: App, line: str, **more: str) -> str:
        """Its output. Raises StageFailedError."""
        finished = self.shell.online(
            ["/bin/sh", "-c", line], self.folder, self.settings(app) | more
        )
        insist(Stage.INSTALL, line, finished)
        return finished.output


def needed(program: str, why: str) -> str:
    if found := shutil.which(program):
        return found
    raise CannotRunError(
        f"`{program}` is not installed, and {why}", "Install it, or put it on PATH."
    )


def path_with(*folders: Path) -> str:
    return os.pathsep.join([*map(str, folders), os.environ.get("PATH", os.defpath)])
