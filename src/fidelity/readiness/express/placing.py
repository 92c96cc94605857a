"""Where in the code a new layer goes, whichever fixes came before."""

import re
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript.syntax import NAMES, ancestors, field, holder, items, kind
from fidelity.code.languages.trees import contains
from fidelity.readiness.contracts import Edit, Refusal, insert
from fidelity.readiness.express.layers import Layer, sites_of
from fidelity.readiness.express.model import Express, Step
from fidelity.readiness.express.roles import Role, ahead_of_routes, role_of
from fidelity.readiness.javascript.bodies import parts_of
from fidelity.readiness.javascript.editing import insert_after, insert_before, span_of
from fidelity.readiness.javascript.nodes import (
    FUNCTIONS,
    function_around,
    iterated_by,
    method_of,
    receiver_of,
    statement_of,
)
from fidelity.readiness.javascript.style import style_of
from fidelity.readiness.javascript.values import Value
from fidelity.readiness.source import Source

_HARMLESS = frozenset(
    "cors compression cookie-parser express.json express.urlencoded body-parser.json "
    "body-parser.urlencoded hpp xss-clean express-mongo-sanitize morgan".split()
)


class Place(NamedTuple):
    source: Source
    node: Node
    name: str
    """What the app is called there; empty in a chain of calls, where `node` is a link."""
    is_before: bool = False
    wants_gap: bool = False

    def adding(self, express: Express, *calls: str) -> Edit:
        """Each call is a method of the app's with its arguments: `use(x)`."""
        style = style_of(express.app, self.source)
        if not self.name:
            links = style.written("".join(f".{call}" for call in calls))
            return insert(self.source.path, self.node.end_byte, links)
        code = style.written("\n".join(f"{self.name}.{call};" for call in calls))
        if self.is_before:
            return insert_before(self.source, self.node, code)
        if self.wants_gap:
            rest = self.source.data[span_of(self.source, statement_of(self.node))[1] :]
            code = f"\n{code}\n" if re.match(rb"\n[ \t]*[\w/]", rest) else f"\n{code}"
        return insert_after(self.source, self.node, code)


def early_place(express: Express, role: Role) -> Place:
    """Ahead of the routes, and after those layers that belong before one of this role."""
    start = _start(express)
    ahead = ahead_of_routes(express)
    if role is not Role.LIMITING:
        # Any other middleware may ask for a login, or guard a path.
        ahead = list(
            takewhile(lambda step: role_of(step) < role or _is_harmless(step, role), ahead)
        )
    for step in reversed(ahead):
        call = step.top.call
        if role_of(step) >= role or call.source is not start.source:
            continue
        link = _beside(start, call.node)
        inside = (one for one in express.steps if link and _is_in(one, start.source, link))
        if link and all(one in ahead for one in inside):
            return Place(call.source, link, start.name)
    return start


def _beside(start: Place, call: Node) -> Node | None:
    """The statement in the start's block that holds the call, or its link of the same chain."""
    if not start.name:
        return call if statement_of(call) == statement_of(start.node) else None
    if function_around(call) != function_around(start.node):
        return None
    return next((one for one in ancestors(call) if one.parent == _block(start.node)), None)


def _is_in(step: Step, source: Source, node: Node) -> bool:
    return step.top.call.source is source and contains(node, step.top.call.node)


def _is_harmless(step: Step, role: Role) -> bool:
    return role >= Role.HEALTH and bool(step.handler.makers & _HARMLESS)


def _block(node: Node) -> Node | None:
    return statement_of(node).parent


def _start(express: Express) -> Place:
    creation = express.creation
    source, above = creation.source, holder(creation.node)
    while above and "exports" in text_of(field(above, "left")):
        outer = holder(above)
        if kind(outer) not in ("variable_declarator", "assignment_expression"):
            break
        above = outer
    name = field(above, "name") if kind(above) == "variable_declarator" else field(above, "left")
    first = express.layers[0].call if express.layers else None
    is_own_block = first and _block(first.node) == _block(creation.node)
    if name and (is_own_block or not first or kind(name) == "identifier"):
        later = items(_block(creation.node))
        follower = next((one for one in later if one.start_byte > creation.node.start_byte), None)
        is_next = first and follower == statement_of(first.node) and method_of(first.node) == "use"
        if follower and is_next and _is_right_under(source, creation.node, follower):
            return Place(source, follower, text_of(name), is_before=True)
        return Place(source, creation.node, text_of(name), wants_gap=True)
    if kind(above) == "member_expression":
        return Place(source, creation.node, "")
    if first is None:
        raise Refusal("the app is never given a name, so nothing can be added to it")
    return Place(first.source, _unconditional(first.node), _name_in(first), is_before=True)


def _is_right_under(source: Source, node: Node, follower: Node) -> bool:
    """With one empty line between, and no comment that speaks of the follower."""
    between = source.data[span_of(source, statement_of(node))[1] : follower.start_byte]
    return between.count(b"\n") > 1 and not between.strip()


def _name_in(call: Value) -> str:
    receiver = receiver_of(call.node)
    while kind(receiver) == "call_expression":
        receiver = receiver_of(receiver)
    return text_of(receiver) if kind(receiver) in NAMES else ""


def _unconditional(node: Node) -> Node:
    """Its statement in the body of its function, or of its file."""
    while (above := node.parent) and above.type != "program":
        if above.type == "statement_block" and kind(above.parent) in FUNCTIONS:
            break
        node = above
    return node


def late_place(express: Express) -> Place:
    """After every layer, and after every call that is handed the app and may add more."""
    place = _after(express, express.layers[-1]) if express.layers else _start(express)
    if not place.name:
        return place
    top = Value(express.creation.follower, place.source, place.node)
    statement = statement_of(place.node)
    for later in items(statement.parent):
        is_run = later.type in ("expression_statement", "if_statement", "try_statement")
        if is_run and later.start_byte > statement.start_byte and _takes(express, top.at(later)):
            place = place._replace(node=later)
    return place._replace(is_before=False, wants_gap=True)


def _after(express: Express, layer: Layer) -> Place:
    *outer, site = sites_of(layer.call)
    name = _name_in(site)
    if not name:
        return Place(site.source, site.node, "")
    while outer and (function := function_around(site.node)):
        given = [one for one in outer[-1].arguments if one.kind in NAMES and express.is_app(one)]
        if given and not text_of(function).startswith("async"):
            name = text_of(given[0].node)
        elif not iterated_by(function):
            break
        site = outer.pop()
    statement = _unconditional(site.node)
    is_declared_inside = express.creation.source is site.source and (
        statement.start_byte < express.creation.node.start_byte < statement.end_byte
    )
    return Place(site.source, site.node if is_declared_inside else statement, name)


def _takes(express: Express, statement: Value) -> bool:
    for call in parts_of(statement, "call_expression"):
        is_serving = method_of(call.node) == "listen" or call.packages & {"http", "https"}
        given = [*call.arguments, *(one.member("app") for one in call.arguments)]
        is_exported = text_of(statement.node).startswith(("module.exports", "exports"))
        if not is_serving and not is_exported and any(map(express.is_app, given)):
            return True
    return False
