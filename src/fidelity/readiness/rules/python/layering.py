"""STR-001 and STR-002: what belongs in the code that answers a request, and what does not."""

import re

from fidelity.code.languages.trees import contains
from fidelity.model import limits
from fidelity.model.readiness.audit import (
    PYTHON_STACKS,
    Domain,
    FixType,
    Priority,
    RuleStatus,
    Stack,
)
from fidelity.readiness.app import App
from fidelity.readiness.contracts import Constraint
from fidelity.readiness.python.handlers import handlers, length_of, queries
from fidelity.readiness.python.in_force import (
    if_found,
    served,
)
from fidelity.readiness.python.syntax import field
from fidelity.readiness.rule import Example, Rule, Verdict, failed, not_applicable, passed
from fidelity.readiness.source import Source

_CONTROLLER = re.compile(r"(?i)(?:^|[/_])controllers?(?:/|\.py$)")
_UNCHANGED = ("every URL, status code and response body", "the tests", "the database's schema")


def _controllers(app: App) -> list[Source]:
    named = (source for source in served(app) if _CONTROLLER.search(app.inside(source.path)))
    return list(dict.fromkeys((*(one.source for one in handlers(app)), *named)))


@if_found
def _check_controllers(app: App) -> Verdict:
    if not (files := _controllers(app)):
        return not_applicable("the app has no views or controllers of its own")
    if found := [source.at(node) for source in files for node in queries(app, source)]:
        return failed("SQL is written in a module that answers requests", *found)
    return passed("no module that answers requests holds SQL")


@if_found
def _check_handlers(app: App) -> Verdict:
    if not (found := handlers(app)):
        return not_applicable("the app has no route handlers of its own")
    most = limits.HANDLER_STATEMENTS
    by_file = {source: queries(app, source) for source in {one.source for one in found}}
    asking = [one for one in found if any(contains(one.node, q) for q in by_file[one.source])]
    long = [one for one in found if length_of(field(one.node, "body")) > most]
    faults = ["runs SQL"] * bool(asking) + [f"has more than {most} statements"] * bool(long)
    if faults:
        return failed(f"a handler {' or '.join(faults)}", *(one.location for one in asking + long))
    return passed(f"no handler runs SQL, or has more than {most} statements")


def _constraint(app: App, verdict: Verdict, requirement: str) -> Constraint:
    places = ", ".join(map(str, verdict.locations[: limits.RULE_LOCATIONS]))
    return Constraint(
        violation=f"{verdict.reason}: {places}",
        requirement=requirement,
        boundary=(app.path("*.py"), app.path("**/*.py")),
        forbidden=_UNCHANGED,
    )


def _fix_controllers(app: App) -> Constraint:
    requirement = (
        "Each query is in a module that has no routes or views, such as a repository or a model's "
        "manager, and is called from there."
    )
    return _constraint(app, _check_controllers(app), requirement)


def _fix_handlers(app: App) -> Constraint:
    requirement = (
        f"Each handler runs no SQL and has at most {limits.HANDLER_STATEMENTS} statements: it "
        "reads the request, calls functions that do the work, and answers."
    )
    return _constraint(app, _check_handlers(app), requirement)


_WITH_SQL = Example(
    RuleStatus.FAIL,
    "The handler spells out a query.",
    {
        "app.py": """
            from flask import Flask, g

            app = Flask(__name__)


            @app.get("/books")
            def books():
                return g.db.execute("SELECT title FROM books").fetchall()
            """
    },
    Stack.FLASK,
)
RULES = (
    Rule(
        id="STR-001",
        stacks=PYTHON_STACKS,
        priority=Priority.P3,
        domain=Domain.STRUCTURE,
        fix_type=FixType.DELEGATED,
        requires="Modules of views, routes or controllers hold no SQL. An ORM's calls may stay.",
        rationale="Queries that are kept together can be reviewed, reused and tested with no "
        "request.",
        check=_check_controllers,
        fix=_fix_controllers,
        examples=(_WITH_SQL, Example(RuleStatus.PASS, "The routes run no query.")),
    ),
    Rule(
        id="STR-002",
        stacks=PYTHON_STACKS,
        priority=Priority.P3,
        domain=Domain.STRUCTURE,
        fix_type=FixType.DELEGATED,
        requires=f"A handler runs no SQL, and has at most {limits.HANDLER_STATEMENTS} statements.",
        rationale="Work that is done inside a handler can only be reached through HTTP.",
        check=_check_handlers,
        fix=_fix_handlers,
        after=("STR-001",),
        examples=(_WITH_SQL, Example(RuleStatus.PASS, "The handler is one line long.")),
    ),
)
