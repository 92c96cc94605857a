"""What a collector works in."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from fidelity.code.files import Listing
from fidelity.evidence.environment import environment_for
from fidelity.model.errors import CannotRunError
from fidelity.system.redaction import secrets_in

T = TypeVar("T")


class Scene:
    """One run. A collector is `collect(check, scene) -> Observation`, or raises CannotRunError."""

    def __init__(self, listing: Listing, cleanup: ExitStack, since: str | None = None) -> None:
        self.listing = listing
        self.root: Path = listing.root.absolute()
        # Not for the suites, where it would fail a project's tests of its own colours.
        self.environment = environment_for(self.root) | {"NO_COLOR": "1"}
        self.since = since
        self.cleanup = cleanup
        """Unwound when the run ends."""
        self.secrets: set[str] = set()
        """Texts that are taken out of every observation, wherever they stand."""
        self.briefs: frozenset[str] = frozenset()
        self.log_patience = 0.0
        """How long a line may yet take to reach a log file."""
        self._shared: dict[object, Any] = {}

    def shared(self, key: object, make: Callable[[], T]) -> T:
        """Made once in a run, as a browser is. So is the failure to make it."""
        if key not in self._shared:
            try:
                self._shared[key] = make()
            except CannotRunError as error:
                self._shared[key] = error
        value: T = self._shared[key]
        if isinstance(value, CannotRunError):
            raise value
        return value

    def expand(self, text: str) -> str:
        """Puts in each `${NAME}` from the environment, so that a brief need hold no credential."""
        return re.sub(r"\$\{([A-Za-z_]\w*)\}", self._variable, text)

    def command(self, words: Sequence[str]) -> list[str]:
        """A program may print back a credential that it was given."""
        command = list(map(self.expand, words))
        self.secrets |= secrets_in(" ".join(command))
        return command

    def file(self, name: str) -> Path:
        """Relative to the project."""
        return self.root / os.path.expanduser(self.expand(name))  # noqa: PTH111 (never raises)

    def _variable(self, reference: re.Match[str]) -> str:
        if (value := self.environment.get(reference[1])) is None:
            raise CannotRunError(f"{reference[1]} is not set", "Set it in the environment.")
        if not re.search(r"(?i)url|uri|host|port|path|dir|base", reference[1]):
            self.secrets.add(value)
        return value
