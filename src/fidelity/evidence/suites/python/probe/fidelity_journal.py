"""Runs in the project's own Python. Writes a line as each test starts and ends."""

from __future__ import annotations

import builtins
import json
import mmap
import os
import re

_LONGEST_MESSAGE = 20_000


class Journal:
    def __init__(self, *, own_flags: bool = False) -> None:
        """Workers that run tests side by side each need `own_flags`."""
        folder = os.path.dirname(os.environ["_FIDELITY_PLAN"])
        with open(os.path.join(folder, "orders.json"), encoding="utf-8") as orders:
            self.orders = json.load(orders)
        self._skipped = set(self.orders["skip"])
        self._only = set(self.orders["only"])
        self._file = os.open(os.path.join(folder, "journal"), os.O_WRONLY | os.O_APPEND)
        self._flags: mmap.mmap = vars(builtins)["__fidelity__"]
        if own_flags:
            name = os.environ["_FIDELITY_FLAGS"] = os.path.join(folder, f"flags-{os.getpid()}")
            with open(name, "w+b") as flags:
                flags.truncate(len(self._flags))
                self._flags = vars(builtins)["__fidelity__"] = mmap.mmap(flags.fileno(), 0)
        # Tests may put fakes in the place of any of these.
        self._write, self._encode = os.write, json.JSONEncoder().encode
        self._entered = re.compile(b"\x01").finditer

    def wants(self, test: str) -> bool:
        return test not in self._skipped and (not self._only or test in self._only)

    def start(self, test: str) -> None:
        self.note(event="started", id=test)
        self._flags[:] = bytes(len(self._flags))

    def executed(self) -> list[int]:
        return [found.start() for found in self._entered(self._flags)]

    def note(self, message: str = "", **fields: object) -> None:
        text = message[:_LONGEST_MESSAGE].encode(errors="replace").decode()
        self._write(self._file, self._encode({**fields, "message": text}).encode() + b"\n")
