"""A check that could not be made, for a person and for a program."""

import json

from fidelity.model.errors import FidelityError
from fidelity.report.inert import inert


def error_as_text(error: FidelityError) -> str:
    remedy = f"  {inert(error.remedy)}\n" if error.remedy else ""
    return f"error: {inert(str(error))}\n{remedy}"


def error_as_json(error: FidelityError) -> str:
    """On one line, so that it can stand between the reports of a watch."""
    fields = {
        "problem": error.problem,
        "remedy": error.remedy or None,
        "path": error.path or None,
        "line": error.line,
    }
    return json.dumps({"error": fields}) + "\n"
