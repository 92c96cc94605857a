"""The report as one page that loads nothing and runs no script. It lists every task."""

from collections import Counter

from jinja2 import Environment, PackageLoader, StrictUndefined

from fidelity import __version__
from fidelity.model.scorecard import Reading, Scorecard
from fidelity.report.inert import code_spans, inert
from fidelity.report.outline import outline_of
from fidelity.report.section import TONE_OF_FINDING
from fidelity.report.view import View
from fidelity.report.wording import NAME_OF_FINDING


def render(reading: Reading, view: View) -> str:
    environment = Environment(
        loader=PackageLoader("fidelity.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"code_spans": code_spans, "inert": lambda value: inert(str(value))}
    deliverables = reading.deliverables if isinstance(reading, Scorecard) else ()
    tasks = Counter(one.judgement.finding for one in deliverables)
    return environment.get_template("check.html").render(
        outline=outline_of(reading, everything=True),
        tasks_of_finding={finding: tasks[finding] for finding in TONE_OF_FINDING if tasks[finding]},
        name_of=NAME_OF_FINDING,
        tone_of=TONE_OF_FINDING,
        version=__version__,
    )
