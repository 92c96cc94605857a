"""Runs the installed command under the caps, and keeps what each run cost."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measuring import FIDELITY

SECONDS, BYTES = 60, 1_000_000_000
_CAPPED = Path(__file__).with_name("capped.py")
# A command that waits for ever uses no processor time.
_PATIENCE_SECONDS = 900


class Cost(NamedTuple):
    seconds: float
    """Of processor time, with that of the processes that it waited for."""
    megabytes: float
    """Resident, in the largest of those processes."""
    fault: str


class Rig:
    """A project and a home of its own, for one kind of input at one size."""

    def __init__(self, scratch: Path) -> None:
        self.scratch, self.project = scratch, scratch / "shop"
        self.project.mkdir(parents=True)
        self.costs: dict[str, Cost] = {}
        self.lines: list[str] = []
        self.servers_seconds: Callable[[], float] = float
        """Processor time so far of a server that works for the commands."""
        for name in [name for name in os.environ if name.startswith("FIDELITY_")]:
            del os.environ[name]
        os.environ.update(FIDELITY_HOME=str(scratch / "home"), FIDELITY_CONTAINERS="none")

    def run(self, label: str, line: str, shows: str, status: int = 0, given: str = "") -> str:
        """`shows` is in the output only if all the work was done."""
        with self.started(label, line, status) as process:
            said = process.communicate(given.encode(), _PATIENCE_SECONDS)[0].decode()
        self.expect(label, shows, said)
        return said

    def expect(self, label: str, shows: str, said: str) -> None:
        if shows not in said:
            self._blame(label, f"no {shows!r} in its answer")
            print(said[-2_000:], file=sys.stderr)

    def confirm(self, label: str, effect: str, holds: bool) -> None:
        if not holds:
            self._blame(label, f"not true afterwards: {effect}")

    def has_run(self, command: str) -> bool:
        return any(f"{line} ".startswith(f"{command} ") for line in self.lines)

    @contextmanager
    def started(self, label: str, line: str, status: int = 0) -> Iterator[subprocess.Popen[bytes]]:
        figures, errors = self.scratch / "cost", self.scratch / "errors"
        command = [sys.executable, "-IS", _CAPPED, figures, SECONDS, BYTES, FIDELITY]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        arguments = [*map(str, command), *shlex.split(line)]
        self.lines.append(line)
        servers_seconds = self.servers_seconds()
        with (
            errors.open("w") as stderr,
            subprocess.Popen(arguments, cwd=self.project, stderr=stderr, **pipes) as process,
        ):
            try:
                yield process
            except BaseException:
                process.terminate()
                raise
        code, seconds, size = map(float, figures.read_text().split())
        seconds += self.servers_seconds() - servers_seconds
        fault = _fault(int(code), status, seconds, said := errors.read_text())
        self.costs[label] = Cost(seconds, size / 1e6, fault)
        if fault:
            print(said[-2_000:], file=sys.stderr)

    def _blame(self, label: str, fault: str) -> None:
        cost = self.costs[label]
        self.costs[label] = cost._replace(fault=cost.fault or fault)


def plainly(line: str) -> str:
    """With no cap, and not counted."""
    return subprocess.run([FIDELITY, *line.split()], stdout=subprocess.PIPE, text=True).stdout


def _fault(code: int, expected: int, seconds: float, errors: str) -> str:
    if seconds >= SECONDS:
        return "over the cap on time"
    if "MemoryError" in errors:
        return "over the cap on memory"
    return "" if code == expected else f"exit status {code}, not {expected}"
