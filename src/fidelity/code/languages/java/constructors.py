"""Whether a bean does its work as it is built, and so needs nothing to have it injected."""

import re

from tree_sitter import Node

from fidelity.code.draft import text_of
from fidelity.code.languages.trees import items

_ONLY_CHECKS_OR_LOGS = re.compile(
    r"(?:this\.)?(?:(?i:log|logger)|System\.(?:out|err)|Objects|Assert|Preconditions|Validate)\."
    r"|requireNonNull|checkNotNull|checkArgument"
)
_SETS_GOING = re.compile(r"[(,]\s*this\s*(?:[,)]|::)|\.(?:start|schedule|subscribe)\w*\(")
_HEAD = re.compile(r"(?:this\.)?(\w*)")


def does_work(constructor: Node, parameters: list[str], *, offers_methods: bool) -> bool:
    """A bean that `offers_methods` mostly calls only to set itself up for them."""
    for statement in items(constructor.child_by_field_name("body")):
        text = text_of(statement)
        if _ONLY_CHECKS_OR_LOGS.match(text):
            continue
        is_a_call = any(part.type == "method_invocation" for part in items(statement))
        is_a_block = statement.type.endswith("statement") and text.endswith("}")
        acts_on_another = is_a_call and (head := _HEAD.match(text)) and head[1] in parameters
        if acts_on_another or _SETS_GOING.search(text):
            return True
        if (is_a_call or is_a_block) and not offers_methods:
            return True
    return False
