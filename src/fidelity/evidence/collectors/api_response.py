"""Sends a request to the running product, and compares its response."""

from fidelity.evidence.collectors.http_check import observe
from fidelity.evidence.collectors.scene import Scene
from fidelity.model.checks import ApiResponse
from fidelity.model.evidence import Observation


def collect(check: ApiResponse, scene: Scene) -> Observation:
    return observe(check, scene)
