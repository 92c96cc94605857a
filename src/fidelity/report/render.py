"""Picks a renderer, importing only the one that is wanted."""

from importlib import import_module

from fidelity.model.scorecard import Reading
from fidelity.report import Format
from fidelity.report.view import View


def render(reading: Reading, chosen: Format, view: View) -> str:
    report: str = import_module(f"fidelity.report.as_{chosen}").render(reading, view)
    return report
