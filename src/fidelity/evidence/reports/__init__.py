"""Reads the test and coverage reports that other tools write, and relates them to the project."""

from fidelity.evidence.reports.coverage import Coverage
from fidelity.evidence.reports.formats import parse_report, read_report
from fidelity.evidence.reports.functions import covered_functions
from fidelity.evidence.reports.go_places import place_go_case
from fidelity.evidence.reports.paths import project_path

__all__ = [
    "Coverage",
    "covered_functions",
    "parse_report",
    "place_go_case",
    "project_path",
    "read_report",
]
