"""Reads what runtime/tracer.cjs writes: one JSON record a line, from all processes of a run."""

from collections import defaultdict
from pathlib import Path

import msgspec
from msgspec import Struct

from fidelity.evidence.suites.base import Status
from fidelity.evidence.suites.tail import Tail
from fidelity.model import limits
from fidelity.model.errors import CannotRunError


class Entered(Struct, tag=True):
    key: str
    ids: list[str]
    last: bool = False


class Ended(Struct, tag=True):
    """A later record with the same key takes its place, as after a retry."""

    key: str
    file: str
    titles: tuple[str, ...]
    status: Status
    line: int = 0
    defined: tuple[str, ...] = ()
    """Lines of a stack trace, as `failed` is."""
    failed: tuple[str, ...] = ()
    message: str = ""
    assertions: int | None = None


class Mishap(Struct, tag=True):
    """An error that belongs to no one test."""

    file: str
    message: str


class Finish(Struct, tag=True):
    """The runner came to its end, which a crash or a `process.exit` keeps it from."""


_Record = Entered | Ended | Mishap | Finish
_RECORD: msgspec.json.Decoder[_Record] = msgspec.json.Decoder(_Record)


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.ended: dict[str, Ended] = {}
        self.mishaps: list[Mishap] = []
        self.entered: dict[str, set[str]] = defaultdict(set)
        self.closed: set[str] = set()
        """The keys of the tests for which `entered` is whole."""
        self.is_finished = False
        self._tail = Tail(path)

    def catch_up(self) -> None:
        if self.path.stat().st_size > limits.TEST_REPORT_BYTES:
            problem = f"the record of the tests grew past {limits.TEST_REPORT_BYTES:,} bytes"
            raise CannotRunError(problem, "Check one package at a time.")
        for line in self._tail.new_lines():
            try:
                self._take(_RECORD.decode(line))
            except msgspec.DecodeError:
                continue  # Cut short, by a process that was killed as it wrote.

    def _take(self, record: _Record) -> None:
        if isinstance(record, Ended):
            self.ended[record.key] = record
        elif isinstance(record, Mishap):
            self.mishaps.append(record)
        elif isinstance(record, Finish):
            self.is_finished = True
        # A process that outlives the test that started it goes on to work for other tests.
        elif record.last or record.key not in self.closed:
            self.entered[record.key].update(record.ids)
            if record.last:
                self.closed.add(record.key)
