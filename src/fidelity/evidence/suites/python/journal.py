"""Reads what the probes in the project's Python wrote."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from fidelity.code.linking import Ref
from fidelity.evidence.suites.base import Case, Status
from fidelity.evidence.suites.tail import Tail


class Event(Struct, frozen=True):
    event: str
    id: str
    message: str = ""
    name: str = ""
    path: str = ""
    line: int = 0
    status: Status = Status.SKIPPED
    failed_at: int = 0
    assertions: int | None = None
    executed: tuple[int, ...] = ()


class Journal:
    def __init__(self, file: Path) -> None:
        self._tail = Tail(file)
        self.runner = ""
        self.running: dict[str, Event] = {}
        self.ended: dict[str, Event] = {}
        self.unloadable: dict[str, Event] = {}

    def catch_up(self) -> bool:
        """Whether anything has happened since the last time."""
        lines = self._tail.new_lines()
        for line in lines:
            with suppress(msgspec.DecodeError):
                self._take(msgspec.json.decode(line, type=Event))
        return bool(lines)

    def _take(self, event: Event) -> None:
        match event.event:
            case "runner":
                self.runner = event.id
            case "started":
                self.running[event.id] = event
            case "ended":
                self.running.pop(event.id, None)
                self.ended[event.id] = event
            case "unloadable":
                self.unloadable[event.id] = event

    def cases(self, root: Path, functions: Sequence[Ref]) -> tuple[Case, ...]:
        paths = {event.path for event in self.ended.values()}
        relative = {path: os.path.relpath(os.path.realpath(path), root) for path in paths if path}
        return tuple(
            Case(
                name=event.name,
                status=event.status,
                id=event.id,
                path=relative.get(event.path, ""),
                line=event.line,
                message=event.message,
                failed_at=event.failed_at,
                assertions=event.assertions,
                executed=frozenset(functions[slot] for slot in event.executed),
            )
            for event in self.ended.values()
        )
