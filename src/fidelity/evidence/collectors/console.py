"""Opens a page, and counts the errors, uncaught exceptions and warnings in its console."""

from fidelity.evidence.collectors.page_visit import visit
from fidelity.evidence.collectors.scene import Scene
from fidelity.model.checks import Console
from fidelity.model.counting import counted
from fidelity.model.evidence import Observation, Outcome


def collect(check: Console, scene: Scene) -> Observation:
    page = visit(check, scene)
    counts, messages = page.events.counts, page.events.messages
    errors, warnings = counts["error"] + counts["exception"], counts["warning"]
    data = page.data | {
        "errors": errors,
        "exceptions": counts["exception"],
        "warnings": warnings,
        "messages": [{"level": level, "text": text} for level, text in messages],
    }
    first_error = next((text for level, text in messages if level != "warning"), "")
    if page.fault:
        return page.failed(
            f"{page.fault}; first error: {first_error}" if errors else page.fault, data
        )
    if errors > check.max_errors:
        return page.failed(_too_many(errors, "error", check.max_errors, first_error), data)
    if check.max_warnings is not None and warnings > check.max_warnings:
        first = next(text for level, text in messages if level == "warning")
        return page.failed(_too_many(warnings, "warning", check.max_warnings, first), data)
    allowed = counted(check.max_errors, "error")
    if check.max_warnings is not None:
        allowed += f" and {counted(check.max_warnings, 'warning')}"
    found = f"{counted(errors, 'error')} and {counted(warnings, 'warning')}"
    summary = f"{page.name} logged {found}; expected at most {allowed}"
    return Observation(Outcome.PASSED, summary, data=data)


def _too_many(number: int, noun: str, most: int, first: str) -> str:
    return f"logged {counted(number, noun)}; expected at most {most:,}; the first: {first}"
