"""Templates, and the filters that they share. Whatever is put into one is shown as text."""

from datetime import UTC, datetime
from functools import cache
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from fidelity import __version__
from fidelity.ledger.records import dated, is_scorable, passed_at
from fidelity.model.basis import Basis
from fidelity.model.clauses import sentence
from fidelity.model.counting import counted
from fidelity.report import learning, lessons, reliability, search
from fidelity.report.inert import code_spans, inert_lines
from fidelity.report.ledger import readiness_wording
from fidelity.report.ledger.wording import cause_of, deployment_label, score
from fidelity.report.trends import wording as of_trends
from fidelity.report.wording import basis_sentence

_LONGEST_NAME = 80


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def link(path: str, *fields: dict[str, object], **more: object) -> str:
    """Later fields replace earlier ones, and empty ones are left out."""
    given = {name: value for some in (*fields, more) for name, value in some.items()}
    query = urlencode({name: value for name, value in given.items() if value}, errors="replace")
    return f"{path}?{query}" if query else path


def _brief(name: str) -> str:
    """For a list, where one name must not fill the screen."""
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _in_utc(stored: str) -> str:
    try:
        return f"{datetime.fromisoformat(stored).astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    except (ValueError, OverflowError):
        return stored


def _shown(value: object) -> object:
    return inert_lines(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("fidelity.server.pages"),
        autoescape=True,
        auto_reload=False,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"link": link, "version": __version__, "unnamed": of_trends.UNNAMED}
    environment.globals |= {"of_readiness": readiness_wording, "of_reliability": reliability}
    environment.globals |= {"of_failures": lessons, "of_search": search, "of_learning": learning}
    environment.tests["scorable"] = is_scorable
    environment.filters |= {
        "basis_sentence": lambda c: basis_sentence(Basis(c.basis, c.basis_source, c.basis_note)),
        "brief": _brief,
        "cause_of": cause_of,
        "deployment_label": deployment_label,
        "code_spans": code_spans,
        "counted": counted,
        "dated": dated,
        "figure": of_trends.figure,
        "interval": of_trends.interval,
        "passed_at": passed_at,
        "score": score,
        "sentence": sentence,
        "thousands": "{:,}".format,
        "utc": _in_utc,
        "words": lambda name: str(name).replace("_", " "),
    }
    return environment
