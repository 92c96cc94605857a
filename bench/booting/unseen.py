"""The estimate on the tests' sample projects, which all boot and were not trained on."""

from pathlib import Path

import samples
from fidelity.model.readiness.policy import ReadinessPolicy
from fidelity.readiness.discovery import discover
from fidelity.readiness.judging import judge
from fidelity.readiness.workspace import Workspace
from fidelity.ship.estimate.predicting import estimate


def samples_cleared(scratch: Path) -> tuple[int, int]:
    """How many clear the operating point as they are written, and how many there are."""
    cleared = 0
    for name in samples.NAMES:
        found = discover(Workspace(samples.load(name).write(scratch / name)), ReadinessPolicy())
        cleared += all(estimate(app, judge(app), None).suffices for app in found.apps)
    return cleared, len(samples.NAMES)
