"""Runs a collector on a check as a brief would write it."""

from importlib import import_module

import msgspec
import pytest
import rfc8785

from fidelity.model.checks import Check
from fidelity.model.errors import CannotRunError


class Collector:
    def __init__(self, kind, scene, **usual):
        self.scene = scene
        self._usual = {"type": kind, **usual}
        self._collect = import_module(f"fidelity.evidence.collectors.{kind}").collect

    def __call__(self, **fields):
        seen = self._collect(msgspec.convert(self._usual | fields, Check), self.scene)
        assert "\n" not in seen.summary
        rfc8785.dumps(seen.data)  # It refuses NaN, huge integers and lone surrogates.
        return seen

    def passes(self, **fields):
        return self._ends("passed", fields)

    def fails(self, **fields):
        return self._ends("failed", fields)

    def is_inconclusive(self, **fields):
        return self._ends("inconclusive", fields)

    def cannot_run(self, problem, **fields):
        with pytest.raises(CannotRunError, match=problem) as raised:
            self(**fields)
        assert raised.value.remedy
        return raised.value

    def _ends(self, outcome, fields):
        seen = self(**fields)
        assert seen.outcome == outcome, seen.summary
        return seen
