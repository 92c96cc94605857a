"""Tells an address that the environment can replace from one that it cannot."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.javascript.syntax import ancestors, field, items, kind
from fidelity.code.languages.trees import contains
from fidelity.model.readiness.audit import Stack
from fidelity.readiness.javascript.environment import ingredients, variable_of
from fidelity.readiness.javascript.modules import importers
from fidelity.readiness.javascript.nodes import FUNCTIONS, descendants, method_of, nodes
from fidelity.readiness.javascript.values import Value, value_of

_MODES = ("DEV", "PROD", "MODE", "SSR", "NODE_ENV", "BASE_URL")
_SETTING = re.compile(r"\b(?:VITE|NEXT_PUBLIC)_\w+")
_AT_RUN_TIME = re.compile(r"(?i)(?:window|globalThis)\b.*(?:env|config)")
_DEVELOPMENT = re.compile(r"""\.DEV$|==\s*["'](?:development|test|localhost|127\.0\.0\.1)["']$""")
_PRODUCTION = re.compile(r"""\.PROD$|==\s*["']production["']$""")


def is_fallback(literal: Value, *, may_follow: bool = True) -> bool:
    """Whether it is used only when a variable is not set."""
    node = literal.node
    for above in ancestors(node):
        if any(reads_a_setting(literal.at(one)) for one in _tried_first(above, node)):
            return True
        if above.type == "arguments" and _is_a_default(above):
            return True
        if above.type == "variable_declarator" and may_follow and _only_falls_back(literal, above):
            return True
        if above.type in FUNCTIONS or above.type in ("object", "jsx_element"):
            break
        node = above
    return False


def _tried_first(above: Node, node: Node) -> list[Node]:
    if text_of(field(above, "operator")) in ("||", "??", "||=", "??="):
        return [one for one in items(above)[:1] if one != node]
    if above.type in ("ternary_expression", "if_statement"):
        # A branch is a fallback only if the variable's own value is the other outcome.
        condition = field(above, "condition")
        is_plain = condition and "==" not in text_of(condition)
        return [condition] if condition and is_plain and condition != node else []
    if above.type in ("object_assignment_pattern", "assignment_pattern"):
        return items(above)[:1]
    if above.type == "statement_block" and b"return" in (node.text or b""):
        earlier = (one for one in items(above) if one.end_byte <= node.start_byte)
        exits = [one for one in earlier if one.type == "if_statement"]
        returns = (r for one in exits for r in descendants(one) if r.type == "return_statement")
        return [value for one in returns for value in items(one)]
    return []


def _is_a_default(given: Node) -> bool:
    """As in `setting("VITE_API_URL", "http://…")`, and a schema's `.default("http://…")`."""
    first = items(given)[0]
    is_named = first.type == "string" and _SETTING.fullmatch(text_of(first)[1:-1])
    return bool(is_named) or method_of(given.parent) in ("default", "catch")


def _only_falls_back(literal: Value, declarator: Node) -> bool:
    name = field(declarator, "name")
    if kind(name) != "identifier" or name is None:
        return False
    app, sources = literal.follower.app, [literal.source]
    if kind(declarator.parent and declarator.parent.parent) == "export_statement":
        sources += importers(app).get(literal.source.path, [])
    uses = [
        value_of(app, source, one)
        for source in sources
        if (name.text or b"") in source.data
        for one in nodes(source, "identifier", "shorthand_property_identifier")
        if one.text == name.text and one != name and kind(one.parent) != "import_specifier"
    ]
    return bool(uses) and all(is_fallback(one, may_follow=False) for one in uses)


def reads_a_setting(value: Value) -> bool:
    """Whether it comes from a variable that reaches the code where it runs."""
    parts = ingredients(value)
    if any(_reaches(one, key) for one in parts if (key := variable_of(one)) and key not in _MODES):
        return True
    written = (text_of(one.node) for one in (value, *parts) if not variable_of(one))
    return any(_AT_RUN_TIME.match(text.lstrip("(")) for text in written) or any(
        _SETTING.fullmatch(one.path[-1] if one.path else str(one.literal))
        for one in parts
        if not variable_of(one)
    )


def _reaches(read: Value, key: str) -> bool:
    app = read.follower.app
    if app.stack is Stack.NEXT:
        is_in_browser = re.search(r"""(?m)^["']use client["']""", read.source.text)
        is_given = key.startswith("NEXT_PUBLIC_") or not is_in_browser
    else:
        is_given = read.root == "import.meta" and key.startswith("VITE_")
    # The build's configuration can pass on any other.
    passing = re.compile(rf"\b{re.escape(key)}\b|envPrefix|process\.env[\"']")
    builds = (one for one in app.code if re.search(r"(?:vite|next)\.config\.", one.path))
    return is_given or any(passing.search(one.text) for one in builds)


def is_for_development(literal: Value) -> bool:
    """Whether a production build never uses it."""
    for above in ancestors(literal.node):
        condition, chosen = field(above, "condition"), field(above, "consequence")
        if condition and chosen and not contains(condition, literal.node):
            if _means_development(literal.at(condition)) == contains(chosen, literal.node):
                return True
        elif above.type == "pair" and text_of(field(above, "key")) in (
            "development",
            "dev",
            "test",
        ):
            return True
    return False


def _means_development(condition: Value) -> bool | None:
    """None if it is about something else."""
    for one in condition.options[:1]:
        text = one.name or text_of(one.node)
        if text.startswith("!") and (inner := field(one.node, "argument")):
            meaning = _means_development(one.at(inner))
            return None if meaning is None else not meaning
        for pattern, meaning in ((_DEVELOPMENT, True), (_PRODUCTION, False)):
            if pattern.search(text.replace("!=", "==")):
                return meaning != ("!=" in text)
    return None
