"""API-003: an error shows the client nothing of the code."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.python.syntax import Call
from fidelity.code.languages.trees import ancestors
from fidelity.model.readiness.audit import (
    PYTHON_STACKS,
    Domain,
    FixType,
    Priority,
    RuleStatus,
    Stack,
)
from fidelity.readiness.app import App
from fidelity.readiness.contracts import Content, EnvKey
from fidelity.readiness.python.changes import Change
from fidelity.readiness.python.django_debug import turn_debug_off
from fidelity.readiness.python.django_editing import DjangoChange
from fidelity.readiness.python.django_project import django_setting
from fidelity.readiness.python.entry import main_server
from fidelity.readiness.python.flags import turned_on_by
from fidelity.readiness.python.flask_config import flask_setting, is_for_production
from fidelity.readiness.python.in_force import (
    if_found,
    package_calls,
    routes,
)
from fidelity.readiness.python.syntax import (
    calls_named,
    decorators,
    enclosing,
    field,
    mentions,
    name_of,
    nodes,
    parts,
)
from fidelity.readiness.python.value import Value
from fidelity.readiness.python.values import values_of
from fidelity.readiness.rule import Example, Rule, Verdict, failed, passed
from fidelity.readiness.source import Source

_TRACES = ("format_exc", "format_exception", "format_tb", "format_stack")
_ANSWERS = ("return_statement", "raise_statement")


def _debug_causes(app: App) -> list[Value]:
    values, found = values_of(app), []
    if app.stack is Stack.DJANGO:
        return turned_on_by(values, django_setting(app, "DEBUG"))
    if made := main_server(app):
        found += _given(app, made.source, Call(made.call).keywords.get("debug"))
    for source in app.code:
        for node in nodes(source, "assignment") if mentions(source, "app.debug") else ():
            if text_of(field(node, "left")).endswith("app.debug"):
                found += _given(app, source, node.child_by_field_name("right"))
        for call in calls_named(source, "run") if app.stack is Stack.FLASK else ():
            found += _given(app, source, call.keywords.get("debug"))
    if app.stack is Stack.FLASK:
        found += flask_setting(app, "DEBUG")
    # A class for development is chosen on purpose.
    kept = (one for one in found if is_for_production(_class_of(one)))
    return turned_on_by(values, list({one.node: one for one in kept}.values()))


def _given(app: App, source: Source, node: Node | None) -> list[Value]:
    """Inside a factory, it is also what each caller passes."""
    values = values_of(app)
    found = values.of(source, node)
    function = enclosing(node, "function_definition") if node else None
    if function is None:
        return found
    for caller in app.code:
        for call in calls_named(caller, name_of(function)):
            if any(one.node == function for one in values.of(caller, field(call.node, "function"))):
                with values.calling(function, Value(caller, call.node)):
                    found += values.of(source, node)
    return found


def _class_of(value: Value) -> str:
    holder = enclosing(value.node, "class_definition")
    return name_of(holder) if holder else ""


def _traces_sent(app: App) -> list[Value]:
    """In an answer of a route, a view, middleware or an error handler."""
    found: dict[Node, Value] = {}
    handlers = {
        (ref.path, app.workspace.index.symbol(ref).name) for r in routes(app) for ref in r.handlers
    }
    for source, call in package_calls(app, r"traceback\.", *_TRACES):
        function = enclosing(call.node, "function_definition")
        if function is None:
            continue
        marks = " ".join(map(text_of, decorators(function)))
        is_handler = (source.path, name_of(function)) in handlers or re.search(
            "handler|middleware", marks
        )
        for answer in (node for kind in _ANSWERS for node in nodes(source, kind, function)):
            is_response = re.search(r"Response\b|HTTPException|jsonify|render", text_of(answer))
            if is_response or (is_handler and answer.type == "return_statement"):
                found |= {use: Value(source, use) for use in _uses(app, source, answer, call.node)}
    return list(found.values())


def _uses(app: App, source: Source, answer: Node, trace: Node) -> Iterator[Node]:
    """Where the answer takes in the trace. One that is sent only while debugging is no leak."""
    tests = (
        one for one in ancestors(trace) if one.type in ("if_statement", "conditional_expression")
    )
    if any(
        re.search(r"(?i)debug", text_of(parts(one)[one.type != "if_statement"])) for one in tests
    ):
        return
    leaves = values_of(app).leaves(source, next(iter(parts(answer)), None))
    if any(leaf.node == trace for leaf in leaves):
        names = nodes(source, "identifier", answer)
        held = [n for n in names if n.parent and n != n.parent.child_by_field_name("name")]
        direct = [n for n in held if any(v.node == trace for v in values_of(app).of(source, n))]
        yield from direct or [trace]


@if_found
def _check(app: App) -> Verdict:
    if causes := _debug_causes(app):
        reason = "debugging is on by default, so an error shows the code and its settings"
        return failed(reason, *(one.location for one in causes))
    if traces := _traces_sent(app):
        return failed("a traceback is sent to the client", *(one.location for one in traces))
    return passed("debugging is off by default, and no answer holds a traceback")


def _fix(app: App) -> Content:
    change = DjangoChange(app) if app.stack is Stack.DJANGO else Change(app)
    for trace in _traces_sent(app):
        editor = change.editor(trace.source)
        logger = f"{editor.imported('logging')}.getLogger(__name__)"
        editor.before(trace.node, f"{logger}.error({trace.text})")
        gap = enclosing(trace.node, "string")
        # Before Python 3.12, an f-string cannot hold its own kind of quote.
        quote = "'" if gap and text_of(gap).endswith('"') else '"'
        text = f"{quote}Internal Server Error{quote}"
        editor.splice(
            trace.node.start_byte, trace.node.end_byte, text if gap else editor.styled(text)
        )
    causes = _debug_causes(app)
    if not causes:
        return change.content("Log tracebacks, and keep them from the client.")
    if isinstance(change, DjangoChange):
        return turn_debug_off(change, causes)
    key, env = "FLASK_DEBUG" if app.stack is Stack.FLASK else "APP_DEBUG", []
    for cause in causes:
        editor = change.editor(cause.source)
        if cause.is_fallback:
            editor.replace(
                cause.node, '"0"' if cause.string else "0" if cause.text == "1" else "False"
            )
        else:
            editor.replace(cause.node, f'{editor.imported("os")}.getenv("{key}") == "1"')
            env.append(EnvKey(key, "0", "1 turns debugging on"))
    switch = f"{key}=1" if env else "the environment"
    return change.content(f"Turn debugging off, unless {switch} turns it on.", env=env)


RULES = (
    Rule(
        id="API-003",
        stacks=PYTHON_STACKS,
        priority=Priority.P2,
        domain=Domain.API,
        fix_type=FixType.STATIC,
        requires="Debugging is off by default, and no answer holds a traceback.",
        rationale="A debug page shows code and settings to whoever causes an error, and Flask's "
        "has a console.",
        check=_check,
        fix=_fix,
        examples=(
            Example(RuleStatus.PASS, "The framework's own error page says nothing."),
            Example(
                RuleStatus.FAIL,
                "The handler sends the traceback.",
                {
                    "app.py": """
                        import traceback

                        from flask import Flask

                        app = Flask(__name__)


                        @app.errorhandler(500)
                        def broken(error):
                            return {"trace": traceback.format_exc()}, 500
                        """
                },
                Stack.FLASK,
            ),
            Example(
                RuleStatus.FAIL,
                "DEBUG is on.",
                {
                    "shop/settings.py": """
                        DEBUG = True
                        ALLOWED_HOSTS = []
                        ROOT_URLCONF = "shop.urls"
                        """
                },
                Stack.DJANGO,
            ),
        ),
    ),
)
