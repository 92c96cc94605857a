"""Asks the running product, with one plain GET, whether it is well."""

from fidelity.evidence.collectors.http_check import observe
from fidelity.evidence.collectors.scene import Scene
from fidelity.model.checks import ApiResponse, HealthCheck
from fidelity.model.evidence import Observation


def collect(check: HealthCheck, scene: Scene) -> Observation:
    return observe(ApiResponse(url=check.url, expect=check.expect, timeout=check.timeout), scene)
