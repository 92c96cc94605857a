"""Whether a switch such as DEBUG is on when the environment sets nothing."""

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.trees import ancestors
from fidelity.readiness.python.syntax import SEQUENCES, field, parts
from fidelity.readiness.python.value import Value
from fidelity.readiness.python.values import Values


def turned_on_by(values: Values, found: list[Value]) -> list[Value]:
    """The literals that turn it on; or the comparison, where it holds with no literal."""
    causes = []
    for value in found:
        if value.is_true and not _is_conditional(values, value):
            causes.append(value)
        elif value.node.type == "comparison_operator" and holds_by_default(values, value):
            left = values.of(value.source, parts(value.node)[0])
            default = next((one for one in left if one.is_fallback and one.is_literal), None)
            causes.append(default if default and default.is_true else value)
    return causes


def _is_conditional(values: Values, value: Value) -> bool:
    """Under a test that is not known to hold by default. `__main__` is no such test."""
    below = value.node
    for above in ancestors(value.node):
        if above.type in ("if_statement", "conditional_expression"):
            is_statement = above.type == "if_statement"
            test = field(above, "condition") if is_statement else parts(above)[1]
            is_first = below == (field(above, "consequence") if is_statement else parts(above)[0])
            is_set = _truth(values, Value(value.source, test))
            if "__main__" not in text_of(test) and not (is_set and is_first):
                return True
        below = above
    return False


def _truth(values: Values, test: Value) -> bool:
    found = values.of(test.source, test.node)
    compared = (one for one in found if one.node.type == "comparison_operator")
    return any(one.is_true for one in found) or any(holds_by_default(values, c) for c in compared)


def holds_by_default(values: Values, comparison: Value) -> bool:
    source, (first, *_, last) = comparison.source, parts(comparison.node)
    left = values.of(source, first)
    defaults = [one for one in left if not one.env]
    if not any(one.env for one in left) or not all(one.is_literal for one in defaults):
        return False
    right = values.items(values.of(source, last))
    if not all(one.is_literal for one in right) and last.type not in SEQUENCES:
        return False
    is_among = any(_word(one) == _word(other) for one in defaults for other in right)
    operator = _operator(comparison.node)
    return is_among if operator in ("==", "in") else operator in ("!=", "not in") and not is_among


def _word(value: Value) -> str:
    return (value.text if value.string is None else value.string).lower()


def _operator(comparison: Node) -> str:
    return " ".join(text_of(field(comparison, "operators")).split())
