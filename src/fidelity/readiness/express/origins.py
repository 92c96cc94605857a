"""The places that say which origins may call an app."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript.syntax import ancestors, field
from fidelity.code.languages.trees import contains
from fidelity.readiness.express.model import Express
from fidelity.readiness.javascript.bodies import env_used_by, parameter_names, parts_of, used_by
from fidelity.readiness.javascript.environment import EnvRead, env_of, ingredients
from fidelity.readiness.javascript.modules import users_of
from fidelity.readiness.javascript.nodes import callee_of, method_calls, nodes
from fidelity.readiness.javascript.production import is_for_development
from fidelity.readiness.javascript.values import CALLS, Value, value_of

IGNORED_OPTIONS = ("string", "array", "true")
_HEADER = "access-control-allow-origin"


class Grant(NamedTuple):
    call: Value
    """Of `cors`, of Socket.IO, or of what sets the header."""
    origin: Value | None
    """None where `cors` is given none, and allows all."""
    is_by_hand: bool = False
    options: Value | None = None
    """What `cors` is given, directly or by Socket.IO."""

    @property
    def wildcards(self) -> list[Value]:
        """The literals that let every origin in, in production."""
        if self.origin is None:
            return []
        made = [one for one in ingredients(self.origin) if one.literal == "*"]
        made += [one for one in self.origin.options if one.kind == "true"]
        made += [one for function in self.origin.functions for one in _last_yes(function)]
        return [one for one in made if not is_for_development(one)]

    @property
    def variables(self) -> list[EnvRead]:
        if self.origin is None:
            return []
        reads = [*env_of(self.origin), *env_used_by(self.origin)]
        if self.is_by_hand and self.origin.constant is None:
            # The request's own origin is sent back if a condition nearby allows it.
            node = self.call.node
            while node.parent and not field(node, "parameters"):
                node = node.parent
            reads += env_used_by(self.call.at(node))
        return [one for one in reads if one.key != "NODE_ENV"]

    @property
    def is_from_settings(self) -> bool:
        """By way of a library that maps the environment to settings."""
        parts = [self.origin, *used_by(self.origin)] if self.origin else []
        return any(one.packages & {"config", "nconf"} for one in parts)


def grants_of(express: Express) -> list[Grant]:
    calls = {
        call.node: call
        for step in (*express.steps, *express.routes)
        if not is_for_development(step.layer.call)
        for call in step.handler.results
        if call.callee and "cors" in call.callee.names
    }
    found = [_by_cors(call, next(iter(call.arguments), None)) for call in calls.values()]
    found += [*_by_hand(express), *_by_sockets(express)]
    return [one for one in found if not is_for_development(one.call)]


def _last_yes(function: Value) -> list[Value]:
    """The `true` with which an origin's callback ends, if it never refuses."""
    name = "".join(parameter_names(function)[1:2])
    calls = [c for c in parts_of(function, "call_expression") if text_of(callee_of(c.node)) == name]
    answers = [[one.kind for one in call.arguments[1:]] for call in calls]
    if not calls or any(one != ["true"] for one in answers):
        return []
    last = calls[-1]
    inner = [one for one in ancestors(last.node) if contains(function.node, one)]
    branches = filter(None, (field(one, "consequence") or field(one, "right") for one in inner))
    is_checked = any(contains(one, last.node) for one in branches)
    return [] if is_checked or any(parts_of(function, "throw_statement")) else last.arguments[1:]


def _by_cors(call: Value, options: Value | None) -> Grant:
    # cors takes no notice of options that are not an object, as in `cors("https://a.example")`.
    if options is None or options.kind in IGNORED_OPTIONS:
        return Grant(call, None, options=options)
    origin = options if options.functions else options.member("origin")
    return Grant(call, origin if origin.options else None, options=options)


def _by_sockets(express: Express) -> Iterator[Grant]:
    """Socket.IO answers ahead of the app's middleware, with options for cors of its own."""
    for source in users_of(express.app, "socket.io"):
        for call in (value_of(express.app, source, node) for node in nodes(source, *CALLS)):
            if call.callee and call.callee.names & {"socket.io", "socket.io.Server"}:
                holders = (one for one in call.arguments if "cors" in one.keys)
                given = (option for one in holders for option in one.member("cors").options)
                yield from (_by_cors(call, one) for one in given if one.constant is not False)


def _by_hand(express: Express) -> Iterator[Grant]:
    for source in express.app.code:
        if not re.search(rb"(?i)" + _HEADER.encode(), source.data):
            continue
        top = value_of(express.app, source, source.tree.root_node)
        for call in map(top.at, method_calls(source, "header", "setHeader", "set", "append")):
            given = call.arguments
            if len(given) == 2 and (given[0].string or "").lower() == _HEADER:
                yield Grant(call, given[1], is_by_hand=True)
        for pair in nodes(source, "pair"):
            listed, value = pair.parent and pair.parent.parent, field(pair, "value")
            is_header = text_of(field(pair, "key"))[1:-1].lower() == _HEADER
            is_sent = listed and re.match(r"res\w*\.", text_of(listed.parent))
            if is_header and is_sent and value and listed and listed.parent:
                yield Grant(top.at(listed.parent), top.at(value), is_by_hand=True)
