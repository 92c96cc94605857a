"""How a string is put together, and the rules that follow from that in every language."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.risks.rule import Hazard, Match, Rule
from fidelity.code.risks.secrets import ISSUED, is_issued, is_secret

_VALUE = "\0"
_LITERALS = ("string", "string_literal", "interpreted_string_literal", "raw_string_literal")
_QUOTED = re.compile(r'(?:b?r#*|b)?("""|["\'`])(.*)\1#*', re.DOTALL)
_HARMLESS = re.compile(
    r"(?:\w+\.)*[A-Z][A-Z\d_]+|[\d.]+|__dirname"
    r"|(?:[\w.]*(?i:sanitiz|escape|purify|quote)[\w.]*|esc|Number|parseInt|JSON\.stringify)\(.*",
    re.DOTALL,
)
_FORMATTERS = ("fmt.Sprintf", "String.format", "format")
_SLOT = re.compile(r"%[sv]|\{(?:[a-z_]\w*|\d*)\}")
_STATEMENT = re.compile(
    r"(?is)\s*(?:select\s.{1,2000}?\sfrom\s|insert\s+(?:or\s+\w+\s+)?into\s"
    r"|update\s+\S+\s+set\s|delete\s+from\s)"
)
# Only where a parameter could stand. Names of tables and columns cannot be parameters.
_VALUE_IN_SQL = re.compile(r"(?i)'%?\0|(?:[=<>]|\blike)\s*\0")


def literal(node: Node) -> str | None:
    """The text between a plain string's quotes."""
    plain = node.type in _LITERALS or (node.type == "template_string" and not _substitutions(node))
    quoted = _QUOTED.fullmatch(text_of(node)) if plain else None
    return quoted[2] if quoted else None


def holds_a_value(match: Match) -> bool:
    """Whether `@value` holds anything but literals, constants and escaped values."""
    return _VALUE in _outline(match["value"])


def is_built(match: Match) -> bool:
    """Whether `@value` joins literal text and a value."""
    outline = _outline(match["value"])
    return _VALUE in outline and bool(outline.strip(_VALUE))


def _outline(expression: Node) -> str:
    """An expression's literal text, with a mark for each value that is put into it."""
    parts, pending = [], [expression]
    while pending:
        node = pending.pop()
        if (text := literal(node)) is not None:
            parts.append(_SLOT.sub(_VALUE, text) if _is_format(node) else text)
        elif node.type in ("string_fragment", "escape_sequence"):
            parts.append(text_of(node))
        elif node.type == "ternary_expression":
            pending += node.named_children[1:]
        elif _is_sum(node) or node.type.startswith(("template_", "parenthesized_")):
            pending += reversed(node.named_children)
        elif node.type != "comment" and not _HARMLESS.fullmatch(text_of(node)):
            parts.append(_VALUE)
    return "".join(parts)


def _substitutions(template: Node) -> bool:
    return any(part.type == "template_substitution" for part in template.named_children)


def _is_sum(node: Node) -> bool:
    return node.type == "binary_expression" and text_of(node.child_by_field_name("operator")) == "+"


def _is_format(string: Node) -> bool:
    arguments = string.parent
    call = arguments and arguments.parent
    if not arguments or not call or arguments.named_child(0) != string:
        return False
    length = arguments.start_byte - call.start_byte
    return length < 20 and text_of(call)[:length].rstrip("!") in _FORMATTERS


def _is_built_sql(match: Match) -> bool:
    whole = match["at"]
    if whole.parent and whole.parent.type == "call_expression":
        return False  # A tagged template, whose tag makes parameters of the values.
    while whole.parent and _is_sum(whole.parent) and whole.parent.named_child(0) == whole:
        whole = whole.parent
    outline = _outline(whole)
    return bool(_STATEMENT.match(outline) and _VALUE_IN_SQL.search(outline))


def _is_named_secret(match: Match) -> bool:
    return is_secret(text_of(match["name"]), literal(match["at"]) or "")


def string_rules(strings: str, bindings: str) -> tuple[Rule, ...]:
    """`strings` matches any string. `bindings` captures one as `@at`, with its `@name`."""
    verb = r"""["'`]\s*(?i:select|insert|update|delete)\s"""
    named = r"(?:word|Word|WORD|wd|WD|hrase|HRASE|ecret|ECRET|oken|OKEN|Key|_key|ikey|KEY)\b"
    return (
        Rule(Hazard.SQL, verb, f"{strings} @at", _is_built_sql),
        Rule(Hazard.SECRET, ISSUED, f"{strings} @at", lambda m: is_issued(text_of(m["at"]))),
        Rule(Hazard.SECRET, named + r"""[^\n"'`]{0,30}["'`]""", bindings, _is_named_secret),
    )
